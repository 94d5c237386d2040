from collections.abc import Iterator
from pathlib import Path

import click

from learnings.actions.books import open_book
from learnings.actions.show import Shown, ShownEntry, look_up_names
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.secrets import redact
from learnings.base.text import make_printable, shorten_text
from learnings.cli.common import aim_commands, format_log_path, format_place, report_skipped, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.logs.logbook import Logbook
from learnings.recall.documents import Document

_MOST_COMPANIONS = 8


@subcommand("show")
@click.argument("names", metavar="ID...", nargs=-1, required=True)
def command(names: tuple[str, ...], folder: Path | None, as_json: bool) -> int:
    """Print an entry, and the others about the same problem.

    An entry that has no ID, or shares one, is named by its ref.
    """
    book = open_book(folder)
    shown = look_up_names(book, names)
    code = report_skipped([book])
    if as_json:
        found = [shown_entry.as_json() for shown_entry in shown.entries]
        found += [document.as_json() | {"text": document.text or document.body} for document in shown.documents]
        emit_json({**found[0], "entries": found})
    else:
        say_all(format_shown(book, shown))
    return code


def format_shown(book: Logbook, shown: Shown) -> list[Line | str]:
    blocks = [_format_entry(book, shown_entry) for shown_entry in shown.entries]
    blocks += [_format_document(book, document) for document in shown.documents]
    lines: list[Line | str] = []
    for block in blocks:
        lines += ["", *block]
    return lines[1:]


def _format_document(book: Logbook, document: Document) -> Iterator[Line | str]:
    title = format_log_path(book, document.file) if document.file else document.name
    if document.marks:
        title += f" ({', '.join(document.marks)})"
    yield [Styled(title, "dim")]
    yield from (document.text or f"{document.summary}\n{document.body}").strip().split("\n")


def _format_entry(book: Logbook, shown: ShownEntry) -> Iterator[Line | str]:
    entry, pattern, paste = shown
    name = book.name_of(entry)
    title = format_place(book, entry)
    if name != entry.id:
        title += f" (ref {name})"
    yield [Styled(title, "dim")]
    for line in redact(entry.text).rstrip().removesuffix("\n---").rstrip().split("\n"):
        yield [Styled(line, "bold")] if line.startswith("#") else line
    if paste:
        yield ""
        yield aim_commands(f"To promote it by hand, paste this into {paste.place}, then run `learnings apply {name}`:")
        yield paste.line
    if pattern and pattern.recurs:
        yield ""
        yield [Styled(f"Pattern: {pattern.tally.state}; {pattern.tally}", "bold")]
        others = [other for other in pattern.entries if other.place != entry.place]
        for other in others[-_MOST_COMPANIONS:]:
            yield [
                Styled(f"  {book.name_of(other):<17} ", "cyan"),
                shorten_text(make_printable(other.headline), measure_terminal() - 22),
            ]
        if len(others) > _MOST_COMPANIONS:
            yield f"  … and {len(others) - _MOST_COMPANIONS:,} earlier ones"
