import sys
from datetime import date
from pathlib import Path

import click

from learnings.actions.books import read_book
from learnings.actions.resolve import Resolved, close_entries, confirm_entries, settle_patterns, snooze_patterns
from learnings.base.errors import BadInput
from learnings.base.text import format_entry_count, mark_dry_run
from learnings.cli.backlog import confirm_backlog, list_backlog
from learnings.cli.common import subcommand, warn_of_skipped
from learnings.cli.confirmation import YES
from learnings.cli.output import emit_json, say
from learnings.gate.agent_shell import is_agent_shell
from learnings.logs.dates import require_date
from learnings.logs.workspace import Workspace, find_workspace
from learnings.record.resolve import find_backlog, validate_status

_MOST_NAMED = 4  # in the reply; more are counted
_MOST_LISTED = 20


@subcommand("resolve", writes=True)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--status", help="resolved (the default), wont_fix, in_progress, pending or active.")
@click.option("--note", default="", help="What fixed it, or why not.")
@click.option("--pattern", "whole", is_flag=True, help="Settle the whole pattern, until it is seen again.")
@click.option("--until", metavar="DATE", help="Only snooze the pattern until this day.")
@click.option("--before", metavar="DATE", help="Every open entry last seen before this day.")
@click.option("--confirm", "is_true", is_flag=True, help="Only accept an untrusted entry as true, so that it counts.")
@YES
def command(
    names: tuple[str, ...],
    status: str | None,
    note: str,
    whole: bool,
    until: str | None,
    before: str | None,
    is_true: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Close entries, or settle or snooze a pattern."""
    if bool(names) == bool(before):
        raise BadInput("usage", "name the entries, or give --before DATE, but not both")
    misuses_until = until and (status or before)
    misuses_confirm = is_true and (status or before or until or whole)
    if misuses_until or misuses_confirm:
        raise BadInput("usage", "--until and --confirm leave the status alone; use each by itself, with IDs")
    wanted = validate_status(status or "resolved")
    cutoff = require_date("--before", before).day if before else None
    is_attended = sys.stdin.isatty() and not (yes or dry_run or as_json or is_agent_shell())
    workspace = find_workspace(folder)

    if is_true:
        result = confirm_entries(workspace, names, dry_run)
    elif until:
        result = snooze_patterns(workspace, names, require_date("--until", until).day, note, dry_run)
    else:
        if cutoff and is_attended:
            _ask_about_backlog(workspace, cutoff, wanted)
        close = settle_patterns if whole else close_entries
        result = close(workspace, cutoff or names, wanted, note, dry_run)

    warn_of_skipped(result.book)
    if as_json:
        emit_json(
            {"entries": [entry.pointer() for entry in result.entries], "outcome": result.outcome, "dry_run": dry_run}
        )
        return
    if cutoff and not is_attended and len(result.entries) > _MOST_NAMED:
        list_backlog(result.book, result.entries, _MOST_LISTED)
    say(format_outcome(result, dry_run))


def _ask_about_backlog(workspace: Workspace, cutoff: date, status: str) -> None:
    book = read_book(workspace)
    if idle := find_backlog(book, cutoff):
        confirm_backlog(book, idle, status)


def format_outcome(result: Resolved, dry_run: bool = False) -> str:
    book, entries, outcome = result
    if not entries:
        return "Nothing to change."
    names = ", ".join(map(book.name_of, entries)) if len(entries) <= _MOST_NAMED else format_entry_count(len(entries))
    return mark_dry_run(f"{names}: {outcome}", dry_run)
