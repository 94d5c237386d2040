"""Show the entries of a backlog, and ask before they are closed."""

from collections.abc import Sequence

from learnings.base.screen import measure_terminal
from learnings.base.text import format_entry_count
from learnings.cli.confirmation import confirm
from learnings.cli.output import say_all
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.review.evidence import format_entry_lines


def list_backlog(book: Logbook, entries: Sequence[Entry], most: int | None = None) -> None:
    say_all(format_entry_lines(entries, measure_terminal(), [book.name_of(entry) for entry in entries], most))


def confirm_backlog(book: Logbook, entries: Sequence[Entry], status: str) -> None:
    list_backlog(book, entries)
    confirm(f"Mark {format_entry_count(len(entries))} as {status}?", yes=False, as_json=False)
