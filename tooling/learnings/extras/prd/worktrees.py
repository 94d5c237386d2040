"""Make and remove a run's git worktrees, which lie in its folder under the state folder."""

import os
import shutil
import stat
from pathlib import Path

from learnings.extras.prd.committing import read_prefix, require_git
from learnings.extras.prd.job import Job
from learnings.extras.prd.paths import resolve_name
from learnings.extras.prd.snapshot import Mark, Snapshot, read_content, read_marks


def add_worktree(job: Job, name: str, commit: str) -> Path:
    """Check the commit out, on no branch. Returns what stands for the run's folder there."""
    require_git(job.root, "worktree", "add", "--quiet", "--detach", str(job.run.worktrees / name), commit)
    root = locate_root(job, name)
    root.mkdir(parents=True, exist_ok=True)  # git may track nothing in it
    return root


def locate_root(job: Job, name: str) -> Path:
    return job.run.worktrees / name / (read_prefix(job.root) or "")


def remove_worktree(job: Job, name: str) -> None:
    """The files go first, as git refuses a worktree that is half made. Pruning would touch the user's worktrees."""
    path = job.run.worktrees / name
    shutil.rmtree(path, ignore_errors=True)
    if path in _list_worktrees(job):
        require_git(job.root, "worktree", "remove", "--force", "--force", str(path))


def remove_worktrees(job: Job) -> None:
    """Remove those that a kill left behind. It may have left only the folder, or only git's record of it."""
    if job.run.worktrees.exists():
        for path in {*job.run.worktrees.iterdir(), *_list_worktrees(job)}:
            remove_worktree(job, path.name)


def _list_worktrees(job: Job) -> list[Path]:
    """The run's worktrees that git knows of."""
    lines = require_git(job.root, "worktree", "list", "--porcelain").splitlines()
    paths = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return [path for path in paths if path.parent == job.run.worktrees]


def read_own_marks(root: Path) -> dict[str, Mark]:
    """Mark what lies in a worktree. Where its links lead is watched from the run's folder."""
    return {name: mark for name, mark in read_marks(root, ()).items() if not os.path.isabs(name)}


def copy_unversioned(folder: Snapshot, root: Path) -> None:
    """Make a new worktree like the run's folder, which also holds uncommitted and ignored files."""
    checked_out = {name: mark for name, mark in read_own_marks(root).items() if _is_copied(name)}
    for name in sorted(checked_out, reverse=True):
        if not _is_same_kind(checked_out[name], folder.marks.get(name)):
            remove = os.rmdir if checked_out[name].is_folder else os.unlink
            remove(root / name)
    for name in sorted(filter(_is_copied, folder.marks)):
        _copy_path(folder, name, root)


def _is_copied(name: str) -> bool:
    return not os.path.isabs(name) and ".git" not in name.split("/")


def _is_same_kind(checked_out: Mark, original: Mark | None) -> bool:
    """A link never is, since it may have to lead elsewhere from here."""
    return bool(original and not original.link and stat.S_IFMT(original.mode) == stat.S_IFMT(checked_out.mode))


def _copy_path(folder: Snapshot, name: str, root: Path) -> None:
    mark, path = folder.marks[name], root / name
    if mark.is_folder:
        path.mkdir(exist_ok=True)
    elif mark.link:
        target = resolve_name(folder.root, folder.root / name)
        path.symlink_to(target if os.path.isabs(target) else mark.link)
    elif name in folder.copies and read_content(root, name) != folder.copies[name]:
        path.write_bytes(folder.copies[name])
        path.chmod(stat.S_IMODE(mark.mode))
