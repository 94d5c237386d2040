// Which rules a tool call would break. The twin of calls.py. A call is { tool, args, folder }.
import os from "node:os";
import path from "node:path";
import { begins, holds, nameIn, realPath, rules, secretsIn, statOf, textOf } from "./common.js";
import { stateFolder } from "./policy.js";
import { commandsIn } from "./shell.js";

const GLOB = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

export function breachesOf(call, root, policy) {
  const forms = commandsOf(call).flatMap((command) => rules.COMMANDS.filter((form) => fits(form, command)));
  const found = forms.map((form) => [form.rule, ""]);
  for (const write of writesOf(call)) {
    found.push(...pathRules(write.file, root, policy).map((rule) => [rule, nameIn(root, write.file)]));
    found.push(...newSecrets(write).map((kind) => ["secret", kind]));
  }
  return found;
}

export function commandsOf({ tool, args }) {
  const isShell = rules.SHELL_TOOLS.includes(tool.toLowerCase()) && typeof args.command === "string";
  return isShell ? [...commandsIn(args.command)] : [];
}

export function writesOf(call) {
  const writes = [];
  if (rules.WRITE_TOOLS.includes(call.tool.toLowerCase())) {
    const parts = [call.args, ...(Array.isArray(call.args.edits) ? call.args.edits : [])];
    const text = parts.flatMap((part) => texts(part, rules.TEXT_KEYS)).join("\n");
    writes.push(...texts(call.args, rules.PATH_KEYS).map((name) => ({ file: absolute(call.folder, name), text })));
    writes.push(...patched(texts(call.args, rules.PATCH_KEYS).join("\n"), call.folder));
  }
  const start = absolute(call.folder, texts(call.args, ["workdir"]).join(""));
  const visited = new Map([["", [start]]]); // by subshell, as a `cd` ends with its brackets
  for (const command of commandsOf(call)) {
    const around = ["", ...command.scope.map((_, index) => command.scope.slice(0, index + 1).join())];
    const trail = moved(visited.get(around.findLast((each) => visited.has(each))), command.words);
    visited.set(around.at(-1), trail);
    const folder = trail.at(-1);
    const names = writtenBy(command, folder).filter((name) => !name.startsWith("/dev/"));
    writes.push(...names.map((name) => ({ file: absolute(folder, name), text: command.input })));
    if (command.words[0] === "apply_patch") writes.push(...patched([...command.words, command.input].join("\n"), folder));
  }
  return writes;
}

function moved(trail, words) {
  if (["popd", "cd -"].includes(words.join(" "))) return trail.length > 1 ? trail.slice(0, -1) : trail;
  return ["cd", "pushd"].includes(words[0]) ? [...trail, absolute(trail.at(-1), words.slice(1).at(-1) ?? "~")] : trail;
}

function fits(form, command) {
  if (!begins(form.line, command.line)) return false;
  if (form.sql) {
    const asides = new RegExp(rules.SQL_ASIDES, "g");
    return [...command.words, command.input].some((text) => holds(form.sql, text.replace(asides, " "), "i"));
  }
  return !form.after || command.after.some((line) => begins(form.after, line));
}

const texts = (part, keys) => keys.map((key) => part?.[key]).filter((value) => typeof value === "string");

export function absolute(folder, name) {
  const bare = name.trim().replace(/^@|^file:\/\//, "").replaceAll("\0", "").replace(new RegExp(rules.THIS_FOLDER), ".");
  return path.resolve(folder, bare.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => os.homedir()));
}

function patched(patch, folder) {
  const writes = [];
  for (const line of patch.split("\n")) {
    const found = line.match(`^${rules.PATCH_FILE}`);
    if (found) writes.push({ file: absolute(folder, found[1]), text: "" });
    else if (writes.length && line.startsWith("+")) writes.at(-1).text += `${line.slice(1)}\n`;
  }
  return writes;
}

function writtenBy(command, folder) {
  const names = command.words.slice(1).filter((word) => !word.startsWith("-"));
  const changed = begins(rules.WRITES_ALL, command.line) ? [...names] : [];
  if (names.length && begins(rules.WRITES_LAST, command.line)) {
    const last = names.pop();
    const inside = names.map((name) => `${last}/${path.basename(name)}`);
    changed.push(...(statOf(absolute(folder, last))?.isDirectory() ? inside : [last]));
  }
  const named = command.line.match(`^${rules.WRITES_NAMED}`);
  return [...command.outputs, ...changed, ...(named ? [named[1].replaceAll("␣", " ")] : [])];
}

function pathRules(file, root, policy) {
  const real = realPath(file);
  const isOurs = [stateFolder(root), ...rules.PLUGIN_FOLDERS].some((each) =>
    (real + path.sep).startsWith(realPath(each) + path.sep),
  );
  const names = [nameIn(root, file), nameIn(realPath(root), real)];
  const chosen = { "boot-file": policy.targets, "protected-path": policy.protected };
  const covers = (glob) => isSame(file, path.resolve(root, glob)) || names.some((name) => matches(glob, name));
  const broken = Object.keys(rules.PATHS).filter((rule) => rules.PATHS[rule].concat(chosen[rule] ?? []).some(covers));
  return isOurs ? ["guard-file", ...broken] : broken;
}

function isSame(file, other) {
  const [first, second] = [statOf(file), statOf(other)];
  return Boolean(first && second && first.dev === second.dev && first.ino === second.ino);
}

function matches(glob, name) {
  const bare = glob.replaceAll("\\", "/").replace(/^\.?\/|\/$/g, "");
  return holds(`^${bare.replace(/\*\*\/?|[^\w/]/g, (sign) => GLOB[sign] ?? `\\${sign}`)}(?:/|$)`, name, "i");
}

function newSecrets({ file, text }) {
  const found = holds(rules.SAMPLE_FILES, file) ? [] : secretsIn(text);
  const held = found.length ? textOf(file) : "";
  return found.filter(([value]) => !held.includes(value)).map(([, kind]) => kind);
}
