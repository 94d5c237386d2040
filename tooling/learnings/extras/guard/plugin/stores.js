// What checks keep in the state folder. The twin of stores.py. These are the only files that the plugin writes.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { hashOf, rules, statOf, textOf } from "./common.js";
import { prepared } from "./matching.js";

const loaded = new Map(); // by file: its checks, while it is unchanged

export function checksIn(state) {
  const file = path.join(state, rules.CHECKS_FILE);
  const status = statOf(file);
  if (!status) return [];
  const stamp = `${status.ino} ${status.mtimeNs} ${status.size}`;
  if (loaded.get(file)?.stamp !== stamp) {
    const stored = JSON.parse(textOf(file, 32_000_000));
    if (stored.version !== rules.STORE_VERSION) throw new Error(`${file} is from another version`);
    loaded.set(file, { stamp, checks: stored.checks.map(prepared) });
  }
  return loaded.get(file).checks;
}

// Each is a check's ID and what it did. A later record with the same key corrects an earlier one.
export function recordFirings({ state, warn }, firings, key = randomUUID()) {
  const common = { version: rules.STORE_VERSION, time: Math.floor(Date.now() / 1000), key };
  const lines = firings.map(([check, action]) => `${JSON.stringify({ ...common, check, action })}\n`);
  try {
    if (lines.length) fs.appendFileSync(path.join(state, rules.FIRINGS_FILE), lines.join(""));
  } catch (error) {
    warn(`counted nothing: ${error.message}`); // a check must work even where it cannot be counted
  }
}

const sessionFile = (state, name) => path.join(state, rules.SESSIONS_FOLDER, `${hashOf(name ?? "")}.json`);

export function sessionOf({ state }, name) {
  try {
    const { version, done, owed } = JSON.parse(textOf(sessionFile(state, name)) || "{}");
    if (version === rules.STORE_VERSION) return { done: [...done], owed: [...owed] };
  } catch {
    // A damaged note counts as none.
  }
  return { done: [], owed: [] };
}

export function editSession({ state, warn }, name, change) {
  const file = sessionFile(state, name);
  const session = sessionOf({ state }, name);
  change(session);
  const [done, owed] = [session.done, session.owed].map((values) => [...new Set(values)]);
  try {
    if (!done.length && !owed.length) return fs.rmSync(file, { force: true });
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify({ version: rules.STORE_VERSION, done, owed }));
  } catch (error) {
    warn(`noted nothing: ${error.message}`);
  }
}
