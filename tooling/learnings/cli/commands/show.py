from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import LearningsError
from learnings.base.screen import Line, Styled, columns
from learnings.base.secrets import redact
from learnings.base.text import printable, shorten
from learnings.cli.common import open_book, path_of, place_of, report_skipped, subcommand
from learnings.cli.output import emit, say_all
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.parts import gathered
from learnings.recall.documents import Document
from learnings.recall.nearby import pattern_around
from learnings.recall.patterns import Pattern

_MOST_COMPANIONS = 8


@subcommand("show")
@click.argument("names", metavar="ID...", nargs=-1, required=True)
def command(names: tuple[str, ...], folder: Path | None, as_json: bool) -> int:
    """Print an entry, and the others about the same problem.

    An entry that has no ID, or shares one, is named by its ref.
    """
    book = open_book(folder)
    documents = _documents(book, [name for name in names if not book.named(name)])
    entries = [entry for name in names if name not in documents for entry in book.all_named(name)]
    patterns = {entry: pattern_around(book, entry) for entry in entries if entry.kind != "proposal"}
    code = report_skipped([book])
    if as_json:
        described = [_described(book, entry, patterns.get(entry)) for entry in entries]
        described += [each.as_json() | {"text": each.text or each.body} for each in documents.values()]
        emit({**described[0], "entries": described})
    else:
        blocks = [_lines(book, entry, patterns.get(entry)) for entry in entries]
        blocks += [_document_lines(book, each) for each in documents.values()]
        say_all([line for block in blocks for line in [*block, ""]][:-1])
    return code


def _documents(book: Logbook, names: list[str]) -> dict[str, Document]:
    """The facts, runbooks and workflows among these names."""
    known = {each.name.lower(): each for each in gathered("documents", book.workspace, book)} if names else {}
    return {name: known[name.lower()] for name in names if name.lower() in known}


def _document_lines(book: Logbook, document: Document) -> Iterator[Line | str]:
    marks = f" ({', '.join(document.marks)})" * bool(document.marks)
    yield [Styled((path_of(book, document.file) if document.file else document.name) + marks, "dim")]
    yield from (document.text or f"{document.summary}\n{document.body}").strip().split("\n")


def _described(book: Logbook, entry: Entry, pattern: Pattern | None) -> dict[str, Any]:
    paste = _to_paste(book, entry)
    return {**entry.as_json(), "pattern": pattern and pattern.as_json(), "paste": paste and paste[0]}


def _to_paste(book: Logbook, entry: Entry) -> tuple[str, str] | None:
    """The line and its place, for a waiting rule that `apply` would not refuse."""
    if entry.kind != "proposal":
        return None
    from learnings.promote.proposal import Proposal
    from learnings.promote.rules import RULE_INSTALLER

    proposal = Proposal(entry)
    if (proposal.kind, proposal.status) != ("rule", "pending"):
        return None
    try:
        file = RULE_INSTALLER.install(book, proposal).destination
    except LearningsError:
        return None
    return proposal.bullet, f"{file}, {'over the old rule' if proposal.replaces else f'under {proposal.section}'}"


def _lines(book: Logbook, entry: Entry, pattern: Pattern | None) -> Iterator[Line | str]:
    name = book.name_of(entry)
    yield [Styled(place_of(book, entry) + (f" (ref {name})" if name != entry.id else ""), "dim")]
    for line in redact(entry.text).rstrip().removesuffix("\n---").rstrip().split("\n"):
        yield [Styled(line, "bold")] if line.startswith("#") else line
    if paste := _to_paste(book, entry):
        bullet, place = paste
        yield from ("", f"To promote it by hand, paste this into {place}, then run `learnings apply {name}`:", bullet)
    if pattern and pattern.recurs:
        yield ""
        yield [Styled(f"Pattern: {pattern.tally.state}; {pattern.tally}", "bold")]
        others = [other for other in pattern.entries if other.place != entry.place]
        for other in others[-_MOST_COMPANIONS:]:
            yield [Styled(f"  {book.name_of(other):<17} ", "cyan"), shorten(printable(other.headline), columns() - 22)]
        if len(others) > _MOST_COMPANIONS:
            yield f"  … and {len(others) - _MOST_COMPANIONS:,} earlier ones"
