from collections.abc import Iterator
from pathlib import Path

import click

from learnings.base.screen import Line, Styled, columns
from learnings.base.text import printable, shorten, wrap
from learnings.cli.common import open_book, report_skipped, subcommand
from learnings.cli.output import emit, say_all
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.counting import STATES
from learnings.recall.patterns import Pattern, find_patterns

_FEW = 5


@subcommand("patterns")
@click.option("--state", type=click.Choice(STATES), help="Only patterns in this state.")
@click.option("--all", "show_all", is_flag=True, help="Every entry of a pattern, and every doubtful pair.")
def command(folder: Path | None, as_json: bool, state: str | None, show_all: bool) -> int:
    """Group the entries that are about one problem, and count them."""
    book = open_book(folder)
    found = find_patterns(book)
    patterns = [pattern for pattern in found.recurring if state in (None, pattern.tally.state)]
    code = report_skipped([book])
    if as_json:
        possible = [[a.pointer(), b.pointer()] for a, b in found.possible]
        emit({"patterns": [pattern.as_json() for pattern in patterns], "possible": possible})
        return code
    most = None if show_all else _FEW
    lines = [line for pattern in patterns for line in _lines(book, pattern, most)] or [["No patterns."], []]
    if found.possible and not state:
        lines.append(
            [Styled("The same problem? Say so with `learnings fold A B` or `learnings separate A B`.", "bold")]
        )
        for a, b in found.possible[:most]:
            lines += [_entry_line(book, a), _entry_line(book, b), []]
        if most and len(found.possible) > most:
            lines += [[f"{len(found.possible) - most:,} more doubtful pairs with --all."], []]
    say_all(lines[:-1])
    return code


def _lines(book: Logbook, pattern: Pattern, most: int | None) -> Iterator[Line]:
    counted = pattern.tally
    facts = f": {counted}" + (f"; last {counted.last}" if counted.last else "")
    yield [Styled(counted.state, "bold"), facts, "; logged more than once" * _overlaps(pattern)]
    yield from (_entry_line(book, entry) for entry in pattern.entries[:most])
    if most and len(pattern.entries) > most:
        yield [f"  … and {len(pattern.entries) - most:,} more"]
    yield from ([Styled(f"  {line}", "dim")] for line in wrap("why: " + "; ".join(pattern.why), columns() - 2, 2))
    yield []


def _overlaps(pattern: Pattern) -> bool:
    return pattern.tally.occurrences < sum(not entry.is_untrusted for entry in pattern.entries)


def _entry_line(book: Logbook, entry: Entry) -> Line:
    name = f"  {book.name_of(entry):<17} "
    return [Styled(name, "cyan"), shorten(printable(entry.headline), max(columns() - len(name), 20))]
