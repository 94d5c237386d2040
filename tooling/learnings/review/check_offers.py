"""Offer a check for a rule that the agent breaks."""

from collections.abc import Sequence
from dataclasses import replace

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.checks import BLANK_CHECK, DraftCheck
from learnings.promote.proposal import list_proposals
from learnings.promote.propose import LONGEST_RULE, Request
from learnings.promote.rules import gives_rule
from learnings.recall.counting import tally_entries
from learnings.review.decisions import Decision


def request_check(book: Logbook, rule: str, entries: Sequence[Entry], draft_check: DraftCheck) -> Request | None:
    """None if the rule has a check, or one waits. Where no transcript suggests a check, it has blanks to fill in."""
    trusted = [entry for entry in entries if not entry.is_untrusted]
    live = list_proposals(book, "pending", "applied")
    if not trusted or len(rule) > LONGEST_RULE or any(each.check and gives_rule(rule, each.rule) for each in live):
        return None
    incidents = tally_entries(trusted, None, book.workspace.settings.thresholds).incidents
    check = draft_check(book, trusted, incidents) or BLANK_CHECK
    return Request(rule, tuple(map(book.name_of, trusted[-3:])), check=check)


def offer_check(decision: Decision, draft_check: DraftCheck) -> Decision:
    if not decision.broken_rule:
        return decision
    return replace(
        decision, check_request=request_check(decision.book, decision.broken_rule, decision.entries, draft_check)
    )
