"""The maintainer's decisions on a proposal: apply, revert and reject. An agent's shell is refused."""

from collections.abc import Callable
from typing import NamedTuple

from learnings.actions.books import read_book
from learnings.actions.checks import add_backtest, sync_checks
from learnings.base.errors import BadInput
from learnings.extras.registry import find_installer
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.all_agents import preview_sharing, preview_unsharing
from learnings.promote.decide import Preview, carry_out_decision, preview_decision, record_rejection
from learnings.promote.proposal import Proposal, find_proposal
from learnings.record.session import change_logs


class DecideRequest(NamedTuple):
    name: str
    reverts: bool = False
    elsewhere: str = ""  # only record that the fix was made there
    reason: str = ""
    dry_run: bool = False
    all_agents: bool = False  # for applying; a rule that all agents were given is always reverted for all


class Decided(NamedTuple):
    shown: Preview
    proposal: Proposal  # as it is afterwards
    is_done: bool
    note: str = ""  # the installer's, for the maintainer


class Rejected(NamedTuple):
    proposal: Proposal
    warnings: tuple[str, ...] = ()  # that its draft is installed
    note: str = ""  # the installer's, once it has taken that out

    @property
    def remarks(self) -> str:
        return " ".join([*self.warnings, self.note]).strip()


def decide_proposal(workspace: Workspace, request: DecideRequest, approves: Callable[[Preview], bool]) -> Decided:
    """Apply or revert. `approves` shows the maintainer what would change, and exactly that is then done."""
    refuse_agent_shell("learnings revert" if request.reverts else "learnings apply")
    book = read_book(workspace, request.dry_run)
    shown = add_backtest(_preview_request(book, request))
    if not approves(shown) or request.dry_run:
        return Decided(shown, shown.proposal, is_done=False)
    note = carry_out_decision(shown, request.reason)
    for each in shown.for_each_agent:
        sync_checks(each.book)
    return Decided(shown, find_proposal(Logbook.read(workspace), shown.proposal.id), is_done=True, note=note)


def _preview_request(book: Logbook, request: DecideRequest) -> Preview:
    if request.all_agents and request.elsewhere:
        raise BadInput("usage", "--elsewhere changes no boot file, so it does not go with --all-agents")
    if request.all_agents and not request.reverts:
        return preview_sharing(book, request.name, find_installer)
    shown = preview_decision(book, request.name, find_installer, request.reverts, request.elsewhere)
    return preview_unsharing(shown) if request.reverts and shown.proposal.shared_as else shown


def reject_proposal(workspace: Workspace, name: str, reason: str, dry_run: bool = False) -> Rejected:
    refuse_agent_shell("learnings reject")
    if not reason.strip():
        raise BadInput("usage", "--reason needs a few words")
    book = read_book(workspace, dry_run)
    proposal = find_proposal(book, name)
    installer = find_installer(proposal.kind) if proposal.status == "pending" else None
    plan = installer.withdraw(book, proposal) if installer else None
    note = plan.action() if plan and plan.action and not dry_run else ""
    rejected = change_logs(workspace, lambda draft: record_rejection(draft, name, reason), dry_run)
    return Rejected(rejected, plan.warnings if plan else (), note)
