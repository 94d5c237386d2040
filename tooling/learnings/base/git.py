"""Ask git about a workspace. Without git, or outside a repository, every answer is empty."""

import os
from pathlib import Path

from learnings.base.source import Source

# The repository's own settings must not run programs for us.
GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false")


def make_git_environment() -> dict[str, str]:
    """With no protocol allowed, a partial clone cannot fetch the files that it lacks."""
    return {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def run_git(folder: Path, *words: str, seconds: float = 30) -> str | None:
    """The output, or None if git failed."""
    import subprocess

    command, env = [*GIT, *words], make_git_environment()
    try:
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, stdin=subprocess.DEVNULL, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return Source(done.stdout).text if done.returncode == 0 else None


def find_git_folder(start: Path) -> Path | None:
    """The .git folder of the repository around `start`. Every command asks, so git is not started."""
    for folder in (start, *start.parents):
        marker = folder / ".git"
        if os.path.isdir(marker):
            return marker
        if os.path.isfile(marker):
            return folder / _read_text_or_empty(marker).removeprefix("gitdir:").strip()
    return None


def is_showing_staged() -> bool:
    """Whether pre-commit runs us. It takes the unstaged changes out of the files until its hooks are done."""
    return os.environ.get("PRE_COMMIT") == "1"


def is_detached(start: Path) -> bool:
    folder = find_git_folder(start)
    if folder and _has_reftable(folder):
        return run_git(start, "rev-parse", "--symbolic-full-name", "HEAD") == "HEAD\n"
    return folder is not None and not _read_text_or_empty(folder / "HEAD").startswith("ref:")


def _has_reftable(folder: Path) -> bool:
    """In this format the file HEAD never changes, and only git can read the refs and their logs."""
    return os.path.isdir(folder / "reftable")


def locate_reflog(root: Path) -> Path:
    """A file that git writes whenever HEAD moves."""
    folder = find_git_folder(root) or root
    return folder / ("reftable/tables.list" if _has_reftable(folder) else "logs/HEAD")


def _read_reflog(root: Path) -> bytes:
    """A line for each move of HEAD, the oldest first. What moved it comes after a tab."""
    folder = find_git_folder(root)
    if folder and _has_reftable(folder):
        moves = run_git(root, "log", "--walk-reflogs", "--no-show-signature", "--format=%x09%gs", "HEAD", "--") or ""
        return "".join(reversed(moves.splitlines(keepends=True))).encode(errors="replace")
    return (folder / "logs/HEAD").read_bytes() if folder and os.path.isfile(folder / "logs/HEAD") else b""


def measure_reflog(root: Path) -> int:
    """The bytes in HEAD's reflog. This marks a moment more exactly than the reflog's times do."""
    try:
        return len(_read_reflog(root))
    except OSError:
        return 0


def was_reset_since(root: Path, name: str, mark: int) -> bool:
    """Whether a checkout, stash or restore, rather than an editor, changed a file since the reflog was at `mark`."""
    if not find_git_folder(root):
        return False
    moves = _read_reflog(root)[mark:]
    if b"\tcheckout:" in moves or b"\treset:" in moves:
        return True
    # `git restore` moves nothing, but leaves the file as it was committed.
    return b"\tcommit" not in moves and run_git(root, "status", "--porcelain", "--ignored", "--", name) == ""


def _read_text_or_empty(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
