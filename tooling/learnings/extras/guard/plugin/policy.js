// What the maintainer chose for a workspace. It is read for each call, so a change needs no restart.
import path from "node:path";
import { hashOf, realPath, rules, statOf, textOf } from "./common.js";

export function stateFolder(root) {
  return path.join(rules.STATE_ROOT, hashOf(realPath(root)));
}

// Null where the guards are not installed, or are off.
export function policyOf(root) {
  const file = path.join(stateFolder(root), "guard.json");
  if (!statOf(file)) return null;
  const policy = JSON.parse(textOf(file));
  if (policy.version !== rules.POLICY_VERSION || !["gate", "warn", "off"].includes(policy.mode)) {
    throw new Error(`${file} is damaged, or from another version`);
  }
  return policy.hosts.openclaw && policy.mode !== "off" ? policy : null;
}

export const isLifted = (policy, rule) => policy.overrides[rule]?.expires > Date.now() / 1000;

export function verdictOn(policy, breaches) {
  const left = breaches.filter(([rule]) => rule === "guard-file" || !(policy.checks_only || isLifted(policy, rule)));
  if (!left.length) return null;
  const [rule, subject] = left.find(([each]) => each !== "protected-path") ?? left[0];
  const action = rule === "protected-path" || policy.mode === "warn" ? "ask" : "deny";
  return { rule, action, message: `Guard ${rule}: ${rules.MESSAGES[rule].replace("{subject}", () => subject)}` };
}
