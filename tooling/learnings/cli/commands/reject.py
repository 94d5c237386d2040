from pathlib import Path

import click

from learnings.base.errors import BadInput
from learnings.base.gate import refuse_agent_shell
from learnings.base.secrets import redact
from learnings.cli.asking import YES, confirm
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say
from learnings.logs.workspace import find_workspace
from learnings.promote.decide import reject
from learnings.record.session import change


@subcommand("reject", writes=True)
@click.argument("name", metavar="ID")
@click.option("--reason", required=True, help="Why. The agent is told if it proposes this again.")
@YES
def command(name: str, reason: str, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Turn a proposal down. It can return only with new evidence."""
    refuse_agent_shell("learnings reject")
    if not reason.strip():
        raise BadInput("usage", "--reason needs a few words")
    workspace = find_workspace(folder)
    proposal = change(workspace, lambda draft: reject(draft, name, reason), dry_run=True)
    if not as_json:
        say(f"{proposal.id}: {redact(proposal.rule)}")
    if not dry_run:
        confirm("Reject it?", yes, as_json)
        proposal = change(workspace, lambda draft: reject(draft, name, reason))
    if as_json:
        emit({**proposal.as_json(), "dry_run": dry_run})
    else:
        say("Dry run: nothing was written." if dry_run else "Rejected.")
