from pathlib import Path

import click

from learnings.actions.books import open_book
from learnings.actions.brief import brief_task
from learnings.cli.common import report_skipped, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.recall.brief import DEFAULT_BUDGET


@subcommand("brief")
@click.argument("words", metavar="TASK", nargs=-1, required=True)
@click.option("--budget", type=click.IntRange(1), default=DEFAULT_BUDGET, show_default=True, help="In tokens.")
def command(words: tuple[str, ...], budget: int, folder: Path | None, as_json: bool) -> int:
    """Before a task: the few lessons that bear on it.

    Facts, runbooks and workflows are included, where there are any. It prints nothing when nothing fits.
    """
    book = open_book(folder)
    found = brief_task(book, " ".join(words), budget)
    code = report_skipped([book])
    if as_json:
        emit_json({**found.as_json(), "budget": budget})
    else:
        say_all(found.text.splitlines())
    return code
