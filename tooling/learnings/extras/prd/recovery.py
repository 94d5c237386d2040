"""Keep enough on disk to undo an attempt after `kill -9`, and tell its changes from those made since."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnings.base.files import hash_content
from learnings.base.git import locate_reflog
from learnings.extras.prd.committing import has_moved, read_branch, read_head, read_index
from learnings.extras.prd.job import Halt, Job
from learnings.extras.prd.ownership import find_users_edits
from learnings.extras.prd.paths import format_names, is_claimed
from learnings.extras.prd.plan import Task
from learnings.extras.prd.scope import (
    find_out_of_scope,
    find_task_changes,
    format_changes,
    has_secret,
    is_relevant,
    keep_copy,
    snapshot_folder,
)
from learnings.extras.prd.snapshot import Change, Mark, Snapshot, read_content
from learnings.extras.prd.store import write_file

Item = TypeVar("Item")


class Before(NamedTuple):
    """The run's folder and git's state as they were before an attempt."""

    files: Snapshot
    dirty: frozenset[str]  # the user's own uncommitted edits
    head: str
    branch: str
    staged: Mapping[str, str]


def begin_attempt(job: Job, task: Task) -> Before:
    """Capture the state before an attempt, and save it in case the run is killed."""
    before = capture_state(job, task)
    delete_before(job)
    save_before(job, task, before)
    return before


def capture_state(job: Job, task: Task) -> Before:
    return Before(
        snapshot_folder(job, task),
        find_users_edits(job),
        read_head(job.root),
        read_branch(job.root),
        read_index(job.root),
    )


def cede_to_user(job: Job, task: Task, before: Before, names: set[str]) -> Before:
    """A new `before` in which these files, as they are now, count as the user's edits from before the attempt."""
    then, now = before.files, snapshot_folder(job, task)
    folders = {parent.as_posix() for name in names for parent in Path(name).parents}
    changed_folders = {name for name in folders if _is_made_or_removed(name, then, now)}
    marks = _override_names(then.marks, now.marks, names | changed_folders)
    files = then._replace(marks=marks, copies=_override_names(then.copies, now.copies, names))
    return before._replace(files=files, dirty=before.dirty | names)


def accept_files(job: Job, task: Task, before: Before, changes: Sequence[Change]) -> Before:
    """Save and return a `before` that has these changes in it, so that no later roll-back undoes them."""
    names = {change.name for change in changes}
    marks = {change.name: change.new for change in changes if change.new}
    copies = {name: data for name in names if (data := read_content(job.root, name)) is not None}
    files = before.files._replace(
        marks=_override_names(before.files.marks, marks, names),
        copies=_override_names(before.files.copies, copies, names),
    )
    save_before(job, task, before._replace(files=files))
    return before._replace(files=files)


def _is_made_or_removed(name: str, then: Snapshot, now: Snapshot) -> bool:
    return (name in then.marks) != (name in now.marks)


def keep_earlier_text(job: Job, folder: Path, before: Before, changes: Sequence[Change], when: str) -> None:
    """Save the earlier text of changed files that git cannot restore. The changes stay, but may be the run's."""
    copies = before.files.copies
    copied = [change.name for change in changes if change.name in copies]
    names = [name for name in copied if name in before.dirty or name not in before.staged]
    if kept := [name for name in names if keep_copy(folder / "yours", name, copies[name])]:
        job.note(f"{format_names(kept)} changed {when}. If that was not you, the earlier text is in {folder / 'yours'}")


def list_restaged(job: Job, before: Before) -> set[str]:
    """The files whose row in git's index has changed since."""
    return {name for name, _ in read_index(job.root).items() ^ before.staged.items()}


def find_foreign_staging(job: Job, task: Task, before: Before) -> list[str]:
    """What was staged or unstaged since, other than the task's own files."""
    names = list_restaged(job, before)
    return sorted(name for name in names if name in before.dirty or not is_claimed(task.claims, name))


def accept_foreign_staging(job: Job, task: Task, before: Before) -> Before:
    names = set(find_foreign_staging(job, task, before))
    return before._replace(staged=_override_names(before.staged, read_index(job.root), names)) if names else before


def delete_before(job: Job) -> None:
    shutil.rmtree(job.orphan_note.parent, ignore_errors=True)


def save_before(job: Job, task: Task, before: Before) -> None:
    folder = job.orphan_note.parent
    copies = {}
    folder.mkdir(exist_ok=True)
    for name, data in before.files.copies.items():
        if (name in before.dirty or is_relevant(job, task, name)) and not has_secret(data):
            copies[name] = hash_content(data)
            path = folder / copies[name]
            if not path.exists() or path.stat().st_size != len(data):
                path.write_bytes(data)
    manifest = {
        "marks": before.files.marks,
        "copies": copies,
        "dirty": sorted(before.dirty),
        "taken": before.files.taken,
        "head": before.head,
        "branch": before.branch,
        "staged": before.staged,
    }
    write_file(folder / "manifest.json", json.dumps(manifest).encode())


