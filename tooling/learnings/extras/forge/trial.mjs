// Loads a draft against a mock of OpenClaw's API, and runs its examples. Node's permission model is on.
// The job comes on standard input. Each report is a line that starts with the job's key, which the draft is not given.
import { subscribe } from "node:diagnostics_channel";
import { readFileSync, writeSync } from "node:fs";
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";

const job = JSON.parse(readFileSync(0, "utf8"));
const { stringify } = JSON;
const write = writeSync;
const exit = process.reallyExit.bind(process);
const realFetch = globalThis.fetch;
const report = (record) => write(1, `\n${job.key}${stringify(record)}\n`);
const said = (error) => String(error?.stack ?? error).slice(0, 4000);
const tools = new Map();
const handlers = new Map();
const others = new Set();
const pluginConfig = {};
let lastLoaded;

function stop(record) {
  report(record);
  exit(1);
}

function confine() {
  // Stopping at the refusal itself means that a draft cannot catch it and pass.
  for (const scope of ["fs", "net", "child", "worker", "inspector", "wasi", "addon", "ffi"]) {
    subscribe(`node:permission-model:${scope}`, ({ permission, resource }) => stop({ denied: permission, resource }));
  }
  for (const name of ["kill", "_kill", "_debugProcess"]) process[name] = () => stop({ denied: "Signal" });
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const name of ["log", "info", "warn", "error", "debug"]) console[name] = () => {};
  process.on("uncaughtException", (error) => stop({ crashed: said(error) }));
  const entryHelper = "data:text/javascript,export const definePluginEntry = (entry) => entry";
  registerHooks({
    resolve: (name, context, next) =>
      name === "openclaw/plugin-sdk/plugin-entry" ? { url: entryHelper, shortCircuit: true } : next(name, context),
    load: (url, context, next) => next((lastLoaded = url), context),
  });
}

function mockApi() {
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  const api = {
    id: job.name,
    name: job.name,
    registrationMode: "full",
    config: {},
    pluginConfig,
    logger,
    runtime: { agent: { resolveAgentWorkspaceDir: () => job.folder } },
    on: (event, handler) => void handlers.set(event, [...(handlers.get(event) ?? []), handler]),
    registerTool(given) {
      const made = typeof given === "function" ? given({ config: {}, workspaceDir: job.folder }) : given;
      for (const tool of [made ?? []].flat()) {
        if (!tool.name || !tool.description || typeof tool.execute !== "function") {
          throw new Error("a tool needs a name, a description and an execute function");
        }
        if (tools.has(tool.name)) throw new Error(`the tool ${tool.name} is registered twice`);
        tools.set(tool.name, tool);
      }
    },
  };
  const unmocked = (key) => (/^register[A-Z]/.test(String(key)) ? () => void others.add(key) : undefined);
  return new Proxy(api, { get: (_, key) => api[key] ?? unmocked(key) });
}

async function load() {
  const exported = (await import(pathToFileURL(job.entry).href))[job.export];
  if (job.kind === "hook") {
    if (typeof exported !== "function") throw new Error(`its ${job.export} export is not a function`);
    for (const event of job.events) handlers.set(event, [exported]);
    return;
  }
  const plugin = typeof exported === "function" ? { register: exported } : exported;
  if (typeof plugin?.register !== "function") throw new Error("its default export has no register function");
  if ((plugin.id ?? job.name) !== job.name) throw new Error(`its id is ${plugin.id}, and must be ${job.name}`);
  if (plugin.register(mockApi())?.then) throw new Error("register must not be async: OpenClaw does not wait for it");
}

async function runTool({ tool, input = {} }) {
  const result = await tools.get(tool).execute("trial", input);
  if (!Array.isArray(result?.content)) throw new Error("execute must return { content: [{ type, text }] }");
  const text = result.content.map((part) => part.text ?? "").join("\n");
  if (result.isError) throw new Error(text);
  return text;
}

async function runHandlers({ event, input = {}, context = {} }) {
  if (job.kind === "hook") {
    const [type, ...action] = event.split(":");
    const usual = event === "agent:bootstrap" ? { workspaceDir: job.folder, bootstrapFiles: [] } : {};
    const happened = { type, action: action.join(":"), sessionKey: "agent:main:trial", timestamp: new Date() };
    Object.assign(happened, { context: { ...usual, ...context, ...input }, messages: [] });
    await listeners(event)[0](happened);
    return stringify({ messages: happened.messages, context: happened.context });
  }
  let result = null;
  for (const handler of listeners(event)) {
    const answer = await handler(input, { agentId: "main", sessionKey: "agent:main:trial", ...context });
    if (answer != null) result = { ...result, ...answer };
  }
  return stringify(result);
}

const listeners = (event) => handlers.get(event) ?? handlers.get(event.split(":")[0]);

const isObject = (value) => value !== null && typeof value === "object";

function holds(value, wanted) {
  if (!isObject(wanted)) return value === wanted;
  if (!isObject(value) || Array.isArray(value) !== Array.isArray(wanted)) return false;
  if (Array.isArray(wanted) && value.length !== wanted.length) return false;
  return Object.entries(wanted).every(([key, each]) => holds(value[key], each));
}

function meets(output, wanted) {
  if (wanted === undefined) return true;
  // In a result that is JSON, quotes and line ends are escaped.
  if (typeof wanted === "string") return [wanted, stringify(wanted).slice(1, -1)].some((each) => output.includes(each));
  try {
    return holds(JSON.parse(output), wanted);
  } catch {
    return false;
  }
}

function setScene({ env = {}, config = {}, responses = {} }) {
  for (const [target, values] of [[process.env, env], [pluginConfig, config]]) {
    for (const name of Object.keys(target)) delete target[name];
    Object.assign(target, values);
  }
  globalThis.fetch = async (request, ...rest) => {
    const answer = responses[request.url ?? String(request)];
    if (answer === undefined) return realFetch(request, ...rest);
    return typeof answer === "string" ? new Response(answer) : Response.json(answer);
  };
}

async function run(example) {
  if (!(example.tool ? tools.has(example.tool) : listeners(example.event))) return { failed: "it is not registered" };
  setScene(example);
  let output;
  try {
    output = await (example.tool ? runTool(example) : runHandlers(example));
  } catch (error) {
    const message = String(error?.message ?? error).slice(0, 1000);
    return example.error && message.includes(example.error) ? { output: message } : { threw: said(error) };
  }
  const shown = output.slice(0, 1000);
  if (example.error) return { output: shown, failed: `it should have thrown ${stringify(example.error)}` };
  if (meets(output, example.expect)) return { output: shown };
  return { output: shown, failed: `expected ${stringify(example.expect)}, got ${shown}` };
}

confine();
report({ step: "loading" });
// A syntax error does not say which file it is in.
const placed = (error) => (error instanceof SyntaxError ? `${error}, in ${lastLoaded}` : error);
await load().catch((error) => stop({ crashed: said(placed(error)) }));
const parameters = Object.fromEntries([...tools].map(([name, tool]) => [name, tool.parameters ?? null]));
report({ tools: parameters, events: [...handlers.keys()], others: [...others] });
for (const [index, example] of job.examples.entries()) {
  report({ step: `example ${index + 1} (${example.tool ?? example.event})` });
  report({ example: index, ...(await run(example)) });
}
report({ step: "after its examples" });
// Work that was left for later is tried too.
process.once("beforeExit", () => report({ finished: true }));
