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
from learnings.base.files import hash_content
from learnings.base.lock import lock_folders
from learnings.extras.forge.kinds import locate_installed
from learnings.gate.writer import SPARE_SUFFIX, Rewrite, make_folder, write_files
from learnings.hosts.openclaw import OWN_ORIGIN_FILE
from learnings.hosts.registry import ORIGIN_FILES
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.drafts import KEPT_FOLDER, Files, hash_files
from learnings.promote.install_files import prune_empty_folders


@dataclass(frozen=True)
class Slot:
    kind: str
    name: str
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return locate_installed(self.kind, self.workspace, self.name)

    def backup_folder(self, hashed: str) -> Path:
        """Where the version with this hash is kept once it is replaced."""
        return self.workspace.root / KEPT_FOLDER / f"{self.name}-{hash_content(hashed)[:8]}"


def fill_slot(slot: Slot, files: Files, source: Path) -> None:
    """Leave exactly these files in it, with the modes that they have in `source`."""
    _replace_files(slot, {name: text.encode() for name, text in files.items()}, source)


def restore_slot(slot: Slot, files: Files) -> None:
    """Byte for byte as it was kept, with its empty folders and its notes of origin."""
    kept = slot.backup_folder(hash_files(files))
    origins = [name for name in ORIGIN_FILES if os.path.lexists(kept / name) and _is_origin_valid(slot, name)]
    _replace_files(slot, {name: drafts.read_file(kept, name) for name in (*files, *origins)}, kept)
    for folder, inner, names in os.walk(kept):
        if not (inner or names):
            make_folder(slot.folder / Path(folder).relative_to(kept))


def _is_origin_valid(slot: Slot, origin: str) -> bool:
    """An install ends ClawHub's tracking, and OpenClaw rejects ClawHub's note on a skill that is not tracked."""
    if origin == OWN_ORIGIN_FILE:
        return True
    with suppress(OSError, ValueError, LookupError, TypeError):
        lock_file = (slot.workspace.root / origin).with_name("lock.json")
        return slot.name in json.loads(lock_file.read_bytes())["skills"]
    return False


def _replace_files(slot: Slot, wanted: Mapping[str, bytes], source: Path) -> None:
    folder = slot.folder
    with lock_folders([slot.workspace.root]):
        for spare in list(folder.rglob(f".*{SPARE_SUFFIX}")):  # left by a write that was killed
            spare.unlink()
        names = [path.relative_to(folder).as_posix() for path in drafts.walk_files(folder)] if folder.is_dir() else []
        names += [name for name in ORIGIN_FILES if os.path.lexists(folder / name)]
        present = {name: drafts.read_file(folder, name) for name in names}
        names = list(dict.fromkeys([*wanted, *present]))
        write_files([Rewrite(folder / name, present.get(name), wanted.get(name), source / name) for name in names])
        for name in wanted.keys() & present.keys():
            with suppress(OSError):
                shutil.copymode(source / name, folder / name)
        prune_empty_folders(folder)


def tidy_slot(slot: Slot) -> None:
    """Remove the notes of origin and the empty folders that are left once its files are gone."""
    for name in ORIGIN_FILES:
        with suppress(OSError, LearningsError):
            drafts.refuse_links(slot.folder, name)
            (slot.folder / name).unlink()
    prune_empty_folders(slot.folder)


def keep_version(slot: Slot, files: Files) -> None:
    kept = slot.backup_folder(hash_files(files))
    if not os.path.exists(kept):
        _copy_folder(slot, kept)


def keep_edited(slot: Slot) -> Path:
    """Back up what is installed now, and return the copy's folder."""
    parent = slot.workspace.root / KEPT_FOLDER
    make_folder(parent)
    copy = Path(mkdtemp(prefix=f"{slot.name}-edited-", dir=parent))
    _copy_folder(slot, copy)
    return copy


def _copy_folder(slot: Slot, copy: Path) -> None:
    drafts.refuse_links(slot.workspace.root, slot.workspace.name_of(copy))
    make_folder(copy.parent)
    shutil.copytree(slot.folder, copy, symlinks=True, dirs_exist_ok=True)


def read_kept_version(slot: Slot, hashed: str) -> Files:
    with suppress(LearningsError):
        files = drafts.read_folder(slot.backup_folder(hashed))
        if hash_files(files) == hashed:
            return files
    folder = slot.backup_folder(hashed)
    message = f"the version of {slot.name} that was replaced is missing or changed; restore {folder}"
    raise LearningsError("damaged", message)
