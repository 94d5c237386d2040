"""The files of a new hook or plugin, and how a tool or a handler is added to one."""

import json
import posixpath
import re
import textwrap

from learnings.base.errors import BadInput, LearningsError
from learnings.base.nested import get_section, merge_config
from learnings.base.text import collapse_whitespace
from learnings.extras.forge.kinds import EXAMPLES, PACKAGE, UNWRITTEN, format_json_file, parse_json_file
from learnings.extras.forge.skill_templates import add_header, format_document, merge_requirements
from learnings.extras.forge.spec import Spec, find_event_problem
from learnings.extras.forge.validation import find_entry_file, read_hook_events, read_hook_metadata
from learnings.hosts.openclaw_formats import HOOK_FILE, MANIFEST
from learnings.hosts.skills import split_header
from learnings.promote.drafts import Files

_MARKER = "// `learnings forge add` writes above this line."
_PARAMETER = r"\(\s*(?P<name>\w+)[^()]*\)\s*(?::[^{=]+)?(?:=>\s*)?\{"  # (api) {   or   (event: Event): void => {
_FUNCTION = rf"export\s+default\s+(?:async\s+)?(?:function\s*\w*\s*)?{_PARAMETER}"  # export default function (event) {
_REGISTER = rf"\bregister\s*(?::\s*(?:function\s*)?)?{_PARAMETER}"  # register(api) {
# Matches `export default `, and captures the name of the function after it, if that has one.
_DEFAULT_EXPORT = r"(?m)^[ \t]*export\s+default\s+(?=(?:async\s+)?function\s+(?P<name>[\w$]+)|)"
_LEADING_IMPORTS = r"""(?:\s*import\b[^;()'"]*['"][^'"\n]+['"];?)*"""  # import fs from "node:fs";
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


def make_plugin_files(name: str, spec: Spec) -> Files:
    package = _make_package(name) | {"openclaw": {"extensions": ["./index.js"]}}
    if requires := merge_requirements(spec):
        package["requires"] = requires
    manifest: dict[str, object] = {"id": name, "name": name, "description": collapse_whitespace(spec["description"])}
    manifest |= {"activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    files: Files = {
        PACKAGE: format_json_file(package),
        MANIFEST: format_json_file(manifest),
        "index.js": f'export default {{\n  id: "{name}",\n  register(api) {{\n    {_MARKER}\n  }},\n}};\n',
    }
    for tool in spec.get("tools", []):
        files = add_tool(files, tool)
    for handler in spec.get("handlers", []):
        files = add_handler("plugin", files, handler)
    return files


def make_hook_files(name: str, spec: Spec) -> Files:
    files: Files = {
        HOOK_FILE: format_document(name, spec, {"requires": merge_requirements(spec)}, [spec["description"]]),
        PACKAGE: format_json_file(_make_package(name)),
        "handler.js": _HANDLER.format(first=""),
    }
    for handler in spec["handlers"]:
        files = add_handler("hook", files, handler)
    return files


def _make_package(name: str) -> dict[str, object]:
    return {"name": name, "version": "0.1.0", "private": True, "type": "module"}


def add_tool(files: Files, tool: Spec) -> Files:
    name = tool["name"]
    path = f"tools/{name}.js"
    manifest = parse_json_file(files, MANIFEST)
    declared = get_section(manifest, "contracts").get("tools") or []
    if name in declared or path in files:
        raise LearningsError("exists", f"it has a tool {name} already; edit that, or choose another name")
    parameters = {"type": "object", "properties": {}} | tool.get("parameters", {})
    module = _TOOL.format(
        run=_format_function("function run(params, api)", tool.get("code"), "return text, or a value for JSON"),
        name=json.dumps(name),
        description=json.dumps(collapse_whitespace(tool["description"]), ensure_ascii=False),
        parameters=format_json_file(parameters).strip().replace("\n", "\n  "),
    )
    manifest = merge_config(manifest, {"contracts": {"tools": [*declared, name]}})
    files = _wire_module(
        "plugin", {**files, MANIFEST: format_json_file(manifest)}, path, module, "$it.registerTool($new($it));"
    )
    return _add_examples(files, {"tool": name}, tool)


def add_handler(kind: str, files: Files, handler: Spec) -> Files:
    event = handler["event"]
    if problem := find_event_problem(kind, event):
        raise BadInput("bad-spec", problem)
    path = _choose_handler_path(files, event)
    if kind == "plugin":
        signature = "event, context, api"
        call = f'$it.on("{event}", (event, context) => $new(event, context, $it));'
    else:
        signature = "event"
        call = f"if ({_format_event_test(event, '$it')}) await $new($it);"
        files = _wrap_existing_handler(files)
        files = _add_hook_event(files, event)
        files = _complete_package(files)
    module = _format_function(f"function handle({signature})", handler.get("code"), f"act on {event}")
    files = _wire_module(kind, files, path, f"{module}\nexport default handle;\n", call)
    return _add_examples(files, {"event": event}, handler)


