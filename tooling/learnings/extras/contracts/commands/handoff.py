import json
from collections.abc import Iterator
from pathlib import Path

import click

from learnings.base.errors import LearningsError
from learnings.base.files import format_path
from learnings.cli.common import PATH, aim_commands, subcommand
from learnings.cli.output import emit_json, say, say_all, warn
from learnings.extras.contracts.checking import format_violations
from learnings.extras.contracts.commands.contract import CONTRACT, read_given_document
from learnings.extras.contracts.handoffs import Handoff, get_handoffs, handoff_as_json, put_handoff
from learnings.logs.workspace import Workspace, find_workspace


@subcommand("put", writes=True)
@click.argument("wave")
@click.argument("agent")
@click.argument("file", type=PATH, default="-")
@CONTRACT
def put(
    wave: str, agent: str, file: Path, contract: str | None, dry_run: bool, folder: Path | None, as_json: bool
) -> None:
    """Check a JSON file, or standard input, and keep it."""
    workspace = find_workspace(folder)
    handoff, action, redacted = put_handoff(workspace, wave, agent, read_given_document(file), contract, dry_run)
    if as_json:
        emit_json(handoff_as_json(workspace, handoff) | {"action": action, "redacted": redacted, "dry_run": dry_run})
        return
    ending = " Dry run: nothing was written." if dry_run else ""
    say(f"{action.capitalize()}: {format_path(workspace.root / handoff.file)} ({handoff.contract}).{ending}")
    if redacted:
        warn("warning: it held a secret, which is redacted")


@subcommand("get")
@click.argument("wave", required=False)
@click.argument("agent", required=False)
@click.option("--full", is_flag=True, help="Give the whole documents.")
def get(wave: str | None, agent: str | None, full: bool, folder: Path | None, as_json: bool) -> int:
    """Give the summaries of all hand-offs, a wave's, or one."""
    workspace = find_workspace(folder)
    found = get_handoffs(workspace, wave, agent)
    if wave and not found:
        place = f"{wave}/{agent}" if agent else wave
        raise LearningsError("not-found", f"there is no hand-off in {place}; `learnings handoff get` lists them all")
    if as_json:
        emit_json({"handoffs": [handoff_as_json(workspace, each, full) for each in found]})
    else:
        lines = [line for each in found for line in _format_handoff(workspace, each, full)]
        say_all(lines or [aim_commands("No hand-offs yet. `learnings handoff put WAVE AGENT FILE` keeps one.")])
    return 1 if any(handoff.problems for handoff in found) else 0


def _format_handoff(workspace: Workspace, handoff: Handoff, full: bool) -> Iterator[str]:
    yield "  ".join(filter(None, [f"{handoff.wave}/{handoff.agent}", handoff.contract or "invalid", handoff.status]))
    if handoff.problems:
        yield f"  {format_violations(handoff.problems)}"
    if full and handoff.data is not None:
        yield json.dumps(handoff.data, ensure_ascii=False, indent=2)
    elif not handoff.problems:
        yield f"  {handoff.summary(workspace.settings.handoffs.summary_tokens)}"


command = click.Group("handoff", [put, get], help="Keep and read checked hand-offs, by wave and agent.")
