"""Find the commits that took text out of a workspace's logs, and read the logs on both sides of each."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.git import run_git
from learnings.base.git_objects import BlobReader, list_commits, list_committed_blobs
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import scan_log
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER

# A commit that takes out only such lines loses no entry, so its logs need no scan.
_BOOKKEEPING_LINE = re.compile(rb"\s*$|[-* ]*(?:Status|Priority|Recurrence-Count|Last-Seen)\**:")


class Removal(NamedTuple):
    """The entries of the files that one commit changed."""

    commit: str | None  # None stands for the changes that are not committed yet
    day: str | None
    before: list[Entry]
    after: list[Entry]


class _Versions(NamedTuple):
    name: str
    old: bytes
    new: bytes


class PastVersions:
    def __init__(self, book: Logbook, seconds: float) -> None:
        self.book = book
        self.deadline = time.monotonic() + seconds
        self.gaps: list[str] = []  # why some of the history was not read
        self.is_cut_short = False
        self._scan = lru_cache(maxsize=16)(self._scan_version)  # one commit's "before" is the next one's "after"

    def find_removals(self) -> Iterator[Removal]:
        repositories = self._locate_folders()
        if not repositories:
            self.gaps.append("the logs are not in a git repository")
        for top, names in repositories.items():
            with closing(BlobReader(top)) as blobs:
                yield from self._read_repository(blobs, names)
            if blobs.missing:
                self.gaps.append("this clone lacks some earlier versions of the logs; a full clone has them")

    def _locate_folders(self) -> dict[Path, dict[str, str]]:
        """For each repository, the paths in it where logs are or once were, with their names in the workspace."""
        workspace = self.book.workspace
        names = list(workspace.folders)
        if not workspace.is_bare:
            names += [LOG_FOLDER, UPSTREAM_FOLDER, *(f"learnings/{name}" for name in LOG_FILES.values())]
        found: dict[Path, dict[str, str]] = {}
        for name in names:
            real = Path(os.path.realpath(workspace.root / name))
            if top := next((folder for folder in (real, *real.parents) if os.path.exists(folder / ".git")), None):
                found.setdefault(top, {}).setdefault(real.relative_to(top).as_posix(), name)
        return found

    def _read_repository(self, blobs: BlobReader, names: dict[str, str]) -> Iterator[Removal]:
        commits = list_commits(blobs.top, list(names), self.deadline - time.monotonic())
        if commits is None:
            if not self._is_out_of_time():
                self.gaps.append(f"git is not installed, or cannot read {blobs.top}; try `git log` there")
            return
        if run_git(blobs.top, "rev-parse", "--is-shallow-repository") == "true\n":
            self.gaps.append("this clone is shallow; `git fetch --unshallow` gets the earlier commits")
        read = lru_cache(maxsize=16)(blobs.read)
        committed = {
            name: read(blob)
            for path, blob in list_committed_blobs(blobs.top, list(names)).items()
            if (name := self._name_log(path, names))
        }
        now = self.book.data
        files = [_Versions(name, committed.get(name, b""), now.get(name, b"")) for name in committed | now]
        yield from self._compare_versions(None, None, files)
        # A merge repeats what its branch did, but in one leap, so the branch's own commits are heard first.
        for commit in sorted(commits, key=lambda commit: commit.is_merge):
            if self._is_out_of_time():
                return
            files = [
                _Versions(name, new=read(change.new), old=read(change.old))
                for change in commit.changes
                if (name := self._name_log(change.path, names))
            ]
            yield from self._compare_versions(commit.hash, commit.day, files)

    def _is_out_of_time(self) -> bool:
        self.is_cut_short = time.monotonic() >= self.deadline
        return self.is_cut_short

    def _name_log(self, path: str, names: dict[str, str]) -> str | None:
        """The workspace's name for a path in the repository. None if commands would not read such a file."""
        folder = next((folder for folder in names if Path(path).is_relative_to(folder)), None)
        if folder is None or not path.lower().endswith((".md", ".markdown")):
            return None
        inner = Path(path).relative_to(folder)
        name = (names[folder] / inner).as_posix()
        is_hidden = any(part.startswith((".", "~$")) or part == "node_modules" for part in inner.parts)
        return None if is_hidden or self.book.workspace.is_ignored(name) else name

    def _compare_versions(self, commit: str | None, day: str | None, files: list[_Versions]) -> Iterator[Removal]:
        if any(map(_has_lost_text, files)):
            changed = [file for file in files if file.old != file.new]
            after = [entry for file in changed for entry in self._scan(file.name, file.new)]
            before = [entry for file in changed for entry in self._scan(file.name, file.old)]
            yield Removal(commit, day, before, after)

    def _scan_version(self, name: str, data: bytes) -> list[Entry]:
        settings = self.book.workspace.settings
        if len(data) <= settings.limits.file_bytes:
            with suppress(LearningsError):
                return scan_log(name, data, settings.limits, settings.encoding).entries
        self.gaps.append(f"a version of {name} is binary or over a limit")
        return []


def _has_lost_text(file: _Versions) -> bool:
    if file.new.startswith(file.old):
        return False
    removed = set(file.old.splitlines()).difference(file.new.splitlines())
    return not all(map(_BOOKKEEPING_LINE.match, removed))
