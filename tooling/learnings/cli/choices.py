"""What each key of `review -i` does. Applying and reverting are in interactive.py, since they show a diff first."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

from learnings.actions.baseline import confirm_one_rule
from learnings.actions.decide import reject_proposal
from learnings.actions.propose import propose_rule, reword_proposal
from learnings.actions.relate import fold_entries, separate_entries, separate_entry_from
from learnings.actions.resolve import close_entries, confirm_entries, settle_patterns, snooze_patterns
from learnings.base.errors import BadInput, LearningsError
from learnings.base.screen import measure_terminal
from learnings.cli.backlog import confirm_backlog
from learnings.cli.keys import read_line
from learnings.cli.output import say_all
from learnings.logs.entry import Entry
from learnings.promote.propose import Request
from learnings.review.advice import choose_suggestion
from learnings.review.decisions import Choice, Decision
from learnings.review.evidence import format_entry_lines
from learnings.review.flagged_rules import FlaggedRule

_SNOOZE = timedelta(days=14)


def _name_entries(decision: Decision, entries: Sequence[Entry] = ()) -> list[str]:
    """By default all of the decision's. Exact copies share one name."""
    return list(dict.fromkeys(map(decision.book.name_of, entries or decision.entries)))


def _get_request(decision: Decision) -> Request:
    """Its evidence names one entry for each of the decision's patterns."""
    assert decision.rule_request
    return decision.rule_request


def _edit_proposal(decision: Decision) -> None:
    reword_proposal(decision.book.workspace, decision.subject, read_line("Rule", decision.summary))


def _reject_proposal(decision: Decision) -> None:
    if remarks := reject_proposal(decision.book.workspace, decision.subject, read_line("Reason")).remarks:
        say_all([remarks])


def _confirm_rule(decision: Decision) -> None:
    confirm_one_rule(decision.book, decision.subject)


def _draft_rule(decision: Decision) -> None:
    start = _get_request(decision).rule or choose_suggestion(decision.entries)
    _propose_draft(decision, read_line("Rule", start))


def _propose_draft(decision: Decision, rule: str) -> None:
    """Propose the rule. The walk then offers that proposal as its next decision."""
    proposed = propose_rule(decision.book.workspace, _get_request(decision)._replace(rule=rule))
    if not proposed.is_new:
        raise LearningsError("refused", f"{proposed.proposal.id} says this already; reword it")


def _propose_remedy(decision: Decision) -> None:
    propose_rule(decision.book.workspace, _get_request(decision))


def _propose_check(decision: Decision) -> None:
    assert decision.check_request
    propose_rule(decision.book.workspace, decision.check_request)


def _keep_rule(decision: Decision, choice: Choice) -> None:
    assert isinstance(decision, FlaggedRule)
    propose_rule(decision.book.workspace, decision.removals[choice])


def _mark_fixed(decision: Decision) -> None:
    settle_patterns(decision.book.workspace, _get_request(decision).evidence)


def _mark_wont_fix(decision: Decision) -> None:
    settle_patterns(decision.book.workspace, _get_request(decision).evidence, "wont_fix")


def _snooze_problem(decision: Decision) -> None:
    snooze_patterns(decision.book.workspace, _get_request(decision).evidence, date.today() + _SNOOZE)


def _fold_entries(decision: Decision) -> None:
    lead = decision.theme.lead if decision.theme else decision.entries[0]
    keep, *others = _name_entries(decision, [lead, *decision.entries])
    fold_entries(decision.book.workspace, keep, others)


def _fold_and_draft(decision: Decision) -> None:
    rule = decision.draft or read_line("Rule")
    _fold_entries(decision)
    _propose_draft(decision, rule)


def _drop_entry(decision: Decision) -> None:
    entries = decision.entries
    say_all(format_entry_lines(entries, measure_terminal(), [f"{number:>2}." for number in range(1, len(entries) + 1)]))
    number = read_line("Number to drop")
    if not (number.isdecimal() and 1 <= int(number) <= len(entries)):
        raise BadInput("usage", f"give a number from 1 to {len(entries)}")
    dropped, *others = _name_entries(decision, [entries[int(number) - 1], *entries])
    separate_entry_from(decision.book.workspace, dropped, others)


def _dismiss_theme(decision: Decision) -> None:
    separate_entries(decision.book.workspace, _get_request(decision).evidence)


def _separate_pair(decision: Decision) -> None:
    separate_entries(decision.book.workspace, _name_entries(decision))


def _accept_word(decision: Decision) -> None:
    confirm_entries(decision.book.workspace, _name_entries(decision))


def _deny_word(decision: Decision) -> None:
    close_entries(decision.book.workspace, _name_entries(decision), "wont_fix")


def _close_backlog(decision: Decision) -> None:
    confirm_backlog(decision.book, decision.entries, "resolved")
    close_entries(decision.book.workspace, _name_entries(decision))


HANDLERS: dict[str, Callable[[Decision], None]] = {
    Choice.EDIT: _edit_proposal,
    Choice.REJECT: _reject_proposal,
    Choice.CONFIRM_RULE: _confirm_rule,
    Choice.DRAFT: _draft_rule,
    Choice.ADD_CHECK: _propose_check,
    Choice.MOVE_RULE: _propose_remedy,
    Choice.KEEP_FIRST: partial(_keep_rule, choice=Choice.KEEP_FIRST),
    Choice.KEEP_SECOND: partial(_keep_rule, choice=Choice.KEEP_SECOND),
    Choice.FIXED: _mark_fixed,
    Choice.WONT_FIX: _mark_wont_fix,
    Choice.SNOOZE: _snooze_problem,
    Choice.AGREE: _fold_entries,
    Choice.AGREE_AND_DRAFT: _fold_and_draft,
    Choice.DROP_ENTRY: _drop_entry,
    Choice.DISMISS: _dismiss_theme,
    Choice.SAME: _fold_entries,
    Choice.DIFFERENT: _separate_pair,
    Choice.TRUE: _accept_word,
    Choice.NOT_TRUE: _deny_word,
    Choice.CLOSE_BACKLOG: _close_backlog,
}
