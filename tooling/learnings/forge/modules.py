"""The files of a new hook or plugin, and how a tool or a handler is added to one."""

import json
import posixpath
import re
import textwrap

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import one_line
from learnings.forge.kinds import EXAMPLES, HOOK_FILE, MANIFEST, PACKAGE, UNWRITTEN, as_json_file, json_file
from learnings.forge.skills import described, requirements, with_header
from learnings.forge.spec import Spec, event_problem
from learnings.forge.validity import entry_file, hook_events, hook_metadata
from learnings.hosts.openclaw import merged, section
from learnings.hosts.skills import split_header
from learnings.promote.drafts import Files

_MARKER = "// `learnings forge add` writes above this line."
_PARAMETER = r"\(\s*(?P<name>\w+)[^()]*\)\s*(?::[^{=]+)?(?:=>\s*)?\{"
_FUNCTION = rf"export\s+default\s+(?:async\s+)?(?:function\s*\w*\s*)?{_PARAMETER}"
_REGISTER = rf"\bregister\s*(?::\s*(?:function\s*)?)?{_PARAMETER}"
_HANDLER = "export default async function (event) {{\n{first}  " + _MARKER + "\n}}\n"
_TOOL = """\
{run}
export default (api) => ({{
  name: {name},
  label: {name},
  description: {description},
  parameters: {parameters},
  async execute(_id, params) {{
    const result = await run(params, api);
    const text = typeof result === "string" ? result : JSON.stringify(result ?? null);
    return {{ content: [{{ type: "text", text }}], details: {{}} }};
  }},
}});
"""


def plugin_files(name: str, spec: Spec) -> Files:
    package = _package(name) | {"openclaw": {"extensions": ["./index.js"]}}
    manifest: dict[str, object] = {"id": name, "name": name, "description": one_line(spec["description"])}
    manifest |= {"activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    files: Files = {
        PACKAGE: as_json_file(package | ({"requires": requirements(spec)} if requirements(spec) else {})),
        MANIFEST: as_json_file(manifest),
        "index.js": f'export default {{\n  id: "{name}",\n  register(api) {{\n    {_MARKER}\n  }},\n}};\n',
    }
    for tool in spec.get("tools", []):
        files = with_tool(files, tool)
    for handler in spec.get("handlers", []):
        files = with_handler("plugin", files, handler)
    return files


def hook_files(name: str, spec: Spec) -> Files:
    files: Files = {
        HOOK_FILE: described(name, spec, {"requires": requirements(spec)}, [spec["description"]]),
        PACKAGE: as_json_file(_package(name)),
        "handler.js": _HANDLER.format(first=""),
    }
    for handler in spec["handlers"]:
        files = with_handler("hook", files, handler)
    return files


def _package(name: str) -> dict[str, object]:
    return {"name": name, "version": "0.1.0", "private": True, "type": "module"}


def with_tool(files: Files, tool: Spec) -> Files:
    name, manifest = tool["name"], json_file(files, MANIFEST)
    declared = section(manifest, "contracts").get("tools") or []
    if name in declared or (path := f"tools/{name}.js") in files:
        raise LearningsError("exists", f"it has a tool {name} already; edit that, or choose another name")
    parameters = {"type": "object", "properties": {}} | tool.get("parameters", {})
    module = _TOOL.format(
        run=_function("function run(params, api)", tool.get("code"), "return text, or a value for JSON"),
        name=json.dumps(name),
        description=json.dumps(one_line(tool["description"]), ensure_ascii=False),
        parameters=as_json_file(parameters).strip().replace("\n", "\n  "),
    )
    manifest = merged(manifest, {"contracts": {"tools": [*declared, name]}})
    files = _wired("plugin", {**files, MANIFEST: as_json_file(manifest)}, path, module, "$it.registerTool($new($it));")
    return _with_examples(files, {"tool": name}, tool)


def with_handler(kind: str, files: Files, handler: Spec) -> Files:
    if problem := event_problem(kind, event := handler["event"]):
        raise BadInput("bad-spec", problem)
    stem = f"handlers/{re.sub('[:-]', '_', event)}"
    path = next(each for n in range(1, len(files) + 2) if (each := f"{stem}{f'_{n}' * (n > 1)}.js") not in files)
    if kind == "plugin":
        signature, call = "event, context, api", f'$it.on("{event}", (event, context) => $new(event, context, $it));'
    else:
        signature, call = "event", f"if ({_is_event(event, '$it')}) await $new($it);"
        files = _installable(_listening(_wrapped(files), event))
    module = _function(f"function handle({signature})", handler.get("code"), f"act on {event}")
    files = _wired(kind, files, path, f"{module}\nexport default handle;\n", call)
    return _with_examples(files, {"event": event}, handler)


