"""The lines of boot files that still send the agent to upstream's .learnings/ after the logs have moved."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from learnings.base.errors import LearningsError
from learnings.hosts.host import Check
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER, Workspace
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.propose import Request, draft_rule_proposal
from learnings.promote.rules import can_apply
from learnings.promote.standing_rules import read_text
from learnings.record.draft import Draft

_OLD_PATH = r"(?<![A-Za-z0-9_])\.learnings(?![A-Za-z0-9_-])"
# Rewording "never write to .learnings/" would forbid the new folder.
_WARNS_OFF = (
    r"(?i)(?:(?:\bnever|\bnot|n't|no longer|instead of)(?! (?:forget|skip|ignore|miss))(?: \w+)?(?: to| in)? "
    rf"|(?:不要|不再|别|禁止)(?!忘|跳过|忽略)\w{{0,4}} ?)\W?{_OLD_PATH}"
)


def _find_old_orders(workspace: Workspace) -> Iterator[tuple[str, Block]]:
    for name in dict.fromkeys([*workspace.host.boot_files, *workspace.settings.targets]):
        for block in find_blocks(read_text(workspace, name) or ""):
            if re.search(_OLD_PATH, re.sub(_WARNS_OFF, "", block.words)):
                yield name, block


def _find_replacement(book: Logbook, name: str, block: Block) -> Proposal | None:
    """The newest proposal to replace this line."""
    proposals = reversed(list_proposals(book))
    return next((each for each in proposals if (each.target, each.replaces) == (name, block.words)), None)


def propose_rewordings(draft: Draft) -> list[Proposal]:
    """Propose each such line with the new folder, unless that was proposed before. Returns the new proposals."""
    proposals = []
    for name, block in _find_old_orders(draft.book.workspace):
        is_table_row = block.raw.lstrip().startswith("|")  # a bullet in its place would break the table
        if is_table_row or _find_replacement(draft.book, name, block):
            continue
        words = re.sub(_OLD_PATH, LOG_FOLDER, block.words.lstrip("> "))
        request = Request(words, target=name, replaces=block.words, basis="forced")
        with suppress(LearningsError):  # such as a line of SOUL.md, which `init` and `doctor` name all the same
            proposed = draft_rule_proposal(draft, request)
            if proposed.is_new:
                proposals.append(proposed.proposal)
    return proposals


def check_old_orders(book: Logbook) -> Iterator[Check]:
    if os.path.lexists(book.workspace.root / UPSTREAM_FOLDER):  # it is read where it is
        return
    for name, block in _find_old_orders(book.workspace):
        proposal = _find_replacement(book, name, block)
        if proposal and can_apply(book, proposal):
            fix = f"learnings apply {proposal.id}"
        else:
            fix = f"write {LOG_FOLDER} for {UPSTREAM_FOLDER} there"
        yield Check("old-folder", "warning", f"{name}:{block.line} still sends the agent to {UPSTREAM_FOLDER}/", fix)
