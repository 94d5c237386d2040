from pathlib import Path

import click

from learnings.actions.books import open_book
from learnings.base.errors import BadInput
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, make_printable, shorten_text
from learnings.cli.common import add_filter_options, report_skipped, subcommand
from learnings.cli.output import emit_json, say, say_all
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.filters import make_filters, select_entries


@subcommand("list")
@add_filter_options
@click.option("-n", "--limit", type=click.IntRange(1), help="Only this many, the most recently seen.")
@click.option("--outline", is_flag=True, help="One line a pattern, for a model to read.")
@click.option("--page", type=click.IntRange(1), help="With --outline: this page, not the first.")
def command(
    folder: Path | None, as_json: bool, limit: int | None, outline: bool, page: int | None, **filters: str | None
) -> int:
    """List entries, archived ones too."""
    if page and not outline:
        raise BadInput("usage", "--page goes with --outline")
    book = open_book(folder)
    entries = select_entries(book.everything, make_filters(**filters))
    if limit:
        entries = sorted(entries, key=_format_last_seen)[-limit:]
    code = report_skipped([book])
    if outline:
        _print_outline(book, entries, page or 1, as_json)
    elif as_json:
        emit_json({"entries": [entry.as_json() for entry in entries]})
    else:
        room = measure_terminal()
        say_all([_format_entry(book.name_of(entry), entry, room) for entry in entries] or ["No entries."])
    return code


def _format_last_seen(entry: Entry) -> str:
    return str(entry.times[-1] if entry.times else entry.logged or "")


def _print_outline(book: Logbook, entries: list[Entry], page: int, as_json: bool) -> None:
    from learnings.review.outline import write_outline

    pages = write_outline(book, entries)
    if page > len(pages):
        raise BadInput("usage", f"there is no page {page}; the outline has {format_count(len(pages), 'page')}")
    if as_json:
        emit_json({"outline": pages[page - 1], "page": page, "pages": len(pages)})
        return
    say(pages[page - 1] or "No entries.")
    if page < len(pages):
        say(f"Page {page} of {len(pages)}. For the next, add --page {page + 1}.")


def _format_entry(name: str, entry: Entry, room: int) -> Line:
    label = f"{name:<17}"
    facts = f" {entry.status or '-':<8} "
    if entry.count > 1:
        facts += f"{entry.count}x "
    if entry.is_untrusted:
        facts += "[untrusted] "
    summary = shorten_text(make_printable(entry.headline), max(room - len(label) - len(facts), 20))
    return [Styled(label, "cyan"), Styled(facts, "dim"), summary]
