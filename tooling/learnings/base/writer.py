"""Put new contents in place, whole or not at all, keeping each file's owner, mode and links.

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

SPARE_SUFFIX = ".learnings-tmp"


class Rewrite(NamedTuple):
    path: Path
    old: bytes | None  # None if the file must not exist
    new: bytes | None  # None removes it
    like: Path | None = None  # a new file takes this one's mode


class ChangedMeanwhile(LearningsError):
    def __init__(self, path: Path) -> None:
        super().__init__("changed", f"{path} changed while it was being edited; run the command again")


def write_files(rewrites: Sequence[Rewrite], before_replacing: Callable[[], None] = lambda: None) -> None:
    """Replace in order. Whatever needs space or permission is done first, so such a failure changes nothing."""
    rewrites = [each._replace(path=Path(os.path.realpath(each.path))) for each in rewrites if each.old != each.new]
    path = None
    try:
        swappable = {}
        for each in rewrites:
            path = each.path
            swappable[path] = _prepare(each)
        for each in rewrites:
            _require_unchanged(each)
        before_replacing()
        for each in rewrites:
            path = each.path
            _put_in_place(each, swappable[path])
    except OSError as error:
        remedy = "check its folder's owner and permissions" if isinstance(error, PermissionError) else "check the disk"
        message = f"cannot write {path} ({error.strerror}); {remedy}, then run the command again"
        raise LearningsError("write-failed", message) from error
    finally:
        for each in rewrites:
            with suppress(OSError):
                _spare(each.path).unlink()


def make_folder(folder: Path) -> None:
    """New folders belong to their parent's owner, so that a run with sudo does not lock the agent out."""
    if not os.path.isdir(folder):
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _take_owner(folder, folder.parent.stat())


def remove_spares(folders: Iterable[Path]) -> None:
    """A command that was killed leaves its spare copies behind."""
    for folder in folders:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(SPARE_SUFFIX):
                    os.unlink(folder / name)


def _spare(path: Path) -> Path:
    return path.with_name(f".{path.name}{SPARE_SUFFIX}")


def _prepare(rewrite: Rewrite) -> bool:
    """Write the spare copy. False if swapping it in would change the file's owner or break a hard link."""
    path, spare = rewrite.path, _spare(rewrite.path)
    if rewrite.new is None:
        return True
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(13, "the file is read-only")
    make_folder(path.parent)
    spare.unlink(missing_ok=True)
    model = path if exists else rewrite.like
    mode = stat.S_IMODE(model.stat().st_mode) if model else None
    with open(spare, "xb", opener=lambda name, flags: os.open(name, flags, 0o666 if mode is None else 0o600)) as file:
        file.write(rewrite.new)
        file.flush()
        os.fsync(file.fileno())
    status = (model or path.parent).stat()
    keeps_owner = _take_owner(spare, status)
    if mode is not None:
        spare.chmod(mode)
    return not exists or (keeps_owner and status.st_nlink == 1)


def _take_owner(path: Path, status: os.stat_result) -> bool:
    if sys.platform != "win32" and ((own := path.stat()).st_uid, own.st_gid) != (status.st_uid, status.st_gid):
        try:
            os.chown(path, status.st_uid, status.st_gid)
        except OSError:
            return False
    return True


def _require_unchanged(rewrite: Rewrite) -> None:
    if (rewrite.path.read_bytes() if os.path.exists(rewrite.path) else None) != rewrite.old:
        raise ChangedMeanwhile(rewrite.path)


def _put_in_place(rewrite: Rewrite, swappable: bool) -> None:
    path, old, new, _ = rewrite
    if old is None or new is None or sys.platform == "win32":  # Windows cannot replace an open file
        _require_unchanged(rewrite)
        path.unlink() if new is None else os.replace(_spare(path), path)
    elif swappable:
        _swap(path, old)
    else:
        _require_unchanged(rewrite)
        _overwrite(path, old, new)
    if sys.platform != "win32":
        descriptor = os.open(path.parent, os.O_RDONLY)
        with suppress(OSError):  # some network file systems cannot sync a folder
            os.fsync(descriptor)
        os.close(descriptor)


def _swap(path: Path, old: bytes) -> None:
    with path.open("rb", buffering=0) as replaced:
        before = os.fstat(replaced.fileno())
        is_same = replaced.read() == old
        os.listdir(path.parent)  # waits for an editor's rename that is under way, which `stat` would not see
        if not (is_same and os.path.samestat(before, path.stat())):
            raise ChangedMeanwhile(path)
        os.replace(_spare(path), path)
        after = os.fstat(replaced.fileno())
        if (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns):
            return
        # An editor opened the old file in that instant. Let it finish, and put its version back.
        time.sleep(0.05)
        replaced.seek(0)
        if theirs := replaced.read():
            _prepare(Rewrite(path, None, theirs))
            os.replace(_spare(path), path)
            raise ChangedMeanwhile(path)


def _overwrite(path: Path, old: bytes, new: bytes) -> None:
    """Blank lines make up the difference in length, so the file is readable after each step."""
    _spare(path).unlink()  # frees the space that it proved was there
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
