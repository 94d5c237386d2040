from pathlib import Path

import click

from learnings.actions.decide import DecideRequest
from learnings.cli.apply_or_revert import ask_and_decide
from learnings.cli.common import subcommand
from learnings.cli.confirmation import YES


@subcommand("revert", writes=True)
@click.argument("name", metavar="ID")
@click.option("--reason", default="", help="Why, for the record.")
@click.option("--all-agents", is_flag=True, expose_value=False, help="Implied for a rule that all agents were given.")
@YES
def command(name: str, reason: str, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Undo an applied proposal, keeping every later edit."""
    ask_and_decide(DecideRequest(name, reverts=True, reason=reason, dry_run=dry_run), folder, yes, as_json)
