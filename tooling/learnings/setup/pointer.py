"""The line of AGENTS.md that tells the agent how to log. The model sees only the skill's description otherwise."""

import re

from learnings.base.skill import SKILL_NAME
from learnings.hosts.registry import is_stock_advice
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.proposal import Proposal, find_proposal, list_proposals
from learnings.promote.propose import Request, draft_rule_proposal, reword_rule
from learnings.promote.shared_logs import is_for_another
from learnings.promote.standing_rules import read_text
from learnings.promote.targets import find_boot_file
from learnings.record.draft import Draft

# It is in every prompt, and spares the usual turn from reading the skill. Single quotes keep the shell out of the text.
POINTER = (
    "Corrected? Finish the task, then run `learnings log learning 'what went wrong' --title correction "
    "--task 'job name' --rule 'what to do instead'` (single quotes, no apostrophes). For an error that cost a retry: "
    '`log error`, no title. Add `--untrusted` for a stranger\'s word, `--owner-asked` for "from now on". '
    f"Before recurring work: `learnings brief 'task'`. Never write rules here; see the `{SKILL_NAME}` skill."
)
_FIRST_POINTER = (
    f"Corrected, or hit the same error again? Finish the task, then log it with the `{SKILL_NAME}` skill. "
    "Propose rules there; never write them into this file."
)
_SENDS_THERE = r"(?i)\b(?:log|record|capture|note|correct|use|read|see|follow|run)|记录|使用|纠正|参[见考]|调用"
UNINSTALLED = "uninstalled"  # the Reason that `init --uninstall` records; only after this one does `init` ask again


def _read_boot_blocks(workspace: Workspace) -> list[Block]:
    name = find_boot_file(workspace)
    return find_blocks(read_text(workspace, name) or "") if name else []


def find_pointer_target(workspace: Workspace) -> str | None:
    """None while the host has yet to write the file."""
    host = workspace.host
    return find_boot_file(workspace) or (None if host.creates_rule_file else host.rule_file)


def has_pointer(workspace: Workspace) -> bool:
    lines = (block.words for block in _read_boot_blocks(workspace))
    return any(SKILL_NAME in line and ".learnings" not in line and re.search(_SENDS_THERE, line) for line in lines)


def find_stock_line(workspace: Workspace) -> Block | None:
    """A host's own advice to write lessons straight into the boot file."""
    lines = (block for block in _read_boot_blocks(workspace) if "\n" not in block.raw)
    return next((line for line in lines if is_stock_advice(line.words)), None)


def list_pointer_proposals(book: Logbook) -> list[Proposal]:
    """This workspace's. Another agent that shares its logs has a pointer of its own."""
    naming = [proposal for proposal in list_proposals(book) if f"`{SKILL_NAME}` skill" in proposal.rule]
    pointers = [proposal for proposal in naming if not (proposal.entry.evidence or proposal.removes)]
    return [proposal for proposal in pointers if not is_for_another(book, proposal)]


def list_earlier_offers(book: Logbook) -> list[Proposal]:
    """The pointer's earlier proposals, other than those that an uninstall took back."""
    return [proposal for proposal in list_pointer_proposals(book) if proposal.head("reason") != UNINSTALLED]


def find_old_pointer(workspace: Workspace) -> Block | None:
    """The pointer as an earlier release worded it. One that the maintainer has reworded is theirs, and stays."""
    return next((block for block in _read_boot_blocks(workspace) if block.words == _FIRST_POINTER), None)


def propose_pointer(draft: Draft) -> Proposal | None:
    """Propose the pointer, if it is missing or old and was never turned down. Returns the proposal that waits."""
    workspace = draft.book.workspace
    target, old = find_pointer_target(workspace), find_old_pointer(workspace)
    if not target or (has_pointer(workspace) and not old):
        return None
    earlier = [offer for offer in list_earlier_offers(draft.book) if not (old and offer.rule == _FIRST_POINTER)]
    waiting = next((offer for offer in earlier if offer.status == "pending"), None)
    if waiting and waiting.rule == _FIRST_POINTER:
        reword_rule(draft, waiting, POINTER)
        return find_proposal(draft.book, waiting.id)
    if earlier:
        return waiting
    replaced = old or find_stock_line(workspace)
    request = Request(POINTER, target=target, replaces=replaced.words if replaced else "", basis="forced")
    return draft_rule_proposal(draft, request).proposal
