"""Ask git about a workspace. Without git, or outside a repository, every answer is empty."""

import os
from pathlib import Path


def git(folder: Path, *words: str) -> str | None:
    """The output, or None if git failed."""
    import subprocess

    # The repository's own settings must not run programs for us.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false", *words]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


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


def was_reset_since(root: Path, name: str, moment: float) -> bool:
    """Whether a checkout, stash or restore, rather than an editor, gave a file its present contents."""
    folder = git_folder(root)
    if not folder or git(root, "status", "--porcelain", "--ignored", "--", name) != "":
        return False
    last_move = _text(folder / "logs/HEAD").rstrip().rpartition("\n")[2].partition("\t")[2]
    return not (last_move.startswith("commit") and os.path.getmtime(folder / "logs/HEAD") >= moment - 0.01)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
