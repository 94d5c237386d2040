"""Keep enough on disk to undo an attempt after `kill -9`, and tell its changes from those made since."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from learnings.base.files import digest
from learnings.runner.committing import head, uncommitted
from learnings.runner.job import Halt, Job
from learnings.runner.plan import Task
from learnings.runner.scope import changes_of, escapes, holds_secret, listed, matters, watch
from learnings.runner.snapshot import Change, Mark, Snapshot
from learnings.runner.store import put

Item = TypeVar("Item")


class Before(NamedTuple):
    files: Snapshot
    dirty: frozenset[str]  # the user's own uncommitted edits
    head: str


def begin(job: Job, task: Task) -> Before:
    before = Before(watch(job, task), frozenset(uncommitted(job.root)), head(job.root))
    forget(job)
    _keep(job, task, before)
    return before


def forget(job: Job) -> None:
    shutil.rmtree(job.orphan_note.parent, ignore_errors=True)


def _keep(job: Job, task: Task, before: Before) -> None:
    folder, copies = job.orphan_note.parent, {}
    folder.mkdir(exist_ok=True)
    for name, data in before.files.copies.items():
        if matters(job, task, name) and not holds_secret(data):
            copies[name] = digest(data)
            if not (path := folder / copies[name]).exists() or path.stat().st_size != len(data):
                path.write_bytes(data)
    manifest = {"marks": before.files.marks, "copies": copies, "dirty": sorted(before.dirty)}
    put(folder / "manifest.json", json.dumps(manifest).encode())


def recall(job: Job, task: Task, is_forced: bool) -> Before:
    """The folder before the interrupted attempt, but with the user's edits since then, which are thus left alone."""
    now, stored, dirty = watch(job, task), *_stored(job)
    changes = changes_of(job, task, stored._replace(also=now.also))
    earlier = [change for change in changes if not change.is_same and not _is_later(job, change)]
    doubtful = escapes(job, task, earlier)
    # While it was being checked, the agent had been judged already.
    unjudged = [each for each in doubtful if job.run.tasks[task.id].state == "running" or job.is_protected(each.name)]
    if unjudged and not is_forced:
        problem = f"task {task.id} was cut off, and either it or you changed {listed(unjudged)}"
        raise Halt(f"{problem}. Nothing was touched: undo what is not yours, or resume with --force", "security")
    attempts = {change.name for change in earlier} - {change.name for change in doubtful}
    marks = _mixed(now.marks, stored.marks, attempts)
    copies = _mixed(now.copies, stored.copies, attempts)
    users = {change.name for change in changes if not change.is_same} - attempts
    before = Before(now._replace(marks=marks, copies=copies), frozenset({*dirty, *users}), head(job.root))
    _keep(job, task, before)
    job.orphan_note.unlink(missing_ok=True)
    return before


def _stored(job: Job) -> tuple[Snapshot, list[str]]:
    folder = job.orphan_note.parent
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        marks = {name: Mark(*mark) for name, mark in manifest["marks"].items()}
    except (OSError, ValueError) as error:
        raise Halt(f"the record in {folder} is damaged ({error}); look at the folder, and start anew") from error
    copies = {}
    for name, known in manifest["copies"].items():
        with suppress(OSError):
            if digest(data := (folder / known).read_bytes()) == known:  # a power cut may have left half of it
                copies[name] = data
    return Snapshot(job.root, (), marks, copies), manifest["dirty"]


def _is_later(job: Job, change: Change) -> bool:
    """A file that is gone has no time of its own, and so is never known to be the user's doing."""
    with suppress(OSError):
        return os.lstat(job.root / change.name).st_ctime_ns > job.orphan_note.stat().st_mtime_ns
    return False


def _mixed(now: Mapping[str, Item], then: Mapping[str, Item], older: set[str]) -> dict[str, Item]:
    return {name: now[name] for name in now.keys() - older} | {name: then[name] for name in then.keys() & older}
