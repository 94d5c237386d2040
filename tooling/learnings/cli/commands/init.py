import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.gate import in_agent_shell, refuse_agent_shell
from learnings.base.screen import columns
from learnings.cli.asking import YES, confirm
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say, say_all
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import UPSTREAM_FOLDER, Workspace
from learnings.promote.decide import carry_out, preview, reject
from learnings.promote.proposal import Proposal
from learnings.promote.targets import boot_file
from learnings.record.session import caught_up, change
from learnings.review.preview import preview_lines
from learnings.setup.locating import agent_workspace
from learnings.setup.manifest import read_manifest
from learnings.setup.migrate import migrate, old_path_mentions
from learnings.setup.observing import switch_observing_on
from learnings.setup.pointer import UNINSTALLED, pointer_proposals, propose_pointer
from learnings.setup.schedule import schedule, unschedule
from learnings.setup.skill import install_skill, uninstall_skill
from learnings.setup.starting import create_logs

_MOST_MENTIONS = 20


@dataclass
class _Run:
    workspace: Workspace
    yes: bool
    dry_run: bool
    as_json: bool
    proposal: str | None = None


@subcommand("init", writes=True)
@click.option("--agent", help="The OpenClaw agent whose workspace to set up.")
@click.option("--profile", help="The OpenClaw profile.")
@click.option("--skills-dir", default="skills", metavar="DIR", help="For another host: its folder of skills.")
@click.option("--migrate", "migrates", is_flag=True, help="Move upstream's .learnings/ into memory/learnings/.")
@click.option("--schedule", "schedules", is_flag=True, help="Have OpenClaw run `learnings upkeep` hourly.")
@click.option("--channel", help="With --schedule: announce news there, such as on telegram.")
@click.option("--to", metavar="ADDRESS", help="With --channel: the chat or person.")
@click.option("--observe", "observes", is_flag=True, help="Let `upkeep` learn from the agent's transcripts.")
@click.option("--uninstall", is_flag=True, help="Remove what init installed. The logs stay.")
@YES
def command(
    agent: str | None,
    profile: str | None,
    skills_dir: str,
    migrates: bool,
    schedules: bool,
    channel: str | None,
    to: str | None,
    observes: bool,
    uninstall: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Set up a workspace, or upgrade it: logs, skill and pointer."""
    if (uninstall and (migrates or schedules or observes)) or (channel and not schedules) or (to and not channel):
        raise BadInput("usage", "--to goes with --channel, --channel with --schedule, and --uninstall by itself")
    if schedules or uninstall:
        refuse_agent_shell(f"learnings init {'--schedule' if schedules else '--uninstall'}")
    if observes:
        refuse_agent_shell("learnings init --observe")
    run = _Run(agent_workspace(folder, agent, profile), yes, dry_run, as_json)
    root = run.workspace.root
    if run.workspace.is_bare:
        raise BadInput("usage", f"{root} is a bare folder of logs; name the agent's workspace with -w or --agent")
    if schedules and not dry_run:
        confirm(f"Have OpenClaw run `learnings upkeep` on {root} every hour?", yes, as_json)
    if not as_json:
        say(f"{'Dry run in' if dry_run else 'Workspace'}: {root}")
    skills = Path(skills_dir).expanduser()
    skills_name = (skills.relative_to(root) if skills.is_relative_to(root) else skills).as_posix()
    steps = _uninstall(run) if uninstall else _install(run, skills_name, migrates, (channel, to) if schedules else None)
    done = []
    for step in steps if uninstall else chain(steps, _observing(run, observes)):
        done.append(step)
        if not as_json:
            say(step)
    if as_json:
        emit({"workspace": str(root), "steps": done, "proposal": run.proposal, "dry_run": dry_run})
    else:
        say_all(["Nothing to change."] * (not done) + ["Check it with `learnings doctor`."] * (not uninstall))


def _install(run: _Run, skills: str, migrates: bool, delivery: tuple[str | None, str | None] | None) -> Iterator[str]:
    workspace, root = run.workspace, run.workspace.root
    if migrates and (root / UPSTREAM_FOLDER).exists():
        yield from migrate(root, run.dry_run)
    elif UPSTREAM_FOLDER in workspace.folders:
        yield f"{UPSTREAM_FOLDER}/ is read where it is; `learnings init --migrate` moves it"
    yield from create_logs(workspace, run.dry_run)
    yield from install_skill(root, skills, run.dry_run)
    if migrates and (mentions := list(old_path_mentions(root))):
        more = f"\n  … and {len(mentions) - _MOST_MENTIONS} more" * (len(mentions) > _MOST_MENTIONS)
        yield "\n  ".join([f"These still mention {UPSTREAM_FOLDER}:", *mentions[:_MOST_MENTIONS]]) + more
    if not boot_file(workspace):
        yield "There is no AGENTS.md yet. Once the host has written one, run this again to add the pointer."
    elif proposal := change(workspace, propose_pointer, run.dry_run):
        run.proposal = proposal.id
        if _offer(run, proposal, reverts=False):
            yield f"Applied {proposal.id}: {proposal.target} now points to the skill"
        else:
            yield f"{proposal.id} would point {proposal.target} to the skill: learnings apply {proposal.id}"
    if delivery:
        yield "Would schedule upkeep hourly" if run.dry_run else schedule(root, *delivery)


def _observing(run: _Run, is_wanted: bool) -> Iterator[str]:
    """Reading conversations takes a yes of its own, so --yes does not answer for it."""
    if run.workspace.settings.observe.enabled:
        return
    if not (is_wanted or run.yes or run.dry_run or in_agent_shell()) and sys.stdin.isatty():
        with suppress(LearningsError):
            confirm("Let `upkeep` read this agent's transcripts, to log failures and draft skills?", False, run.as_json)
            is_wanted = True
    if is_wanted:
        switch_observing_on(run.workspace, run.dry_run)
        yield "Switched observing on in learnings.yaml; it runs with `learnings upkeep`"
    elif run.proposal:
        yield "Transcripts are not read; `learnings init --observe` lets upkeep learn from them"


def _offer(run: _Run, proposal: Proposal, reverts: bool) -> bool:
    """Saying no, or nothing, is no failure: the proposal can be decided later."""
    if run.dry_run or in_agent_shell():
        return False
    shown = preview(caught_up(run.workspace), proposal.id, {}, reverts)
    if not run.as_json:
        say_all(["", *preview_lines(shown, columns())])
    try:
        confirm("Revert it?" if reverts else "Apply it?", run.yes, run.as_json)
    except LearningsError:
        return False
    carry_out(shown, {}, UNINSTALLED * reverts)
    return True


def _uninstall(run: _Run) -> Iterator[str]:
    workspace = run.workspace
    if read_manifest(workspace.root).scheduled:
        if not run.dry_run:
            unschedule(workspace.root)
        yield "Removed the hourly upkeep"
    for proposal in pointer_proposals(Logbook.read(workspace)):
        if proposal.status == "applied" and _offer(run, proposal, reverts=True):
            yield f"Reverted {proposal.id}, the pointer in {proposal.target}"
        elif proposal.status == "applied":
            yield f"{proposal.target} still points to the skill: learnings revert {proposal.id}"
        elif proposal.status == "pending":
            change(workspace, partial(reject, name=proposal.id, reason=UNINSTALLED), run.dry_run)
    yield from uninstall_skill(workspace.root, run.dry_run)
