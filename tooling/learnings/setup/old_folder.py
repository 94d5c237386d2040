"""The lines of boot files that still send the agent to upstream's .learnings/ after the logs have moved."""

from collections.abc import Iterator
from contextlib import suppress

from learnings.base.errors import LearningsError
from learnings.base.secrets import find_secrets
from learnings.hosts.host import Check
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER, Workspace
from learnings.promote.decide import can_apply
from learnings.promote.excerpts import make_text_key
from learnings.promote.proposal import Proposal, describe_removal, list_proposals
from learnings.promote.propose import Request, add_proposal, draft_rule_proposal
from learnings.promote.rewordings import OldOrder, find_old_orders, reword_paths
from learnings.promote.standing_rules import read_text
from learnings.promote.targets import validate_source
from learnings.record.draft import Draft


def _find_orders_by_file(workspace: Workspace) -> Iterator[tuple[str, list[OldOrder]]]:
    for name in dict.fromkeys([*workspace.host.boot_files, *workspace.settings.targets]):
        yield name, find_old_orders(read_text(workspace, name) or "", workspace.root)


def _find_proposal(book: Logbook, name: str, order: OldOrder) -> Proposal | None:
    """The newest proposal to reword this line."""
    for proposal in reversed(list_proposals(book)):
        lines = proposal.excerpt.split("\n") if proposal.kind == "rewording" else []
        replaces_rule = order.rule and proposal.replaces == order.rule.words
        if proposal.target == name and (replaces_rule or make_text_key(order.line.raw) in map(make_text_key, lines)):
            return proposal
    return None


def propose_rewordings(draft: Draft) -> list[Proposal]:
    """Propose the new folder for each such line, unless that was proposed before. Returns the new proposals."""
    proposals: list[Proposal] = []
    for name, orders in _find_orders_by_file(draft.book.workspace):
        unasked = [order for order in orders if not _find_proposal(draft.book, name, order)]
        with suppress(LearningsError):  # such as a line of an identity file, which `init` and `doctor` still name
            proposals += _propose_for_file(draft, validate_source(draft.book.workspace, name), unasked)
    return proposals


def _propose_for_file(draft: Draft, name: str, orders: list[OldOrder]) -> Iterator[Proposal]:
    """One proposal for the lines written by hand, and one for each approved rule."""
    if lines := [order.line.raw for order in orders if not order.rule and not find_secrets(order.line.raw)]:
        text = "\n".join(lines)
        change = {"Proposed Change": describe_removal("rewording", name, name, " ".join(text.split()))}
        yield add_proposal(draft, "rewording", {"From": name}, change, [], text)
    for rule in dict.fromkeys(order.rule for order in orders if order.rule):
        words = reword_paths(rule.words, draft.book.workspace.root)
        request = Request(words, target=name, replaces=rule.words, basis="forced")
        if (proposed := draft_rule_proposal(draft, request)).is_new:
            yield proposed.proposal


def check_old_orders(book: Logbook) -> Iterator[Check]:
    old = book.workspace.root / UPSTREAM_FOLDER
    if old.is_symlink() and not old.exists():
        problem = f"{UPSTREAM_FOLDER} is a link to {old.readlink()}, which is gone, so those logs are not read"
        yield Check("old-folder", "warning", problem, f"delete it; to share logs, make {LOG_FOLDER} a link to them")
    for name, orders in _find_orders_by_file(book.workspace):
        for order in orders:
            proposal = _find_proposal(book, name, order)
            if old.exists() and not (proposal and proposal.status == "pending"):
                continue  # the logs have not moved, and are read where they are
            if proposal and can_apply(book, proposal):
                fix = f"learnings apply {proposal.id}"
            else:
                fix = f"write {LOG_FOLDER} for {UPSTREAM_FOLDER} there"
            problem = f"{name}:{order.line.line} still sends the agent to {UPSTREAM_FOLDER}/"
            yield Check("old-folder", "warning", problem, fix)
