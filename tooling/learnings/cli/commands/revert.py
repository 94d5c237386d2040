from pathlib import Path

import click

from learnings.cli.asking import YES
from learnings.cli.common import subcommand
from learnings.cli.deciding import decide


@subcommand("revert", writes=True)
@click.argument("name", metavar="ID")
@click.option("--reason", default="", help="Why, for the record.")
@YES
def command(name: str, reason: str, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Undo an applied proposal, keeping every later edit."""
    decide(name, folder, yes, dry_run, as_json, reverts=True, reason=reason)
