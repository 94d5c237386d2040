"""Compare the applied rules with the boot files as they are now."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.state import state_folder
from learnings.hosts.boot import NOT_LOADED_IN, RETIRED_FILES, kept_ends
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import confirm_boot_files, keep_receipt, receipts
from learnings.promote.bullets import Block, blocks
from learnings.promote.proposal import Proposal, proposals_of
from learnings.promote.rules import successor
from learnings.promote.standing import read_text
from learnings.promote.targets import allowed_target, boot_limits, loaded_length

PROBLEMS = {
    "edited": "was edited after it was approved",
    "removed": "is no longer in the file",
    "truncated": "is in the part of the file that OpenClaw cuts",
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
        return digest(f"{self.proposal.present_hash}{self.block.words if self.block else ''}")


def placed_rules(book: Logbook) -> list[Placed]:
    """Every applied rule that no later one has replaced."""
    applied = [each for each in proposals_of(book, "applied") if each.kind == "rule" and not successor(book, each)]
    kept = receipts(book) if applied else {}
    texts: dict[str, tuple[str, list[Block]]] = {}
    found = []
    for proposal in applied:
        has_receipt = kept.get(proposal.id) == proposal.present_hash
        if proposal.head("elsewhere") or book.workspace.is_bare:
            found.append(Placed(proposal, "", None, None, has_receipt or book.workspace.is_bare))
            continue
        name = _target_or_none(book, proposal) or ""
        if name not in texts:
            text = (read_text(book.workspace, name) or "") if name else ""
            texts[name] = text, blocks(text)
        block = next((each for each in texts[name][1] if proposal.id in each.markers), None)
        placed = Placed(proposal, name or proposal.target, block, None, has_receipt)
        hashes = {proposal.head("hash"), kept.get(proposal.id, "")} - {"", proposal.present_hash}
        drift = "removed" if not block else "edited" if block.words != proposal.rule or hashes else None
        if kept.get(f"{proposal.id} confirmed") == placed.state:
            drift = None
        if block and not drift and _is_cut(book, name, texts[name][0], block):
            drift = "truncated"
        found.append(placed._replace(drift=drift))
    return found


def _target_or_none(book: Logbook, proposal: Proposal) -> str | None:
    try:
        return allowed_target(book.workspace, proposal.target)
    except LearningsError:
        return None


def _is_cut(book: Logbook, name: str, text: str, block: Block) -> bool:
    limit = boot_limits(book.workspace).get(name)
    if limit is None or loaded_length(book.workspace, name, text) <= limit:
        return False
    head, tail = kept_ends(name, limit)
    upto, onward = (loaded_length(book.workspace, name, part) for part in (text[: block.end], text[block.start :]))
    return upto > head and onward > tail


def unapproved(book: Logbook) -> Iterator[tuple[str, Block, str]]:
    """Each marker that no applied proposal accounts for, with its file and block."""
    approved = {(each.id, _target_or_none(book, each)) for each in proposals_of(book, "applied")}
    names = dict.fromkeys([*NOT_LOADED_IN, *book.workspace.settings.targets, *RETIRED_FILES])
    by_target = {os.path.realpath(book.workspace.root / name): name for name in reversed(names)}
    for name in [] if book.workspace.is_bare else sorted(by_target.values()):
        text, seen = read_text(book.workspace, name) or "", dict[str, str]()
        for block in blocks(text) if "PROMO-" in text else ():
            for marker in block.markers:
                # A second line cannot borrow an approved rule's marker.
                if (marker, name) not in approved or seen.setdefault(marker, block.words) != block.words:
                    yield name, block, marker


def confirm_rule(book: Logbook, name: str | None = None) -> None:
    """Accept one applied rule as it is now, or all."""
    if not state_folder(book.workspace.root):
        raise LearningsError("write-failed", "the state folder cannot be written; set LEARNINGS_STATE_DIR to another")
    for placed in placed_rules(book):
        if name in (None, placed.proposal.id):
            keep_receipt(book, placed.proposal.id, placed.proposal.present_hash)
            keep_receipt(book, f"{placed.proposal.id} confirmed", placed.state)
    for proposal in without_receipt(book):
        if name in (None, proposal.id):
            keep_receipt(book, proposal.id, proposal.present_hash)


def without_receipt(book: Logbook) -> list[Proposal]:
    """The applied proposals, other than rules, that this machine did not see applied."""
    applied = [each for each in proposals_of(book, "applied") if each.kind != "rule"]
    kept = receipts(book) if applied else {}
    return [each for each in applied if each.id not in kept]


def confirm_present_state(book: Logbook) -> None:
    confirm_rule(book)
    confirm_boot_files(book)
