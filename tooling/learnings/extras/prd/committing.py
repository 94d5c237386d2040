"""Commit a task's own changes, and nothing of the user's."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import find_git_folder, run_git
from learnings.base.text import shorten_text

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


def read_head(root: Path) -> str:
    return (run_git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def read_branch(root: Path) -> str:
    return (run_git(root, "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()


def has_moved(root: Path, old_head: str) -> bool:
    """A commit elsewhere in a larger repository does not count."""
    if read_head(root) == old_head:
        return False
    if old_head and read_prefix(root):
        return run_git(root, "diff-tree", "-r", old_head, "HEAD", "--", ".") != ""
    return True


def find_unfinished_operation(root: Path) -> str:
    """The unfinished git operation, such as "merge", or an empty string."""
    folder = find_git_folder(root)
    return next((action for marker, action in _UNDER_WAY.items() if folder and os.path.exists(folder / marker)), "")


def require_settled(root: Path) -> None:
    """Refuse during a merge or rebase, where a task's files would join the user's half-made commit."""
    if action := find_unfinished_operation(root):
        message = f"a git {action} is under way in {root}; finish or abort it first, as `git status` describes"
        raise LearningsError("git-busy", message)


def read_prefix(root: Path) -> str | None:
    """The root's path in its repository, if it has one."""
    answers = run_git(root, "rev-parse", "--is-inside-work-tree", "--show-prefix") or ""
    is_inside, _, prefix = answers.partition("\n")
    if is_inside != "true":
        return None
    # `run_git` decodes for reading, which may not be how the file system spells a name.
    return (prefix if prefix.isascii() else require_git(root, "rev-parse", "--show-prefix")).rstrip("\n")


def read_index(root: Path) -> dict[str, str]:
    """The index's row for each file under the root. The user may be at work in the rest of the repository."""
    if (prefix := read_prefix(root)) is None:
        return {}
    listing = require_git(root, "ls-files", "--stage", "-z", "--full-name")
    return {row.partition("\t")[2].removeprefix(prefix): row for row in listing.split("\0") if row}


def select_matching_index(root: Path, names: Iterable[str]) -> set[str]:
    """Those that are as the index has them, or that hold a conflict."""
    conflicts = {row.partition("\t")[2] for row in require_git(root, "ls-files", "-z", "--unmerged").split("\0")}
    differing = set(require_git(root, "ls-files", "-z", "--modified", "--others").split("\0"))
    return set(names) - (differing - conflicts)


def restore_index(root: Path, wanted: Mapping[str, str]) -> None:
    """Undoes an agent's `git add` or `git reset`, and changes no file."""
    now = read_index(root)
    # A row starts with the file's mode, and mode 0 removes the file from the index.
    removals = ["0 " + now[name].partition(" ")[2] for name in now.keys() - wanted.keys()]
    restorations = [row for name, row in wanted.items() if now.get(name) != row]
    if rows := removals + restorations:
        require_git(root, "update-index", "-z", "--index-info", paths=[*rows, ""])


def list_uncommitted(root: Path) -> list[str]:
    """Changed, staged and untracked files under the root, relative to it. Ignored ones are not among them."""
    if (prefix := read_prefix(root)) is None:
        return []
    listing = require_git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    return [row[3:].removeprefix(prefix) for row in listing.split("\0") if row]


def list_edited(root: Path) -> list[str]:
    """Like `uncommitted`, but a submodule or a nested repository gives its own files."""
    names = []
    for name in (name.rstrip("/") for name in list_uncommitted(root)):
        is_repository = name and os.path.lexists(root / name / ".git") and not os.path.islink(root / name)
        if is_repository:
            names += [f"{name}/{inner}" for inner in list_edited(root / name)]
        else:
            names.append(name)
    return names + _find_hidden_edits(root)


def _find_hidden_edits(root: Path) -> list[str]:
    """`git status` passes over files that are marked skip-worktree or assume-unchanged."""
    if read_prefix(root) is None:
        return []
    rows = require_git(root, "ls-files", "-v", "--stage", "-z").split("\0")  # each is "FLAG MODE HASH STAGE\tNAME"
    marked = {row.partition("\t")[2]: row.split()[2] for row in rows if row[:1] in ("S", "s", "h")}
    names = [name for name in marked if os.path.isfile(root / name) and not os.path.islink(root / name)]
    hashes = require_git(root, "hash-object", "--", *names).split() if names else []
    return [name for name, hashed in zip(names, hashes, strict=True) if hashed != marked[name]]


def commit_files(root: Path, names: Iterable[str], message: str) -> str:
    """The new commit, or nothing if there is no git or nothing for it. What the user has staged stays staged."""
    chosen = sorted(set(names).intersection(list_uncommitted(root)))
    if not chosen:
        return ""
    if present := [name for name in chosen if os.path.lexists(root / name)]:
        require_git(root, "add", *_PATHS_FOLLOW, paths=present)
    require_git(root, *find_identity(root), "commit", "--quiet", "--only", "-m", message, *_PATHS_FOLLOW, paths=chosen)
    return read_head(root)


def find_identity(root: Path) -> tuple[str, ...]:
    """The options that let git commit for a user who never gave it a name."""
    return () if run_git(root, "var", "GIT_COMMITTER_IDENT") else _NAMELESS


def require_git(root: Path, *words: str, paths: Iterable[str] = ()) -> str:
    """Git's output; raises if it fails. Not `run_process`: if we are killed, git must finish and free its lock."""
    command = [*_GIT, "-c", "core.fsmonitor=false", *words]
    given = b"\0".join(map(os.fsencode, paths))
    try:
        done = subprocess.run(command, cwd=root, input=given, capture_output=True, timeout=300)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LearningsError("git-failed", f"git failed in {root} ({error}); see `git status`") from error
    if done.returncode:
        said = shorten_text((done.stderr or done.stdout).decode("utf-8", "replace"), 300)
        raise LearningsError("git-failed", f"git failed in {root}: {said}")
    return os.fsdecode(done.stdout)
