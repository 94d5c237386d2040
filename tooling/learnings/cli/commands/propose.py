from pathlib import Path

import click

from learnings.actions.propose import propose_rule
from learnings.base.errors import BadInput
from learnings.cli.common import aim_commands, subcommand
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say_all
from learnings.logs.workspace import find_workspace
from learnings.promote.checks import ACTIONS, RuleCheck
from learnings.promote.proposal import DEFAULT_SECTION
from learnings.promote.propose import Request


@subcommand("propose", writes=True)
@click.argument("rule", required=False)
@click.argument("more", metavar="", nargs=-1)
@click.option("--from", "cited", metavar="ID...", multiple=True, help="The entries that call for it.")
@click.option("--target", default="", help="The file, if learnings.yaml allows another than AGENTS.md.")
@click.option(
    "--section",
    default="",
    help=f"Its heading, if not {DEFAULT_SECTION!r} or a moved text's own.",
)
@click.option("--replaces", default="", metavar="TEXT", help="The line that it replaces, or that rule's ID.")
@click.option("--remove", default="", metavar="FILE:LINE", help="Propose to remove this text, in place of a RULE.")
@click.option("--move", default="", metavar="FILE:LINE", help="Propose to move this text to where it is loaded.")
@click.option(
    "--tool", "tools", metavar="NAME", multiple=True, help="Add a check on this tool: exec, reply or another."
)
@click.option("--when", metavar="PHRASE", multiple=True, help="What triggers the check. * stands for any text.")
@click.option("--unless", metavar="PHRASE", multiple=True, help="What excuses a call.")
@click.option(
    "--after", metavar="PHRASE", multiple=True, help="A call that must have succeeded earlier in the session."
)
@click.option("--then", type=click.Choice(ACTIONS), help="What the check does. By default, it reminds.")
@click.option("--owner-asked", is_flag=True, help='The owner said "from now on", so no repeats are needed.')
@click.option("--force", is_flag=True, help="For the maintainer: propose it whatever the evidence.")
@YES
def command(
    rule: str | None,
    more: tuple[str, ...],
    cited: tuple[str, ...],
    target: str,
    section: str,
    replaces: str,
    remove: str,
    move: str,
    tools: tuple[str, ...],
    when: tuple[str, ...],
    unless: tuple[str, ...],
    after: tuple[str, ...],
    then: str | None,
    owner_asked: bool,
    force: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Draft a rule for the maintainer to approve."""
    if rule is None and not (remove or move):
        raise BadInput("usage", "give a RULE in quotes, or name a text with --remove or --move")
    needs_evidence = not (owner_asked or force or remove or move)
    if not cited and (more or needs_evidence):
        raise BadInput("usage", "put the rule in quotes, and name its evidence with --from ID")
    basis = "owner-asked" if owner_asked else ""
    request = Request(rule or "", (*cited, *more), target, section, replaces, basis, remove=remove, move=move)
    if tools or when or unless or after or then:
        names = tuple(name.strip() for text in tools for name in text.split(","))
        request = request._replace(check=RuleCheck(names, when, unless, after, then or ACTIONS[0]))
    workspace = find_workspace(folder)
    if force:
        request = request._replace(basis="forced")
        if not dry_run and propose_rule(workspace, request, dry_run=True).is_new:
            confirm("Propose it whatever the evidence?", yes, as_json)
    proposed = propose_rule(workspace, request, dry_run)
    if as_json:
        emit_json({**proposed.as_json(), "dry_run": dry_run})
    else:
        say_all(map(aim_commands, proposed.describe(dry_run)))