def _choose_handler_path(files: Files, event: str) -> str:
    """Such as handlers/command_new.js or, if that is taken, handlers/command_new_2.js."""
    stem = f"handlers/{re.sub('[:-]', '_', event)}"
    path = f"{stem}.js"
    number = 1
    while path in files:
        number += 1
        path = f"{stem}_{number}.js"
    return path


def _format_event_test(event: str, variable: str) -> str:
    """A JavaScript condition that holds if `variable` is this event."""
    if ":" in event:
        return f'`${{{variable}.type}}:${{{variable}.action}}` === "{event}"'
    return f'{variable}.type === "{event}"'


def _wrap_existing_handler(files: Files) -> Files:
    """Put a hand-written handler behind a test for its present events, since it may not expect any others."""
    entry = find_entry_file("hook", files)
    source = files[entry]
    if _MARKER in source:
        return files
    found = re.search(_DEFAULT_EXPORT, source)
    if not found or read_hook_metadata(files).get("export", "default") != "default":
        raise LearningsError(
            "refused", f"the handler in {entry} is no `export default`; make it one, or edit it yourself"
        )
    declaration = "" if found["name"] else "const firstHandler = "
    source = source[: found.start()] + declaration + source[found.end() :]
    condition = " || ".join(_format_event_test(event, "event") for event in read_hook_events(files)) or "false"
    handler = _HANDLER.format(first=f"  if ({condition}) await {found['name'] or 'firstHandler'}(event);\n")
    return {**files, entry: f"{source.rstrip()}\n\n{handler}"}


def _add_hook_event(files: Files, event: str) -> Files:
    header, body = split_header(files[HOOK_FILE])
    events = list(dict.fromkeys([*read_hook_events(files), event]))
    # `command` includes `command:new`, and with both listed the hook would run twice.
    events = [name for name in events if ":" not in name or name.split(":")[0] not in events]
    return {**files, HOOK_FILE: add_header(merge_config(header, {"metadata": {"openclaw": {"events": events}}}), body)}


def _complete_package(files: Files) -> Files:
    """Add the keys that OpenClaw needs to install a hook. One that was copied in by hand may lack them."""
    header, _ = split_header(files[HOOK_FILE])
    name = str(header.get("name"))
    package = parse_json_file(files, PACKAGE)
    wanted = merge_config({"type": "module", "openclaw": {"hooks": ["."]}}, package) | {"name": name}
    return files if wanted == package else {**files, PACKAGE: format_json_file({"name": name, **package, **wanted})}


def _format_function(signature: str, code: str | None, hint: str) -> str:
    """A function with `code` as its body. It is async only if it awaits, as some events need an answer at once."""
    code = (code or f"// {UNWRITTEN}: {hint}.").replace("\r\n", "\n").strip("\n")
    imports = re.match(_LEADING_IMPORTS, code)
    head, body = (imports[0].strip(), code[imports.end() :].strip("\n")) if imports else ("", code)
    has_multiline_string = "\\\n" in body or any(line.count("`") % 2 for line in body.split("\n"))
    if not has_multiline_string:  # indenting would change such a string
        body = textwrap.indent(textwrap.dedent(body), "  ")
    waits = "async " if re.search(r"\bawait\b", body) else ""
    function = f"{waits}{signature} {{\n{body.rstrip()}\n}}\n"
    return f"{head}\n\n{function}" if head else function


def _wire_module(kind: str, files: Files, path: str, module: str, call: str) -> Files:
    """Import the module as `$new` in the entry file, and put `call` in the function whose argument is `$it`."""
    entry = find_entry_file(kind, files)
    source = files[entry]
    register = re.search(_REGISTER, source) if kind == "plugin" else None
    found = register or re.search(_FUNCTION, source)
    if not found or not re.search(r"\bexport\s+(?:default|\{)", source):
        shape = "export default { register(api) {…} }" if kind == "plugin" else "export default function (event) {…}"
        raise LearningsError("refused", f"{entry} is not of the form `{shape}`; give it that form, or edit it yourself")
    symbol = path.removesuffix(".js").replace("s/", "_", 1)  # tools/count.js gives tool_count
    call = call.replace("$new", symbol).replace("$it", found["name"])
    if marked := re.search(rf"(?m)^([ \t]*){re.escape(_MARKER)}", source):
        source = f"{source[: marked.start()]}{marked[1]}{call}\n{source[marked.start() :]}"
    else:
        source = f"{source[: found.end()]}\n    {call}{source[found.end() :]}"
    relative = posixpath.relpath(path, posixpath.dirname(entry) or ".")
    if relative == path:
        relative = f"./{relative}"
    line = f'import {symbol} from "{relative}";\n'
    if source.startswith("export"):
        line += "\n"
    return {**files, entry: line + source, path: module}


def _add_examples(files: Files, subject: dict[str, str], spec: Spec) -> Files:
    added = [subject | each for each in spec.get("examples") or [{"input": {}}]]
    return {**files, EXAMPLES: format_json_file([*parse_json_file(files, EXAMPLES, list), *added])}
