"""The place of one skill, hook or plugin, and the copies of what it held before."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.lock import locked
from learnings.base.writer import Rewrite, make_folder, write_files
from learnings.forge.kinds import installed_folder
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.copies import remove_empty
from learnings.promote.drafts import KEPT_FOLDER, ORIGIN_FILES, Files, files_hash


@dataclass(frozen=True)
class Slot:
    kind: str
    name: str
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return installed_folder(self.kind, self.workspace, self.name)

    def kept(self, hashed: str) -> Path:
        return self.workspace.root / KEPT_FOLDER / f"{self.name}-{digest(hashed)[:8]}"


def fill(slot: Slot, files: Files, source: Path) -> None:
    """Leave exactly these files in it, with the modes and the notes of origin that they have in `source`."""
    with locked([slot.workspace.root]):
        rewrites = drafts.replacing(files, slot.folder)
        for name in ORIGIN_FILES:
            old, new = _origin(slot.folder, name), _origin(source, name) if files else None
            rewrites += [Rewrite(slot.folder / name, old, new)] * (old != new)
        write_files([each._replace(like=source / each.path.relative_to(slot.folder)) for each in rewrites])
        remove_empty(slot.folder)


def _origin(folder: Path, name: str) -> bytes | None:
    return drafts.read_file(folder, name) if os.path.lexists(folder / name) else None


def tidy(slot: Slot) -> None:
    """After its files are removed."""
    for name in ORIGIN_FILES:
        with suppress(OSError, LearningsError):
            drafts.refuse_links(slot.folder, name)
            (slot.folder / name).unlink()
    remove_empty(slot.folder)


def keep_version(slot: Slot, files: Files) -> None:
    if not os.path.exists(kept := slot.kept(files_hash(files))):
        _copy_whole(slot, kept)


def keep_edited(slot: Slot) -> Path:
    make_folder(parent := slot.workspace.root / KEPT_FOLDER)
    _copy_whole(slot, copy := Path(mkdtemp(prefix=f"{slot.name}-edited-", dir=parent)))
    return copy


def _copy_whole(slot: Slot, copy: Path) -> None:
    drafts.refuse_links(slot.workspace.root, slot.workspace.name_of(copy))
    make_folder(copy.parent)
    shutil.copytree(slot.folder, copy, symlinks=True, dirs_exist_ok=True)


def kept_version(slot: Slot, hashed: str) -> Files:
    with suppress(LearningsError):
        if files_hash(files := drafts.read_folder(slot.kept(hashed))) == hashed:
            return files
    message = f"the version of {slot.name} that was replaced is missing or changed; restore {slot.kept(hashed)}"
    raise LearningsError("damaged", message)
