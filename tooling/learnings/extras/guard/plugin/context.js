// The index, and a briefing. This is a plainer reader than `learnings brief`: entries with an ID, and shared words.
import path from "node:path";
import { holds, rules, secretsIn, statOf, textOf, tokensIn } from "./common.js";

const MOST_LINES = 7;
const field = (names, value) => new RegExp(`^[-*\\s]{0,8}(?:${names})[*\\s]{0,4}[:：].*(?:${value})`, "im");
const NO_LESSON = [
  field("source|来源|來源", "untrusted"),
  field("status|状态", "won.?t.?fix|superseded|obsolete|outdated|deprecated|不修复|不处理|废弃|过时"),
  field("area|领域", "identity"),
  field("duplicate.of|superseded.by", "\\d"),
];
const read = new Map(); // by log: its lessons, while it is unchanged

export function indexOf(root) {
  const today = new Date().toLocaleDateString("sv"); // as 2026-03-02
  const isExpired = (line) => line.match(/^- .*?\([^()]*\buntil (\d{4}-\d\d-\d\d)\):/)?.[1] < today;
  const lines = textOf(path.join(root, rules.INDEX_FILE), 200_000).split("\n").filter((line) => !isExpired(line));
  return lines.some((line) => line.startsWith("- ")) ? lines.map(safe).join("\n") : "";
}

export function briefingFor(root, prompt) {
  const task = [...termsOf(prompt.slice(0, 4000))].slice(0, 60);
  const notes = indexOf(root).split("\n").filter((line) => line.startsWith("- "));
  const all = [
    ...notes.map((line) => ({ line, head: termsOf(line.replace(/^.*?\):/, "")), isNote: true })),
    ...rules.LOGS.flatMap((name) => lessonsIn(path.join(root, name))),
  ];
  const rarity = new Map(task.map((term) => [term, 1 / Math.log(2 + all.filter(({ head }) => head.has(term)).length)]));
  const scored = all.map((each) => ({ ...each, ...bearing(rarity, each) })).filter(({ score }) => score);
  const ranked = scored.sort((first, second) => second.score - first.score).filter((each, at) => each.isNear || !at);
  const lines = [rules.BRIEF_HEADING];
  for (const { line } of news(root, ranked.slice(0, 30))) {
    const point = safe(line); // whole or not at all: a cut could lose an instruction's condition
    if (lines.length <= MOST_LINES && tokensIn([...lines, point].join("\n")) <= rules.BRIEF_BUDGET) lines.push(point);
  }
  return lines.length > 1 ? lines.join("\n") : "";
}

// Near, if it shares half of the task, or several words that are much of either. A guess, if both are short and
// share a word: that is told only if nothing beats it.
function bearing(rarity, { head, rest }) {
  const shared = [...rarity.keys()].filter((term) => head.has(term) || rest?.has(term));
  const named = shared.filter((term) => head.has(term));
  const [ofTask, ofHead] = [shared.length / rarity.size, named.length / head.size];
  const isNear = ofTask >= 0.5 || (shared.length >= 2 && Math.max(ofTask, ofHead) >= 0.3);
  const isGuess = wordsIn(rarity.keys()) <= 5 && wordsIn(head) <= 12;
  const score = [...named, ...shared].reduce((sum, term) => sum + rarity.get(term), 0);
  return { isNear, score: named.length && (isNear || isGuess) ? score : 0 };
}

// Chinese pairs overlap, so two come to a word.
const wordsIn = (terms) => [...terms].reduce((sum, term) => sum + (holds("^[\u3040-\ud7af]", term) ? 0.5 : 1), 0);

