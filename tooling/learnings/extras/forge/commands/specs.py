"""The flags of `forge new` and `forge add`, and the spec that they make. A flag wins over the file."""

import re
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.cli.common import PATH, with_options

SPEC_KEYS = """\b
The keys of a spec:
  every draft    description, requires {bins, env, config}, files {path: text}
  any skill      instructions
  api-skill      url, auth {env, header, prefix},
                 endpoints [{method, path, description}]
  browser-skill  url
  hook, plugin   handlers [handler]; a plugin also takes tools [tool]
  tool           name, description, parameters (JSON Schema), code, examples
  handler        event, code, examples
  example        input, expect, error, context, env, config, responses {url: body}
"""
_TYPES = ("string", "number", "integer", "boolean", "array", "object")
Flags = dict[str, Any]


part_options = with_options(
    click.option("--spec", type=PATH, metavar="FILE", help="A JSON spec; - is standard input."),
    click.option("--description", help="What it does, and when to use it."),
    click.option("--tool", metavar="NAME", help="The name of a plugin's tool."),
    click.option("--parameter", multiple=True, metavar="NAME[:TYPE]", help="One that the tool needs."),
    click.option("--event", help="What a handler answers, as command:new or before_tool_call."),
    click.option("--code", metavar="JS", help="The body of the tool (it has `params`) or handler (`event`)."),
    click.option("--example", multiple=True, metavar="JSON", help='For the trial: {"input": {…}, "expect": …}.'),
)
draft_options = with_options(
    click.option("--instructions", metavar="TEXT", help="A skill's steps, in Markdown."),
    click.option("--url", help="The API's base, or the page to start at."),
    click.option("--endpoint", multiple=True, metavar="TEXT", help='As "GET /orders/{id} Fetch one order".'),
    click.option("--auth-env", metavar="VARIABLE", help="The variable that holds the API's credential."),
    click.option("--auth-header", metavar="NAME[: WORD]", help="If not `Authorization: Bearer`."),
    click.option("--bin", multiple=True, metavar="PROGRAM", help="Require this program."),
    click.option("--env", multiple=True, metavar="VARIABLE", help="Require this variable."),
    click.option("--config", multiple=True, metavar="KEY", help="Require this setting of OpenClaw's."),
)


def build_draft_spec(template: str, flags: Flags) -> Flags:
    given = _drop_empty(
        description=flags["description"],
        instructions=flags["instructions"],
        url=flags["url"],
        endpoints=[_parse_endpoint(each) for each in flags["endpoint"]],
        auth=_drop_empty(env=flags["auth_env"], **_parse_auth_header(flags["auth_header"] or "")),
        requires=_drop_empty(bins=list(flags["bin"]), env=list(flags["env"]), config=list(flags["config"])),
    )
    spec = _merge_with_file(flags, given)
    if flags["tool"] and flags["event"]:
        raise BadInput("usage", "give --tool or --event, not both; add the other with `learnings forge add`")
    if part := _read_part_flags(flags):
        if not (flags["tool"] or flags["event"]):
            raise BadInput("usage", "--code, --example and --parameter belong to a --tool or an --event; name one")
        key = "tools" if flags["tool"] else "handlers"
        if flags["tool"]:
            part |= _drop_empty(description=spec.get("description"))
        spec[key] = [*spec[key], part] if isinstance(spec.get(key), list) else [part]
    if template == "hook" and "handlers" not in spec:
        raise BadInput("usage", "a hook needs an --event, such as command:new, or `handlers` in its spec")
    return spec


def build_part_spec(part: str, flags: Flags) -> Flags:
    spec = _merge_with_file(flags, _read_part_flags(flags) | _drop_empty(description=flags["description"]))
    key, flag = ("name", "--tool NAME") if part == "tool" else ("event", "--event EVENT")
    if key not in spec:
        raise BadInput("usage", f"say which {part} to add, with {flag} or `{key}` in a spec")
    return spec


def _drop_empty(**values: Any) -> Flags:
    return {key: value for key, value in values.items() if value}


def _merge_with_file(flags: Flags, given: Flags) -> Flags:
    from learnings.base.nested import merge_config
    from learnings.extras.contracts.commands.contract import read_given_document

    written = read_given_document(flags["spec"]) if flags["spec"] else {}
    if not isinstance(written, dict):
        raise BadInput("bad-spec", "a spec is one JSON object; `learnings forge new --help` has its keys")
    return dict(merge_config(written, given))


def _read_part_flags(flags: Flags) -> Flags:
    """The spec of the tool or handler that the flags describe; empty if they describe none."""
    from learnings.extras.contracts.checking import parse_document

    examples = [parse_document(each.encode(errors="replace"), "--example") for each in flags["example"]]
    properties = dict(map(_parse_parameter, flags["parameter"]))
    parameters = {"type": "object", "properties": properties, "required": list(properties)} if properties else None
    return _drop_empty(
        name=flags["tool"], event=flags["event"], code=flags["code"], examples=examples, parameters=parameters
    )


def _parse_parameter(written: str) -> tuple[str, dict[str, str]]:
    if not (found := re.fullmatch(rf"(\w+)(?::({'|'.join(_TYPES)}))?", written.strip())):
        raise BadInput("usage", f"--parameter takes NAME or NAME:TYPE, not {written!r}; the types: {', '.join(_TYPES)}")
    return found[1], {"type": found[2] or "string"}


def _parse_auth_header(written: str) -> Flags:
    header, _, prefix = map(str.strip, written.partition(":"))
    if prefix and not prefix.endswith("="):
        prefix += " "
    return _drop_empty(header=header, prefix=prefix)


def _parse_endpoint(written: str) -> Flags:
    method, path, description = [*written.split(None, 2), "", "", ""][:3]
    return _drop_empty(method=method.upper(), path=path, description=description)
