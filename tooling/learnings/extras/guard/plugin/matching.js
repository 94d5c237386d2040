// Whether a check's phrases fit a call or a reply. The twin of matching.py, which explains a passage.
import { commandsOf } from "./calls.js";
import { begins, rules } from "./common.js";

const EDGE = "\0";
const LONGEST_PIPE = 8;
const [SPACES, WORD, SHELL_WORD] = [rules.SPACES, rules.WORD, rules.SHELL_WORD].map((each) => new RegExp(each, "g"));
const UNUSUAL_SPACES = new RegExp(`(?! [!-~])${rules.SPACES}`, "g"); // to replace each lone space takes long

const toolName = (tool) => (rules.SHELL_TOOLS.includes(tool.toLowerCase()) ? "exec" : tool.toLowerCase());

// A stored check, with its phrases split once and for all.
export function prepared(check) {
  const phraseOf = (text) => {
    const firstWord = text.toLowerCase().match(/^\w*/)[0];
    return { text, firstWord, inShell: split(text, true), elsewhere: split(text, false) };
  };
  const [when, unless, after] = [check.when, check.unless, check.after].map((texts) => texts.map(phraseOf));
  return { ...check, tools: check.tools.map(toolName), when, unless, after };
}

export function passagesOf({ tool, args }) {
  const name = toolName(tool);
  if (name === "exec") {
    return commandsOf({ tool, args }).filter(({ words, outputs }) => words.length || outputs.length).map(passageOf);
  }
  const text = marked(valuesIn(args).join("\n"), false);
  const whole = marked(`${name} `, false) + text;
  const passages = [{ tool: name, whole, nameStart: 0, triggers: text, excuses: text, chain: [] }];
  const isMessage = name === rules.MESSAGE_TOOL && typeof args.message === "string";
  return isMessage ? [...passages, ...passagesOf({ tool: "reply", args: { text: args.message } })] : passages;
}

// The first passage that the check fires on. `wasDone` says whether an earlier call fitted an `after` phrase.
export function breachOf(check, passages, wasDone) {
  const done = check.after.map(() => new Set()); // the chains that hold each phrase
  for (const passage of passages) {
    if (check.tools.includes(passage.tool) && isTriggered(check, passage)) {
      const enclosing = passage.chain.map((_, index) => passage.chain.slice(0, index + 1).join());
      const isMet = ({ text }, index) => enclosing.some((chain) => done[index].has(chain)) || wasDone(text);
      if (!check.after.length || !check.after.every(isMet)) return passage;
    }
    check.after.forEach((phrase, index) => isCallOf(phrase, passage) && done[index].add(passage.chain.join()));
  }
}

// The `after` phrases that a call meets. Another tool's text may be long, so it is read only for a phrase that names it.
export function phrasesMetBy(call, phrases) {
  const name = toolName(call.tool);
  const possible = phrases.filter(({ firstWord }) => name === "exec" || name.startsWith(firstWord));
  const passages = possible.length ? passagesOf(call) : [];
  return possible.filter((phrase) => passages.some((each) => isCallOf(phrase, each))).map(({ text }) => text);
}

function isCallOf(phrase, passage) {
  if (passage.tool === "reply" || passage.showsSuccess === false) return false;
  return matches(phrase, passage, phrase.text.startsWith("*") ? passage.triggers : "");
}

function isTriggered({ when, unless }, passage) {
  if (when.length && !when.some((phrase) => matches(phrase, passage, passage.triggers))) return false;
  return !unless.some((phrase) => matches(phrase, passage, passage.excuses));
}

function matches(phrase, passage, text) {
  const { tool, whole, nameStart } = passage;
  const { pieces, words } = tool === "exec" ? phrase.inShell : phrase.elsewhere;
  if (passage.piped && phrase.text.includes("|") && holdsPieces(passage.piped, pieces)) return true;
  // Most phrases have a word that the passage lacks, which spares a search of its whole text.
  if (text && !words.every((word) => (passage.words ??= new Set(whole.split(EDGE))).has(word))) return false;
  if (holdsPieces(text, pieces)) return true;
  const isNamed = tool !== "reply" && pieces[0] && whole.slice(0, nameStart + pieces[0].length).includes(pieces[0]);
  return Boolean(isNamed) && holdsPieces(whole, pieces);
}

function holdsPieces(text, pieces) {
  let end = 0;
  for (const piece of pieces) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return true;
}

function split(phrase, isShell) {
  const text = isShell ? phrase.replace(/^\.\//, "").replaceAll(">>", ">") : phrase;
  const [first, ...others] = text.split(/(?<!\\)\*/).map((each) => marked(each.replaceAll("\\*", "*"), isShell));
  const pieces = [first];
  for (const piece of others) {
    const before = pieces.pop().replace(/\0$/, "");
    const sharesSpace = before.endsWith(" ") && piece.startsWith(" ");
    pieces.push(before, piece.startsWith(EDGE) || sharesSpace ? piece.slice(1) : piece);
  }
  const enclosed = pieces.flatMap((piece) => piece.split(EDGE).slice(1, -1));
  return { pieces, words: enclosed.filter((each) => /^[a-z0-9]/i.test(each)) };
}

function marked(text, isShell) {
  const spaced = (isShell ? text : text.toLowerCase()).replace(UNUSUAL_SPACES, " ");
  return spaced.replace(isShell ? SHELL_WORD : WORD, `${EDGE}$&${EDGE}`);
}

function passageOf({ written, words, line, outputs, chain, after, isAwaited }) {
  const plain = written.map((word) => (word.search(SPACES) < 0 ? word : "␣"));
  const runnerWords = (line.match(`^(?:${rules.RUNS_FILE})`)?.[0] ?? "").split(" ").length - 1;
  const nameIndex = written.length - words.length + runnerWords;
  const name = plain[nameIndex] ?? "";
  const before = plain.slice(0, nameIndex);
  const targets = outputs.map((each) => `> ${each}`);
  const mark = (parts) => marked(parts.join(" "), true);
  const whole = mark([...before, ...written.slice(nameIndex), ...targets]);
  const nameStart = mark([...before, name.slice(0, name.lastIndexOf("/") + 1)]).length;
  const excuses = mark([...plain, ...targets]);
  const triggers = begins(rules.MENTIONS, line) ? mark(targets) : excuses;
  const piped = after.length ? mark([[...after.slice(-LONGEST_PIPE), line].join(" | ")]) : "";
  const showsSuccess = isAwaited && written[0] !== "!";
  return { tool: "exec", whole, nameStart, triggers, excuses, chain, piped, showsSuccess };
}

function valuesIn(value) {
  if (typeof value === "string" || Number.isInteger(value)) return [String(value)];
  return Object.entries(value ?? {}).flatMap(([key, each]) => (rules.OLD_TEXT_KEYS.includes(key) ? [] : valuesIn(each)));
}
