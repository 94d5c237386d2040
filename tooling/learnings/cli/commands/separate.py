from pathlib import Path

import click

from learnings.actions.relate import separate_entries
from learnings.base.text import mark_dry_run
from learnings.cli.common import subcommand
from learnings.cli.output import answer
from learnings.logs.workspace import find_workspace


@subcommand("separate", writes=True)
@click.argument("a")
@click.argument("b")
@click.argument("more", metavar="[C]...", nargs=-1)
def command(a: str, b: str, more: tuple[str, ...], dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Record that entries are different problems.

    Each gets a Distinct-From line for those after it, and they are never grouped again, not even as a theme.
    """
    names = [a, b, *more]
    entries = separate_entries(find_workspace(folder), names, dry_run)
    data = {"entries": [entry.pointer() for entry in entries], "dry_run": dry_run}
    outcome = f"{', '.join(names[:-1])} and {names[-1]} are kept apart."
    answer(data, mark_dry_run(outcome, dry_run), as_json)
