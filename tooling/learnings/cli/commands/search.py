from collections.abc import Iterator
from pathlib import Path

import click

from learnings.actions.books import open_book
from learnings.actions.search import search_workspace
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import wrap_text
from learnings.cli.common import add_filter_options, format_place, report_skipped, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.logs.logbook import Logbook
from learnings.recall.filters import make_filters
from learnings.recall.search import Hit, find_highlights


@subcommand("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@add_filter_options
@click.option("-n", "--limit", type=click.IntRange(1), help="At most this many hits.  [default: 5; 10 in JSON]")
def command(words: tuple[str, ...], folder: Path | None, as_json: bool, limit: int | None, **asked: str | None) -> int:
    """Find entries, best first.

    Any sentence or pasted error is a query. So are "a phrase", status:pending, backup OR restore, and disk NOT tape.
    """
    book = open_book(folder)
    default_limit = 10 if as_json else 5
    hits = search_workspace(book, " ".join(words), make_filters(**asked), limit or default_limit)
    code = report_skipped([book])
    if as_json:
        emit_json({"hits": [hit.as_json() for hit in hits]})
    else:
        say_all(format_hits(book, hits))
    return code


def format_hits(book: Logbook, hits: list[Hit]) -> Iterator[Line | str]:
    if not hits:
        yield "No hits."
    for hit in hits:
        facts = " ".join([*_list_facts(hit), format_place(book, hit.entry)])
        yield [Styled(hit.name, "cyan"), Styled(f" {facts}", "dim")]
        lines = wrap_text(hit.snippet, measure_terminal() - 2, 3)
        if hit.snippet.strip("…") not in hit.entry.headline:
            lines = wrap_text(hit.entry.headline, measure_terminal() - 2, 1) + lines
        for line in lines:
            yield ["  ", *_mark_matches(line, hit)]


def _list_facts(hit: Hit) -> list[str]:
    if hit.document:
        return [hit.document.kind, *hit.document.marks]
    entry = hit.entry
    facts = [entry.status, f"{entry.count}x" if entry.count > 1 else "", "untrusted" if entry.is_untrusted else ""]
    return [fact for fact in facts if fact]


def _mark_matches(line: str, hit: Hit) -> Iterator[str | Styled]:
    position = 0
    for start, end in find_highlights(line, hit.terms):
        yield line[position:start]
        yield Styled(line[start:end], "mark")
        position = end
    yield line[position:]
