"""The place of one skill, hook or plugin, and the copies of what it held before."""

import json
import os
import shutil
from collections.abc import Mapping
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
    """Leave exactly these files in it, with the modes that they have in `source`."""
    _fill(slot, {name: text.encode() for name, text in files.items()}, source)


def restore(slot: Slot, files: Files) -> None:
    """Byte for byte as it was kept, with its empty folders and its notes of origin."""
    kept = slot.kept(files_hash(files))
    origins = [name for name in ORIGIN_FILES if os.path.lexists(kept / name) and _still_holds(slot, name)]
    _fill(slot, {name: drafts.read_file(kept, name) for name in (*files, *origins)}, kept)
    for folder, inner, names in os.walk(kept):
        if not (inner or names):
            make_folder(slot.folder / Path(folder).relative_to(kept))


def _still_holds(slot: Slot, origin: str) -> bool:
    """An install ends ClawHub's tracking, and OpenClaw calls a note of ClawHub's without it invalid."""
    if origin.startswith(".openclaw/"):
        return True
    with suppress(OSError, ValueError, LookupError, TypeError):
        return slot.name in json.loads((slot.workspace.root / origin).with_name("lock.json").read_bytes())["skills"]
    return False


def _fill(slot: Slot, wanted: Mapping[str, bytes], source: Path) -> None:
    folder = slot.folder
    with locked([slot.workspace.root]):
        names = [path.relative_to(folder).as_posix() for path in drafts.paths_under(folder)] if folder.is_dir() else []
        names += [name for name in ORIGIN_FILES if os.path.lexists(folder / name)]
        present = {name: drafts.read_file(folder, name) for name in names}
        names = list(dict.fromkeys([*wanted, *present]))
        write_files([Rewrite(folder / name, present.get(name), wanted.get(name), source / name) for name in names])
        for name in wanted.keys() & present.keys():
            with suppress(OSError):
                shutil.copymode(source / name, folder / name)
        remove_empty(folder)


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
