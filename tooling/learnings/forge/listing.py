"""The drafts, and what is installed where a draft would go."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.forge.installing import is_as_applied
from learnings.forge.kinds import KINDS, installed_folder, is_installed, kind_of
from learnings.forge.prompts import PROMPT_FILE
from learnings.forge.proposing import proposals_for
from learnings.logs.logbook import Logbook
from learnings.promote.drafts import DRAFTS_FOLDER, files_hash, read_draft


class Listed(NamedTuple):
    name: str
    kind: str | None
    state: str
    folder: Path
    proposal: str | None = None
    problem: str | None = None


def list_drafts(book: Logbook) -> list[Listed]:
    return [_draft(book, folder) for folder in _folders(book.workspace.root / DRAFTS_FOLDER)]


def _draft(book: Logbook, folder: Path) -> Listed:
    try:
        files = read_draft(book.workspace, folder.name)
        kind = "prompt" if list(files) == [PROMPT_FILE] else kind_of(folder.name, files)
    except LearningsError as error:
        return Listed(folder.name, None, "unreadable", folder, problem=error.message)
    proposals = proposals_for(book, folder.name)
    if same := [each for each in proposals if each.head("draft hash") == files_hash(files)]:
        return Listed(folder.name, kind, same[-1].status or "unknown", folder, same[-1].id)
    return Listed(folder.name, kind, "changed" if proposals else "unchecked", folder)


def list_installed(book: Logbook) -> Iterator[Listed]:
    workspace = book.workspace
    for kind in KINDS:
        applied = [
            each for each in proposals_for(book, None, "applied") if each.kind == kind and each.undo.get("files")
        ]
        parent = installed_folder(kind, workspace, "any").parent
        names = {folder.name for folder in _folders(parent) if is_installed(kind, workspace, folder.name)}
        by_name = {Path(each.head("draft")).name: each for each in applied}
        by_name |= {Path(each.head("draft")).name: each for each in applied if is_as_applied(workspace, each)}
        for name in sorted(names | by_name.keys()):
            if not (proposal := by_name.get(name)):
                yield Listed(name, kind, "other", parent / name)
            else:
                state = "applied" if is_as_applied(workspace, proposal) else "edited" if name in names else "missing"
                yield Listed(name, kind, state, parent / name, proposal.id)


def _folders(parent: Path) -> list[Path]:
    return [path for path in sorted(parent.glob("[!.]*")) if path.is_dir()]
