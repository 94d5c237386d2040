// OpenClaw discards a message that is sent back. We hold it in memory, and put it in place of the notice that OpenClaw
// sends if the agent then fails or stays silent. Where no such notice would come, nothing may be sent back.
import { keep, rules } from "./common.js";

const WEB_CHAT = "webchat"; // it shows the transcript, which a restored message is not in
// `audiences` has, by run, who waits for its reply. `held` has, by session, the messages that were sent back.
const shared = (globalThis[Symbol.for("learnings-held")] ??= { audiences: new Map(), held: new Map() });
const { audiences, held } = shared;

export const isSilence = (reply) => new RegExp(`^\\W*${rules.SILENCE}\\W*$`, "i").test(reply);
export const isGroup = (sessionKey) => /:(?:group|channel):/.test(sessionKey);

// Whether OpenClaw always answers this turn, if only with an error.
function isAnswerOwed({ trigger = "user", inputProvenance, sessionKey, channel, config }) {
  if (trigger !== "user" || (inputProvenance?.kind ?? "external_user") !== "external_user") return false;
  const { messages, surfaces, agents } = config ?? {};
  const inGroup = isGroup(sessionKey);
  const visibleReplies = (inGroup && messages?.groupChat?.visibleReplies) || messages?.visibleReplies;
  const silence = surfaces?.[channel]?.silentReply?.group ?? agents?.defaults?.silentReply?.group;
  return visibleReplies !== "message_tool" && !(inGroup && silence === "allow");
}

export function noteAudience(ctx) {
  const chat = ctx.senderId && ctx.chatId && ctx.channel !== WEB_CHAT ? { channel: ctx.channel, id: ctx.chatId } : null;
  keep(audiences, ctx.runId, { isAnswerOwed: isAnswerOwed(ctx), chat });
}

// We could not restore an attachment.
export function canHoldReply(reply, { runId }) {
  return audiences.get(runId)?.isAnswerOwed !== false && !/^\s*MEDIA:/im.test(reply);
}

function isForThisChat({ tool, args }, { runId }) {
  const chat = audiences.get(runId)?.chat;
  if (!chat || tool !== rules.MESSAGE_TOOL || args.action !== "send") return false;
  const { channel = chat.channel, target = chat.id } = args;
  return channel === chat.channel && [chat.id, `${chat.channel}:${chat.id}`].includes(String(target));
}

// A notice can stand in only for plain text to the chat that it goes to.
export function canHoldMessage(call, turn) {
  const isPlain = Object.keys(call.args).every((key) => ["action", "message", "channel", "target"].includes(key));
  return isPlain && isForThisChat(call, turn) && canHoldReply(call.args.message, turn);
}

// `onRestore` is called if the message goes out as it was.
export function holdMessage(text, turn, onRestore) {
  hold(turn, { text, isDiscarded: true, onRestore });
}

// OpenClaw does not say whether it takes a reply back. Only a second prompt in the run shows that.
export function holdReply(text, turn) {
  hold(turn, { text: text.replace(/\[\[\s*(?:reply_to|audio_as_voice)[^\]]*\]\]/g, "").trim(), isReply: true });
}

function hold({ sessionKey, sessionId, runId }, message) {
  keep(held, sessionKey, [...(held.get(sessionKey) ?? []), { ...message, sessionId, runId }]);
}

function take(sessionKey, fits) {
  const messages = held.get(sessionKey) ?? [];
  if (messages.length) held.set(sessionKey, messages.filter((each) => !fits(each)));
  return messages.filter(fits);
}

export function noteSecondPass({ sessionKey, runId }) {
  for (const message of held.get(sessionKey) ?? []) message.isDiscarded ||= message.runId === runId;
}

export function releaseReply({ sessionKey, runId }) {
  take(sessionKey, (each) => each.isReply && each.runId === runId);
}

// For a call that succeeded. Once the chat has a message, OpenClaw lets the turn end in silence.
export function noteSent(call, turn) {
  if (!isForThisChat(call, turn)) return;
  take(turn.sessionKey, ({ runId }) => runId === turn.runId);
  audiences.get(turn.runId).isAnswerOwed = false;
}

export function withHeldMessages({ payload, kind, channel, sessionKey, runId }) {
  if (kind !== "final" || channel === WEB_CHAT) return;
  const ofThisRun = take(sessionKey, (each) => (runId ? each.runId === runId : payload.isError));
  const lost = ofThisRun.filter(({ isDiscarded }) => isDiscarded || payload.isError);
  if (!lost.length) return;
  for (const { onRestore } of lost) onRestore?.();
  const texts = [...lost.map(({ text }) => text), ...(payload.isError ? [] : [payload.text])];
  return { payload: { ...payload, text: texts.filter(Boolean).join("\n\n"), isError: false } };
}

// The command line, the HTTP API and the web chat show their own error, so there the next prompt carries the message.
export function takeUndelivered({ sessionKey, sessionId, runId }) {
  if (!audiences.get(runId)?.isAnswerOwed) return "";
  const lost = take(sessionKey, () => true).filter((each) => each.isDiscarded && each.sessionId === sessionId);
  return lost.map(({ text }) => `${rules.NOT_DELIVERED}\n${text}`).join("\n\n");
}
