"""Compare the applied rules with the boot files as they are now."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import find_other_spellings, hash_content
from learnings.base.state import make_state_folder
from learnings.gate.boot_files import fold_name, is_same_file
from learnings.hosts.host import Obstacle
from learnings.hosts.registry import RULE_FILES
from learnings.logs.formatters import is_same_text
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import confirm_boot_files, keep_receipt, read_receipts
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.delivery import list_rule_obstacles
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.rules import find_successor, list_moves
from learnings.promote.shared_logs import find_other_holder
from learnings.promote.standing_rules import read_text
from learnings.promote.targets import is_cut_off, validate_holder

PROBLEMS = {
    "edited": "was edited after it was approved",
    "removed": "is no longer in the file",
    "truncated": "is in the part of the file that the host cuts",
}


class Placed(NamedTuple):
    """An applied rule, and what has become of it."""

    proposal: Proposal
    file: str
    block: Block | None
    drift: str | None  # a key of PROBLEMS, unless the maintainer has confirmed it
    has_receipt: bool

    @property
    def state(self) -> str:
        """A hash of the proposal and its line as they are now."""
        return hash_content(f"{self.proposal.present_hash}{self.block.words if self.block else ''}")


def locate_rules(book: Logbook) -> list[Placed]:
    """Every applied rule that no later one has replaced."""
    applied = [
        other for other in list_proposals(book, "applied") if other.kind == "rule" and not find_successor(book, other)
    ]
    kept = read_receipts(book) if applied else {}
    texts: dict[str, str] = {}
    file_blocks: dict[str, list[Block]] = {}
    found = []
    for proposal in applied:
        has_receipt = kept.get(proposal.id) == proposal.present_hash
        if proposal.stands_in:
            is_edited = proposal.id in kept and not has_receipt
            found.append(Placed(proposal, "", None, "edited" if is_edited else None, has_receipt))
            continue
        if proposal.head("elsewhere") or book.workspace.is_bare:
            found.append(Placed(proposal, "", None, None, has_receipt or book.workspace.is_bare))
            continue
        name = _find_allowed_target(book, proposal) or ""
        if name not in texts:
            texts[name] = _read_in_any_case(book, name) if name else ""
            file_blocks[name] = find_blocks(texts[name])
        block = next((block for block in file_blocks[name] if proposal.id in block.markers), None)
        if name and not block and find_other_holder(book, proposal, name):
            continue
        placed = Placed(proposal, name or proposal.target, block, None, has_receipt)
        drift = _find_unconfirmed_drift(placed, kept)
        if block and not drift and is_cut_off(book.workspace, name, texts[name], block):
            drift = "truncated"
        found.append(placed._replace(drift=drift))
    return found


def _read_in_any_case(book: Logbook, name: str) -> str:
    """A rule whose file was renamed to agents.md is not loaded, but neither was it removed."""
    path = book.workspace.root / name
    if not os.path.lexists(path) and (spellings := find_other_spellings(path)):
        name = book.workspace.name_of(path.with_name(spellings[0]))
    return read_text(book.workspace, name) or ""


def group_by_obstacle(book: Logbook) -> dict[tuple[str, Obstacle], list[Placed]]:
    """The applied rules that something keeps from the agent, by file and obstacle. Only what can be mended counts."""
    groups: dict[tuple[str, Obstacle], list[Placed]] = {}
    for placed in locate_rules(book):
        if placed.block:
            text = _read_in_any_case(book, placed.file)
            for obstacle in list_rule_obstacles(book.workspace, placed.file, text, placed.block):
                if obstacle.fix:
                    groups.setdefault((placed.file, obstacle), []).append(placed)
    return groups


def _find_unconfirmed_drift(placed: Placed, kept: dict[str, str]) -> str | None:
    """Whether the rule was "removed" or "edited", unless a receipt in `kept` confirms its present state."""
    proposal = placed.proposal
    if kept.get(f"{proposal.id} confirmed") == placed.state:
        return None
    if not placed.block:
        return "removed"
    outdated_hashes = {proposal.head("hash"), kept.get(proposal.id, "")} - {"", proposal.present_hash}
    return "edited" if not is_same_text(placed.block.words, proposal.rule) or outdated_hashes else None


def _find_allowed_target(book: Logbook, proposal: Proposal) -> str | None:
    """The file that should hold the rule now, after any approved moves."""
    target = proposal.target
    for move in list_moves(book, proposal):
        if fold_name(move.source) == fold_name(target):
            target = move.target
    try:
        return validate_holder(book.workspace, target, proposal.marker, only_reads=True)
    except LearningsError:
        return None


def _is_displaced(book: Logbook, name: str) -> bool:
    return name in RULE_FILES and name not in book.workspace.host.boot_files


def _was_removed(book: Logbook, proposal: Proposal) -> bool:
    successor = find_successor(book, proposal)
    return successor is not None and successor.removes


def find_unapproved_markers(book: Logbook) -> Iterator[tuple[str, Block, str]]:
    """Each marker that no applied proposal accounts for, with its file and block."""
    if book.workspace.is_bare:
        return
    root = book.workspace.root
    applied = [proposal for proposal in list_proposals(book, "applied") if not proposal.removes]
    applied = [proposal for proposal in applied if not _was_removed(book, proposal)]
    targets = {(proposal.id, _find_allowed_target(book, proposal)) for proposal in applied}
    # A rule that was copied into the file that the host loads may also stay where it was approved.
    targets |= {(proposal.id, proposal.target) for proposal in applied if _is_displaced(book, proposal.target)}
    names = dict.fromkeys([*book.workspace.host.instruction_files, *book.workspace.settings.targets])
    by_target = {os.path.realpath(root / name): name for name in reversed(names)}
    for name in sorted(by_target.values()):
        text = read_text(book.workspace, name) or ""
        if "PROMO-" not in text:
            continue
        approved = {marker for marker, target in targets if target and is_same_file(root / target, root / name)}
        seen: dict[str, str] = {}
        for block in find_blocks(text):
            for marker in block.markers:
                # A second line cannot borrow an approved rule's marker.
                if marker not in approved or seen.setdefault(marker, block.words) != block.words:
                    yield name, block, marker


def confirm_rule(book: Logbook, name: str | None = None) -> None:
    """Accept one applied rule as it is now, or all."""
    if not make_state_folder(book.workspace.root):
        raise LearningsError("write-failed", "the state folder cannot be written; set LEARNINGS_STATE_DIR to another")
    for placed in locate_rules(book):
        if name in (None, placed.proposal.id):
            keep_receipt(book, placed.proposal.id, placed.proposal.present_hash)
            keep_receipt(book, f"{placed.proposal.id} confirmed", placed.state)
    for proposal in find_without_receipt(book):
        if name in (None, proposal.id):
            keep_receipt(book, proposal.id, proposal.present_hash)


def find_without_receipt(book: Logbook) -> list[Proposal]:
    """The applied proposals, other than rules, that this machine did not see applied."""
    applied = [proposal for proposal in list_proposals(book, "applied") if proposal.kind != "rule"]
    kept = read_receipts(book) if applied else {}
    return [proposal for proposal in applied if proposal.id not in kept]


def confirm_present_state(book: Logbook) -> None:
    confirm_rule(book)
    confirm_boot_files(book)
