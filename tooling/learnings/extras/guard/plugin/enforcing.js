// Run the maintainer's checks in one session of OpenClaw. The twin of enforcing.py.
// What was done goes by the session's ID, which /new changes. What is owed goes by its key, which every hook is given.
import { randomUUID } from "node:crypto";
import { keep, rules } from "./common.js";
import { canHoldMessage, canHoldReply, holdMessage } from "./holding.js";
import { breachOf, passagesOf, phrasesMetBy } from "./matching.js";
import { isLifted } from "./policy.js";
import { checksIn, editSession, recordFirings, sessionOf } from "./stores.js";

// `sentBack` has, by run, the checks that sent a message back. `running` has, by process, the `after` phrases that a
// command in the background will have met once it succeeds.
const shared = (globalThis[Symbol.for("learnings-checks")] ??= { sentBack: new Map(), running: new Map() });
const { sentBack, running } = shared;

const rulesOf = (fired) => [...new Set(fired.map(({ rule }) => rule))].join("\n");
const firingsOf = (fired, action) => fired.map(({ id }) => [id, action]);

function firedBy(call, turn) {
  const checks = checksIn(turn.state).filter(({ id }) => !isLifted(turn.policy, id));
  const passages = checks.length ? passagesOf(call) : [];
  let done;
  const wasDone = (phrase) => (done ??= sessionOf(turn, turn.sessionId).done).includes(phrase);
  return checks.flatMap((check) => {
    const breach = breachOf(check, passages, wasDone);
    return breach ? [{ ...check, isReply: breach.tool === "reply" }] : [];
  });
}

function owe(turn, heading, fired) {
  const reminders = fired.map(({ rule }) => `${heading} ${rule}`);
  if (reminders.length) editSession(turn, turn.sessionKey, ({ owed }) => owed.push(...reminders));
}

// What the gravest of the checks that fire asks for, with the rules of them all.
export function rulingOn(call, turn, canAsk) {
  const fired = firedBy(call, turn);
  if (!fired.length) return null;
  const run = `message ${turn.runId ?? turn.sessionKey}`;
  // A message that a tool sends goes back once in a run, as a reply does.
  const canGoBack = turn.policy.mode === "gate" && !sentBack.has(run) && canHoldMessage(call, turn);
  const actionOf = ({ then, isReply }) => {
    if (isReply) return canGoBack ? "stop" : "remind";
    const action = then === "stop" && turn.policy.mode === "warn" ? "ask" : then;
    return action === "ask" && !canAsk ? "stop" : action;
  };
  const firings = fired.map((check) => [check.id, actionOf(check)]);
  const key = randomUUID();
  recordFirings(turn, firings, key);
  const action = ["stop", "ask", "remind"].find((gravest) => firings.some(([, each]) => each === gravest));
  // OpenClaw has no field for a warning, and words a refusal itself, so the call's result carries the rule.
  if (action !== "stop") owe(turn, rules.REMINDER, fired);
  // A call that a check on the tool itself stops, or asks about, must never be restored.
  const isOnlyWording = fired.every((check) => check.isReply || check.then === "remind");
  if (action !== "stop" || !isOnlyWording) return { action, message: rulesOf(fired) };
  keep(sentBack, run, fired);
  holdMessage(call.args.message, turn, () => {
    recordFirings(turn, firingsOf(fired, "remind"), key);
    owe(turn, rules.REPLY_BROKE, fired);
  });
  return { action, message: `${rules.NOT_SENT} ${rulesOf(fired)}` };
}

// The message to send a reply back with. OpenClaw does not say whether it will, so until a second answer comes, the
// firing counts as a reminder, which the next prompt is to carry.
export function rulingOnReply(text, turn, isSecondAnswer) {
  const run = `reply ${turn.runId ?? turn.sessionKey}`;
  const earlier = sentBack.get(run);
  if (earlier?.length) {
    recordFirings(turn, firingsOf(earlier, "stop"), turn.runId);
    takeReminders(turn);
    keep(sentBack, run, []);
  }
  const fired = firedBy({ tool: "reply", args: { text } }, turn);
  recordFirings(turn, firingsOf(fired, "remind"), turn.runId);
  owe(turn, rules.REPLY_BROKE, fired);
  if (!fired.length || earlier || isSecondAnswer || turn.policy.mode !== "gate" || !canHoldReply(text, turn)) return "";
  keep(sentBack, run, fired);
  return `${rules.SEND_AGAIN} ${rulesOf(fired)}`;
}

// For a call that has not failed. OpenClaw puts a slow command in the background, and `process` later reports its end.
export function noteResult(call, details, turn) {
  const done = phrasesMetBy(call, checksIn(turn.state).flatMap(({ after }) => after));
  if (details?.status === "running") {
    if (done.length && call.tool !== "process") keep(running, details.sessionId, done);
    return;
  }
  if (call.tool === "process" && details?.exitCode === 0) done.push(...(running.get(details.sessionId) ?? []));
  if (done.length) editSession(turn, turn.sessionId, (session) => session.done.push(...done));
}

export function takeReminders(turn) {
  const { owed } = sessionOf(turn, turn.sessionKey);
  if (owed.length) editSession(turn, turn.sessionKey, (session) => (session.owed = []));
  return owed.join("\n");
}
