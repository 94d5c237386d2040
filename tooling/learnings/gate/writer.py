"""Put new contents in place, whole or not at all, keeping every file's owner, mode and links.

The caller holds the lock. Editors take none, so a file is compared with what was read just before it is replaced, and
once more just after.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import CLOSE_HOLDER, retry_while_held
from learnings.gate.agent_shell import is_agent_shell
from learnings.gate.boot_files import SKILL_FILE, find_boot_name

SPARE_SUFFIX = ".learnings-tmp"


class Rewrite(NamedTuple):
    path: Path
    old: bytes | None  # None if the file must not exist
    new: bytes | None  # None removes it
    like: Path | None = None  # a new file takes this one's mode


class ChangedMeanwhile(LearningsError):
    def __init__(self, path: Path) -> None:
        super().__init__("changed", f"{path} changed while it was being edited; run the command again")


def write_files(
    rewrites: Sequence[Rewrite], before_replacing: Callable[[], None] = lambda: None, is_own_skill: bool = False
) -> None:
    """Replace in order. Whatever needs space or permission is done first, so such a failure changes nothing.

    In an agent's shell no boot file is written, and no skill but the one that we ship.
    """
    if is_agent_shell():
        _refuse_boot_files(rewrites, is_own_skill)
    rewrites = [
        rewrite._replace(path=Path(os.path.realpath(rewrite.path)))
        for rewrite in rewrites
        if rewrite.old != rewrite.new
    ]
    path = None  # the file to name in an error
    try:
        swappable = {}
        for rewrite in rewrites:
            path = rewrite.path
            swappable[path] = _write_spare(rewrite)
        for rewrite in rewrites:
            _require_unchanged(rewrite)
        before_replacing()
        for rewrite in rewrites:
            path = rewrite.path
            _put_in_place(rewrite, swappable[path])
    except OSError as error:
        remedy = "check the disk"
        if isinstance(error, PermissionError):
            remedy = f"{CLOSE_HOLDER}check its folder's owner and permissions"
        message = f"cannot write {path} ({error.strerror}); {remedy}, then run the command again"
        raise LearningsError("write-failed", message) from error
    finally:
        for rewrite in rewrites:
            with suppress(OSError):
                _get_spare_path(rewrite.path).unlink()


def _refuse_boot_files(rewrites: Sequence[Rewrite], is_own_skill: bool) -> None:
    for rewrite in rewrites:
        name = find_boot_name(rewrite.path) if rewrite.old != rewrite.new else None
        if name and not (is_own_skill and name == SKILL_FILE):
            problem = f"writing {rewrite.path} would change {name}, which may hold an agent's instructions"
            raise LearningsError(
                "agent-shell", f"{problem}, and this is an agent's shell; ask the maintainer to run it"
            )


def make_folder(folder: Path) -> None:
    """New folders belong to their parent's owner, so that a run with sudo does not lock the agent out."""
    if not os.path.isdir(folder):
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _copy_owner(folder, folder.parent.stat())


def remove_spares(folders: Iterable[Path]) -> None:
    """Delete the spare copies that a killed command left behind."""
    for folder in folders:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(SPARE_SUFFIX):
                    os.unlink(folder / name)


def _get_spare_path(path: Path) -> Path:
    return path.with_name(f".{path.name}{SPARE_SUFFIX}")


def _write_spare(rewrite: Rewrite) -> bool:
    """Write the spare copy. False if swapping it in would change the file's owner or break a hard link."""
    path = rewrite.path
    spare = _get_spare_path(path)
    if rewrite.new is None:
        return True
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(13, "the file is read-only")
    make_folder(path.parent)
    spare.unlink(missing_ok=True)
    model = path if exists else rewrite.like
    mode = stat.S_IMODE(model.stat().st_mode) if model else None
    first_mode = 0o666 if mode is None else 0o600  # private until it has the model's owner and mode
    with open(spare, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
        file.write(rewrite.new)
        file.flush()
        os.fsync(file.fileno())
    status = (model or path.parent).stat()
    keeps_owner = _copy_owner(spare, status)
    if mode is not None:
        spare.chmod(mode)
    return not exists or (keeps_owner and status.st_nlink == 1)


def _copy_owner(path: Path, status: os.stat_result) -> bool:
    """Give the path the owner and group in `status`. False if that is not allowed."""
    if sys.platform != "win32":
        own = path.stat()
        if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
            try:
                os.chown(path, status.st_uid, status.st_gid)
            except OSError:
                return False
    return True


def _require_unchanged(rewrite: Rewrite) -> None:
    current = rewrite.path.read_bytes() if os.path.exists(rewrite.path) else None
    if current != rewrite.old:
        raise ChangedMeanwhile(rewrite.path)


def _put_in_place(rewrite: Rewrite, swappable: bool) -> None:
    path, old, new, _ = rewrite
    if new is None:
        _change_when_free(rewrite, path.unlink)
    elif old is None:
        _change_when_free(rewrite, lambda: os.replace(_get_spare_path(path), path))
    elif not swappable:
        _change_when_free(rewrite, lambda: _overwrite_file(path, old, new))
    elif sys.platform == "win32":
        try:
            _change_when_free(rewrite, lambda: os.replace(_get_spare_path(path), path))
        except PermissionError:  # a viewer that keeps the file open forbids replacing it, but seldom writing into it
            _change_when_free(rewrite, lambda: _overwrite_file(path, old, new))
    else:
        _swap_in_spare(path, old)
    if sys.platform != "win32":
        descriptor = os.open(path.parent, os.O_RDONLY)
        with suppress(OSError):  # some network file systems cannot sync a folder
            os.fsync(descriptor)
        os.close(descriptor)


def _change_when_free(rewrite: Rewrite, change: Callable[[], None]) -> None:
    def attempt() -> None:
        _require_unchanged(rewrite)
        change()

    retry_while_held(attempt)


def _swap_in_spare(path: Path, old: bytes) -> None:
    """Rename the spare copy over the file, unless an editor changes the file before or during the rename."""
    with path.open("rb", buffering=0) as replaced:
        before = os.fstat(replaced.fileno())
        is_same = replaced.read() == old
        os.listdir(path.parent)  # waits for an editor's rename that is under way, which `stat` would not see
        if not (is_same and os.path.samestat(before, path.stat())):
            raise ChangedMeanwhile(path)
        os.replace(_get_spare_path(path), path)
        after = os.fstat(replaced.fileno())
        if (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns):
            return
        # An editor opened the old file in that instant. Let it finish, and put its version back.
        time.sleep(0.05)
        replaced.seek(0)
        if theirs := replaced.read():
            _write_spare(Rewrite(path, None, theirs))
            os.replace(_get_spare_path(path), path)
            raise ChangedMeanwhile(path)


def _overwrite_file(path: Path, old: bytes, new: bytes) -> None:
    """Write into the file itself. Blank lines pad the shorter version, so it is readable at every step."""
    _get_spare_path(path).unlink(missing_ok=True)  # it proved that there is enough space, which is now needed
    with path.open("r+b", buffering=0) as file:
        try:
            file.seek(len(old))
            _write_all(file.fileno(), b"\n" * (len(new) - len(old)))
        except OSError:
            os.ftruncate(file.fileno(), len(old))
            raise
        file.seek(0)
        _write_all(file.fileno(), new.ljust(len(old), b"\n"))
        os.ftruncate(file.fileno(), len(new))
        os.fsync(file.fileno())


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
