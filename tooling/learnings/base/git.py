"""Ask git about a workspace. Without git, or outside a repository, every answer is empty."""

import os
from pathlib import Path

from learnings.base.source import Source


def git(folder: Path, *words: str) -> str | None:
    """The output, or None if git failed."""
    import subprocess

    # The repository's own settings must not run programs for us.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false", *words]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return Source(done.stdout).text if done.returncode == 0 else None


def git_folder(start: Path) -> Path | None:
    """Found without starting git, since every command asks."""
    for folder in (start, *start.parents):
        if os.path.isdir(marker := folder / ".git"):
            return marker
        if os.path.isfile(marker):
            return folder / _text(marker).removeprefix("gitdir:").strip()
    return None


def is_detached(start: Path) -> bool:
    folder = git_folder(start)
    return folder is not None and not _text(folder / "HEAD").startswith("ref:")


def reflog_size(root: Path) -> int:
    """Marks a moment in the moves of HEAD more finely than their times do."""
    path = (folder := git_folder(root)) and folder / "logs/HEAD"
    return os.path.getsize(path) if path and os.path.isfile(path) else 0


def was_reset_since(root: Path, name: str, mark: int) -> bool:
    """Whether a checkout, stash or restore, rather than an editor, changed a file after `reflog_size` gave `mark`."""
    if not (folder := git_folder(root)):
        return False
    moves = (folder / "logs/HEAD").read_bytes()[mark:] if reflog_size(root) else b""
    if b"\tcheckout:" in moves or b"\treset:" in moves:
        return True
    # `git restore` moves nothing, but leaves the file as it was committed.
    return b"\tcommit" not in moves and git(root, "status", "--porcelain", "--ignored", "--", name) == ""


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
