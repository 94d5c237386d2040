"""Describe the interface as data, and name what a later description no longer keeps of an earlier one."""

import json
import os
import sys

import anyio
import click
from mcp import Client, StdioServerParameters

from learnings.cli.main import cli

# Programs branch on these keys' values, so a shape holds the value itself, as "=value".
_WORD_KEYS = {"code", "section", "action", "state", "status"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def commands(command=cli, name="learnings", parent=None):
    """Options go by each spelling and arguments by position: their names in Python are private."""
    context = command.context_class(command, parent, name, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    found = {f"{context.command_path} <{number}>": _parameter(each) for number, each in enumerate(arguments, 1)}
    for option in (each for each in parameters if isinstance(each, click.Option)):
        found |= {f"{context.command_path} {flag}": _parameter(option) for flag in option.opts + option.secondary_opts}
    for child in command.list_commands(context) if isinstance(command, click.Group) else []:
        found |= commands(command.get_command(context, child), child, context)
    return found


def _parameter(parameter):
    """In the words of JSON Schema where it has them, so that one comparison serves the MCP tools too."""
    is_flag = getattr(parameter, "is_flag", False)
    described = {
        "values": 0 if is_flag else parameter.nargs,
        "is_required": parameter.required or None,
        "repeats": parameter.multiple or None,
        "value_is_optional": getattr(parameter, "_flag_needs_value", False) or None,
        "type": "integer" if isinstance(parameter.type, click.types.IntParamType) else None,
        "enum": list(getattr(parameter.type, "choices", [])) or None,
        "minimum": getattr(parameter.type, "min", None),
        "maximum": getattr(parameter.type, "max", None),
    }
    return {key: value for key, value in described.items() if value is not None}


def mcp_tools(site, *flags):
    """Each tool and each of its arguments, and each resource, as the real server lists them."""

    async def listed():
        words = ["-m", "learnings", "mcp", "-w", str(site.workspace), *flags]
        async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as client:
            found = {}
            for tool in (await client.list_tools()).tools:
                found |= _schemas(tool.name, tool.input_schema)
            resources = (await client.list_resources()).resources if "--foundry" in flags else []
            return found | {str(each.uri): {"type": each.mime_type} for each in resources}

    return anyio.run(listed)


def _schemas(name, schema):
    not_limits = ("description", "title", "examples", "properties", "required", "items")
    found = {name: {key: value for key, value in schema.items() if key not in not_limits}}
    for key, inner in schema.get("properties", {}).items():
        found |= _schemas(f"{name} {key}", inner)
        if key in schema.get("required", []):
            found[f"{name} {key}"]["is_required"] = True
    return found | (_schemas(f"{name} []", schema["items"]) if "items" in schema else {})


def refused_inputs(released, current):
    """Compare two results of `commands` or of `mcp_tools`. Whatever was accepted must still be."""
    problems = [f"{name} is gone" for name in released if name not in current]
    # What a new command or tool requires breaks nobody.
    owners = {name.rpartition(" ")[0] for name in released} | set(released)
    for name, now in current.items():
        if name in released:
            before = released[name]
            changed = (key for key in sorted(before | now) if not _still_accepts(key, before.get(key), now.get(key)))
            problems += [f"{name}: {key} was {before.get(key)}, and is {now.get(key)}" for key in changed]
        elif now.get("is_required") and name.rpartition(" ")[0] in owners:
            problems.append(f"{name} is new, and required")
    return problems


def _still_accepts(key, before, now):
    if before == now:
        return True
    if key == "values":
        return False
    if key in ("repeats", "value_is_optional", "default"):
        return before is None
    if before is None or now is None:  # all the rest are limits, which may be lifted but not added
        return now is None
    if key.startswith("min"):
        return now < before
    if key.startswith("max"):
        return now > before
    return key in ("enum", "type") and _as_set(before) <= _as_set(now)


def _as_set(value):
    return set(value) if isinstance(value, list) else {value}


def shape(value, word_keys=_WORD_KEYS, key=None):
    """A JSON value with types in place of its data. A list holds each distinct shape of its items once."""
    if isinstance(value, dict):
        return {name: shape(each, word_keys, name) for name, each in value.items()}
    if isinstance(value, list):
        distinct = {json.dumps(shape(each, word_keys), sort_keys=True) for each in value}
        return [json.loads(each) for each in sorted(distinct)]
    return f"={value}" if key in word_keys and isinstance(value, str) else _JSON_TYPES[type(value)]


def lost_output(released, current, path):
    """Compare two shapes. Keys and kinds of item may be added, and what was null may get a value."""
    if isinstance(released, dict) and isinstance(current, dict):
        for key, inner in released.items():
            if key in current:
                yield from lost_output(inner, current[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(released, list) and isinstance(current, list):
        for item in released:
            losses = [list(lost_output(item, each, f"{path}[]")) for each in current]
            yield from min(losses, key=len, default=[f"{path} is empty"])
    elif released not in (current, "null"):
        yield f"{path} was {released}, and is {current}"
