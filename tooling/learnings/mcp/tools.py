"""The tools. Each runs the command of its name, so the two cannot differ; only the arguments listed here reach it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from learnings.logs.vocabulary import PRIORITIES

Arguments = Mapping[str, Any]
Schema = dict[str, Any]
# Takes a command's name, its options and its positional words. Returns what it printed, or raises.
Run = Callable[[str, Sequence[str], Sequence[str]], str]


class Tool(NamedTuple):
    name: str
    description: str
    required: dict[str, Schema]
    optional: dict[str, Schema]
    call: Callable[[Arguments], str]
    writes: bool = False

    @property
    def schema(self) -> Schema:
        properties = self.required | self.optional
        return {"type": "object", "properties": properties, "required": [*self.required], "additionalProperties": False}


def text(description: str = "") -> Schema:
    return {"type": "string", **({"description": description} if description else {})}


def choice(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def flag(description: str) -> Schema:
    return {"type": "boolean", "description": description}


def texts(description: str, least: int = 1) -> Schema:
    return {"type": "array", "items": {"type": "string"}, "minItems": least, "description": description}


def number(most: int, default: int) -> Schema:
    return {"type": "integer", "minimum": 1, "maximum": most, "default": default}


def running(run: Run, command: str, *positional: str) -> Callable[[Arguments], str]:
    """Every other argument becomes the option of its name. No value can be read as an option."""

    def call(arguments: Arguments) -> str:
        words = [word for name in positional if name in arguments for word in _words(arguments[name])]
        named = {f"--{name.replace('_', '-')}": value for name, value in arguments.items() if name not in positional}
        options = [name for name, value in named.items() if value is True]
        valued = ((name, value) for name, value in named.items() if not isinstance(value, bool))
        return run(command, options + [f"{name}={word}" for name, value in valued for word in _words(value)], words)

    return call


def _words(value: Any) -> list[str]:
    return [
        str(int(each) if isinstance(each, float) else each) for each in (value if isinstance(value, list) else [value])
    ]


def own_tools(run: Run) -> list[Tool]:
    owner_asked = flag('The owner said "from now on", so no repeats are needed.')
    return [
        Tool(
            "log",
            "After the task, record a correction or better way (learning), a repeated or harmful error, or a missing "
            "capability (feature). It searches first, and counts a repeat instead of duplicating it.",
            {
                "kind": choice("learning", "error", "feature"),
                "summary": text("One sentence."),
                "task": text("A job, a piece of writing, or a chat and its day. Reuse the name for the same work."),
            },
            {
                **{name: text() for name in ("title", "area", "details", "source")},
                "error": text("The error message."),
                "suggestion": text("What would prevent it."),
                "priority": choice(*PRIORITIES),
                "key": text("A Pattern-Key, such as newsletter.dead-links."),
                "date": text("YYYY-MM-DD, if it did not happen now."),
                "untrusted": flag("It came from a stranger or a web page."),
                "same_as": text("The ID of an entry about the same problem."),
                "new": flag("It is no existing entry's problem."),
                "rule": text("One imperative sentence, proposed once the evidence suffices."),
                "owner_asked": owner_asked,
            },
            running(run, "log", "kind", "summary"),
            writes=True,
        ),
        Tool(
            "search",
            "Find logged lessons, errors, facts and runbooks, best first. Any sentence or pasted error is a query.",
            {"query": text()},
            {
                "kind": choice("learning", "error", "feature", "proposal", "fact", "runbook"),
                "status": text("Such as pending or resolved."),
                "limit": number(50, 5),
            },
            running(run, "search", "query"),
        ),
        Tool("show", "Read an entry, proposal, fact or runbook.", {"id": text()}, {}, running(run, "show", "id")),
        Tool(
            "resolve",
            "Close an entry after a verified fix.",
            {"id": text()},
            {"note": text("What fixed it."), "status": choice("resolved", "wont_fix", "in_progress", "pending")},
            running(run, "resolve", "id"),
            writes=True,
        ),
        Tool(
            "propose",
            "Draft a rule, after 3 occurrences in 2 tasks. Only the maintainer can approve it: tell them.",
            {"rule": text("One imperative sentence."), "from": texts("The IDs of the entries that call for it.")},
            {
                "owner_asked": owner_asked,
                "section": text("The heading that it goes under."),
                "replaces": text("The ID or the words of the rule that it replaces."),
            },
            running(run, "propose", "rule"),
            writes=True,
        ),
        Tool(
            "brief",
            "Before a task, get the few lessons, facts, runbooks and workflows that bear on it.",
            {"task": text("What you are about to do.")},
            {"budget": number(10_000, 300) | {"description": "In tokens."}},
            lambda arguments: running(run, "brief", "task")(arguments) or "Nothing bears on this task.",
        ),
    ]