def recover_before(job: Job, task: Task, is_forced: bool) -> Before:
    """The folder before the interrupted attempt, but with the user's edits since then, which are thus left alone."""
    now, then = capture_state(job, task), _load_before(job)
    stored_files = then.files._replace(also=now.files.also)
    changes = [change for change in find_task_changes(job, task, stored_files) if not change.is_same]
    later = _find_later_changes(job, task, changes, then, now)
    earlier = [change for change in changes if change.name not in later]
    unjudged = _find_unjudged(job, task, earlier)
    by_attempt = {change.name for change in earlier} - {change.name for change in unjudged}
    staying = [change for change in changes if change.name not in by_attempt]
    keep_earlier_text(job, job.run.attempt_folder(task.id), then, staying, f"since {task.label} began")
    if not is_forced:
        _require_unmoved(job, task, then, now)
    if unjudged and not is_forced:
        problem = f"{task.label} was cut off, and either it or you changed {format_changes(unjudged)}"
        remedy = "undo what is not yours, and resume with --force to keep the rest"
        status = "security" if find_out_of_scope(job, task, unjudged) else "halted"
        raise Halt(f"{problem}. Nothing was touched: {remedy}", status)
    files = now.files._replace(
        marks=_override_names(now.files.marks, then.files.marks, by_attempt),
        copies=_override_names(now.files.copies, then.files.copies, by_attempt),
        taken=then.files.taken,
    )
    by_user = {change.name for change in staying}
    before = now._replace(
        files=files, dirty=then.dirty | by_user, staged=_override_names(now.staged, then.staged, by_attempt)
    )
    save_before(job, task, before)
    job.orphan_note.touch()
    return before


def _find_unjudged(job: Job, task: Task, earlier: Sequence[Change]) -> list[Change]:
    """The changes that are not safe to undo unasked: they may be the user's, or would have stopped the run."""
    if not job.orphan_note.exists():  # after a power cut nothing says when the attempt ended
        return list(earlier)
    outside = set(find_out_of_scope(job, task, earlier))
    if job.run.tasks[task.id].state == "checking":  # the agent has been judged already
        return [each for each in earlier if each in outside and job.is_protected(each.name)]
    return [each for each in earlier if each in outside or _may_have_gone_since(job, each)]


def _require_unmoved(job: Job, task: Task, then: Before, now: Before) -> None:
    problem = f"{task.label} was cut off, and either it or you"
    if then.branch != now.branch:
        remedy = f"`git checkout {then.branch or then.head[:12]}` goes back, or resume with --force to carry on here"
        raise Halt(f"{problem} changed git's branch; {remedy}")
    reflog = locate_reflog(job.root)
    is_agents_time = (
        job.run.tasks[task.id].state == "running" and reflog.exists() and not _is_changed_after_attempt(job, reflog)
    )
    if is_agents_time and has_moved(job.root, then.head):
        raise Halt(f"{problem} moved git's HEAD; see `git reflog`, and resume with --force to keep it", "security")


def _load_before(job: Job) -> Before:
    folder = job.orphan_note.parent
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        marks = {name: Mark(*mark) for name, mark in manifest["marks"].items()}
        files = Snapshot(job.root, (), marks, {}, manifest["taken"])
        on_branch = manifest.get("branch", read_branch(job.root))
        before = Before(files, frozenset(manifest["dirty"]), manifest["head"], on_branch, manifest["staged"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Halt(f"the record in {folder} is damaged ({error}); look at the folder, and start anew") from error
    copies = {}
    for name, known in manifest["copies"].items():
        with suppress(OSError):
            data = (folder / known).read_bytes()
            if hash_content(data) == known:  # a power cut may have left half of it
                copies[name] = data
    return before._replace(files=files._replace(copies=copies))


def _find_later_changes(job: Job, task: Task, changes: Sequence[Change], then: Before, now: Before) -> set[str]:
    """What was written, moved or committed after the attempt ended."""
    later = {change.name for change in changes if _is_changed_after_attempt(job, job.root / change.name)}
    record = job.run.tasks[task.id]
    if record.state == "checking":  # what the agent deleted is on record
        deleted = {change.name for change in changes if _may_have_gone_since(job, change)}
        later |= deleted.difference(record.files)
    created = [change.name for change in changes if change.is_folder and not change.old]
    new_folders = tuple(f"{name}/" for name in created if name in later)
    for name, _, new, _ in changes:
        came_in_a_folder = new and new.is_file and new.touched < then.files.taken and name.startswith(new_folders)
        is_committed = now.head != then.head and name not in now.dirty and (name in now.staged or name in then.staged)
        if came_in_a_folder or is_committed:
            later.add(name)
    return later


def _may_have_gone_since(job: Job, change: Change) -> bool:
    """Whether a file may have been deleted after the attempt ended. Only its folder's time can tell."""
    if change.new:
        return False
    nearest_folder = next(filter(os.path.isdir, (job.root / change.name).parents))
    return _is_changed_after_attempt(job, nearest_folder)


def _is_changed_after_attempt(job: Job, path: Path) -> bool:
    with suppress(OSError):
        return os.lstat(path).st_ctime_ns > job.orphan_note.stat().st_mtime_ns
    return False


def _override_names(most: Mapping[str, Item], other: Mapping[str, Item], names: set[str]) -> dict[str, Item]:
    """A copy of `most` in which these names are as in `other`, or absent if they are absent there."""
    return {name: most[name] for name in most.keys() - names} | {name: other[name] for name in other.keys() & names}
