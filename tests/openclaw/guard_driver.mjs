// Hands events to the plugin as OpenClaw would, and prints its answers.
// Arguments: the plugin's folder, the workspace, and OpenClaw's configuration as JSON.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, workspace, config] = process.argv.slice(2);
const handlers = {};
const warnings = [];
(await import(pathToFileURL(`${folder}/index.js`))).default.register({
  config: JSON.parse(config),
  on: (name, handler) => (handlers[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (handlers.tool_result = handler),
  logger: { warn: (message) => warnings.push(message) },
  runtime: { agent: { resolveAgentWorkspaceDir: () => workspace } },
});
const answers = JSON.parse(fs.readFileSync(0, "utf8")).map(([name, event, ctx]) => handlers[name](event, ctx) ?? {});
console.log(JSON.stringify({ answers, warnings }));
