"""Confirm, for this machine, the boot files and their rules as they are today."""

from collections.abc import Callable
from typing import NamedTuple

from learnings.actions.checks import sync_checks
from learnings.base.errors import LearningsError
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import diff_boot_files
from learnings.promote.drift import PROBLEMS, confirm_present_state, confirm_rule, find_without_receipt, locate_rules

_ELSEWHERE = "was applied elsewhere"


class UnconfirmedRule(NamedTuple):
    name: str
    fate: str  # what became of it
    words: str


class Unconfirmed(NamedTuple):
    rules: list[UnconfirmedRule]
    diffs: dict[str, str]  # by boot file


def confirm_baseline(book: Logbook, approves: Callable[[Unconfirmed], bool]) -> Unconfirmed:
    """`approves` shows the maintainer what has changed, if anything has. Returns what was shown."""
    refuse_agent_shell("learnings baseline")
    shown = _find_unconfirmed(book)
    if (shown.rules or shown.diffs) and approves(shown):
        if shown != _find_unconfirmed(book):
            raise LearningsError("changed", "a boot file changed since it was shown; run this again")
        confirm_present_state(book)
        sync_checks(book)
    return shown


def confirm_one_rule(book: Logbook, name: str) -> None:
    refuse_agent_shell("learnings baseline")
    confirm_rule(book, name)
    sync_checks(book)


def _find_unconfirmed(book: Logbook) -> Unconfirmed:
    diffs = diff_boot_files(book)
    rules = []
    for proposal, _, block, drift, has_receipt in locate_rules(book):
        if drift in ("edited", "removed") or not has_receipt:
            fate = PROBLEMS[drift] if drift else _ELSEWHERE
            words = block.words if block else proposal.rule
            if proposal.check:  # confirming it starts the check
                words += f" (check: {proposal.check})"
            rules.append(UnconfirmedRule(proposal.id, fate, words))
    rules += [UnconfirmedRule(proposal.id, _ELSEWHERE, proposal.rule) for proposal in find_without_receipt(book)]
    return Unconfirmed(rules, diffs)
