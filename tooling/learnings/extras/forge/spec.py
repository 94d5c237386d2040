"""What a draft is made from. Flags and JSON files both end up in this shape."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from learnings.base.errors import BadInput
from learnings.extras.contracts.checking import find_schema_violations, format_violations
from learnings.hosts.openclaw_formats import EVENTS

Spec = Mapping[str, Any]
_TITLES: dict[str, str] = {}


def _make_object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": properties, "additionalProperties": False}


def _make_list(item: Any) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _make_string(pattern: str, title: str) -> dict[str, Any]:
    """The schema of a string that matches the pattern. Error messages show the title instead of the pattern."""
    whole = rf"^{pattern}$(?!\n)"
    _TITLES[whole] = title
    return {"type": "string", "pattern": whole}


_TEXT = {"type": "string", "minLength": 1}
_ANY_OBJECT = {"type": "object"}
_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_VARIABLE = _make_string("[A-Z_][A-Z0-9_]*", "a variable's name, such as SHOP_KEY")
_URL = _make_string(r"https?://[^\s\"'`$\\@]+", "an http(s) URL with no login, quote, space or $")
_EXAMPLE = {
    **dict.fromkeys(("input", "context", "config", "responses"), _ANY_OBJECT),
    "env": _TEXTS,
    "expect": {},
    "error": _TEXT,
}
_TOOL = _make_object(
    "name",
    "description",
    name=_make_string("[a-z][a-z0-9_]{0,63}", "a name such as word_count"),
    description=_TEXT,
    parameters=_ANY_OBJECT,
    code=_TEXT,
    examples=_make_list(_make_object(**_EXAMPLE)),
)
_HANDLER = _make_object("event", event=_TEXT, code=_TEXT, examples=_make_list(_make_object(**_EXAMPLE)))
_REQUIRES = _make_object(
    bins=_make_list(_make_string(r"[\w.+-]+", "a program's name, with no path")),
    env=_make_list(_VARIABLE),
    config=_make_list(_make_string(r"[\w.-]+", "a key such as browser.enabled")),
)
_COMMON = {"description": _TEXT, "requires": _REQUIRES, "files": _TEXTS}
_METHOD = {"enum": ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]}
_ENDPOINT = _make_object(
    "method",
    "path",
    method=_METHOD,
    path=_make_string(r"/[^\s\"`$\\]*", "a path such as /orders/{id}"),
    description=_TEXT,
)
_AUTH = _make_object(
    "env",
    env=_VARIABLE,
    header=_make_string(r"[\w-]+", "a header's name"),
    prefix=_make_string(r"[\w =-]*", "a word such as Bearer"),
)
_API = {"url": _URL, "auth": _AUTH, "endpoints": _make_list(_ENDPOINT)}
SCHEMAS = {
    "skill": _make_object("description", **_COMMON, instructions=_TEXT),
    "api-skill": _make_object("description", "url", **_COMMON, instructions=_TEXT, **_API),
    "browser-skill": _make_object("description", "url", **_COMMON, instructions=_TEXT, url=_URL),
    "hook": _make_object("description", "handlers", **_COMMON, handlers=_make_list(_HANDLER) | {"minItems": 1}),
    "plugin": _make_object("description", **_COMMON, tools=_make_list(_TOOL), handlers=_make_list(_HANDLER)),
    "tool": _TOOL,
    "handler": _HANDLER,
}


def require_valid_spec(template: str, spec: Any) -> None:
    if found := find_schema_violations(spec, SCHEMAS[template]):
        problems = format_violations(found).replace("in the contract", "taken here")
        for pattern, title in _TITLES.items():
            problems = problems.replace(f"of the form {json.dumps(pattern)}", title)
        raise BadInput(
            "bad-spec", f"cannot make this {template}: {problems}. `learnings forge new --help` has the keys"
        )


def find_example_problems(examples: Any) -> Iterator[str]:
    schema = _make_list(_make_object(tool=_TEXT, event=_TEXT, **_EXAMPLE))
    if found := find_schema_violations(examples, schema):
        yield from map(str, found)
        return
    for index, example in enumerate(examples):
        if ("tool" in example) == ("event" in example):
            yield f"[{index}] must name either a tool or an event"


def find_event_problem(kind: str, event: str) -> str | None:
    if event in EVENTS[kind]:
        return None
    other = "plugin" if kind == "hook" else "hook"
    if event in EVENTS[other]:
        return f"{event} is an event of a {other}, not of a {kind}"
    suggestions = get_close_matches(event, EVENTS[kind]) or EVENTS[kind]
    return f"a {kind} has no event {event!r}; try {', '.join(suggestions)}"
