"""Commit a task's own changes, and nothing of the user's."""

import os
from collections.abc import Iterable
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import git
from learnings.base.processes import run_process
from learnings.base.text import shorten


def head(root: Path) -> str:
    return (git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def uncommitted(root: Path) -> list[str]:
    """Changed, staged and untracked files under the root, relative to it. Ignored ones are not among them."""
    prefix = (git(root, "rev-parse", "--show-prefix") or "").rstrip("\n")
    listing = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".") or ""
    return [row[3:].removeprefix(prefix) for row in listing.split("\0") if row]


def commit(root: Path, names: Iterable[str], message: str) -> str:
    """The new commit, or nothing if there is no git or nothing for it. What the user has staged stays staged."""
    if not (chosen := set(names).intersection(uncommitted(root))):
        return ""
    # Hooks would be shell commands that the plan does not show.
    start = ["git", "--literal-pathspecs", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"]
    if not git(root, "var", "GIT_COMMITTER_IDENT"):
        start += ["-c", "user.name=learnings", "-c", "user.email=learnings@localhost"]
    for words, some in ((["add"], _present(root, chosen)), (["commit", "--quiet", "--only", "-m", message], chosen)):
        if some:
            paths = b"\0".join(map(os.fsencode, sorted(some)))
            done = run_process(
                [*start, *words, "--pathspec-from-file=-", "--pathspec-file-nul"], root, 120, stdin=paths
            )
            if not done.succeeded:
                said = shorten(done.errors or done.output, 300)
                raise LearningsError("git-failed", f"`git {words[0]}` failed: {said}")
    return head(root)


def _present(root: Path, names: set[str]) -> set[str]:
    return {name for name in names if os.path.lexists(root / name)}
