"""See what changed in a folder, with or without git, and undo it."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.state import find_state_root
from learnings.extras.prd.paths import is_secret_file, resolve_name
from learnings.gate.writer import Rewrite, write_files

LARGEST_COPY = 50_000_000
ALL_COPIES = 300_000_000
_RUNS_CODE_IN_GIT = ("config", "hooks")


class Mark(NamedTuple):
    """What `lstat` says of one path: enough to tell that it changed."""

    mode: int
    size: int = 0
    modified: int = 0
    touched: int = 0  # unlike `modified`, no program can set it back
    link: str = ""

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


class Snapshot(NamedTuple):
    root: Path
    also: tuple[str, ...]  # files elsewhere that are watched too
    marks: Mapping[str, Mark]
    copies: Mapping[str, bytes]
    taken: int  # on the scale of a mark's times


def read_marks(root: Path, also: Iterable[str]) -> dict[str, Mark]:
    """Mark every path under the root. Links out of it are followed, as a write would, and get absolute names."""
    marks: dict[str, Mark] = {}
    state_name = resolve_name(root, find_state_root())
    waiting = [*_list_children(root, ""), *also]
    while waiting:
        name = waiting.pop()
        if name in marks or name == state_name:
            continue
        mark = _read_mark(os.path.join(root, name))
        if not mark:
            continue
        marks[name] = mark
        if mark.is_folder:
            waiting += _list_children(root, f"{name}/")
        elif mark.link:
            target = resolve_name(root, root / name)
            if os.path.isabs(target) and not root.is_relative_to(target):
                waiting.append(target)
    return marks


def _list_children(root: Path, prefix: str) -> list[str]:
    """Inside .git, only what can make git run code is listed."""
    try:
        names = _RUNS_CODE_IN_GIT if f"/{prefix}".endswith("/.git/") else os.listdir(root / prefix)
    except OSError:
        return []
    return [prefix + name for name in names]


def _read_mark(path: str) -> Mark | None:
    try:
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            return Mark(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return Mark(status.st_mode, link=os.readlink(path) if stat.S_ISLNK(status.st_mode) else "")
    except OSError:
        return None


def read_content(root: Path, name: str) -> bytes | None:
    """None unless it is an ordinary, readable file that is neither secret nor huge."""
    mark = _read_mark(os.path.join(root, name))
    if mark and mark.is_file and mark.size <= LARGEST_COPY and not is_secret_file(name):
        with suppress(OSError):
            return (root / name).read_bytes()
    return None


def take_snapshot(root: Path, also: Iterable[str], matters: Callable[[str], bool]) -> Snapshot:
    """Copies stay in memory. Where not all fit, the files that matter come first, and then the shallow ones."""
    also = tuple(also)
    marks = read_marks(root, also)
    copies = {}
    room = ALL_COPIES
    for name in sorted(marks, key=lambda name: (not matters(name), name.count("/"))):
        fits = marks[name].is_file and marks[name].size <= room
        data = read_content(root, name) if fits else None
        if data is not None:
            copies[name] = data
            room -= len(data)
    return Snapshot(root, also, marks, copies, time.time_ns())


class Change(NamedTuple):
    name: str
    old: Mark | None
    new: Mark | None
    is_same: bool = False  # written again with the same bytes

    @property
    def is_folder(self) -> bool:
        return all(mark.is_folder for mark in (self.old, self.new) if mark)

    def __str__(self) -> str:
        if not self.new:
            return f"{self.name} (deleted)"
        return f"{self.name} (changed)" if self.old else f"{self.name} (created)"


def find_changes(before: Snapshot) -> Iterator[Change]:
    # A new link must not make what it points to look new, nor a removed one make it look deleted.
    outside = [name for name in before.marks if os.path.isabs(name)]
    now = read_marks(before.root, [*before.also, *outside])
    for name in sorted(before.marks.keys() | now.keys()):
        old, new = before.marks.get(name), now.get(name)
        is_watched = not os.path.isabs(name) or name in before.also or _is_under_marked(name, before.marks)
        if old != new and is_watched:
            is_alike = bool(old and new and old.mode == new.mode and name in before.copies)
            yield Change(name, old, new, is_alike and read_content(before.root, name) == before.copies[name])


def _is_under_marked(name: str, marks: Mapping[str, Mark]) -> bool:
    return name in marks or any(parent.as_posix() in marks for parent in Path(name).parents)


def undo_renames(before: Snapshot, changes: Sequence[Change]) -> set[str]:
    """Undo the renaming of files that have no copy. Returns both names of each file that was moved back."""
    gone, come = defaultdict(list), defaultdict(list)  # names, by size and time
    for name, old, new, _ in changes:
        if old and old.is_file and not new and name not in before.copies:
            gone[old.size, old.modified].append(name)
        elif new and new.is_file and not old:
            come[new.size, new.modified].append(name)
    moved: set[str] = set()
    for key, names in gone.items():
        if len(names) != 1 or len(come[key]) != 1:
            continue
        old_name, new_name = names[0], come[key][0]
        path = before.root / old_name
        if resolve_name(before.root, path) == old_name:  # not through a link
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                (before.root / new_name).rename(path)
                moved.update([old_name, new_name])
    return moved


def find_unrestorable(before: Snapshot, changes: Iterable[Change]) -> list[str]:
    """The changed files of which there is no copy."""
    return [each.name for each in changes if each.old and each.old.is_file and each.name not in before.copies]


def roll_back_changes(before: Snapshot, changes: Iterable[Change]) -> list[str]:
    """Returns the names that stay as they are, since there is no copy of them or they cannot be written."""
    wanted = sorted((change for change in changes if not change.is_same), key=lambda change: change.name)
    left = find_unrestorable(before, wanted)
    for step, order in ((_remove_new, wanted[::-1]), (_restore_old, wanted)):
        for change in order:
            try:
                if change.name not in left:
                    step(before, change)
            except (OSError, LearningsError):
                if not change.is_folder:
                    left.append(change.name)
    return sorted(left)


def _remove_new(before: Snapshot, change: Change) -> None:
    """Remove what is there now, unless the old file or folder can be restored over it."""
    old, new = change.old, change.new
    if not new:
        return
    if old and (change.is_folder or (old.is_file and new.is_file)):
        return
    path = before.root / change.name
    if new.is_folder:
        path.rmdir()
    else:
        path.unlink()


def _restore_old(before: Snapshot, change: Change) -> None:
    if not (old := change.old):
        return
    path = before.root / change.name
    if old.link:
        os.symlink(old.link, path)
        return
    if old.is_folder:
        path.mkdir(exist_ok=True)
    elif old.is_file:
        if change.new and change.new.is_file:
            path.chmod(stat.S_IMODE(old.mode) | stat.S_IRUSR | stat.S_IWUSR)
        write_files([Rewrite(path, path.read_bytes() if path.exists() else None, before.copies[change.name])])
        os.utime(path, ns=(old.modified, old.modified))
    path.chmod(stat.S_IMODE(old.mode))
