from pathlib import Path

import click

from learnings.actions.relate import fold_entries
from learnings.base.text import mark_dry_run
from learnings.cli.common import subcommand
from learnings.cli.output import answer
from learnings.logs.workspace import find_workspace


@subcommand("fold", writes=True)
@click.argument("keep")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
def command(keep: str, others: tuple[str, ...], dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Record that entries are one problem.

    Each OTHER gets a Duplicate-Of line. Nothing is removed, and all still count.
    """
    pattern = fold_entries(find_workspace(folder), keep, others, dry_run)
    outcome = f"Folded into {keep}. Pattern: {pattern.tally.state}; {pattern.tally}"
    answer({**pattern.as_json(), "dry_run": dry_run}, mark_dry_run(outcome, dry_run), as_json)
