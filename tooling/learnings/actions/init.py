"""Set up a workspace, upgrade it, or take the setup out again."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from learnings.actions.decide import DecideRequest, decide_proposal, reject_proposal
from learnings.base.errors import BadInput
from learnings.extras.registry import load_part
from learnings.gate.agent_shell import is_agent_shell, refuse_agent_shell
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER, Workspace
from learnings.promote.decide import Preview
from learnings.record.session import change_logs
from learnings.setup.host_choice import describe_other_hosts
from learnings.setup.migrate import find_old_mentions, migrate_logs
from learnings.setup.observe_setting import switch_observing_on
from learnings.setup.old_folder import propose_rewordings
from learnings.setup.pointer import UNINSTALLED, find_pointer_target, list_pointer_proposals, propose_pointer
from learnings.setup.schedule import schedule_jobs, unschedule_jobs
from learnings.setup.skill import install_skill, uninstall_skill
from learnings.setup.starter_logs import create_logs

_MOST_MENTIONS = 20


class InitRequest(NamedTuple):
    skills_folder: str | None = None  # by default, the host's
    migrates: bool = False
    schedules: bool = False
    channel: str | None = None  # where the scheduled digest goes
    address: str | None = None  # the chat or person on that channel
    observes: bool = False
    uninstalls: bool = False
    dry_run: bool = False
    reflects: bool = False  # schedule the agent's weekly pass too
    chats: bool = False


class Maintainer(Protocol):
    """Who is asked during a setup. Saying no is no failure: each thing can be decided later."""

    def approves(self, shown: Preview) -> bool: ...

    def wants_observing(self) -> bool: ...


class Step(NamedTuple):
    """One thing that was done, or that the maintainer should know."""

    text: str
    proposal: str | None = None  # the pointer's


def validate_request(workspace: Workspace, request: InitRequest) -> None:
    has_other_work = request.migrates or request.schedules or request.observes
    lacks_option = (request.channel and not request.schedules) or (request.address and not request.channel)
    if (request.uninstalls and has_other_work) or lacks_option:
        raise BadInput("usage", "--to goes with --channel, --channel with --schedule, and --uninstall by itself")
    guarded = {"--schedule": request.schedules, "--uninstall": request.uninstalls, "--observe": request.observes}
    for option, is_given in guarded.items():
        if is_given:
            refuse_agent_shell(f"learnings init {option}")
    if request.observes:
        workspace.host.require_support("observe")
    if workspace.is_bare:
        message = f"{workspace.root} is a bare folder of logs; name the agent's workspace with -w or --agent"
        raise BadInput("usage", message)
    if request.reflects:
        if not request.schedules:
            raise BadInput("usage", "--reflect goes with --schedule")
        workspace.host.require_turns()
    for folder in (workspace.root, workspace.root / Path(request.skills_folder or ".").expanduser()):
        workspace.host.require_safe_folder(folder)
    if request.chats:
        _validate_chat(workspace, request)


def _validate_chat(workspace: Workspace, request: InitRequest) -> None:
    chat = load_part("chat")
    if request.uninstalls or not chat:
        raise BadInput("usage", "--uninstall goes by itself" if chat else "the optional part `chat` is not installed")
    refuse_agent_shell("learnings init --chat")
    chat.validate_setup(workspace)


def set_up_workspace(workspace: Workspace, request: InitRequest, maintainer: Maintainer) -> Iterator[Step]:
    """Does the work as it is iterated, so that each step can be shown before the next question."""
    validate_request(workspace, request)
    if request.uninstalls:
        yield from map(Step, _uninstall(workspace, request.dry_run, maintainer))
        return
    yield from map(Step, _install_files(workspace, request))
    workspace = replace(workspace)  # its host is found anew, since the skill's folder may have chosen one
    pointer = _offer_pointer(workspace, request.dry_run, maintainer)
    if pointer:
        yield pointer
    old_folder = workspace.root / UPSTREAM_FOLDER
    if request.migrates and not (old_folder.is_symlink() and old_folder.exists()):
        for proposal in change_logs(workspace, propose_rewordings, request.dry_run):
            change = f"{proposal.id} would make {proposal.target} name {LOG_FOLDER}/"
            yield Step(f"{change}: learnings apply {proposal.id}")
    yield from map(Step, _set_up_chat(workspace, request))
    if request.schedules and request.dry_run:
        yield Step("Would schedule upkeep hourly" + (", and the agent's pass weekly" if request.reflects else ""))
    elif request.schedules:
        yield from map(Step, schedule_jobs(workspace.host, request.channel, request.address, request.reflects))
    if workspace.settings.observe.enabled or "observe" in workspace.host.unsupported_parts:
        return
    if request.observes or (_may_ask(request.dry_run) and maintainer.wants_observing()):
        switch_observing_on(workspace, request.dry_run)
        yield Step("Switched observing on in learnings.yaml; it runs with `learnings upkeep`")
    elif pointer and pointer.proposal:
        yield Step("Transcripts are not read; `learnings init --observe` lets upkeep learn from them")


def _set_up_chat(workspace: Workspace, request: InitRequest) -> Iterator[str]:
    if request.chats and (chat := load_part("chat")):
        yield from chat.set_up(workspace, request.dry_run)


def _may_ask(dry_run: bool) -> bool:
    return not dry_run and not is_agent_shell()


def _install_files(workspace: Workspace, request: InitRequest) -> Iterator[str]:
    root = workspace.root
    if request.migrates and (root / UPSTREAM_FOLDER).exists():
        yield from migrate_logs(workspace, request.dry_run)
    elif UPSTREAM_FOLDER in workspace.folders:
        yield f"{UPSTREAM_FOLDER}/ is read where it is; `learnings init --migrate` moves it"
    yield from create_logs(workspace, request.dry_run)
    if not request.skills_folder:
        yield from describe_other_hosts(workspace.host)
    skills = Path(request.skills_folder or workspace.host.skill_folders[0]).expanduser()
    if skills.is_relative_to(root):
        skills = skills.relative_to(root)
    yield from install_skill(root, skills.as_posix(), request.dry_run)
    if request.migrates and (mentions := list(find_old_mentions(workspace.host))):
        lines = [f"These still mention {UPSTREAM_FOLDER}:", *mentions[:_MOST_MENTIONS]]
        if len(mentions) > _MOST_MENTIONS:
            lines.append(f"… and {len(mentions) - _MOST_MENTIONS} more")
        yield "\n  ".join(lines)


def _offer_pointer(workspace: Workspace, dry_run: bool, maintainer: Maintainer) -> Step | None:
    """The pointer is the rule that tells the agent of the skill."""
    for obstacle in workspace.host.list_obstacles(workspace.host.rule_file):
        if not (obstacle.sessions or (workspace.root / workspace.host.rule_file).exists()):
            return Step(f"The pointer belongs in {workspace.host.rule_file}, {obstacle.cause}; {obstacle.fix}")
    if not find_pointer_target(workspace):
        name = workspace.host.rule_file
        return Step(f"There is no {name} yet. Once the host has written one, run this again to add the pointer.")
    proposal = change_logs(workspace, propose_pointer, dry_run)
    if not proposal:
        return None
    name, target = proposal.id, proposal.target
    if _may_ask(dry_run) and decide_proposal(workspace, DecideRequest(name), maintainer.approves).is_done:
        return Step(f"Applied {name}: {target} now points to the skill", name)
    return Step(f"{name} would point {target} to the skill: learnings apply {name}", name)


def _uninstall(workspace: Workspace, dry_run: bool, maintainer: Maintainer) -> Iterator[str]:
    yield from unschedule_jobs(workspace.host, dry_run)
    for proposal in reversed(list_pointer_proposals(Logbook.read(workspace))):  # a newer one may replace an older
        if proposal.status == "pending":
            reject_proposal(workspace, proposal.id, UNINSTALLED, dry_run)
        elif proposal.status == "applied":
            request = DecideRequest(proposal.id, reverts=True, reason=UNINSTALLED)
            if not dry_run and decide_proposal(workspace, request, maintainer.approves).is_done:
                yield f"Reverted {proposal.id}, the pointer in {proposal.target}"
            else:
                yield f"{proposal.target} still points to the skill: learnings revert {proposal.id}"
    if chat := load_part("chat"):
        yield from chat.uninstall(workspace, dry_run)
    yield from uninstall_skill(workspace.root, dry_run)