// Without what the boot file, or a better lesson, says already.
function* news(root, ranked) {
  const boot = ranked.length ? textOf(path.join(root, "AGENTS.md")) : "";
  const told = boot.split("\n").map(termsOf);
  const says = (held, said) => held.intersection(said).size >= Math.max(0.7 * said.size, 2);
  for (const each of ranked) {
    const isRuled = each.isPromoted || each.markers?.some((marker) => boot.includes(marker));
    const isTold = each.said?.some((said) => told.some((held) => says(held, said)));
    told.push(each.head);
    if (each.isNote || !(isRuled || isTold)) yield each;
  }
}

function lessonsIn(file) {
  const status = statOf(file);
  const stamp = `${status?.mtimeNs} ${status?.size}`;
  if (read.get(file)?.stamp !== stamp) {
    read.set(file, { stamp, lessons: entriesIn(textOf(file, 32_000_000)).flatMap(lesson) });
  }
  return read.get(file).lessons;
}

// What stands in a code fence or a comment is no part of an entry.
function entriesIn(text) {
  const heading = new RegExp(`^#{1,3} +\\[?(${rules.ID})\\]?(.*)`);
  const entries = [];
  let fence = "";
  for (const line of text.replace(/^<!--[\s\S]*?(?:-->|(?![\s\S]))/gm, "").split("\n")) {
    const mark = line.match(/^ {0,3}(`{3,}(?!.*`)|~{3,})/)?.[1];
    const found = !fence && line.match(heading);
    if (fence) fence = mark?.startsWith(fence) && line.trim() === mark ? "" : fence;
    else if (mark) fence = mark;
    else if (found) entries.push({ id: found[1], title: found[2].trim(), text: "" });
    else if (entries.length) entries.at(-1).text += `${line.slice(0, 2000).trimEnd()}\n`;
  }
  // A fence that is never closed may have swallowed the mark of an untrusted entry.
  return fence ? entries.slice(0, -1) : entries;
}

function lesson({ id, title, text }) {
  const part = (names) => text.match(new RegExp(`^#+ (?:${names})\\n+((?:[^#\\n].*\\n)+)`, "im"))?.[1].trim() ?? "";
  const summary = (part("summary|摘要") || title).replace(/\s+/g, " ");
  const advice = part("suggested (?:action|fix)|fix|solution|lesson|建议操作|建议修复").replace(/\s+/g, " ");
  if (/^(?:PROMO|FEAT)/.test(id) || NO_LESSON.some((pattern) => pattern.test(text))) return [];
  const markers = text.match(/PROMO-\d{8}-\w+/g) ?? [];
  const isPromoted = !markers.length && field("promoted|status", "AGENTS\\.md").test(text);
  const line = `- ${id}: ${summary}${advice && ` → ${advice}`}`;
  const said = [termsOf(summary), termsOf(advice)];
  const tasks = [...text.matchAll(/^- Seen:[^|\n]*\|(?!.*\[untrusted\])([^|\n]*)/gim)].map((match) => match[1]);
  const [head, rest] = [termsOf([summary, ...tasks].join(" ")), termsOf(`${title.replace(/^\w+$/, "")} ${advice}`)];
  return [{ line, head, rest, said, markers: [id, ...markers], isPromoted }];
}

function allTerms(text) {
  const runs = text.toLowerCase().match(/[\u3040-\ud7af]+|(?:(?![\u3040-\ud7af])[\p{L}\p{M}\p{N}])+/gu) ?? [];
  const pairs = (run) => [...run.slice(1)].map((char, index) => run[index] + char);
  const stem = (word) => word.replace(/(?<=.{3})(?:ing|ed|(?<!s)s)$/, "").replace(/(?<=.{3})e$/, "");
  return runs.flatMap((run) => (holds("^[\u3040-\ud7af]", run) ? pairs(run) : stem(run)));
}

const COMMON = new Set(allTerms(rules.COMMON_WORDS));
const termsOf = (text) => new Set(allTerms(text)).difference(COMMON);

function safe(line) {
  const redacted = secretsIn(line).reduce((text, [value]) => text.replaceAll(value, "[REDACTED]"), line);
  return redacted.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, "\ufffd");
}
