// Check a hand-off that was just written. It knows only the keywords of JSON Schema that the contracts use.
import path from "node:path";
import { writesOf } from "./calls.js";
import { holds, nameIn, realPath, rules, secretsIn, statOf, textOf, tokensIn } from "./common.js";

const MOST_SHOWN = 10;

export function brokenHandoffs(call, root, policy) {
  const names = new Set(writesOf(call).map(({ file }) => nameIn(realPath(root), realPath(file))));
  const faults = [...names].flatMap((name) => {
    const isHandoff = name.endsWith(".json") && rules.HANDOFF_FOLDERS.includes(path.posix.join(name, "../.."));
    const file = path.join(root, name);
    const found = isHandoff && statOf(file) ? problemsIn(textOf(file), policy.summary_tokens) : [];
    const listed = found.slice(0, MOST_SHOWN).map(([field, message]) => `${field}: ${message}`);
    return found.length ? [`${name}: ${listed.join("; ")}`] : [];
  });
  return faults.length ? [["broken-handoff", faults.join("\n")]] : [];
}

function problemsIn(text, budget) {
  let data;
  try {
    data = JSON.parse(text);
  } catch {
    return [["(document)", "is not valid JSON of at most 2 MB"]];
  }
  const placed = Array.isArray(data) ? data.map((each, index) => [`[${index}]`, each]) : [["", data]];
  const found = placed.flatMap(([place, each]) => documentProblems(each, place, budget));
  if (!placed.length) found.push(["", "is an empty list; give at least one document"]);
  return found.map(([place, message]) => [place.replace(/^\./, "") || "(document)", message]);
}

function documentProblems(document, place, budget) {
  if (typeOf(document) !== "object") return [[place, "must be an object"]];
  if (typeof document.schema !== "string" || !Object.hasOwn(rules.SCHEMAS, document.schema)) {
    return [[`${place}.schema`, `must name a contract: ${Object.keys(rules.SCHEMAS).join(", ")}`]];
  }
  const found = [...violations(document, rules.SCHEMAS[document.schema], place)];
  const field = rules.SUMMARY_FIELDS.find((each) => each in document);
  if (found.length || tokensIn(document[field].replace(/\s+/g, " ").trim()) <= rules.OVERRUN * budget) return found;
  return [[`${place}.${field}`, `is over ${rules.OVERRUN} times its budget of ${budget} tokens`]];
}

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function* violations(value, schema, place) {
  const demand = unmetDemand(value, schema);
  if (demand) yield [place, demand];
  if (schema.items && Array.isArray(value)) {
    for (const [index, each] of value.entries()) yield* violations(each, schema.items, `${place}[${index}]`);
  }
  if (!schema.properties || typeOf(value) !== "object") return;
  for (const key of schema.required ?? []) if (!(key in value)) yield [`${place}.${key}`, "is missing"];
  for (const [key, each] of Object.entries(value)) {
    if (Object.hasOwn(schema.properties, key)) yield* violations(each, schema.properties[key], `${place}.${key}`);
    else yield [`${place}.${secretsIn(key).length ? "[REDACTED]" : key.slice(0, 60)}`, "is not in the contract"];
  }
}

function unmetDemand(value, schema) {
  const allowed = schema.enum ?? ("const" in schema ? [schema.const] : null);
  if (allowed) return allowed.includes(value) ? null : `must be one of ${allowed.join(", ")}`;
  const types = [schema.type].flat();
  if (!types.includes(typeOf(value)) && !(types.includes("integer") && Number.isInteger(value))) {
    return `must be of type ${types.join(" or ")}`;
  }
  if (value === null || typeOf(value) === "object") return null;
  if ("minimum" in schema && value < schema.minimum) return `must be at least ${schema.minimum}`;
  if ("maximum" in schema && value > schema.maximum) return `must be at most ${schema.maximum}`;
  if (value.length < schema.minItems) return `needs ${schema.minItems} or more items`;
  if (value.length < schema.minLength) return "must not be empty";
  if (schema.maxLength && [...value].length > schema.maxLength) return `is over ${schema.maxLength} characters`;
  if (schema.pattern && !holds(schema.pattern, value)) return `must be of the form ${schema.pattern}`;
  if (schema.format && !isDate(value, schema.format)) return `must be an ISO 8601 ${schema.format}`;
  return null;
}

function isDate(value, format) {
  const day = value.slice(0, 10);
  const isShaped = holds(`^${rules.DATE_SHAPES[format]}$`, value) && !Number.isNaN(Date.parse(value));
  return isShaped && new Date(day).toISOString().startsWith(day); // February 30 would roll over
}
