from pathlib import Path

import click

from learnings.actions.decide import DecideRequest
from learnings.base.errors import BadInput
from learnings.cli.apply_or_revert import ask_and_decide
from learnings.cli.common import subcommand
from learnings.cli.confirmation import YES


@subcommand("apply", writes=True)
@click.argument("name", metavar="ID")
@click.option("--elsewhere", metavar="TEXT", help="Only record that you fixed it there, as in a cron prompt.")
@click.option("--all-agents", is_flag=True, help="Give the rule to every configured agent, or to none.")
@YES
def command(
    name: str, elsewhere: str | None, all_agents: bool, yes: bool, dry_run: bool, folder: Path | None, as_json: bool
) -> None:
    """Approve a proposal, after seeing its evidence, diff and cost."""
    if elsewhere is not None and not elsewhere.strip():
        raise BadInput("usage", "--elsewhere needs a few words on where the fix is")
    request = DecideRequest(name, elsewhere=elsewhere or "", dry_run=dry_run, all_agents=all_agents)
    ask_and_decide(request, folder, yes, as_json)
