from pathlib import Path

import click

from learnings.base.errors import BadInput
from learnings.cli.asking import YES
from learnings.cli.common import subcommand
from learnings.cli.deciding import decide


@subcommand("apply", writes=True)
@click.argument("name", metavar="ID")
@click.option("--elsewhere", metavar="TEXT", help="Only record that you fixed it there, as in a cron prompt.")
@YES
def command(name: str, elsewhere: str | None, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Approve a proposal, after seeing its evidence, diff and cost."""
    if elsewhere is not None and not elsewhere.strip():
        raise BadInput("usage", "--elsewhere needs a few words on where the fix is")
    decide(name, folder, yes, dry_run, as_json, elsewhere=elsewhere or "")
