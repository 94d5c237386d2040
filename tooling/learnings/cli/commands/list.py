from pathlib import Path

import click

from learnings.base.screen import Line, Styled, columns
from learnings.base.text import printable, shorten
from learnings.cli.common import filter_options, open_book, report_skipped, subcommand
from learnings.cli.output import emit, say_all
from learnings.logs.entry import Entry
from learnings.recall.filters import make_filters, select


@subcommand("list")
@filter_options
@click.option("-n", "--limit", type=click.IntRange(1), help="Only this many, the most recently seen.")
def command(folder: Path | None, as_json: bool, limit: int | None, **filters: str | None) -> int:
    """List entries, archived ones too."""
    book = open_book(folder)
    entries = select(book.everything, make_filters(**filters))
    if limit:
        entries = sorted(entries, key=lambda entry: str(entry.times[-1] if entry.times else entry.logged or ""))[
            -limit:
        ]
    code = report_skipped([book])
    if as_json:
        emit({"entries": [entry.as_json() for entry in entries]})
    else:
        room = columns()
        say_all([_line(book.name_of(entry), entry, room) for entry in entries] or ["No entries."])
    return code


def _line(name: str, entry: Entry, room: int) -> Line:
    facts = f" {entry.status or '-':<8} " + (f"{entry.count}x " if entry.count > 1 else "")
    facts += "[untrusted] " * entry.is_untrusted
    summary = shorten(printable(entry.headline), max(room - max(len(name), 17) - len(facts), 20))
    return [Styled(f"{name:<17}", "cyan"), Styled(facts, "dim"), summary]
