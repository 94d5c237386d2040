"""What a draft is made from. Flags and JSON files both end up in this shape."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from learnings.base.errors import BadInput
from learnings.contracts.checking import listed, schema_violations
from learnings.forge.kinds import EVENTS

Spec = Mapping[str, Any]
_TITLES: dict[str, str] = {}


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": properties, "additionalProperties": False}


def _list(item: Any) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _shaped(pattern: str, title: str) -> dict[str, Any]:
    """A refusal gives the title in place of the pattern."""
    _TITLES[whole := rf"^{pattern}$(?!\n)"] = title
    return {"type": "string", "pattern": whole}


_TEXT, _ANY_OBJECT = {"type": "string", "minLength": 1}, {"type": "object"}
_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_VARIABLE = _shaped("[A-Z_][A-Z0-9_]*", "a variable's name, such as SHOP_KEY")
_URL = _shaped(r"https?://[^\s\"'`$\\@]+", "an http(s) URL with no login, quote, space or $")
_EXAMPLE = {
    **dict.fromkeys(("input", "context", "config", "responses"), _ANY_OBJECT),
    "env": _TEXTS,
    "expect": {},
    "error": _TEXT,
}
_TOOL = _object(
    "name",
    "description",
    name=_shaped("[a-z][a-z0-9_]{0,63}", "a name such as word_count"),
    description=_TEXT,
    parameters=_ANY_OBJECT,
    code=_TEXT,
    examples=_list(_object(**_EXAMPLE)),
)
_HANDLER = _object("event", event=_TEXT, code=_TEXT, examples=_list(_object(**_EXAMPLE)))
_REQUIRES = _object(
    bins=_list(_shaped(r"[\w.+-]+", "a program's name, with no path")),
    env=_list(_VARIABLE),
    config=_list(_shaped(r"[\w.-]+", "a key such as browser.enabled")),
)
_COMMON = {"description": _TEXT, "requires": _REQUIRES, "files": _TEXTS}
_METHOD = {"enum": ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]}
_ENDPOINT = _object(
    "method", "path", method=_METHOD, path=_shaped(r"/[^\s\"`$\\]*", "a path such as /orders/{id}"), description=_TEXT
)
_AUTH = _object(
    "env",
    env=_VARIABLE,
    header=_shaped(r"[\w-]+", "a header's name"),
    prefix=_shaped(r"[\w =-]*", "a word such as Bearer"),
)
_API = {"url": _URL, "auth": _AUTH, "endpoints": _list(_ENDPOINT)}
SCHEMAS = {
    "skill": _object("description", **_COMMON, instructions=_TEXT),
    "api-skill": _object("description", "url", **_COMMON, instructions=_TEXT, **_API),
    "browser-skill": _object("description", "url", **_COMMON, instructions=_TEXT, url=_URL),
    "hook": _object("description", "handlers", **_COMMON, handlers=_list(_HANDLER) | {"minItems": 1}),
    "plugin": _object("description", **_COMMON, tools=_list(_TOOL), handlers=_list(_HANDLER)),
    "tool": _TOOL,
    "handler": _HANDLER,
}


def require_valid(template: str, spec: Any) -> None:
    if found := schema_violations(spec, SCHEMAS[template]):
        problems = listed(found).replace("in the contract", "taken here")
        for pattern, title in _TITLES.items():
            problems = problems.replace(f"of the form {json.dumps(pattern)}", title)
        raise BadInput(
            "bad-spec", f"cannot make this {template}: {problems}. `learnings forge new --help` has the keys"
        )


def example_problems(examples: Any) -> Iterator[str]:
    yield from map(str, found := schema_violations(examples, _list(_object(tool=_TEXT, event=_TEXT, **_EXAMPLE))))
    for index, example in enumerate([] if found else examples):
        if ("tool" in example) == ("event" in example):
            yield f"[{index}] must name either a tool or an event"


def event_problem(kind: str, event: str) -> str | None:
    if event in EVENTS[kind]:
        return None
    other = "plugin" if kind == "hook" else "hook"
    if event in EVENTS[other]:
        return f"{event} is an event of a {other}, not of a {kind}"
    return f"a {kind} has no event {event!r}; try {', '.join(get_close_matches(event, EVENTS[kind]) or EVENTS[kind])}"
