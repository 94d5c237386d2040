"""List a workspace's standing instructions, and say which need attention."""

from pathlib import Path

from learnings.actions.checks import count_firings, make_check_drafter
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.promote.drift import locate_rules
from learnings.promote.effect import judge_approved_rules
from learnings.recall.patterns import find_patterns
from learnings.record.session import read_caught_up_book
from learnings.review.audit import AuditedRule, audit_rules
from learnings.review.check_offers import request_check
from learnings.review.remedies import Remedy, list_remedies


def list_rules(folder: Path | None) -> tuple[Logbook, list[AuditedRule]]:
    """It needs no logs: the rules are there before the first entry is."""
    book = read_caught_up_book(find_workspace(folder))
    patterns = find_patterns(book)
    placed = locate_rules(book)
    return book, audit_rules(book, patterns, placed, judge_approved_rules(book, patterns, placed, count_firings(book)))


def find_remedies(book: Logbook, rules: list[AuditedRule]) -> list[Remedy]:
    """What to do about each flag. An ignored rule is also offered a check."""
    draft_check = make_check_drafter()
    return [
        remedy._replace(check_request=request_check(book, remedy.rule.text, remedy.rule.entries, draft_check))
        if remedy.flag == "ignored"
        else remedy
        for remedy in list_remedies(book, rules)
    ]
