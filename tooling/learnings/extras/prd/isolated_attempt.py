"""An attempt in a git worktree of its own. What passes is put on a branch, and the worktree is removed either way."""

import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.extras.prd.attempt import (
    INTERRUPTED,
    judge_work,
    make_commit_message,
    record_failure,
    record_pass,
    record_work,
)
from learnings.extras.prd.committing import commit_files, list_uncommitted, read_branch, read_head, require_git
from learnings.extras.prd.dispatch import Reply
from learnings.extras.prd.job import Failure, Job, list_log_files
from learnings.extras.prd.merging import locate_unmerged
from learnings.extras.prd.ownership import stamp_file
from learnings.extras.prd.paths import has_path_under, is_claimed, is_secret_file
from learnings.extras.prd.plan import Task
from learnings.extras.prd.recovery import Before
from learnings.extras.prd.scope import find_task_changes, find_violation, keep_copy, keep_diff
from learnings.extras.prd.snapshot import Change, read_content
from learnings.extras.prd.worktree_logs import carry_logs_over
from learnings.extras.prd.worktrees import add_worktree, copy_unversioned, locate_root, read_own_marks, remove_worktree


class Worktree(NamedTuple):
    job: Job  # with its root in the worktree
    before: Before


def open_worktree(job: Job, task: Task, folder: Before) -> Worktree:
    root = add_worktree(job, task.id, folder.head)
    copy_unversioned(folder.files, root)
    files = folder.files._replace(root=root, also=(), marks=read_own_marks(root))
    return Worktree(replace(job, root_in_worktree=root), folder._replace(files=files))


def finish_attempt(
    job: Job, task: Task, worktree: Worktree, reply: Reply | None, users_edits: Collection[str]
) -> Failure | None:
    """Returns None once the work awaits its merge, or the failure once it is discarded.

    `users_edits` include those made while the task ran.
    """
    own_job, before = worktree
    changes = _find_changes(job, task, worktree)
    failure = find_violation(own_job, task, before.files, changes) or _find_git_move(worktree)
    failure = failure or (judge_work(own_job, task, before, changes, reply) if reply else INTERRUPTED)
    if failure:
        discard_work(job, task, worktree)
        record_failure(job, task, failure)
        return failure
    carry_logs_over(job, task, before.files)
    _set_work_aside(job, task, worktree, [change for change in changes if not change.is_same], users_edits)
    record_pass(job, task, "unmerged")
    remove_worktree(job, task.id)
    return None


def _find_changes(job: Job, task: Task, worktree: Worktree) -> list[Change]:
    """What changed, apart from the task's result and the worktree's copy of the logs."""
    logs = list_log_files(job.workspace, job.root)
    changes = find_task_changes(worktree.job, task, worktree.before.files)
    return [
        each for each in changes if each.name not in logs and not (each.is_folder and has_path_under(logs, each.name))
    ]


def _find_git_move(worktree: Worktree) -> Failure | None:
    root = worktree.job.root
    if read_head(root) != worktree.before.head or read_branch(root):
        return Failure("scope", "it committed or changed the branch in its worktree")
    return None


def _set_work_aside(
    job: Job, task: Task, worktree: Worktree, changes: Sequence[Change], users_edits: Collection[str]
) -> None:
    """Put the work on the task's branch. What git cannot carry, such as an ignored file, is kept loose beside it."""
    record, root = job.run.tasks[task.id], worktree.job.root
    names = record_work(job, task, worktree.before, changes)
    # Git would refuse to merge over what the run left uncommitted, or into a nested repository.
    in_the_way = [name for name in list_uncommitted(job.root) if name not in users_edits]
    versioned = names.intersection(list_uncommitted(root))
    carried = {name for name in versioned if not (is_claimed(in_the_way, name) or is_secret_file(name))}
    if carried == {task.handoff}:  # that is not worth a merge commit
        carried = set()
    try:
        record.commit = commit_files(root, carried, make_commit_message(job, task))
    except LearningsError:  # the work is kept loose, and its merge reports the failure or succeeds on `resume`
        record.commit, carried = "", set()
    record.loose = {}
    for name in sorted(names - carried):
        copy = locate_unmerged(job, task) / name
        if os.path.lexists(root / name):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(root / name, copy)
        replaceable = "" if name in users_edits else stamp_file(job.root, name)
        record.loose[name] = [replaceable, stamp_file(locate_unmerged(job, task), name)]
    if record.commit:
        require_git(job.root, "update-ref", f"refs/heads/{job.run.name_branch(task.id)}", record.commit)


def discard_work(job: Job, task: Task, worktree: Worktree) -> None:
    changes = _find_changes(job, task, worktree)
    keep_diff(job.run.attempt_folder(task.id), worktree.before.files, changes)
    _keep_undone(job, task, worktree.job.root, [change.name for change in changes])
    carry_logs_over(job, task, worktree.before.files)
    remove_worktree(job, task.id)


def discard_interrupted(job: Job, task: Task) -> None:
    """After a kill there is no snapshot, so whatever was written since the prompt counts as the task's."""
    root, prompt = locate_root(job, task.id), job.run.attempt_folder(task.id) / "prompt.md"
    if job.run.tasks[task.id].place != "worktree":
        return
    if prompt.exists():
        start = prompt.stat().st_mtime_ns
        _keep_undone(job, task, root, [name for name, mark in read_own_marks(root).items() if mark.touched >= start])
    require_git(job.root, "update-ref", "-d", f"refs/heads/{job.run.name_branch(task.id)}")
    remove_worktree(job, task.id)


def _keep_undone(job: Job, task: Task, root: Path, names: Sequence[str]) -> None:
    for name in names:
        if (data := read_content(root, name)) is not None:
            keep_copy(job.run.attempt_folder(task.id) / "undone", name, data)
