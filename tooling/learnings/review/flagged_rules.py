"""The few flags of `learnings rules` that are worth a place in the review."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from learnings.base.text import collapse_whitespace
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import list_proposals
from learnings.promote.propose import Request
from learnings.recall.counting import is_put_away
from learnings.review.audit import AuditedRule
from learnings.review.decisions import Choice, Decision
from learnings.review.recurrences import Recurrence
from learnings.review.remedies import Remedy, is_read_only, list_remedies
from learnings.review.rules import FailingRule

_WORTH_A_DECISION = ("ignored", "contradicted", "stranded", "missing")
_MOST_FLAGGED = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class FlaggedRule(Decision):
    section = "flagged"
    heading = "Rules that need attention"
    count_name = "flagged"
    position = 75
    most_on_first_screen = 2

    remedy: Remedy

    @property
    def broken_rule(self) -> str:
        return self.remedy.rule.text if self.remedy.flag == "ignored" else ""

    @property
    def removals(self) -> dict[Choice, Request]:
        """For a contradiction, what keeping each rule takes."""
        rule, other = self.remedy.rule, self.remedy.other
        dropped = {Choice.KEEP_FIRST: other, Choice.KEEP_SECOND: rule}
        return {key: Request("", remove=each.place) for key, each in dropped.items() if each and not is_read_only(each)}

    @property
    def choices(self) -> tuple[Choice, ...]:
        request = self.remedy.request
        if self.remedy.flag == "contradicted":
            return tuple(self.removals)
        if not request:
            return ()
        if request.move:
            return (Choice.MOVE_RULE,)
        return (Choice.DRAFT, Choice.WONT_FIX, Choice.SNOOZE)

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "flag": self.remedy.flag, "standing_rule": self.remedy.rule.pointer()}


def decide_on_flagged_rules(book: Logbook, rules: Sequence[AuditedRule], made: Sequence[Decision]) -> list[Decision]:
    """The most valuable flags that no other decision shows. Of a file's stranded rules, one speaks for all."""
    recurring = [decision for decision in made if decision.problem or isinstance(decision, FailingRule)]
    shown = {entry for decision in recurring for entry in decision.entries}
    standing = [each.standing_rule for each in recurring if isinstance(each, Recurrence) and each.standing_rule]
    named = {rule.place for rule in standing} | {rule.file for rule in standing if not rule.is_loaded}
    stranded = Counter(rule.file for rule in rules if "stranded" in rule.flags)
    chosen: dict[str, Decision] = {}
    for remedy in list_remedies(book, rules):
        rule = remedy.rule
        key = rule.file if remedy.flag == "stranded" else f"{rule.file} {rule.text}"
        is_shown = key in chosen or named & {rule.place, key} or shown.intersection(rule.entries)
        if len(chosen) < _MOST_FLAGGED and not is_shown and _is_worth_deciding(book, remedy):
            chosen[key] = _decide_on_flag(book, remedy, stranded[rule.file])
            shown.update(rule.entries)
    return list(chosen.values())


def _is_worth_deciding(book: Logbook, remedy: Remedy) -> bool:
    rule = remedy.rule
    is_pair = remedy.flag == "contradicted"
    # Other sections watch an approved rule, and one with a loaded copy is not lost to the agent.
    if remedy.flag not in _WORTH_A_DECISION or (not is_pair and (rule.proposal or remedy.other)):
        return False
    if rule.entries and is_put_away(rule.entries):
        return False
    texts = [each.text for each in (rule, remedy.other) if each]
    answered = [*list_proposals(book, "pending"), *list_proposals(book, "rejected")]
    return not any(text in collapse_whitespace(proposal.entry.text) for proposal in answered for text in texts)


def _decide_on_flag(book: Logbook, remedy: Remedy, stranded: int) -> FlaggedRule:
    rule, request = remedy.rule, remedy.request
    facts = f"{remedy.flag}, {rule.place}: {remedy.reason}"
    if remedy.flag == "stranded" and stranded > 1:
        facts += f". For all {stranded}, see `learnings rules --all`"
    return FlaggedRule(
        book,
        rule.text,
        facts,
        remedy.command or ("rules",),
        rule.entries,
        notes=(remedy.advice,) if remedy.advice else (),
        quote=f"“{remedy.other.text}”" if remedy.other else "",
        subject=f"{remedy.flag} {rule.file} {rule.text}",
        rule_request=request._replace(rule=rule.text) if request and request.replaces else request,
        remedy=remedy,
    )
