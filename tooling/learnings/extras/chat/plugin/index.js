// Deciding in chat, as an OpenClaw plugin. It only learns who asks, and for which agent; our Python does the rest.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { redactSensitiveText } from "openclaw/plugin-sdk/logging-core";

const ID = "learnings-chat";
const TOOL = "learnings_apply";
const ONLY_OWNER = "Only the owner can decide a proposal, in a live chat. Nothing was changed.";
const setup = JSON.parse(fs.readFileSync(new URL("setup.json", import.meta.url), "utf8"));
// What each open card showed, under a ticket that the model never sees. OpenClaw may load this module twice.
const cards = (globalThis[Symbol.for(ID)] ??= new Map());

// Resolves to { text }, with `card` too if one was asked for and may be shown.
function askPython(request) {
  const options = { env: { ...process.env, LEARNINGS_STATE_DIR: setup.state }, timeout: 60_000, windowsHide: true };
  return new Promise((resolve) => {
    const child = execFile(setup.python, ["-P", "-m", "learnings.extras.chat"], options, (error, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        const cause = error?.code ?? error?.signal ?? "no answer";
        resolve({ text: `The learnings command failed (${cause}). Run \`learnings doctor\` at a terminal.` });
      }
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(request));
  });
}

async function raiseCard(workspace, id, { requester, sessionKey }) {
  const isGroup = /:(?:group|channel):/.test(sessionKey);
  const { text, card } = await askPython({ workspace, card: id, channel: requester.channel, is_group: isGroup });
  // OpenClaw masks whatever looks like a secret on a card, and that part would be approved unseen.
  if (!card || redactSensitiveText(card.description, { mode: "tools" }) !== card.description) {
    return { block: true, blockReason: text };
  }
  const ticket = randomUUID();
  cards.set(ticket, { workspace, words: card.words });
  return {
    params: { id, ticket },
    requireApproval: {
      title: card.title,
      description: card.description,
      severity: card.severity,
      allowedDecisions: ["allow-once", "deny"],
      timeoutMs: 300_000,
      onResolution: (decision) => void (decision === "allow-once" || cards.delete(ticket)),
    },
  };
}

async function applyApproved(_callId, { ticket }) {
  const request = cards.get(ticket);
  cards.delete(ticket);
  const { text } = request ? await askPython(request) : { text: ONLY_OWNER };
  return { content: [{ type: "text", text }], details: {} };
}

export default {
  id: ID,
  name: "Learnings chat",
  register(api) {
    const workspaceOf = (ctx) => api.runtime.agent.resolveAgentWorkspaceDir(ctx.config ?? api.config, ctx.agentId);
    api.registerCommand({
      name: "learnings",
      description: "See the proposed rules, and apply, reject or undo one.",
      acceptsArgs: true,
      requiredScopes: ["operator.admin"], // without it, OpenClaw does not say whether the sender is the owner
      async handler(ctx) {
        if (ctx.senderIsOwner !== true || !ctx.agentId) return { text: ONLY_OWNER };
        const { text } = await askPython({ workspace: workspaceOf(ctx), words: ctx.args ?? "" });
        return { text };
      },
    });
    api.registerTool({
      name: TOOL,
      label: "Apply a rule",
      description: "Call when the owner says yes to a proposed rule. They confirm it on a card, which applies it.",
      parameters: { type: "object", properties: { id: { type: "string", description: "PROMO-…" } }, required: ["id"] },
      catalogMode: "direct-only", // the skill asks whether the agent has this tool, so it must not be behind a search
      execute: applyApproved,
    });
    const beforeCall = (event, ctx) => {
      if (ctx.requester?.senderIsOwner !== true || !ctx.agentId) return { block: true, blockReason: ONLY_OWNER };
      return raiseCard(workspaceOf(ctx), String(event.params?.id ?? ""), ctx);
    };
    api.on("before_tool_call", beforeCall, { matcher: [TOOL] });
  },
};
