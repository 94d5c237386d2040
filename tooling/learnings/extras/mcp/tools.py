"""The tools that are served, each with its arguments. Only the arguments listed here reach an action."""

from collections.abc import Callable
from typing import Any, NamedTuple

from learnings.extras.mcp import calls
from learnings.extras.mcp.calls import Arguments
from learnings.logs.vocabulary import PRIORITIES
from learnings.logs.workspace import Workspace

Schema = dict[str, Any]


class Tool(NamedTuple):
    name: str
    description: str
    required: dict[str, Schema]
    optional: dict[str, Schema]
    call: Callable[[Workspace, Arguments], str]
    writes: bool = False

    @property
    def schema(self) -> Schema:
        properties = self.required | self.optional
        return {"type": "object", "properties": properties, "required": [*self.required], "additionalProperties": False}


def declare_text(description: str = "") -> Schema:
    return {"type": "string", "description": description} if description else {"type": "string"}


def declare_choice(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def declare_flag(description: str) -> Schema:
    return {"type": "boolean", "description": description}


def declare_texts(description: str, least: int = 1) -> Schema:
    return {"type": "array", "items": {"type": "string"}, "minItems": least, "description": description}


def declare_number(most: int, default: int) -> Schema:
    return {"type": "integer", "minimum": 1, "maximum": most, "default": default}


def list_own_tools() -> list[Tool]:
    owner_asked = declare_flag('The owner said "from now on", so no repeats are needed.')
    return [
        Tool(
            "log",
            "After the task, record a correction or better way (learning), an error that cost a retry, or a missing "
            "capability (feature). It searches first, and counts a repeat instead of duplicating it.",
            {
                "kind": declare_choice("learning", "error", "feature"),
                "summary": declare_text("One sentence."),
                "task": declare_text(
                    "A job, a piece of writing, or a chat and its day. Reuse the name for the same work."
                ),
            },
            {
                **{name: declare_text() for name in ("title", "area", "details", "source")},
                "error": declare_text("The error message."),
                "suggestion": declare_text("What would prevent it."),
                "priority": declare_choice(*PRIORITIES),
                "key": declare_text("A Pattern-Key, such as newsletter.dead-links."),
                "date": declare_text("YYYY-MM-DD, if it did not happen now."),
                "untrusted": declare_flag("It came from a stranger or a web page."),
                "same_as": declare_text("The ID of an entry about the same problem."),
                "new": declare_flag("It is no existing entry's problem."),
                "rule": declare_text("One imperative sentence, proposed once the evidence suffices."),
                "owner_asked": owner_asked,
            },
            calls.call_log,
            writes=True,
        ),
        Tool(
            "search",
            "Find logged lessons, errors, facts and runbooks, best first. Any sentence or pasted error is a query.",
            {"query": declare_text()},
            {
                "kind": declare_choice("learning", "error", "feature", "proposal", "fact", "runbook"),
                "status": declare_text("Such as pending or resolved."),
                "limit": declare_number(most=50, default=5),
            },
            calls.call_search,
        ),
        Tool("show", "Read an entry, proposal, fact or runbook.", {"id": declare_text()}, {}, calls.call_show),
        Tool(
            "resolve",
            "Close an entry after a verified fix.",
            {"id": declare_text()},
            {
                "note": declare_text("What fixed it."),
                "status": declare_choice("resolved", "wont_fix", "in_progress", "pending"),
            },
            calls.call_resolve,
            writes=True,
        ),
        Tool(
            "propose",
            "Draft a rule, after 3 occurrences in 2 tasks. Only the maintainer can approve it: tell them.",
            {
                "rule": declare_text("One imperative sentence."),
                "from": declare_texts("The IDs of the entries that call for it."),
            },
            {
                "owner_asked": owner_asked,
                "section": declare_text("The heading that it goes under."),
                "replaces": declare_text("The ID or the words of the rule that it replaces."),
            },
            calls.call_propose,
            writes=True,
        ),
        Tool(
            "brief",
            "Before a task, get the few lessons, facts, runbooks and workflows that bear on it.",
            {"task": declare_text("What you are about to do.")},
            {"budget": declare_number(most=10_000, default=300) | {"description": "In tokens."}},
            calls.call_brief,
        ),
    ]
