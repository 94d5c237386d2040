from pathlib import Path

import click

from learnings.base.errors import BadInput
from learnings.cli.common import open_book, report_skipped, subcommand
from learnings.cli.output import emit, say_all
from learnings.parts import briefing
from learnings.recall.brief import DEFAULT_BUDGET


@subcommand("brief")
@click.argument("words", metavar="TASK", nargs=-1, required=True)
@click.option("--budget", type=click.IntRange(1), default=DEFAULT_BUDGET, show_default=True, help="In tokens.")
def command(words: tuple[str, ...], budget: int, folder: Path | None, as_json: bool) -> int:
    """Before a task: the few lessons that bear on it.

    Facts, runbooks and workflows are included, where there are any. It prints nothing when nothing fits.
    """
    if not (task := " ".join(words).strip()):
        raise BadInput("usage", "the task is empty; say in a few words what you are about to do")
    book = open_book(folder)
    found = briefing(book, task, budget)
    code = report_skipped([book])
    if as_json:
        emit({**found.as_json(), "budget": budget})
    else:
        say_all(found.text.splitlines())
    return code
