"""The line of AGENTS.md that sends the agent to the skill. The model sees only the skill's description otherwise."""

from learnings.base.skill import SKILL_NAME
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block, blocks
from learnings.promote.proposal import Proposal, proposals_of
from learnings.promote.propose import Request, propose
from learnings.promote.standing import read_text
from learnings.promote.targets import boot_file
from learnings.record.draft import Draft

POINTER = (
    f"Corrected, or hit the same error again? Finish the task, then log it with the `{SKILL_NAME}` skill. "
    "Propose rules there; never write them into this file."
)
UNINSTALLED = "uninstalled"  # as a Reason, unlike the maintainer's own, it lets a later `init` ask again


def _blocks(workspace: Workspace) -> list[Block]:
    name = boot_file(workspace)
    return blocks(read_text(workspace, name) or "") if name else []


def has_pointer(workspace: Workspace) -> bool:
    return any(SKILL_NAME in each.words and ".learnings" not in each.words for each in _blocks(workspace))


def stock_line(workspace: Workspace) -> Block | None:
    """OpenClaw's own advice to write lessons straight into AGENTS.md, in the wordings of its releases."""
    found = [each for each in _blocks(workspace) if "\n" not in each.raw and "AGENTS.md" in each.words]
    return next(
        (each for each in found if all(word in each.words.lower() for word in ("learn", "a lesson", "update"))), None
    )


def pointer_proposals(book: Logbook) -> list[Proposal]:
    return [each for each in proposals_of(book) if f"`{SKILL_NAME}` skill" in each.rule and not each.entry.evidence]


def asked_before(book: Logbook) -> list[Proposal]:
    return [each for each in pointer_proposals(book) if each.head("reason") != UNINSTALLED]


def propose_pointer(draft: Draft) -> Proposal | None:
    """The waiting proposal, if the pointer is missing and was never turned down."""
    workspace = draft.book.workspace
    target = boot_file(workspace)
    if not target or has_pointer(workspace):
        return None
    if earlier := asked_before(draft.book):
        return next((each for each in earlier if each.status == "pending"), None)
    stock = stock_line(workspace)
    return propose(
        draft, Request(POINTER, target=target, replaces=stock.words if stock else "", basis="forced")
    ).proposal
