"""Close entries, settle or snooze their pattern, or accept a stranger's word."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.record.draft import Draft
from learnings.record.resolve import (
    find_backlog,
    find_named_entries,
    mark_confirmed,
    mark_settled,
    mark_snoozed,
    set_status,
    validate_status,
)
from learnings.record.session import change_logs

Chosen = Sequence[str] | date  # the entries' names, or every open entry last seen before a day


class Resolved(NamedTuple):
    book: Logbook
    entries: list[Entry]  # those that changed
    outcome: str


def close_entries(
    workspace: Workspace, chosen: Chosen, status: str = "resolved", note: str = "", dry_run: bool = False
) -> Resolved:
    status = validate_status(status)
    return _change_entries(workspace, chosen, partial(set_status, status=status, note=note), status, dry_run)


def settle_patterns(
    workspace: Workspace, chosen: Chosen, status: str = "resolved", note: str = "", dry_run: bool = False
) -> Resolved:
    """Close the entries' whole patterns, which stay quiet until they are seen again."""
    status = validate_status(status)
    step = partial(mark_settled, status=status, note=note)
    return _change_entries(workspace, chosen, step, f"{status}, and settled", dry_run)


def snooze_patterns(
    workspace: Workspace, names: Sequence[str], until: date, note: str = "", dry_run: bool = False
) -> Resolved:
    return _change_entries(
        workspace, names, partial(mark_snoozed, until=until, note=note), f"snoozed until {until}", dry_run
    )


def confirm_entries(workspace: Workspace, names: Sequence[str], dry_run: bool = False) -> Resolved:
    """Accept untrusted entries as true, so that they count. Only the maintainer can vouch for a stranger."""
    refuse_agent_shell("learnings resolve --confirm")
    return _change_entries(workspace, names, mark_confirmed, "confirmed", dry_run)


def _change_entries(
    workspace: Workspace, chosen: Chosen, step: Callable[[Draft, list[Entry]], list[Entry]], outcome: str, dry_run: bool
) -> Resolved:
    def plan(draft: Draft) -> Resolved:
        book = draft.book
        book.require_readable()
        entries = find_backlog(book, chosen) if isinstance(chosen, date) else find_named_entries(book, chosen)
        return Resolved(book, step(draft, entries), outcome)

    return change_logs(workspace, plan, dry_run)
