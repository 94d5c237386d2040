// Prints, for each workspace, the median milliseconds of CPU that the plugin's hooks take over one call.
// Arguments: the plugin's folder, the call as JSON, and the workspaces.
import { pathToFileURL } from "node:url";

const [folder, call, ...roots] = process.argv.slice(2);
const [toolName, params] = JSON.parse(call);
const handlers = {};
(await import(pathToFileURL(`${folder}/index.js`))).default.register({
  on: (name, handler) => (handlers[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (handlers.tool_result = handler),
  logger: { warn: (message) => process.exit(console.error(message) ?? 1) },
  runtime: { agent: { resolveAgentWorkspaceDir: (_, agentId) => agentId } },
});

function timeCall(root) {
  const event = { toolName, params, args: params, result: { content: [] } };
  const start = process.cpuUsage();
  for (const name of ["before_tool_call", "tool_result", "after_tool_call"]) handlers[name](event, { agentId: root });
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const rounds = Array.from({ length: 201 }, () => roots.map(timeCall));
console.log(JSON.stringify(roots.map((_, index) => rounds.map((each) => each[index]).sort((a, b) => a - b)[100])));
