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
from learnings.base.state import state_root
from learnings.base.writer import Rewrite, write_files
from learnings.runner.paths import is_secret_file, real_name

LARGEST_COPY = 50_000_000
ALL_COPIES = 300_000_000
_RUNS_CODE_IN_GIT = ("config", "hooks")


class Mark(NamedTuple):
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


def marks_of(root: Path, also: Iterable[str]) -> dict[str, Mark]:
    """Links are followed out of the folder, since a write can be. What lies out there has an absolute name."""
    marks: dict[str, Mark] = {}
    waiting, ours = [*_children(root, ""), *also], real_name(root, state_root())
    while waiting:
        if (name := waiting.pop()) in marks or name == ours or not (mark := _mark(os.path.join(root, name))):
            continue
        marks[name] = mark
        if mark.is_folder:
            waiting += _children(root, f"{name}/")
        elif mark.link and os.path.isabs(target := real_name(root, root / name)) and not root.is_relative_to(target):
            waiting.append(target)
    return marks


def _children(root: Path, prefix: str) -> list[str]:
    try:
        names = _RUNS_CODE_IN_GIT if f"/{prefix}".endswith("/.git/") else os.listdir(root / prefix)
    except OSError:
        return []
    return [prefix + name for name in names]


def _mark(path: str) -> Mark | None:
    try:
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            return Mark(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return Mark(status.st_mode, link=os.readlink(path) if stat.S_ISLNK(status.st_mode) else "")
    except OSError:
        return None


def content(root: Path, name: str) -> bytes | None:
    """None unless it is an ordinary, readable file that is neither secret nor huge."""
    mark = _mark(os.path.join(root, name))
    if mark and mark.is_file and mark.size <= LARGEST_COPY and not is_secret_file(name):
        with suppress(OSError):
            return (root / name).read_bytes()
    return None


def take(root: Path, also: Iterable[str], matters: Callable[[str], bool]) -> Snapshot:
    """Copies stay in memory. Where not all fit, the files that matter come first, and then the shallow ones."""
    marks, copies, room = marks_of(root, also := tuple(also)), {}, ALL_COPIES
    for name in sorted(marks, key=lambda name: (not matters(name), name.count("/"))):
        if marks[name].is_file and marks[name].size <= room and (data := content(root, name)) is not None:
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
        return f"{self.name} ({'deleted' if not self.new else 'changed' if self.old else 'created'})"


def changes_since(before: Snapshot) -> Iterator[Change]:
    # A new link must not make what it points to look new, nor a removed one make it look deleted.
    outside = [name for name in before.marks if os.path.isabs(name)]
    now = marks_of(before.root, [*before.also, *outside])
    for name in sorted(before.marks.keys() | now.keys()):
        old, new = before.marks.get(name), now.get(name)
        is_watched = not os.path.isabs(name) or name in before.also or _lies_under(name, before.marks)
        if old != new and is_watched:
            is_alike = bool(old and new and old.mode == new.mode and name in before.copies)
            yield Change(name, old, new, is_alike and content(before.root, name) == before.copies[name])


def _lies_under(name: str, marks: Mapping[str, Mark]) -> bool:
    return name in marks or any(parent.as_posix() in marks for parent in Path(name).parents)


def move_back(before: Snapshot, changes: Sequence[Change]) -> set[str]:
    """A file of which there is no copy may only have been moved. Returns both names of each that is back."""
    gone, come = defaultdict(list), defaultdict(list)
    for name, old, new, _ in changes:
        if old and old.is_file and not new and name not in before.copies:
            gone[old.size, old.modified].append(name)
        elif new and new.is_file and not old:
            come[new.size, new.modified].append(name)
    moved: set[str] = set()
    for key, names in gone.items():
        if len(names) == len(come[key]) == 1 and real_name(before.root, path := before.root / names[0]) == names[0]:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                (before.root / come[key][0]).rename(path)
                moved.update(names, come[key])
    return moved


def beyond_repair(before: Snapshot, changes: Iterable[Change]) -> list[str]:
    return [each.name for each in changes if each.old and each.old.is_file and each.name not in before.copies]


def roll_back(before: Snapshot, changes: Iterable[Change]) -> list[str]:
    """Returns the names that stay as they are, since there is no copy of them or they cannot be written."""
    wanted = sorted((change for change in changes if not change.is_same), key=lambda change: change.name)
    left = beyond_repair(before, wanted)
    for step, order in ((_clear, wanted[::-1]), (_restore, wanted)):
        for change in order:
            try:
                if change.name not in left:
                    step(before, change)
            except (OSError, LearningsError):
                left += [] if change.is_folder else [change.name]
    return sorted(left)


def _clear(before: Snapshot, change: Change) -> None:
    old, new, path = change.old, change.new, before.root / change.name
    if new and not change.is_folder and not (old and old.is_file and new.is_file):
        path.rmdir() if new.is_folder else path.unlink()
    elif new and not old:
        path.rmdir()


def _restore(before: Snapshot, change: Change) -> None:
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
