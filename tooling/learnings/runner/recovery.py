"""Keep enough on disk to undo an attempt after `kill -9`, and tell its changes from those made since."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from learnings.base.files import digest
from learnings.runner.committing import branch, head, staged
from learnings.runner.job import Halt, Job
from learnings.runner.ownership import users_edits
from learnings.runner.paths import covers
from learnings.runner.plan import Task
from learnings.runner.scope import changes_of, escapes, holds_secret, listed, matters, watch
from learnings.runner.snapshot import Change, Mark, Snapshot
from learnings.runner.store import put

Item = TypeVar("Item")


class Before(NamedTuple):
    files: Snapshot
    dirty: frozenset[str]  # the user's own uncommitted edits
    head: str
    branch: str
    staged: Mapping[str, str]


def begin(job: Job, task: Task) -> Before:
    before = present(job, task)
    forget(job)
    keep(job, task, before)
    return before


def present(job: Job, task: Task) -> Before:
    return Before(watch(job, task), users_edits(job), head(job.root), branch(job.root), staged(job.root))


def ceded(job: Job, task: Task, before: Before, names: set[str]) -> Before:
    """As if the user had left these as they are now before the attempt began."""
    then, now = before.files, watch(job, task)
    files = then._replace(marks=_mixed(then.marks, now.marks, names), copies=_mixed(then.copies, now.copies, names))
    return before._replace(files=files, dirty=before.dirty | names)


def foreign_staging(job: Job, task: Task, before: Before) -> list[str]:
    """What was staged or unstaged since, other than the task's own files."""
    names = {name for name, _ in staged(job.root).items() ^ before.staged.items()}
    return sorted(name for name in names if name in before.dirty or not covers(task.claims, name))


def with_foreign_staging(job: Job, task: Task, before: Before) -> Before:
    names = set(foreign_staging(job, task, before))
    return before._replace(staged=_mixed(before.staged, staged(job.root), names)) if names else before


def forget(job: Job) -> None:
    shutil.rmtree(job.orphan_note.parent, ignore_errors=True)


def keep(job: Job, task: Task, before: Before) -> None:
    folder, copies = job.orphan_note.parent, {}
    folder.mkdir(exist_ok=True)
    for name, data in before.files.copies.items():
        if matters(job, task, name) and not holds_secret(data):
            copies[name] = digest(data)
            if not (path := folder / copies[name]).exists() or path.stat().st_size != len(data):
                path.write_bytes(data)
    manifest: dict[str, object] = {"marks": before.files.marks, "copies": copies, "dirty": sorted(before.dirty)}
    manifest |= {"taken": before.files.taken, "head": before.head, "staged": before.staged}
    put(folder / "manifest.json", json.dumps(manifest).encode())


def recall(job: Job, task: Task, is_forced: bool) -> Before:
    """The folder before the interrupted attempt, but with the user's edits since then, which are thus left alone."""
    now, then = present(job, task), _stored(job)
    changes = [each for each in changes_of(job, task, then.files._replace(also=now.files.also)) if not each.is_same]
    later = _made_since(job, changes, then, now)
    earlier = [change for change in changes if change.name not in later]
    # After a power cut nothing says when the attempt ended, so any change may be the user's.
    is_timed = job.orphan_note.exists()
    doubtful = escapes(job, task, earlier) if is_timed else earlier
    # While it was being checked, the agent had been judged already.
    is_judged = is_timed and job.run.tasks[task.id].state == "checking"
    unjudged = [each for each in doubtful if not is_judged or job.is_protected(each.name)]
    if unjudged and not is_forced:
        problem = f"task {task.id} was cut off, and either it or you changed {listed(unjudged)}"
        remedy = "undo what is not yours, and resume with --force to keep the rest"
        raise Halt(
            f"{problem}. Nothing was touched: {remedy}", "security" if escapes(job, task, unjudged) else "halted"
        )
    attempts = {change.name for change in earlier} - {change.name for change in unjudged}
    files = now.files._replace(
        marks=_mixed(now.files.marks, then.files.marks, attempts),
        copies=_mixed(now.files.copies, then.files.copies, attempts),
        taken=then.files.taken,
    )
    users = {change.name for change in changes} - attempts
    before = now._replace(files=files, dirty=then.dirty | users, staged=_mixed(now.staged, then.staged, attempts))
    keep(job, task, before)
    job.orphan_note.touch()
    return before


def _stored(job: Job) -> Before:
    folder = job.orphan_note.parent
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        marks = {name: Mark(*mark) for name, mark in manifest["marks"].items()}
        files = Snapshot(job.root, (), marks, {}, manifest["taken"])
        before = Before(files, frozenset(manifest["dirty"]), manifest["head"], "", manifest["staged"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Halt(f"the record in {folder} is damaged ({error}); look at the folder, and start anew") from error
    copies = {}
    for name, known in manifest["copies"].items():
        with suppress(OSError):
            if digest(data := (folder / known).read_bytes()) == known:  # a power cut may have left half of it
                copies[name] = data
    return before._replace(files=files._replace(copies=copies))


def _made_since(job: Job, changes: Sequence[Change], then: Before, now: Before) -> set[str]:
    """What was written, moved in or committed after the attempt ended."""
    later = {change.name for change in changes if _is_later(job, change)}
    new_folders = tuple(f"{each.name}/" for each in changes if each.is_folder and not each.old and each.name in later)
    for name, _, new, _ in changes:
        came_in_a_folder = new and new.is_file and new.touched < then.files.taken and name.startswith(new_folders)
        is_committed = now.head != then.head and name not in now.dirty and (name in now.staged or name in then.staged)
        if came_in_a_folder or is_committed:
            later.add(name)
    return later


def _is_later(job: Job, change: Change) -> bool:
    """A file that is gone has no time of its own, and so is never known to be the user's doing."""
    with suppress(OSError):
        return os.lstat(job.root / change.name).st_ctime_ns > job.orphan_note.stat().st_mtime_ns
    return False


def _mixed(most: Mapping[str, Item], other: Mapping[str, Item], names: set[str]) -> dict[str, Item]:
    """`most`, but for these names as `other` has them."""
    return {name: most[name] for name in most.keys() - names} | {name: other[name] for name in other.keys() & names}
