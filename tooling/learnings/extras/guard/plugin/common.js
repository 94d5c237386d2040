// The rule data, which `learnings guard install` writes, and what every check needs.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const MOST_KEPT = 200;

export const rules = JSON.parse(fs.readFileSync(new URL("./rules.json", import.meta.url), "utf8"));

export const begins = (pattern, text) => new RegExp(`^(?:${pattern})`).test(text);
export const holds = (pattern, text, flags) => new RegExp(pattern, flags).test(text);
export const nameIn = (root, file) => path.relative(root, file).replaceAll(path.sep, "/");
export const hashOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

export function keep(map, key, value) {
  map.set(key, value);
  if (map.size > MOST_KEPT) map.delete(map.keys().next().value);
}

export function tokensIn(text) {
  let others = 0;
  for (const char of text.replace(/[\0-\x7f]+/g, "")) {
    others += /[\u3000-\u9fff\uff00-\uffef]/.test(char) ? 1.5 : Buffer.byteLength(char) - 1;
  }
  return (text.match(new RegExp(rules.ASCII_TOKEN, "g"))?.length ?? 0) + Math.ceil(others);
}

export function statOf(file) {
  try {
    return fs.statSync(file, { bigint: true });
  } catch {
    return null;
  }
}

// Empty unless it is an ordinary file of a bearable size: reading a pipe would hang the gateway.
export function textOf(file, mostBytes = 2_000_000) {
  const status = statOf(file);
  if (!status?.isFile() || status.size > mostBytes) return "";
  const data = fs.readFileSync(file);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[data.toString("hex", 0, 2)] ?? "utf-8";
  return new TextDecoder(encoding).decode(data).replace(/\r\n?/g, "\n");
}

// Follows links, also to a file that does not exist yet.
export function realPath(file, hops = 0) {
  try {
    return fs.realpathSync.native(file);
  } catch {
    if (path.dirname(file) === file) return file;
  }
  const folder = realPath(path.dirname(file), hops);
  try {
    if (hops < 8) return realPath(path.resolve(folder, fs.readlinkSync(file)), hops + 1);
  } catch {
    // It is no link.
  }
  return path.join(folder, path.basename(file));
}

export function secretsIn(text) {
  return rules.SECRETS.flatMap(([pattern, kind]) =>
    [...text.matchAll(new RegExp(pattern, "g"))].map((match) => [match[1], kind]),
  ).filter(([value]) => !holds(rules.STAND_INS, value));
}
