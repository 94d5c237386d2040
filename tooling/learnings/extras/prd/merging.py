"""Bring the work of tasks that ran at once into the run's folder, in the playbook's order."""

import filecmp
import os
import re
import shutil
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import run_git
from learnings.base.screen import Styled
from learnings.extras.prd.attempt import make_commit_message
from learnings.extras.prd.committing import commit_files, find_identity, read_head, require_git
from learnings.extras.prd.job import Halt, Job
from learnings.extras.prd.ownership import GONE, add_leftovers, stamp_file
from learnings.extras.prd.paths import format_names, is_secret_file, resolve_name
from learnings.extras.prd.plan import Task
from learnings.extras.prd.store import save_run
from learnings.extras.prd.worktrees import add_worktree, remove_worktree
from learnings.gate.writer import SPARE_SUFFIX

_MERGE = ("merge", "--quiet", "--no-autostash", "--no-verify-signatures", "--no-squash")
_MERGING_PLACE = "merge"  # a worktree's name that no task has, since a task's ID holds a dash
_BY_PRODUCT = r"(^|/)(node_modules|__pycache__|\.\w*cache)/"  # every task that runs the tests writes these


def locate_unmerged(job: Job, task: Task) -> Path:
    """Where a task's loose files wait: those that are on no branch."""
    return job.run.attempt_folder(task.id) / "unmerged"


def merge_finished(job: Job, tasks: list[Task]) -> None:
    """A worktree's work waits for every worktree before it. A hand-off that is in the folder already need not."""
    is_behind = False
    try:
        for task in tasks:
            record = job.run.tasks[task.id]
            if record.state == "unmerged" and (record.place == "shared" or not is_behind):
                _merge_task(job, task)
            is_behind |= record.place == "worktree" and record.state != "complete"
    finally:
        if (job.run.worktrees / _MERGING_PLACE).exists():
            remove_worktree(job, _MERGING_PLACE)


def _merge_task(job: Job, task: Task) -> None:
    """Every step may be repeated after a kill."""
    record = job.run.tasks[task.id]
    branch = job.run.name_branch(task.id)
    tip = (run_git(job.root, "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}") or "").strip()
    if tip:
        _merge_branch(job, task, tip)
        require_git(job.root, "update-ref", "-d", f"refs/heads/{branch}")
    elif record.commit and not _is_ancestor(job.root, record.commit, "HEAD"):
        job.note(f"the branch {branch} is gone, so task {task.id} is done again")
        record.state, record.failures, record.commit, record.loose = "queued", 0, "", {}
        save_run(job.run)
        return
    if record.loose:
        _merge_loose_files(job, task)
    record.state, record.loose = "complete", {}
    save_run(job.run)
    if record.place == "worktree":
        job.maintainer.tell([f"  {task.id} ", Styled("merged", "green")])


def _is_ancestor(root: Path, older: str, newer: str) -> bool:
    return run_git(root, "merge-base", "--is-ancestor", older, newer) is not None


def _merge_branch(job: Job, task: Task, tip: str) -> None:
    """The user's folder only ever moves forward to a finished commit, so it never holds half a merge."""
    if not _is_ancestor(job.root, f"{job.run.tasks[task.id].commit}^", "HEAD"):
        raise _make_halt(job, task, "began from a commit that is no longer in this branch's history")
    merged = tip if _is_ancestor(job.root, "HEAD", tip) else _merge_aside(job, task, tip)
    try:
        require_git(job.root, *_MERGE, "--ff-only", "--no-overwrite-ignore", merged)
    except LearningsError as error:
        raise _make_halt(job, task, f"cannot be merged: {error.message}") from error


def _merge_aside(job: Job, task: Task, tip: str) -> str:
    """Make the merge commit in a worktree, and return it."""
    top = job.run.worktrees / _MERGING_PLACE
    if top.exists():
        require_git(top, "checkout", "--quiet", "--force", "--detach", read_head(job.root))
    else:
        add_worktree(job, _MERGING_PLACE, "HEAD")
    message = f"Merge task {task.id} of run {job.run.id}"
    try:
        require_git(top, *find_identity(top), *_MERGE, "--ff", "--commit", "-m", message, tip)
        return read_head(top)
    except LearningsError as error:
        names = require_git(top, "diff", "--name-only", "-z", "--diff-filter=U").split("\0")[:-1]
        problem = f"conflicts with your folder in {format_names(names)}"
        raise _make_halt(job, task, problem if names else f"cannot be merged: {error.message}") from error


def _make_halt(job: Job, task: Task, problem: str) -> Halt:
    branch = job.run.name_branch(task.id)
    lines = [
        f"task {task.id} {problem}",
        f"Your folder keeps its side, and the task's is on the branch {branch}. Do one of these, and resume:",
        f"To combine them: git merge {branch}",
        f"To have the task done again, on top of the rest: git branch -D {branch}",
    ]
    return Halt("\n".join(lines))


def _merge_loose_files(job: Job, task: Task) -> None:
    """Move the loose files in, and commit those that git takes. One that has changed here too stays where it waits."""
    record, unmerged = job.run.tasks[task.id], locate_unmerged(job, task)
    placed = [name for name, stamps in record.loose.items() if _place_file(job.root, unmerged, name, *stamps)]
    own = [name for name in placed if not is_secret_file(name)]
    record.commit = commit_files(job.root, own, make_commit_message(job, task)) or record.commit
    add_leftovers(job, [name for name in placed if is_secret_file(name)])
    others = [name for name in record.loose if name not in placed]
    if conflicts := [name for name in others if os.path.lexists(unmerged / name)]:
        problem = f"task {task.id} conflicts with your folder in {format_names(conflicts)}, which git cannot merge"
        remedy = "Take from it what you want, delete that folder, and resume."
        raise Halt(f"{problem}\nYour folder keeps its side, and the task's is in {unmerged}\n{remedy}")
    if others:
        job.note(f"your version of {format_names(others)} stays, and is not committed with task {task.id}")
    shutil.rmtree(unmerged, ignore_errors=True)


def _place_file(root: Path, unmerged: Path, name: str, old_stamp: str, new_stamp: str) -> bool:
    """Returns whether the folder has the task's version afterwards."""
    path, copy, stamp = root / name, unmerged / name, stamp_file(root, name)
    is_free = stamp == old_stamp or bool(re.search(_BY_PRODUCT, name))
    if Path(resolve_name(root, path.parent), path.name) != Path(name):  # a link is in the way now
        return False
    if not os.path.lexists(copy):
        if new_stamp == GONE and is_free:
            path.unlink(missing_ok=True)
        return stamp_file(root, name) == new_stamp
    if not (is_free or _is_same_file(path, copy)):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        spare = path.with_name(f".{path.name}{SPARE_SUFFIX}")
        shutil.copy2(copy, spare, follow_symlinks=False)
        os.replace(spare, path)
    except OSError:
        return False
    copy.unlink()
    return True


def _is_same_file(path: Path, copy: Path) -> bool:
    return (
        path.is_file() and copy.is_file() and not is_secret_file(path.name) and filecmp.cmp(path, copy, shallow=False)
    )
