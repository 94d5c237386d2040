"""Record what the agent reports, and tell it what the problem now calls for."""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.secrets import find_secrets
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PRIORITIES, PROMOTED, read_priority
from learnings.logs.workspace import Workspace
from learnings.recall.counting import Tally
from learnings.recall.nearby import choose_near_matches, find_patterns_around
from learnings.recall.open_problems import OpenProblem, list_open_problems
from learnings.recall.patterns import Pattern
from learnings.record.compose import Report
from learnings.record.draft import Draft
from learnings.record.escaping import clean_text
from learnings.record.log import Logged, record_report
from learnings.record.session import change_logs

if TYPE_CHECKING:
    from learnings.promote.propose import Proposed


class LogRequest(NamedTuple):
    report: Report
    same_as: str | None = None  # it is this entry's problem
    is_new: bool = False  # it is no existing entry's problem
    rule: str | None = None  # to propose, once the pattern is ready
    owner_asked: bool = False  # propose the rule at once
    dry_run: bool = False


class LogResult(NamedTuple):
    book: Logbook
    logged: Logged
    name: str  # the entry's ID, or its ref
    is_untrusted: bool
    tally: Tally  # of its pattern
    proposed: Proposed | None
    advice: list[str]
    warnings: list[str]
    open_problems: list[OpenProblem]  # after a new entry, those that it may be a repeat of


def log_report(workspace: Workspace, request: LogRequest) -> LogResult:
    report = _validate_request(request)

    def plan(draft: Draft) -> tuple[Logged, Logbook]:
        return record_report(draft, report, request.same_as, request.is_new), draft.book

    logged, book = change_logs(workspace, plan, request.dry_run)
    name = _name_entry(book, logged)
    pattern, around = find_patterns_around(book, logged.entry)
    is_fresh = logged.action == "created" and not logged.is_retry
    open_problems = list_open_problems(book, logged.similar, pattern, around) if is_fresh else []
    logged = logged._replace(similar=choose_near_matches(book, logged.similar, around))
    proposed, advice = None, _advise_agent(book, pattern, name)
    is_rule_due = request.owner_asked or pattern.tally.state == "ready"
    if request.rule and is_rule_due and not report.untrusted:
        try:
            proposed = _propose_rule(book, logged, request)
            advice = proposed.describe(request.dry_run)
        except LearningsError as error:  # the entry is logged already, so a refusal is only a line of the reply
            advice = [f"No rule is proposed: {error.message}"]
    elif request.rule and not advice:
        advice = ["No rule is proposed: the pattern is not ready."]
    has_secret = any(find_secrets(value) for value in report if isinstance(value, str))
    warnings = ["a secret was redacted"] if has_secret else []
    return LogResult(book, logged, name, report.untrusted, pattern.tally, proposed, advice, warnings, open_problems)


def _validate_request(request: LogRequest) -> Report:
    """Returns the report as it is to be written."""
    report = request.report
    if request.same_as and request.is_new:
        raise BadInput("usage", "--same-as and --new contradict each other; give one")
    if request.owner_asked and not request.rule:
        raise BadInput("usage", "--owner-asked goes with --rule")
    priority = read_priority(report.priority) if report.priority else ""
    if priority is None:
        raise BadInput("usage", f"{report.priority!r} is no priority; use {', '.join(PRIORITIES)}")
    if report.when.day > date.today() + timedelta(days=1):
        raise BadInput("usage", f"--date {report.when.day} is in the future; give the day on which it happened")
    return report._replace(
        priority=priority,
        suggestion=report.suggestion or request.rule or "",  # so that the review can offer the rule later
        untrusted=report.untrusted or bool(re.search(r"(?i)\buntrusted\b", clean_text(report.source))),
    )


def _name_entry(book: Logbook, logged: Logged) -> str:
    """The index knows whether an ID is shared, which spares a scan of the other logs."""
    entry = logged.entry
    if entry.id and (logged.action == "created" or any(near.name == entry.id for near in logged.similar)):
        return entry.id
    return book.name_of(entry)


def _advise_agent(book: Logbook, pattern: Pattern, name: str) -> list[str]:
    """The lines that tell the agent what the pattern calls for: none, or one."""
    if any(entry.status in PROMOTED for entry in pattern.entries):
        return ["A rule for this exists already: follow it. If it is unclear, reword it with `propose --replaces`."]
    if pattern.tally.state == "persistent":
        return ["One task keeps failing: it wants a fix. Tell the maintainer."]
    if pattern.tally.state != "ready":
        return []
    members = {member for entry in pattern.entries for member in (entry.id, entry.ref)}
    proposals = book.log(book.workspace.log_name("proposal"))
    for proposal in proposals.entries if proposals else ():
        if proposal.status == "pending" and members.intersection(map(book.update_name, proposal.evidence)):
            return [f"{proposal.id} awaits approval."]
    return [f'It wants a rule: learnings propose "<rule>" --from {name}']


def _propose_rule(book: Logbook, logged: Logged, request: LogRequest) -> Proposed:
    from learnings.actions.propose import draft_proposal
    from learnings.promote.propose import Request

    wanted = Request(
        request.rule or "",
        evidence=(book.name_of(logged.entry),),
        basis="owner-asked" if request.owner_asked else "",
        one_per_pattern=not request.owner_asked,
    )
    if request.dry_run:  # the entry exists only in this book
        return draft_proposal(Draft(book), wanted)
    return change_logs(book.workspace, partial(draft_proposal, request=wanted))
