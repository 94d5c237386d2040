"""Agents that share their logs also share their proposals, but each has boot files of its own."""

import os
from pathlib import Path

from learnings.gate.boot_files import is_same_file
from learnings.hosts.registry import list_all_agents
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_nearest_workspace
from learnings.promote.proposal import Proposal
from learnings.promote.standing_rules import read_text


def _find_real_folder(book: Logbook, file: str) -> Path:
    return Path(os.path.realpath(book.workspace.root / file)).parent


def note_linked_workspace(book: Logbook, file: str) -> str:
    """The way from the real log back to this workspace, which nothing else tells. Empty if the log is its own."""
    real_root, folder = Path(os.path.realpath(book.workspace.root)), _find_real_folder(book, file)
    if folder == (real_root / file).parent:
        return ""
    return Path(os.path.relpath(real_root, folder)).as_posix() if real_root.anchor == folder.anchor else str(real_root)


def note_proposer(book: Logbook, file: str) -> str:
    """The way from the real log to this workspace. Empty unless agents share the log."""
    if linked := note_linked_workspace(book, file):
        return linked
    root = Path(os.path.realpath(book.workspace.root))
    others = [agent.workspace for agent in list_all_agents() if not is_same_file(agent.workspace, root)]
    if not any(is_same_file(other / file, root / file) for other in others):
        return ""
    # It goes by the workspace's name, so it still holds if the logs move to the agent beside it.
    return Path(os.path.relpath(root.parent, _find_real_folder(book, file)), root.name).as_posix()


def find_other_applier(book: Logbook, proposal: Proposal) -> Path | None:
    """The workspace in which it was applied, if that is another one with the same proposals."""
    return _follow_note(book, proposal.entry.file, proposal.noted("workspace"))


def find_other_proposer(book: Logbook, proposal: Proposal) -> Path | None:
    """The workspace for which it was proposed, if that is another one with these logs."""
    noted = proposal.head("workspace")
    return _follow_note(book, proposal.entry.file, noted) if noted else None


def _follow_note(book: Logbook, file: str, noted: str) -> Path | None:
    root, folder = book.workspace.root, _find_real_folder(book, file)
    other = Path(os.path.normpath(folder / noted.replace("\0", ""))) if noted else find_nearest_workspace(folder)
    if not other or is_same_file(other, root):
        return None
    return other if is_same_file(other / file, root / file) else None


def find_other_holder(book: Logbook, proposal: Proposal, name: str) -> Path | None:
    """Another workspace with the same proposals, in whose boot file of this name the rule stands."""
    root, folder = book.workspace.root, _find_real_folder(book, proposal.entry.file)
    noted = Path(os.path.normpath(folder / proposal.noted("workspace").replace("\0", "")))
    for other in [noted, find_nearest_workspace(folder), *(agent.workspace for agent in list_all_agents())]:
        if not other or is_same_file(other / name, root / name):
            continue
        is_sharing = is_same_file(other / proposal.entry.file, root / proposal.entry.file)
        if is_sharing and proposal.marker in (read_text(book.workspace, str(other / name)) or ""):
            return other
    return None


def is_for_another(book: Logbook, proposal: Proposal) -> bool:
    """Whether its rule stands in the boot file of another agent with these logs, or waits to, and not in this one's."""
    if proposal.status == "pending":
        return find_other_proposer(book, proposal) is not None
    if proposal.status != "applied" or proposal.marker in (read_text(book.workspace, proposal.target) or ""):
        return False
    return find_other_holder(book, proposal, proposal.target) is not None
