"""The decisions of a review."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.standing import StandingRule
from learnings.recall.patterns import Pattern

# Most important first, each with its heading and its name in a count.
SECTIONS = {
    "proposal": ("Waiting for your approval", "waiting"),
    "drift": ("Rules that changed", "changed"),
    "recurring": ("Still recurring under a rule: reword it, or automate the step", "still recurring"),
    "ready": ("Ready for a rule", "ready"),
    "persistent": ("Keeps failing: wants a fix", "persistent"),
    "shared": ("Shared between agents", "shared"),
    "serious": ("Serious, seen once", "serious"),
    "elsewhere": ("Applied elsewhere", "applied elsewhere"),
    "knowledge": ("Facts and runbooks", "on facts and runbooks"),
    "correction": ("Did you correct the agent here? Nothing was logged", "possible corrections"),
    "skill": ("Skills from workflows: before and after", "on skills"),
    "repeat": ("Seen again", "seen again"),
    "feature": ("Asked for", "asked for"),
    "identity": ("For your identity review", "on identity"),
    "untrusted": ("From strangers: true?", "from strangers"),
    "quiet": ("Long quiet: could go", "could go"),
    "stale": ("Gone quiet", "backlog"),
    "possible": ("The same problem?", "doubtful"),
}
URGENT = ("proposal", "drift", "recurring", "ready", "persistent", "shared", "serious")
MOST_DECISIONS = 7
_MOST_OF_A_SECTION = {"serious": 3, "correction": 2, "skill": 2, "possible": 0}


@dataclass(frozen=True, eq=False)
class Item:
    section: str
    book: Logbook
    summary: str
    facts: str
    command: tuple[str, ...]  # what follows `learnings`
    entries: tuple[Entry, ...] = ()
    pattern: Pattern | None = None
    notes: tuple[str, ...] = ()
    quote: str = ""  # one more line of someone's text: the suggested fix, or the rule that stands
    rule: StandingRule | None = None
    subject: str = ""  # what it is about, where that is not its entries: a proposal's ID
    extra: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, tuple[str, Callable[[], object]]] = field(default_factory=dict)  # a part's keys for `review -i`

    def as_json(self) -> dict[str, Any]:
        return {
            "section": self.section,
            "summary": self.summary,
            "facts": self.facts,
            "notes": list(self.notes),
            "quote": self.quote or None,
            "entries": [entry.pointer() for entry in self.entries],
            **(self.pattern.tally.as_json() if self.pattern else {}),
            "standing_rule": self.rule and self.rule.as_json(),
            **self.extra,
        }


def in_order(items: list[Item]) -> list[Item]:
    order = list(SECTIONS)
    return sorted(items, key=lambda item: order.index(item.section))


def foremost(items: list[Item]) -> list[Item]:
    """The few to show, in order. Every urgent section keeps a place, however long those before it are."""
    by_section = {name: [item for item in items if item.section == name] for name in SECTIONS}
    firsts = [by_section[name][0] for name in URGENT if by_section[name]]
    rest = [item for name, found in by_section.items() for item in found[: _MOST_OF_A_SECTION.get(name)]]
    chosen = list(dict.fromkeys([*firsts, *rest]))[:MOST_DECISIONS]
    return [item for item in items if item in chosen]
