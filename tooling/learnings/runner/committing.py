"""Commit a task's own changes, and nothing of the user's."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import git, git_folder
from learnings.base.text import shorten

# Hooks would be shell commands that the plan does not show.
_GIT = ("git", "--literal-pathspecs", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}")
_NAMELESS = ("-c", "user.name=learnings", "-c", "user.email=learnings@localhost")
_PATHS_FOLLOW = ("--pathspec-from-file=-", "--pathspec-file-nul")
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def head(root: Path) -> str:
    return (git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def branch(root: Path) -> str:
    return (git(root, "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()


def has_moved(root: Path, old_head: str) -> bool:
    """A commit elsewhere in a larger repository does not count."""
    if head(root) == old_head:
        return False
    return not (old_head and _prefix(root) and git(root, "diff-tree", "-r", old_head, "HEAD", "--", ".") == "")


def under_way(root: Path) -> str:
    folder = git_folder(root)
    return next((action for marker, action in _UNDER_WAY.items() if folder and os.path.exists(folder / marker)), "")


def require_settled(root: Path) -> None:
    """A task's files would become part of the user's half-made commit."""
    if action := under_way(root):
        message = f"a git {action} is under way in {root}; finish or abort it first, as `git status` describes"
        raise LearningsError("git-busy", message)


def _prefix(root: Path) -> str | None:
    """The root's path in its repository, if it has one."""
    if git(root, "rev-parse", "--is-inside-work-tree") != "true\n":
        return None
    return _git(root, "rev-parse", "--show-prefix").rstrip("\n")


def staged(root: Path) -> dict[str, str]:
    """The index's row for each file under the root. The user may be at work in the rest of the repository."""
    if (prefix := _prefix(root)) is None:
        return {}
    listing = _git(root, "ls-files", "--stage", "-z", "--full-name")
    return {row.partition("\t")[2].removeprefix(prefix): row for row in listing.split("\0") if row}


def as_staged(root: Path, names: Iterable[str]) -> set[str]:
    """Those that are as the index has them, or that hold a conflict."""
    conflicts = {row.partition("\t")[2] for row in _git(root, "ls-files", "-z", "--unmerged").split("\0")}
    return set(names) - (set(_git(root, "ls-files", "-z", "--modified", "--others").split("\0")) - conflicts)


def restage(root: Path, wanted: Mapping[str, str]) -> None:
    """Undoes an agent's `git add` or `git reset`, and changes no file."""
    now = staged(root)
    rows = ["0" + now[name][now[name].index(" ") :] for name in now.keys() - wanted.keys()]  # mode 0 removes
    if rows := rows + [row for name, row in wanted.items() if now.get(name) != row]:
        _git(root, "update-index", "-z", "--index-info", paths=[*rows, ""])


def uncommitted(root: Path) -> list[str]:
    """Changed, staged and untracked files under the root, relative to it. Ignored ones are not among them."""
    if (prefix := _prefix(root)) is None:
        return []
    listing = _git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    return [row[3:].removeprefix(prefix) for row in listing.split("\0") if row]


def edited(root: Path) -> list[str]:
    """Like `uncommitted`, but a submodule or a nested repository gives its own files."""
    names = []
    for name in (name.rstrip("/") for name in uncommitted(root)):
        is_repository = name and os.path.lexists(root / name / ".git") and not os.path.islink(root / name)
        names += [f"{name}/{inner}" for inner in edited(root / name)] if is_repository else [name]
    return names + _hidden_edits(root)


def _hidden_edits(root: Path) -> list[str]:
    """`git status` passes over files that are marked skip-worktree or assume-unchanged."""
    rows = _git(root, "ls-files", "-v", "--stage", "-z").split("\0") if _prefix(root) is not None else []
    marked = {row.partition("\t")[2]: row.split()[2] for row in rows if row[:1] in ("S", "s", "h")}
    names = [name for name in marked if os.path.isfile(root / name) and not os.path.islink(root / name)]
    hashes = _git(root, "hash-object", "--", *names).split() if names else []
    return [name for name, hashed in zip(names, hashes, strict=True) if hashed != marked[name]]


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
