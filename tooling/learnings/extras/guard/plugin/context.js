// What the agent is told with a prompt: the index, and a briefing on the lessons that share words with it.
import path from "node:path";
import { holds, rules, secretsIn, textOf, tokensIn } from "./common.js";
import { lastWordOn, lessonsOf, termsOf } from "./lessons.js";

const MOST_LINES = 7;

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
    ...lessonsOf(root),
  ];
  const rarity = new Map(task.map((term) => [term, 1 / Math.log(2 + all.filter(({ head }) => head.has(term)).length)]));
  const scored = all.map((source) => ({ source, ...bearing(rarity, source) })).filter(({ score }) => score);
  const lessons = scored.map(({ source }) => source).filter(({ isNote }) => !isNote);
  const ranked = scored.sort((first, second) => second.score - first.score).filter((each, at) => each.isNear || !at);
  const current = ranked.slice(0, 30).map(({ source }) => (source.isNote ? source : lastWordOn(source, lessons)));
  const lines = [rules.BRIEF_HEADING];
  for (const { line } of news(root, [...new Set(current)])) {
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
  const boot = ranked.length ? textOf(path.join(root, rules.RULE_FILE)) : "";
  const told = boot.split("\n").map(termsOf);
  const says = (held, said) => held.intersection(said).size >= Math.max(0.7 * said.size, 2);
  for (const each of ranked) {
    const isRuled = each.isPromoted || each.markers?.some((marker) => boot.includes(marker));
    const isTold = each.said?.some((said) => told.some((held) => says(held, said)));
    told.push(each.head);
    if (each.isNote || !(isRuled || isTold)) yield each;
  }
}

function safe(line) {
  const redacted = secretsIn(line).reduce((text, [value]) => text.replaceAll(value, "[REDACTED]"), line);
  return redacted.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, "\ufffd");
}
