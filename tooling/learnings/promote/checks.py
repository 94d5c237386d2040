"""A check: the form of a rule that the guard can test. It is data, kept under `### Check` in its proposal."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from learnings.base.errors import BadInput
from learnings.base.text import format_count
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting
from learnings.promote.safety import require_visible

ACTIONS = ("remind", "ask", "stop")
REPLY = "reply"  # stands among the tools for an outgoing message
TOOL_HERE, PHRASE_HERE = "<tool>", "<phrase>"
_LABELS = ("tool", "when", "unless", "after", "then")
_LONGEST_PHRASE = 200
_MOST_PHRASES = 20
# As we write it, or as a person might: `when: "rm -rf"`, "- **When**: `rm -rf`" or `when: rm -rf`.
_LINE = re.compile(rf"""(?i)(?:[-*+] +)?\**({"|".join(_LABELS)})s?\**:(?:\*\*)? *(["`]?)(.*)\2""")


class RuleCheck(NamedTuple):
    tools: tuple[str, ...]
    when: tuple[str, ...]  # any of them triggers it
    unless: tuple[str, ...] = ()  # any of them excuses the call
    after: tuple[str, ...] = ()  # calls that excuse it by having succeeded earlier in the session
    then: str = ACTIONS[0]

    @property
    def parts(self) -> Iterator[tuple[str, str]]:
        """Each value with its label, which is also the name of its flag."""
        for label, values in zip(_LABELS, (self.tools, self.when, self.unless, self.after, (self.then,)), strict=True):
            yield from ((label, value) for value in values)

    @property
    def lines(self) -> list[str]:
        """All of it, as it is stored and shown. The quotation marks keep the spaces at a phrase's ends."""
        return [
            f"{label}: {value}" if label in ("tool", "then") else f'{label}: "{value}"' for label, value in self.parts
        ]

    def __str__(self) -> str:
        return "; ".join(self.lines)

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


class Backtest(NamedTuple):
    """What a check would have done in the stored transcripts."""

    summary: str
    examples: tuple[str, ...] = ()  # redacted: calls that it fires on, and that are no logged incident
    warnings: tuple[str, ...] = ()
    counts: dict[str, int] | None = None

    def as_json(self) -> dict[str, Any]:
        return {"summary": self.summary, "examples": self.examples, **(self.counts or {})}


BLANK_CHECK = RuleCheck((TOOL_HERE,), (PHRASE_HERE,))
DraftCheck = Callable[[Logbook, Sequence[Entry], Sequence[Sighting]], RuleCheck | None]  # from a rule's incidents
Firings = Mapping[str, Counter[str]]  # by proposal, how often its check took each action


def describe_firings(firings: Counter[str]) -> list[str]:
    verbs = {"stop": "stopped", "ask": "asked", "remind": "reminded"}
    return [f"{verb} {format_count(firings[action], 'time')}" for action, verb in verbs.items() if firings[action]]


def format_check(check: RuleCheck | None) -> str:
    """In a fence, so that neither our reader nor a formatter takes a phrase for Markdown."""
    return "\n".join(["```text", *check.lines, "```"]) if check else ""


def read_check(text: str) -> RuleCheck | None:
    """The check in a section's text, valid or not. None if the text is only prose."""
    values: dict[str, list[str]] = {label: [] for label in _LABELS}
    for line in text.split("\n"):
        if found := _LINE.fullmatch(line.strip()):
            values[found[1].lower()].append(found[3])
    if not any(values.values()):
        return None
    tools, when, unless, after, then = map(tuple, values.values())
    return RuleCheck(tools, when, unless, after, " ".join(then).lower() or ACTIONS[0])


def require_readable(text: str) -> None:
    """A mistyped line must not silently drop out of a check."""
    for line in text.split("\n"):
        if line.strip() and not _LINE.fullmatch(line.strip()):
            raise BadInput("usage", f"the check's line {line[:60]!r} starts with none of {', '.join(_LABELS)}")


def validate_check(check: RuleCheck) -> None:
    if not check.tools:
        raise BadInput("usage", f"a check needs --tool: exec for the shell, {REPLY} for messages, or a tool's name")
    if not check.when:
        raise BadInput("usage", "a check needs --when, with a phrase that triggers it; '*' matches every call")
    if check.then not in ACTIONS:
        raise BadInput("usage", f"a check's `then` is one of {', '.join(ACTIONS)}, not {check.then[:30]!r}")
    if len(check.tools + check.when + check.unless + check.after) > _MOST_PHRASES:
        raise BadInput("usage", f"a check has at most {_MOST_PHRASES} tools and phrases; split it")
    for label, value in check.parts:
        _validate_value(label, value)
        if check.tools == ("exec",) and (joiner := re.search(r" (&&|\|\|) ", value)):
            problem = f"a phrase is sought in each command, so it cannot span {joiner[1]}"
            raise BadInput("usage", f"{problem}; name one command in --{label}")


def _validate_value(label: str, value: str) -> None:
    require_visible(value, f"the check's --{label}")
    if value in (TOOL_HERE, PHRASE_HERE):
        raise BadInput("usage", f"write the check's --{label} in place of {value}")
    if not value.strip() or "\n" in value or len(value) > _LONGEST_PHRASE:
        raise BadInput("usage", f"--{label} takes one line of 1 to {_LONGEST_PHRASE} characters; repeat it for more")
    if label == "tool" and not re.fullmatch(r"[\w.:-]+", value):
        raise BadInput("usage", f"--tool takes one tool's name, such as exec or {REPLY}, not {value!r}")
    if label == "unless" and not value.strip("* "):
        raise BadInput("usage", "--unless '*' would excuse every call; leave it out")
