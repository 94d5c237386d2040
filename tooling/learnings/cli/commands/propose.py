from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.gate import refuse_agent_shell
from learnings.cli.asking import YES, confirm
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say_all
from learnings.logs.workspace import find_workspace
from learnings.promote.proposal import DEFAULT_SECTION
from learnings.promote.propose import Proposed, Request, propose
from learnings.record.session import change
from learnings.review.problems import RULE_HERE


@subcommand("propose", writes=True)
@click.argument("rule")
@click.argument("more", metavar="", nargs=-1)
@click.option("--from", "cited", metavar="ID...", multiple=True, help="The entries that call for it.")
@click.option("--target", default="", help="The file, if learnings.yaml allows another than AGENTS.md.")
@click.option("--section", default=DEFAULT_SECTION, show_default=True, help="The heading that it goes under.")
@click.option("--replaces", default="", metavar="TEXT", help="The line that it replaces, or that rule's ID.")
@click.option("--owner-asked", is_flag=True, help='The owner said "from now on", so no repeats are needed.')
@click.option("--force", is_flag=True, help="For the maintainer: propose it whatever the evidence.")
@YES
def command(
    rule: str,
    more: tuple[str, ...],
    cited: tuple[str, ...],
    target: str,
    section: str,
    replaces: str,
    owner_asked: bool,
    force: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Draft a rule for the maintainer to approve."""
    if force:
        refuse_agent_shell("learnings propose --force")
    if not cited and (more or not (owner_asked or force)):
        raise BadInput("usage", "put the rule in quotes, and name its evidence with --from ID")
    if rule.strip() == RULE_HERE:
        raise BadInput("usage", f"write the rule in place of {RULE_HERE}: one sentence on what to do")
    names = tuple(name for text in (*cited, *more) for name in text.replace(",", " ").split())
    basis = "forced" if force else "owner-asked" if owner_asked else ""
    request, workspace = Request(rule, names, target, section, replaces, basis), find_workspace(folder)
    if force and not dry_run and change(workspace, lambda draft: propose(draft, request), dry_run=True).is_new:
        confirm("Propose it whatever the evidence?", yes, as_json)
    proposed = change(workspace, lambda draft: propose(draft, request), dry_run)
    if as_json:
        emit({**proposed_json(proposed), "dry_run": dry_run})
    else:
        say_all(proposed_lines(proposed, dry_run))


def proposed_json(proposed: Proposed) -> dict[str, Any]:
    action = "created" if proposed.is_new else "existing"
    return {
        **proposed.proposal.as_json(),
        **proposed.evidence.tally.as_json(),
        "action": action,
        "message": proposed.message,
    }


def proposed_lines(proposed: Proposed, dry_run: bool) -> Iterator[str]:
    proposal = proposed.proposal
    basis = f" ({proposal.basis})" if proposal.basis else ""
    if proposed.is_new:
        yield f"{'Dry run: ' * dry_run}Proposed {proposal.id} for {proposal.target}{basis}."
    else:
        yield f"Already {'proposed' if proposal.status == 'pending' else 'applied'} as {proposal.id}."
    if proposed.message:
        yield f"Tell the maintainer: {proposed.message}"
