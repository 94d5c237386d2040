from pathlib import Path

import click

from learnings.actions.decide import reject_proposal
from learnings.base.screen import Styled
from learnings.base.secrets import redact
from learnings.cli.common import subcommand
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say, say_all
from learnings.logs.workspace import find_workspace


@subcommand("reject", writes=True)
@click.argument("name", metavar="ID")
@click.option("--reason", required=True, help="Why. The agent is told if it proposes this again.")
@YES
def command(name: str, reason: str, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Turn a proposal down. It can return only with new evidence."""
    workspace = find_workspace(folder)
    proposal, warnings, note = reject_proposal(workspace, name, reason, dry_run=True)
    if not as_json:
        say(f"{proposal.id}: {redact(proposal.rule)}")
        say_all([Styled(f"Warning: {warning}", "yellow")] for warning in warnings)
    if not dry_run:
        confirm("Reject it?", yes, as_json)
        proposal, warnings, note = reject_proposal(workspace, name, reason)
    if as_json:
        emit_json({**proposal.as_json(), "warnings": warnings, "note": note or None, "dry_run": dry_run})
    else:
        say("Dry run: nothing was written." if dry_run else f"Rejected. {note}".strip())
