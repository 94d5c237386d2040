"""Commit a task's own changes, and nothing of the user's."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import git
from learnings.base.text import shorten

# Hooks would be shell commands that the plan does not show.
_GIT = ("git", "--literal-pathspecs", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}")
_NAMELESS = ("-c", "user.name=learnings", "-c", "user.email=learnings@localhost")
_PATHS_FOLLOW = ("--pathspec-from-file=-", "--pathspec-file-nul")


def head(root: Path) -> str:
    return (git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def uncommitted(root: Path) -> list[str]:
    """Changed, staged and untracked files under the root, relative to it. Ignored ones are not among them."""
    if git(root, "rev-parse", "--is-inside-work-tree") != "true\n":
        return []
    prefix = _git(root, "rev-parse", "--show-prefix").rstrip("\n")
    listing = _git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    return [row[3:].removeprefix(prefix) for row in listing.split("\0") if row]


def commit(root: Path, names: Iterable[str], message: str) -> str:
    """The new commit, or nothing if there is no git or nothing for it. What the user has staged stays staged."""
    if not (chosen := sorted(set(names).intersection(uncommitted(root)))):
        return ""
    if present := [name for name in chosen if os.path.lexists(root / name)]:
        _git(root, "add", *_PATHS_FOLLOW, paths=present)
    identity = () if git(root, "var", "GIT_COMMITTER_IDENT") else _NAMELESS
    _git(root, *identity, "commit", "--quiet", "--only", "-m", message, *_PATHS_FOLLOW, paths=chosen)
    return head(root)


def _git(root: Path, *words: str, paths: Iterable[str] = ()) -> str:
    """Not `run_process`: if we are killed, git should finish rather than leave its lock behind."""
    command, given = [*_GIT, "-c", "core.fsmonitor=false", *words], b"\0".join(map(os.fsencode, paths))
    try:
        done = subprocess.run(command, cwd=root, input=given, capture_output=True, timeout=300)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LearningsError("git-failed", f"git failed in {root} ({error}); see `git status`") from error
    if done.returncode:
        said = shorten((done.stderr or done.stdout).decode("utf-8", "replace"), 300)
        raise LearningsError("git-failed", f"git failed in {root}: {said}")
    return os.fsdecode(done.stdout)
