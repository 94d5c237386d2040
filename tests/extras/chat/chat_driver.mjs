// Plays OpenClaw for the plugin: takes steps as JSON, and prints the answer to each.
// Arguments: the plugin's folder, and each agent's workspace as JSON.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, workspaces] = process.argv.slice(2);
let command, tool, hook, asked;
(await import(pathToFileURL(`${folder}/index.js`))).default.register({
  registerCommand: (given) => (command = given),
  registerTool: (given) => (tool = given),
  on: (_name, given) => (hook = given),
  runtime: { agent: { resolveAgentWorkspaceDir: (_config, agent) => JSON.parse(workspaces)[agent] } },
});
const steps = {
  command: (ctx) => command.handler(ctx),
  call: async (params, ctx) => (asked = await hook({ params }, ctx)),
  answer: (decision) => asked.requireApproval.onResolution(decision),
  execute: async (params) => (await tool.execute("call", params ?? asked.params)).content[0],
};
const answers = [];
for (const [name, ...given] of JSON.parse(fs.readFileSync(0, "utf8"))) answers.push(await steps[name](...given));
console.log(JSON.stringify(answers));
