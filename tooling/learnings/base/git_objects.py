"""Read earlier versions of files from a repository, as far as this clone has them."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from learnings.base.git import GIT, make_git_environment, run_git

_COMMIT = r"\x01(\w+) (\S+) ([\w ]*)\0"
_CHANGE = r":(\d+) \d+ (\w+) (\w+) \w+\0([^\0]*)\0"


class Change(NamedTuple):
    path: str  # from the top of the repository
    old: str  # the hashes of its blobs; all zeros where there is no file
    new: str


class Commit(NamedTuple):
    hash: str
    day: str
    is_merge: bool
    changes: list[Change]


def list_commits(top: Path, paths: list[str], seconds: float) -> list[Commit] | None:
    """The commits that changed the paths, newest first, a merge once for each parent. None if git failed."""
    walk = ["--date-order", "--full-history", "--diff-merges=separate", "--root", "--no-follow", "--no-show-signature"]
    shape = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "--format=%x01%H %as %P"]
    words = ["--literal-pathspecs", "log", *walk, *shape, "--ignore-missing", "HEAD", "--", *paths]
    output = run_git(top, *words, seconds=seconds)
    if output is None:
        return None
    commits = []
    for match in re.finditer(f"{_COMMIT}|{_CHANGE}", output):
        name, day, parents, old_mode, old, new, path = match.groups()
        if name:
            commits.append(Commit(name, day, " " in parents, []))
        elif old_mode not in ("120000", "160000"):  # a link or a submodule
            commits[-1].changes.append(Change(path, old, new))
    return commits


def list_committed_blobs(top: Path, paths: list[str]) -> dict[str, str]:
    """The blob that HEAD has for each plain file under the paths."""
    output = run_git(top, "--literal-pathspecs", "ls-tree", "-r", "-z", "HEAD", "--", *paths) or ""
    return {path: blob for blob, path in re.findall(r"100\d+ blob (\w+)\t([^\0]*)\0", output)}


class BlobReader:
    """Reads any number of blobs through one git process."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.missing: set[str] = set()
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        """The blob's bytes. One that this clone lacks is empty, and is noted in `missing`."""
        if not blob.strip("0") or blob in self.missing:
            return b""
        git = self._git = self._git or self._start_git()
        assert git.stdin and git.stdout
        os.write(git.stdin.fileno(), f"{blob}\n".encode())
        header = git.stdout.readline().split()
        if len(header) == 3 and len(data := git.stdout.read(int(header[2]) + 1)) > int(header[2]):
            return data[:-1]
        self.missing.add(blob)
        self.close()  # git may have ended, as it does in a partial clone
        return b""

    def _start_git(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*GIT, "cat-file", "--batch"],
            cwd=self.top,
            env=make_git_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def close(self) -> None:
        if self._git:
            self._git.communicate()
            self._git = None
