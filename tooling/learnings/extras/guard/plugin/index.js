// The guards as an OpenClaw plugin. It starts no process, opens no connection, and writes only in our state folder.
import { absolute, breachesOf } from "./calls.js";
import { keep, rules } from "./common.js";
import { briefingFor, indexOf } from "./context.js";
import { noteResult, rulingOn, rulingOnReply, takeReminders } from "./enforcing.js";
import { brokenHandoffs } from "./handoffs.js";
import * as holding from "./holding.js";
import { policyOf, stateFolder, verdictOn } from "./policy.js";
import { longReply, stepOf, uncheckedClaims } from "./replies.js";

const ID = "learnings-guard";
// `runs` has the steps of each run that was seen to start. `owed` has each session's challenge: OpenClaw does not send
// back a turn that changed something, so the next prompt carries it. It may load this module twice in a process.
const { runs, owed } = (globalThis[Symbol.for(ID)] ??= { runs: new Map(), owed: new Map() });
const unattended = (globalThis[Symbol.for(`${ID} unattended`)] ??= new Map()); // the runs in which nobody can answer

const callOf = (tool, args, folder) => ({ tool, args: args ?? {}, folder });
const isHelper = (sessionKey) => /:subagent:/.test(sessionKey);
const joined = (...texts) => texts.filter(Boolean).join("\n\n") || undefined;

// Where the agent's tools start, which `cwd` may set apart from its workspace.
function folderOf(agents, agentId, root) {
  const named = agents?.entries ? Object.entries(agents.entries) : (agents?.list ?? []).map((each) => [each.id, each]);
  const own = named.find(([name]) => name.toLowerCase() === agentId)?.[1];
  const cwd = own?.cwd || agents?.defaults?.cwd;
  return cwd ? absolute(".", cwd) : root;
}

function beforeTool(event, turn) {
  if (event.toolKind === "code_mode_exec") return; // JavaScript, whose own tool calls come here one by one
  const { root, folder, policy, runId } = turn;
  const call = callOf(event.toolName, event.params, folder);
  const verdict = verdictOn(policy, breachesOf(call, root, policy));
  if (verdict?.action === "deny") return { block: true, blockReason: verdict.message };
  const ruling = rulingOn(call, turn, !unattended.has(runId));
  if (ruling?.action === "stop") return { block: true, blockReason: ruling.message };
  const question = joined(verdict?.message, ruling?.action === "ask" && ruling.message);
  if (!question) return;
  const title = verdict ? `Guard ${verdict.rule}` : "This call goes against a rule";
  const request = { title, description: question.slice(0, 250), severity: "warning" };
  return { requireApproval: { ...request, allowedDecisions: ["allow-once", "deny"] } };
}

function afterTool(event, turn) {
  const { content = [], details, isError } = event.result ?? {};
  if (event.error || isError || details?.exitCode) return;
  const call = callOf(event.toolName, event.params, turn.folder);
  const output = [content].flat().map((part) => part?.text ?? "");
  if (details?.status !== "running") runs.get(turn.runId)?.push(stepOf(call, output.join("\n")));
  if (/^(?:failed|blocked|approval-)/.test(details?.status)) return;
  noteResult(call, details, turn);
  holding.noteSent(call, turn);
}

function withRemarks(event, turn) {
  const { root, folder, policy } = turn;
  const verdict = verdictOn(policy, brokenHandoffs(callOf(event.toolName, event.args, folder), root, policy));
  const text = joined(verdict?.message, takeReminders(turn));
  if (!text) return;
  return { result: { ...event.result, content: [...event.result.content, { type: "text", text }] } };
}

function beforePrompt(event, turn, ctx) {
  const { root, policy, runId, sessionKey, trigger } = turn;
  const isNewRun = runId && !runs.has(runId);
  if (isNewRun) holding.noteAudience(ctx);
  else holding.noteSecondPass(turn);
  const undelivered = isNewRun && holding.takeUndelivered(turn);
  const challenge = isNewRun && joined(undelivered, owed.get(sessionKey)?.message, takeReminders(turn));
  if (isNewRun) {
    keep(runs, runId, []);
    owed.delete(sessionKey);
    if (trigger && trigger !== "user") keep(unattended, runId, true);
  }
  if (policy.checks_only) return { prependContext: joined(challenge) };
  // OpenClaw keeps MEMORY.md from chats that strangers read, and these notes are as private.
  const isPrivate = !holding.isGroup(sessionKey);
  const budget = isHelper(sessionKey) && rules.FOR_HELPERS.replace("{subject}", policy.summary_tokens);
  const briefing = isPrivate && briefingFor(root, event.currentUserMessage ?? event.prompt);
  const index = isPrivate && indexOf(root);
  return { appendSystemContext: joined(index, budget), prependContext: joined(challenge, briefing) };
}

function beforeFinalize(event, turn) {
  const { runId, sessionKey } = turn;
  const reply = event.lastAssistantMessage ?? "";
  if (holding.isSilence(reply)) return;
  holding.releaseReply(turn);
  const isSecondAnswer = event.stopHookActive || (runId && owed.get(sessionKey)?.runId === runId);
  if (isSecondAnswer) owed.delete(sessionKey);
  // A helper's reply goes to the agent, so it is no outgoing message.
  const broken = !isHelper(sessionKey) && rulingOnReply(reply, turn, isSecondAnswer);
  const reason = joined(broken, !isSecondAnswer && challengeTo(reply, turn));
  if (!reason || !(isHelper(sessionKey) || holding.canHoldReply(reply, turn))) return;
  holding.holdReply(reply, turn);
  keep(owed, sessionKey, { ...owed.get(sessionKey), runId });
  return { action: "revise", reason, retry: { instruction: reason, idempotencyKey: ID, maxAttempts: 1 } };
}

function challengeTo(reply, { policy, runId, sessionKey, warn }) {
  const tooLong = isHelper(sessionKey) ? longReply(reply, policy.summary_tokens) : [];
  const verdict = verdictOn(policy, [...tooLong, ...(runs.has(runId) ? uncheckedClaims(reply, runs.get(runId)) : [])]);
  if (!verdict) return;
  if (verdict.action === "ask") return void warn(verdict.message);
  keep(owed, sessionKey, { message: `${rules.ABOUT_LAST_REPLY} ${verdict.message}` });
  return verdict.message;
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
        const folder = folderOf(api.config?.agents, ctx.agentId, root);
        const policy = policyOf(root);
        const { runId = event.runId, sessionKey, sessionId = sessionKey, trigger } = ctx;
        const turn = { root, folder, state: stateFolder(root), policy, runId, sessionKey, sessionId, trigger, warn };
        return policy ? handler(event, turn, { ...ctx, config: api.config }) : undefined;
      } catch (error) {
        warn(`checked nothing: ${error.message}`);
      }
    };
    api.on("before_tool_call", guarded(beforeTool));
    api.on("after_tool_call", guarded(afterTool));
    api.on("before_prompt_build", guarded(beforePrompt));
    api.on("before_agent_finalize", guarded(beforeFinalize));
    api.on("reply_payload_sending", holding.withHeldMessages);
    api.registerAgentToolResultMiddleware(guarded(withRemarks), { runtimes: ["openclaw"] });
  },
};
