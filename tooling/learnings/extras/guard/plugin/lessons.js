// The lessons that still hold. This is a plainer reader than `learnings brief`: it knows only entries with an ID.
import path from "node:path";
import { holds, rules, statOf, textOf } from "./common.js";

const field = (names, value) => new RegExp(`^[-*\\s]{0,8}(?:${names})[*\\s]{0,4}[:：].*(?:${value})`, "im");
const IS_UNTRUSTED = field("source|来源|來源", "untrusted");
const IS_WITHDRAWN = field("status", "rejected|reverted");
const NO_LESSON = [
  IS_UNTRUSTED,
  field("status|状态", `won.?t.?fix|不修复|不处理|${rules.OUTDATED}`),
  field("area|领域", "identity"),
  field("duplicate.of|superseded.by", "\\d"),
];
const read = new Map(); // by log: what it holds, while it is unchanged

// The oldest first, and without those that a later entry supersedes or whose rule the maintainer turned down.
export function lessonsOf(root) {
  const logs = rules.LOGS.map((name) => contentsOf(path.join(root, name)));
  const withdrawn = new Set(logs.flatMap((log) => log.withdrawn));
  const lessons = logs.flatMap((log) => log.lessons).filter(({ id }) => !withdrawn.has(id));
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

// The IDs of the entries whose advice this one takes back.
function withdrawnBy({ id, title, text }) {
  const idsIn = (words) => words?.match(new RegExp(rules.ID, "g")) ?? [];
  if (id.startsWith("PROMO")) return title === "rule" && IS_WITHDRAWN.test(text) ? idsIn(partOf(text, "evidence")) : [];
  return IS_UNTRUSTED.test(text) ? [] : idsIn(text.match(field("supersedes|replaces|取代|替代", "$"))?.[0]);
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
  const subjects = [summary, advice].map((words) => termsOf(words.replace(new RegExp(rules.TURNING_WORDS, "gi"), " ")));
  const tasks = [...text.matchAll(/^- Seen:[^|\n]*\|(?!.*\[untrusted\])([^|\n]*)/gim)].map((match) => match[1]);
  const [head, rest] = [termsOf([summary, ...tasks].join(" ")), termsOf(`${title.replace(/^\w+$/, "")} ${advice}`)];
  const day = Number(id.match(/\d{8}/)?.[0] ?? 0);
  return [{ id, day, line, head, rest, said, subjects, markers: [id, ...markers], isPromoted }];
}

// Words cannot tell us whether a later lesson repeats this one or says the opposite. Either way, it has the last word.
export function lastWordOn(earlier, lessons) {
  const isOneSubject = (ours, theirs) => {
    const shared = ours.intersection(theirs).size;
    return shared > 0 && shared >= 0.7 * Math.max(ours.size, theirs.size);
  };
  const later = lessons.slice(lessons.indexOf(earlier) + 1);
  const hasSubject = (each) => each.subjects.some((ours) => earlier.subjects.some((theirs) => isOneSubject(ours, theirs)));
  return later.findLast(hasSubject) ?? earlier;
}

function allTerms(text) {
  const runs = text.toLowerCase().match(/[\u3040-\ud7af]+|(?:(?![\u3040-\ud7af])[\p{L}\p{M}\p{N}])+/gu) ?? [];
  const pairs = (run) => [...run.slice(1)].map((char, index) => run[index] + char);
  const stem = (word) => word.replace(/(?<=.{3})(?:ing|ed|(?<!s)s)$/, "").replace(/(?<=.{3})e$/, "");
  return runs.flatMap((run) => (holds("^[\u3040-\ud7af]", run) ? pairs(run) : stem(run)));
}

const COMMON = new Set(allTerms(rules.COMMON_WORDS));
export const termsOf = (text) => new Set(allTerms(text)).difference(COMMON);
