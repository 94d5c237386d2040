from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from learnings.base.errors import BadInput
from learnings.base.screen import Line, Styled, columns
from learnings.base.text import wrap
from learnings.cli.common import filter_options, open_book, place_of, report_skipped, subcommand
from learnings.cli.output import emit, say_all
from learnings.logs.logbook import Logbook
from learnings.recall.filters import make_filters
from learnings.recall.search import Hit, highlights, search

if TYPE_CHECKING:
    from learnings.recall.documents import Document


@subcommand("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@filter_options
@click.option("-n", "--limit", type=click.IntRange(1), help="At most this many hits.  [default: 5; 10 in JSON]")
def command(words: tuple[str, ...], folder: Path | None, as_json: bool, limit: int | None, **asked: str | None) -> int:
    """Find entries, best first.

    Any sentence or pasted error is a query. So are "a phrase", status:pending, backup OR restore, and disk NOT tape.
    """
    query = " ".join(words)
    if not query.strip() and not any(asked.values()):
        raise BadInput("usage", "the query is empty; give a few words, or use `learnings list`")
    book = open_book(folder)
    hits = search(book, query, make_filters(**asked), limit or (10 if as_json else 5), _documents(book))
    code = report_skipped([book])
    if as_json:
        emit({"hits": [hit.as_json() for hit in hits]})
    else:
        say_all([line for hit in hits for line in _lines(book, hit)] or ["No hits."])
    return code


def _documents(book: Logbook) -> list["Document"]:
    if not (book.workspace.root / "memory/knowledge").is_dir():
        return []
    from learnings.parts import searchable

    return searchable(book)


def _lines(book: Logbook, hit: Hit) -> Iterator[Line]:
    entry = hit.entry
    facts = [entry.status, f"{entry.count}x" * (entry.count > 1), "untrusted" * entry.is_untrusted]
    if hit.document:
        facts = [hit.document.kind, *hit.document.marks]
    yield [Styled(hit.name, "cyan"), Styled(" ".join(["", *filter(None, facts), place_of(book, entry)]), "dim")]
    is_summary = hit.snippet.strip("…") in entry.headline
    for text, most in [(entry.headline, 1)] * (not is_summary) + [(hit.snippet, 3)]:
        for line in wrap(text, columns() - 2, most):
            parts: list[str | Styled] = ["  "]
            position = 0
            for start, end in highlights(line, hit.terms):
                parts += [line[position:start], Styled(line[start:end], "mark")]
                position = end
            yield [*parts, line[position:]]
