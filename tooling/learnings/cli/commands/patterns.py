from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from learnings.actions.books import open_book
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import make_printable, shorten_text, wrap_text
from learnings.cli.common import aim_commands, report_skipped, subcommand
from learnings.cli.output import emit_json, say_all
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
        emit_json({"patterns": [pattern.as_json() for pattern in patterns], "possible": possible})
        return code
    most = None if show_all else _FEW
    lines = [line for pattern in patterns for line in _format_pattern(book, pattern, most)]
    if not patterns:
        lines += [["No patterns."], []]
    if found.possible and not state:
        lines += _format_doubtful_pairs(book, found.possible, most)
    say_all(lines[:-1])  # every block ends with a blank line, which the last does not need
    return code


def _format_doubtful_pairs(book: Logbook, pairs: Sequence[tuple[Entry, Entry]], most: int | None) -> Iterator[Line]:
    yield [
        Styled(aim_commands("The same problem? Say so with `learnings fold A B` or `learnings separate A B`."), "bold")
    ]
    for a, b in pairs[:most]:
        yield _format_entry(book, a)
        yield _format_entry(book, b)
        yield []
    if most and len(pairs) > most:
        yield [f"{len(pairs) - most:,} more doubtful pairs with --all."]
        yield []


def _format_pattern(book: Logbook, pattern: Pattern, most: int | None) -> Iterator[Line]:
    counted = pattern.tally
    facts = f": {counted}"
    if counted.last:
        facts += f"; last {counted.last}"
    if _has_shared_incident(pattern):
        facts += "; logged more than once"
    yield [Styled(counted.state, "bold"), facts]
    yield from (_format_entry(book, entry) for entry in pattern.entries[:most])
    if most and len(pattern.entries) > most:
        yield [f"  … and {len(pattern.entries) - most:,} more"]
    for line in wrap_text("why: " + "; ".join(pattern.why), measure_terminal() - 2, 2):
        yield [Styled(f"  {line}", "dim")]
    yield []


def _has_shared_incident(pattern: Pattern) -> bool:
    """Whether it has more trusted entries than incidents, so that one event was logged twice."""
    trusted = [entry for entry in pattern.entries if not entry.is_untrusted]
    return pattern.tally.occurrences < len(trusted)


def _format_entry(book: Logbook, entry: Entry) -> Line:
    name = f"  {book.name_of(entry):<17} "
    return [Styled(name, "cyan"), shorten_text(make_printable(entry.headline), max(measure_terminal() - len(name), 20))]
