"""The decisions about a pattern or a theme: what it wants, and the command that does it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace
from learnings.hosts.host import IDENTITY_FILES
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PRIORITIES
from learnings.promote.evidence import find_shortfall
from learnings.promote.propose import Request
from learnings.promote.standing_rules import StandingRule, StandingRules
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.trouble_kinds import is_about_identity, is_success
from learnings.review.decisions import PROBLEMS_POSITION, Choice, Decision, write_propose_command
from learnings.review.problem_history import describe_count, describe_status
from learnings.review.problems import Problem, find_decided, is_problem

_MOST_COMPARED = 50  # problems of a workspace that are compared with its standing rules
_CLOSING = (Choice.FIXED, Choice.WONT_FIX, Choice.SNOOZE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Recurrence(Decision):
    has_timeline = True

    about: Problem
    is_frequent: bool  # met three times or more
    standing_rule: StandingRule | None = None

    @property
    def problem(self) -> Problem | None:
        return self.about if self.is_frequent else None

    @property
    def broken_rule(self) -> str:
        rule = self.standing_rule
        return rule.text if rule and rule.is_loaded and self.about.wants == "rule" else ""

    @property
    def choices(self) -> tuple[Choice, ...]:
        if not self.theme:
            return (Choice.MOVE_RULE if self.rule_request and self.rule_request.move else Choice.DRAFT, *_CLOSING)
        drafts_rule = self.theme.wants == "rule" and not self.standing_rule
        return (Choice.AGREE_AND_DRAFT if drafts_rule else Choice.AGREE, Choice.DROP_ENTRY, Choice.DISMISS)

    @property
    def rank(self) -> tuple[float, ...]:
        if self.is_frequent:
            return -math.inf, -self.about.weight
        counted = self.about.tally
        recency = counted.last.toordinal() if counted.last else 0
        return -counted.occurrences, -self.about.patterns[0].urgency, -recency

    @property
    def is_worth_a_message(self) -> bool:
        return self.is_frequent

    def as_json(self) -> dict[str, Any]:
        standing_rule = self.standing_rule and self.standing_rule.as_json()
        return {**super().as_json(), **self.about.tally.as_json(), "standing_rule": standing_rule}


class WantsRule(Recurrence):
    section = count_name = "ready"
    heading = digest_label = "Ready for a rule"
    position = PROBLEMS_POSITION


class WantsFix(Recurrence):
    section = count_name = "persistent"
    heading = "Keeps failing: wants a fix"
    digest_label = "Keeps failing"
    position = PROBLEMS_POSITION


class GuessedTheme(Recurrence):
    section = "theme"
    heading = "Probably one problem: is it?"
    count_name = "guessed"
    digest_label = "Probably one problem"
    position = PROBLEMS_POSITION


class SeriousOnce(Recurrence):
    section = count_name = "serious"
    heading = "Serious, seen once"
    digest_label = "Critical"
    position = 60
    keeps_a_place = True
    most_on_first_screen = 3

    @property
    def is_worth_a_message(self) -> bool:
        return _is_critical(self.about.patterns[0])


class SeenAgain(Recurrence):
    section = "repeat"
    heading = "Seen again"
    count_name = "seen again"
    position = 120


class _NeverARule(Recurrence):
    @property
    def choices(self) -> tuple[Choice, ...]:
        return tuple(choice for choice in super().choices if choice != Choice.DRAFT)


class AskedFor(_NeverARule):
    section = "feature"
    heading = "Asked for"
    count_name = "asked for"
    digest_label = "Asked for again"
    position = 130


class AboutIdentity(_NeverARule):
    section = "identity"
    heading = digest_label = "For your identity review"
    count_name = "on identity"
    position = 140


def decide_on_problems(book: Logbook, problems: Sequence[Problem]) -> Iterator[Recurrence]:
    """A decision for each problem that was met three times or more."""
    standing = StandingRules(book.workspace)
    for index, problem in enumerate(problems):
        decision = _decide_on_problem(book, problem)
        may_have_rule = index < _MOST_COMPARED and not isinstance(decision, _NeverARule)
        if may_have_rule and (rule := standing.about(problem.entries, must_be_sure=True)):
            decision = _point_to_rule(decision, rule)
        yield decision


def _decide_on_problem(book: Logbook, problem: Problem) -> Recurrence:
    thresholds = book.workspace.settings.thresholds
    facts = [describe_count(problem.tally, thresholds.stale_days), describe_status(problem)]
    sure = max((pattern.tally.occurrences for pattern in problem.patterns if is_problem(book, pattern)), default=0)
    if problem.is_theme:
        facts.insert(0, f"{sure} times for sure, the rest a guess" if sure else f"a guess that wants a {problem.wants}")
    kind = _classify_problem(problem) if sure else GuessedTheme

    names = _name_patterns(book, problem)
    is_evidence_enough = problem.wants == "rule" and not find_shortfall(problem.entries, problem.tally, thresholds)
    request = Request(problem.suggestion, names, basis="" if is_evidence_enough else "forced")
    if issubclass(kind, _NeverARule):
        command: tuple[str, ...] = ("show", book.name_of(problem.lead))
    elif problem.wants == "fix":
        command = ("resolve", *names, "--pattern", "--note", "<the fix>")
    else:
        command = write_propose_command(request)

    label = "Draft" if problem.wants == "rule" else "Suggested"
    return kind(
        book,
        problem.lead.headline,
        "; ".join(filter(None, facts)),
        command,
        problem.entries,
        quote=f"{label}: {problem.suggestion}" if problem.suggestion else "",
        rule_request=request,
        about=problem,
        is_frequent=True,
    )


def _classify_problem(problem: Problem) -> type[Recurrence]:
    if is_about_identity(problem.lead):
        return AboutIdentity
    if all(entry.kind == "feature" for entry in problem.entries):
        return AskedFor
    return WantsRule if problem.wants == "rule" else WantsFix


def _name_patterns(book: Logbook, problem: Problem) -> tuple[str, ...]:
    leads = {pattern.lead for pattern in problem.patterns}
    return tuple(book.name_of(entry) for entry in problem.entries if entry in leads)


def _point_to_rule(decision: Recurrence, rule: StandingRule) -> Recurrence:
    host = decision.book.workspace.host
    command = ("resolve", *_name_patterns(decision.book, decision.about), "--pattern")
    is_movable = rule.file in (*host.boot_files, *host.retired_files) and rule.file not in IDENTITY_FILES
    if not rule.obstacle:
        advice = ". Reword it, or automate the step:"
    elif rule.file == host.rule_file:
        advice = f", {rule.obstacle.cause}. Mend that first ({rule.obstacle.fix}):"
    elif is_movable:
        advice = f", {rule.obstacle.cause}. Move it to {host.rule_file}:"
        request = Request("", move=rule.place)
        decision, command = replace(decision, rule_request=request), write_propose_command(request)
    else:
        advice = f", {rule.obstacle.cause}. Copy it to {host.rule_file}, and then:"
    return replace(
        decision,
        standing_rule=rule,
        notes=(f"Already a rule at {rule.file}:{rule.line}{advice}",),
        quote=f"“{rule.text}”",
        command=command,
    )


def decide_on_rare_patterns(book: Logbook, patterns: Patterns, problems: Sequence[Problem]) -> Iterator[Recurrence]:
    """A decision for each open pattern that was met once or twice, and is worth a look all the same."""
    shown = {pattern for problem in problems for pattern in problem.patterns}
    decided = find_decided(book, patterns)
    for pattern in patterns.all:
        kind = None if pattern in decided else _classify_rare_pattern(book, pattern)
        is_alarm = kind is SeriousOnce and _is_critical(pattern)  # a guessed theme must not take its place
        if kind and (pattern not in shown or is_alarm):
            yield _decide_on_rare_pattern(book, Problem((pattern,), pattern.tally, patterns.newest), kind)


def _is_critical(pattern: Pattern) -> bool:
    return PRIORITIES[pattern.urgency] == "critical"


def _classify_rare_pattern(book: Logbook, pattern: Pattern) -> type[Recurrence] | None:
    trusted = [entry for entry in pattern.entries if not entry.is_untrusted]
    if pattern.tally.state in ("settled", "stale") or not any(entry.is_open for entry in trusted):
        return None
    if pattern.tally.occurrences >= book.workspace.settings.thresholds.occurrences or is_success(pattern.lead):
        return None
    if is_about_identity(pattern.lead):
        return AboutIdentity
    if all(entry.kind == "feature" for entry in trusted):
        return AskedFor
    if pattern.tally.occurrences > 1:
        return SeenAgain
    return SeriousOnce if pattern.urgency >= PRIORITIES.index("high") else None


def _decide_on_rare_pattern(book: Logbook, rare: Problem, kind: type[Recurrence]) -> Recurrence:
    lead, counted = rare.lead, rare.tally
    if counted.occurrences > 1:
        facts = describe_count(counted, book.workspace.settings.thresholds.stale_days)
    else:
        facts = f"{PRIORITIES[rare.patterns[0].urgency]} priority"
        if counted.last:
            facts += f"; {counted.last}"
    name = book.name_of(lead)
    return kind(
        book,
        lead.headline,
        facts,
        ("show", name),
        rare.entries,
        quote=_quote_body(lead),
        rule_request=Request("", (name,), basis="forced"),
        about=rare,
        is_frequent=False,
    )


def _quote_body(entry: Entry) -> str:
    """A line of the entry's text, where its title, such as "Daily review", says too little. Otherwise empty."""
    if entry.part("summary") or len(entry.headline.encode()) > 40:
        return ""
    text = next((passage.text for passage in entry.passages if entry.headline not in passage.text), "")
    return redact(collapse_whitespace(text.replace("**", "")))[:200]
