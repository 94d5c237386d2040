// The guards as an OpenClaw plugin. It starts no process, writes no file and opens no connection.
import { breachesOf } from "./calls.js";
import { rules } from "./common.js";
import { briefingFor, indexOf } from "./context.js";
import { brokenHandoffs } from "./handoffs.js";
import { policyOf, verdictOn } from "./policy.js";
import { longReply, stepOf, uncheckedClaims } from "./replies.js";

const ID = "learnings-guard";
const MOST_KEPT = 200;
// `runs` has the steps of each run that was seen to start. `owed` has each session's challenge: OpenClaw does not send
// back a turn that changed something, so the next prompt carries it. It may load this module twice in a process.
const { runs, owed } = (globalThis[Symbol.for(ID)] ??= { runs: new Map(), owed: new Map() });

const callOf = (tool, args, root) => ({ tool, args: args ?? {}, folder: root });
const isHelper = (sessionKey) => /:subagent:/.test(sessionKey);

function keep(map, key, value) {
  map.set(key, value);
  if (map.size > MOST_KEPT) map.delete(map.keys().next().value);
}

function beforeTool(event, { root, policy }) {
  if (event.toolKind === "code_mode_exec") return; // JavaScript, whose own tool calls come here one by one
  const verdict = verdictOn(policy, breachesOf(callOf(event.toolName, event.params, root), root, policy));
  if (!verdict) return;
  if (verdict.action === "deny") return { block: true, blockReason: verdict.message };
  const request = { title: `Guard ${verdict.rule}`, description: verdict.message.slice(0, 250), severity: "warning" };
  return { requireApproval: { ...request, allowedDecisions: ["allow-once", "deny"] } };
}

function afterTool(event, { root, runId }) {
  const { content = [], details, isError } = event.result ?? {};
  if (event.error || isError || details?.exitCode || details?.status === "running") return;
  const output = [content].flat().map((part) => part?.text ?? "");
  runs.get(runId)?.push(stepOf(callOf(event.toolName, event.params, root), output.join("\n")));
}

function withHandoffChecked(event, { root, policy }) {
  const verdict = verdictOn(policy, brokenHandoffs(callOf(event.toolName, event.args, root), root, policy));
  if (!verdict) return;
  return { result: { ...event.result, content: [...event.result.content, { type: "text", text: verdict.message }] } };
}

function beforePrompt(event, { root, policy, runId, sessionKey }) {
  const isNewRun = runId && !runs.has(runId);
  const challenge = isNewRun && owed.get(sessionKey)?.message;
  if (isNewRun) {
    keep(runs, runId, []);
    owed.delete(sessionKey);
  }
  // OpenClaw keeps MEMORY.md from chats that strangers read, and these notes are as private.
  const isPrivate = !/:(?:group|channel):/.test(sessionKey);
  const budget = isHelper(sessionKey) && rules.FOR_HELPERS.replace("{subject}", policy.summary_tokens);
  const briefing = isPrivate && briefingFor(root, event.currentUserMessage ?? event.prompt);
  const joined = (...texts) => texts.filter(Boolean).join("\n\n") || undefined;
  const index = isPrivate && indexOf(root);
  return { appendSystemContext: joined(index, budget), prependContext: joined(challenge, briefing) };
}

function beforeFinalize(event, { policy, runId, sessionKey, warn }) {
  if (event.stopHookActive || (runId && owed.get(sessionKey)?.runId === runId)) {
    owed.delete(sessionKey); // this is the second answer
    return;
  }
  const reply = event.lastAssistantMessage ?? "";
  const tooLong = isHelper(sessionKey) ? longReply(reply, policy.summary_tokens) : [];
  const verdict = verdictOn(policy, [...tooLong, ...(runs.has(runId) ? uncheckedClaims(reply, runs.get(runId)) : [])]);
  if (!verdict) return;
  if (verdict.action === "ask") return void warn(verdict.message);
  keep(owed, sessionKey, { runId, message: `${rules.ABOUT_LAST_REPLY} ${verdict.message}` });
  const retry = { instruction: verdict.message, idempotencyKey: ID, maxAttempts: 1 };
  return { action: "revise", reason: verdict.message, retry };
}

export default {
  id: ID,
  name: "Learnings guard",
  register(api) {
    const warn = (message) => api.logger.warn(`${ID}: ${message}`);
    // OpenClaw blocks a call whose hook throws, and a fault of ours must never stop the agent's work.
    const guarded = (handler) => (event, ctx) => {
      try {
        const root = api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId);
        const policy = policyOf(root);
        const { runId = event.runId, sessionKey } = ctx;
        return policy ? handler(event, { root, policy, runId, sessionKey, warn }) : undefined;
      } catch (error) {
        warn(`checked nothing: ${error.message}`);
      }
    };
    api.on("before_tool_call", guarded(beforeTool));
    api.on("after_tool_call", guarded(afterTool));
    api.on("before_prompt_build", guarded(beforePrompt));
    api.on("before_agent_finalize", guarded(beforeFinalize));
    api.registerAgentToolResultMiddleware(guarded(withHandoffChecked), { runtimes: ["openclaw"] });
  },
};