def _is_event(event: str, it: str) -> str:
    return f'`${{{it}.type}}:${{{it}.action}}` === "{event}"' if ":" in event else f'{it}.type === "{event}"'


def _wrapped(files: Files) -> Files:
    """A hand-written handler need not ask which event it was given, so it must go on getting only its own."""
    if _MARKER in (source := files[entry := entry_file("hook", files)]):
        return files
    found = re.search(r"(?m)^[ \t]*export\s+default\s+(?=(?:async\s+)?function\s+([\w$]+)|)", source)
    if not found or hook_metadata(files).get("export", "default") != "default":
        raise LearningsError(
            "refused", f"the handler in {entry} is no `export default`; make it one, or edit it yourself"
        )
    source = source[: found.start()] + ("" if found[1] else "const firstHandler = ") + source[found.end() :]
    condition = " || ".join(_is_event(each, "event") for each in hook_events(files)) or "false"
    handler = _HANDLER.format(first=f"  if ({condition}) await {found[1] or 'firstHandler'}(event);\n")
    return {**files, entry: f"{source.rstrip()}\n\n{handler}"}


def _listening(files: Files, event: str) -> Files:
    header, body = split_header(files[HOOK_FILE])
    events = list(dict.fromkeys([*hook_events(files), event]))
    events = [each for each in events if ":" not in each or each.split(":")[0] not in events]  # or it would run twice
    return {**files, HOOK_FILE: with_header(merged(header, {"metadata": {"openclaw": {"events": events}}}), body)}


def _installable(files: Files) -> Files:
    """OpenClaw loads a hook that was copied by hand without these keys, but installs none."""
    name, package = str(split_header(files[HOOK_FILE])[0].get("name")), json_file(files, PACKAGE)
    wanted = merged({"type": "module", "openclaw": {"hooks": ["."]}}, package) | {"name": name}
    return files if wanted == package else {**files, PACKAGE: as_json_file({"name": name, **package, **wanted})}


def _function(signature: str, code: str | None, hint: str) -> str:
    """`code` is a function's body, which may start with imports. Some events must be answered without waiting."""
    code = (code or f"// {UNWRITTEN}: {hint}.").replace("\r\n", "\n").strip("\n")
    imports = re.match(r"""(?:\s*import\b[^;()'"]*['"][^'"\n]+['"];?)*""", code)
    head, body = (imports[0].strip(), code[imports.end() :].strip("\n")) if imports else ("", code)
    if not re.search(r"\\\n", body) and not any(line.count("`") % 2 for line in body.split("\n")):
        body = textwrap.indent(textwrap.dedent(body), "  ")  # which would change a string of several lines
    waits = "async " if re.search(r"\bawait\b", body) else ""
    return f"{head}\n\n" * bool(head) + f"{waits}{signature} {{\n{body.rstrip()}\n}}\n"


def _wired(kind: str, files: Files, path: str, module: str, call: str) -> Files:
    """Import the module as `$new` in the entry file, and put `call` in the function whose argument is `$it`."""
    source = files[entry := entry_file(kind, files)]
    found = (kind == "plugin" and re.search(_REGISTER, source)) or re.search(_FUNCTION, source)
    if not found or not re.search(r"\bexport\s+(?:default|\{)", source):
        shape = "export default { register(api) {…} }" if kind == "plugin" else "export default function (event) {…}"
        raise LearningsError("refused", f"{entry} is not of the form `{shape}`; give it that form, or edit it yourself")
    symbol = re.sub(r"s/", "_", path.removesuffix(".js"), count=1)
    call = call.replace("$new", symbol).replace("$it", found["name"])
    if marked := re.search(rf"(?m)^([ \t]*){re.escape(_MARKER)}", source):
        source = f"{source[: marked.start()]}{marked[1]}{call}\n{source[marked.start() :]}"
    else:
        source = f"{source[: found.end()]}\n    {call}{source[found.end() :]}"
    relative = posixpath.relpath(path, posixpath.dirname(entry) or ".")
    line = f'import {symbol} from "{"./" * (relative == path)}{relative}";\n' + "\n" * source.startswith("export")
    return {**files, entry: line + source, path: module}


def _with_examples(files: Files, subject: dict[str, str], spec: Spec) -> Files:
    added = [subject | each for each in spec.get("examples") or [{"input": {}}]]
    return {**files, EXAMPLES: as_json_file([*json_file(files, EXAMPLES, list), *added])}
