"""The drafts, and what is installed where a draft would go."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.extras.forge.installing import is_as_applied
from learnings.extras.forge.kinds import KINDS, detect_kind, is_installed, locate_installed
from learnings.extras.forge.prompts import PROMPT_FILE
from learnings.extras.forge.proposing import find_draft_proposals
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import DRAFTS_FOLDER
from learnings.promote.drafts import hash_files, read_draft


class Listed(NamedTuple):
    name: str
    kind: str | None
    state: str
    folder: Path
    proposal: str | None = None
    problem: str | None = None


def list_drafts(book: Logbook) -> list[Listed]:
    return [_describe_draft(book, folder) for folder in _list_folders(book.workspace.root / DRAFTS_FOLDER)]


def _describe_draft(book: Logbook, folder: Path) -> Listed:
    try:
        files = read_draft(book.workspace, folder.name)
        kind = "prompt" if list(files) == [PROMPT_FILE] else detect_kind(folder.name, files)
    except LearningsError as error:
        return Listed(folder.name, None, "unreadable", folder, problem=error.message)
    proposals = find_draft_proposals(book, folder.name)
    if same := [proposal for proposal in proposals if proposal.head("draft hash") == hash_files(files)]:
        latest = same[-1]
        return Listed(folder.name, kind, latest.status or "unknown", folder, latest.id)
    return Listed(folder.name, kind, "changed" if proposals else "unchecked", folder)


def list_installed(book: Logbook) -> Iterator[Listed]:
    workspace = book.workspace
    for kind in KINDS:
        applied = [
            each for each in find_draft_proposals(book, None, "applied") if each.kind == kind and each.undo.get("files")
        ]
        parent = locate_installed(kind, workspace, "any").parent
        names = {folder.name for folder in _list_folders(parent) if is_installed(kind, workspace, folder.name)}
        by_name = {Path(each.head("draft")).name: each for each in applied}
        by_name |= {Path(each.head("draft")).name: each for each in applied if is_as_applied(workspace, each)}
        for name in sorted(names | by_name.keys()):
            proposal = by_name.get(name)
            if not proposal:
                state = "other"
            elif is_as_applied(workspace, proposal):
                state = "applied"
            elif name in names:
                state = "edited"
            else:
                state = "missing"
            yield Listed(name, kind, state, parent / name, proposal.id if proposal else None)


def _list_folders(parent: Path) -> list[Path]:
    return [path for path in sorted(parent.glob("[!.]*")) if path.is_dir()]
