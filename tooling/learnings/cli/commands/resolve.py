from pathlib import Path

import click

from learnings.base.errors import BadInput
from learnings.base.text import entries_phrase
from learnings.cli.asking import read_date
from learnings.cli.common import subcommand, warn_of_skipped
from learnings.cli.output import emit, say
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.record.draft import Draft
from learnings.record.resolve import backlog, checked_status, confirm, named_entries, resolve, settle, snooze
from learnings.record.session import change


@subcommand("resolve", writes=True)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--status", help="resolved (the default), wont_fix, in_progress, pending or active.")
@click.option("--note", default="", help="What fixed it, or why not.")
@click.option("--pattern", "whole", is_flag=True, help="Settle the whole pattern, until it is seen again.")
@click.option("--until", metavar="DATE", help="Only snooze the pattern until this day.")
@click.option("--before", metavar="DATE", help="Every open entry last seen before this day.")
@click.option("--confirm", "is_true", is_flag=True, help="Only accept an untrusted entry as true, so that it counts.")
def command(
    names: tuple[str, ...],
    status: str | None,
    note: str,
    whole: bool,
    until: str | None,
    before: str | None,
    is_true: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Close entries, or settle or snooze a pattern."""
    if bool(names) == bool(before):
        raise BadInput("usage", "name the entries, or give --before DATE, but not both")
    wanted = checked_status(status or "resolved")
    if (is_true or until) and (status or before or (is_true and (until or whole))):
        raise BadInput("usage", "--until and --confirm leave the status alone; use each by itself, with IDs")
    cutoff = read_date("--before", before).day if before else None
    end = read_date("--until", until).day if until else None

    def plan(draft: Draft) -> tuple[Logbook, list[Entry]]:
        book = draft.book
        book.require_readable()
        entries = backlog(book, cutoff) if cutoff else named_entries(book, names)
        if is_true:
            return book, confirm(draft, entries)
        if end:
            return book, snooze(draft, entries, end, note)
        return book, (settle if whole else resolve)(draft, entries, wanted, note)

    book, changed = change(find_workspace(folder), plan, dry_run)
    warn_of_skipped(book)
    outcome = "confirmed" if is_true else f"snoozed until {end}" if end else wanted + ", and settled" * whole
    if as_json:
        emit({"entries": [entry.pointer() for entry in changed], "outcome": outcome, "dry_run": dry_run})
    elif changed:
        listed = ", ".join(map(book.name_of, changed)) if len(changed) <= 4 else entries_phrase(len(changed))
        say(f"{'Dry run: ' * dry_run}{listed}: {outcome}")
    else:
        say("Nothing to change.")
