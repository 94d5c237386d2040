"""What every kind of decision in a review has, and the order in which they are shown.

To add a section, subclass `Decision` beside the code that finds it, and list that code in review.py.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import Any, ClassVar

from learnings.base.screen import shell_command
from learnings.base.secrets import redact
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.checks import ACTIONS, BLANK_CHECK, RuleCheck
from learnings.promote.proposal import DEFAULT_SECTION, DEFAULT_TARGET
from learnings.promote.propose import Request
from learnings.review.problems import Problem

RULE_HERE = "<rule>"
MOST_DECISIONS = 7
PROBLEMS_POSITION = 40  # the sections that hold recurring problems share it, and are ranked as one list
Locator = Callable[[Logbook], list[str]]  # gives the words that point a command at a workspace


class Choice(StrEnum):
    """What one key can do in `review -i`. The key is in the brackets."""

    APPLY = "[a]pply"
    APPLY_TO_ALL = "[a]pply to all agents"
    EDIT = "[e]dit"
    REJECT = "[r]eject"
    REVERT = "[r]evert"
    CONFIRM_RULE = "[c]onfirm"
    DRAFT = "[d]raft a rule"
    ADD_CHECK = "[c]heck it"
    FIXED = "[f]ixed"
    WONT_FIX = "[w]on't fix"
    SNOOZE = "[z] snooze 14 days"
    AGREE = "[y] agree"
    AGREE_AND_DRAFT = "[y] agree, and draft its rule"
    DROP_ENTRY = "[x] drop an entry"
    DISMISS = "[n] dismiss for good"
    SAME = "[y] the same"
    DIFFERENT = "[n] different"
    TRUE = "[y] true"
    NOT_TRUE = "[n] not true"
    MOVE_RULE = "[m]ove it"
    KEEP_FIRST = "[1] keep this one"
    KEEP_SECOND = "[2] keep the other"
    CLOSE_BACKLOG = "[c]lose them"


@dataclass(frozen=True, eq=False)
class Decision:
    """One thing for the maintainer to decide. Each subclass belongs to one section of the review."""

    section: ClassVar[str]  # its name in JSON
    heading: ClassVar[str]
    count_name: ClassVar[str]  # as in "More with --all: 2 waiting"
    position: ClassVar[int]  # sections are shown from low to high; those in use are 10 to 180
    digest_label: ClassVar[str] = ""  # without one, it is never sent to a chat
    keeps_a_place: ClassVar[bool] = False  # the section's first decision is always on the first screen
    most_on_first_screen: ClassVar[int | None] = None
    has_timeline: ClassVar[bool] = False  # on the page

    book: Logbook
    summary: str
    facts: str
    command: tuple[str, ...]  # what to run next: the words after `learnings`
    entries: tuple[Entry, ...] = ()
    _: KW_ONLY
    notes: tuple[str, ...] = ()
    quote: str = ""  # one more line of someone's text: the suggested fix, or the rule that stands
    subject: str = ""  # what it is about, where that is not its entries: a proposal's ID
    rule_request: Request | None = None  # how a rule about it is proposed; the rule itself is where editing starts
    check: RuleCheck | None = None  # the one that deciding would start
    check_request: Request | None = None  # the check that is offered for its broken rule

    @property
    def broken_rule(self) -> str:
        """The words of the rule that the agent breaks, if it is about one."""
        return ""

    @property
    def check_lines(self) -> list[str]:
        return [redact(line) for line in self.check.lines] if self.check else []

    @property
    def check_command(self) -> tuple[str, ...]:
        return write_propose_command(self.check_request) if self.check_request else ()

    @property
    def check_choices(self) -> tuple[Choice, ...]:
        """One key is enough only for a check that has no blanks."""
        return (Choice.ADD_CHECK,) if self.check_request and self.check_request.check != BLANK_CHECK else ()

    @property
    def choices(self) -> tuple[Choice, ...]:
        return ()

    @property
    def own_choices(self) -> dict[str, Callable[[], object]]:
        """An optional part's keys, written as the values of `Choice` are, each with what it does."""
        return {}

    @property
    def problem(self) -> Problem | None:
        """The problem that it claims was met three times or more."""
        return None

    @property
    def theme(self) -> Problem | None:
        return self.problem if self.problem and self.problem.is_theme else None

    @property
    def draft(self) -> str:
        """A rule to start from, for a problem that wants one."""
        return self.problem.suggestion if self.problem and self.problem.wants == "rule" else ""

    @property
    def rank(self) -> tuple[float, ...]:
        """Sorts the decisions of one section, weightiest first."""
        return ()

    @property
    def identity(self) -> str:
        """Tells it from the others of its section, also in a later review."""
        return self.subject or " ".join(entry.ref for entry in self.entries[:2])

    @property
    def is_worth_a_message(self) -> bool:
        return bool(self.digest_label)

    def as_json(self) -> dict[str, Any]:
        return {
            "section": self.section,
            "summary": self.summary,
            "facts": self.facts,
            "notes": list(self.notes),
            "quote": self.quote or None,
            "entries": [entry.pointer() for entry in self.entries],
            "wants": self.problem and self.problem.wants,
            "guess": bool(self.theme),
            "draft": self.draft or None,
            "check": self.check and self.check.as_json(),
            "check_command": shell_command(self.check_command) if self.check_command else None,
            "shared_words": self.theme and self.theme.shared_words,
            "standing_rule": None,
        }


def write_propose_command(request: Request) -> tuple[str, ...]:
    if request.remove:
        return ("propose", "--remove", request.remove)
    if request.move:
        return ("propose", "--move", request.move)
    words = ["propose", request.rule or RULE_HERE]
    if request.evidence:
        words += ["--from", *request.evidence]
    if request.target not in ("", DEFAULT_TARGET):
        words += ["--target", request.target]
    if request.section not in ("", DEFAULT_SECTION):
        words += ["--section", request.section]
    if request.replaces:
        words += ["--replaces", request.replaces]
    for label, value in request.check.parts if request.check else ():
        if (label, value) != ("then", ACTIONS[0]):
            words += [f"--{label}", value]
    if request.basis == "forced":
        words.append("--force")
    return tuple(words)


def sort_decisions(decisions: list[Decision]) -> list[Decision]:
    """By section, then by rank. Of sections that share a position, the one with the weightiest decision comes first."""
    ranked = sorted(decisions, key=lambda decision: decision.rank)
    sections = list(dict.fromkeys(decision.section for decision in ranked))
    return sorted(ranked, key=lambda decision: (decision.position, sections.index(decision.section)))


def choose_first_screen(decisions: list[Decision]) -> list[Decision]:
    """The few to show, in order. No section, however long, crowds out an urgent one or the weightiest problem."""
    problems = sorted((decision for decision in decisions if decision.problem), key=lambda decision: decision.rank)
    sections: defaultdict[str, list[Decision]] = defaultdict(list)
    for decision in decisions:
        if not decision.problem:
            sections[decision.section].append(decision)

    reserved, candidates = problems[:1], list(problems)
    for section in sections.values():
        if section[0].keeps_a_place:
            reserved.append(section[0])
        candidates += section[: section[0].most_on_first_screen]
    candidates.sort(key=lambda decision: PROBLEMS_POSITION if decision.problem else decision.position)
    chosen = list(dict.fromkeys(reserved + candidates))[:MOST_DECISIONS]
    return [decision for decision in decisions if decision in chosen]
