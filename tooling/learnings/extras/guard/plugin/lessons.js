// The lessons that still hold. This is a plainer reader than `learnings brief`: it knows only entries with an ID.
import path from "node:path";
import { holds, rules, statOf, textOf } from "./common.js";

const field = (names, value) => new RegExp(`^[-*\\s]{0,8}(?:${names})[*\\s]{0,4}[:：].*(?:${value})`, "im");
const IS_UNTRUSTED = field("source|来源|來源", "untrusted");
const IS_WITHDRAWN = field("status", "rejected|reverted");
const NO_LESSON = [
  IS_UNTRUSTED,
  field("status|状态", "won.?t.?fix|不修复|不处理|superseded"),
  field("status|状态", `(?<=[:：][*\\s]{0,4})(?:${rules.OUTDATED}|(?:wrong|incorrect)$)`),
  field("area|领域", "identity"),
  field("duplicate.of|superseded.by", "\\d"),
];
const read = new Map(); // by log: what it holds, while it is unchanged

// The oldest first, and without those that a later entry supersedes or whose rule the maintainer turned down.
export function lessonsOf(root) {
  const logs = rules.LOGS.map((name) => contentsOf(path.join(root, name)));
  const withdrawn = Map.groupBy(logs.flatMap((log) => log.withdrawn), ({ id }) => id);
  const isWithdrawn = ({ id, said }) =>
    withdrawn.get(id)?.some(({ rule }) => !rule || said.some((terms) => overlap(terms, rule) >= 0.7));
  const lessons = logs.flatMap((log) => log.lessons).filter((each) => !isWithdrawn(each));
  return lessons.sort((first, second) => first.day - second.day);
}

function contentsOf(file) {
  const status = statOf(file);
  const stamp = `${status?.mtimeNs} ${status?.size}`;
  if (read.get(file)?.stamp !== stamp) {
    const entries = entriesIn(textOf(file, 32_000_000));
    read.set(file, { stamp, lessons: entries.flatMap(lesson), withdrawn: entries.flatMap(withdrawnBy) });
  }
  return read.get(file);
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

// The entries whose advice this one takes back. A refused rule takes back only advice that says the same.
function withdrawnBy({ id, title, text }) {
  const idsIn = (words) => words?.match(new RegExp(rules.ID, "g")) ?? [];
  if (id.startsWith("PROMO")) {
    if (title !== "rule" || !IS_WITHDRAWN.test(text)) return [];
    const rule = termsOf(partOf(text, "proposed change|summary"));
    return idsIn(partOf(text, "evidence")).map((cited) => ({ id: cited, rule }));
  }
  const superseded = IS_UNTRUSTED.test(text) ? [] : idsIn(text.match(field("supersedes|replaces|取代|替代", "$"))?.[0]);
  return superseded.map((earlier) => ({ id: earlier }));
}

function partOf(text, names) {
  const found = text.match(new RegExp(`^#+ (?:${names})\\n+((?:[^#\\n].*\\n)+)`, "im"));
  return found?.[1].trim().replace(/\s+/g, " ") ?? "";
}

function lesson({ id, title, text }) {
  if (/^(?:PROMO|FEAT)/.test(id) || NO_LESSON.some((pattern) => pattern.test(text))) return [];
  const summary = partOf(text, "summary|摘要") || title;
  const advice = partOf(text, "suggested (?:action|fix)|fix|solution|lesson|建议操作|建议修复");
  const markers = text.match(/PROMO-\d{8}-\w+/g) ?? [];
  const isPromoted = !markers.length && field("promoted|status", "AGENTS\\.md").test(text);
  const line = `- ${id}: ${summary}${advice && ` → ${advice}`}`;
  const said = [termsOf(summary), termsOf(advice)];
  const stances = [summary, advice].map(stanceOf);
  const tasks = [...text.matchAll(/^- Seen:[^|\n]*\|(?!.*\[untrusted\])([^|\n]*)/gim)].map((match) => match[1]);
  const [head, rest] = [termsOf([summary, ...tasks].join(" ")), termsOf(`${title.replace(/^\w+$/, "")} ${advice}`)];
  const day = Number(id.match(/\d{8}/)?.[0] ?? 0);
  return [{ id, day, line, head, rest, said, stances, markers: [id, ...markers], isPromoted }];
}

// What a text is about, and the words that turn its meaning, such as "never" and "after".
function stanceOf(text) {
  const turning = new RegExp(rules.TURNING_WORDS, "gi");
  const turns = text.toLowerCase().match(turning)?.join() ?? "";
  return { subject: termsOf(text.replace(turning, " ").replace(/\balways\b/gi, "")), turns };
}

// The newest lesson that has this one's subject, with other turning words. Failing that, this one.
export function lastWordOn(earlier, lessons) {
  const isTurned = (ours, theirs) => {
    const isAlikeInLength = Math.abs(ours.subject.size - theirs.subject.size) <= 2;
    return ours.turns !== theirs.turns && isAlikeInLength && overlap(ours.subject, theirs.subject) === 1;
  };
  const turnsIt = (each) => each.stances.some((ours) => earlier.stances.some((theirs) => isTurned(ours, theirs)));
  return lessons.slice(lessons.indexOf(earlier) + 1).findLast(turnsIt) ?? earlier;
}

// How much of the smaller set the other holds.
const overlap = (ours, theirs) => ours.intersection(theirs).size / (Math.min(ours.size, theirs.size) || 1);

function allTerms(text) {
  const runs = text.toLowerCase().match(/[\u3040-\ud7af]+|(?:(?![\u3040-\ud7af])[\p{L}\p{M}\p{N}])+/gu) ?? [];
  const pairs = (run) => [...run.slice(1)].map((char, index) => run[index] + char);
  const stem = (word) => word.replace(/(?<=.{3})(?:ing|ed|(?<!s)s)$/, "").replace(/(?<=.{3})e$/, "");
  return runs.flatMap((run) => (holds("^[\u3040-\ud7af]", run) ? pairs(run) : stem(run)));
}

const COMMON = new Set(allTerms(rules.COMMON_WORDS));
export const termsOf = (text) => new Set(allTerms(text)).difference(COMMON);
