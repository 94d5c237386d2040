"""Whose the uncommitted files are: the user's, or what the run itself left behind."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.runner.committing import edited
from learnings.runner.job import Job, log_files
from learnings.runner.paths import covers, some_of
from learnings.runner.plan import Task
from learnings.runner.store import put

_LEFTOVERS = "leftovers.json"


def users_edits(job: Job) -> frozenset[str]:
    leftovers, logs = _leftovers(job), log_files(job.workspace, job.root)
    names = (name for name in edited(job.root) if name not in logs)
    return frozenset(name for name in names if name not in leftovers or leftovers[name] != _stamp(job.root, name))


def require_undeclared(tasks: Iterable[Task], edits: Collection[str]) -> None:
    """A task can work around the user's file in a folder that it declares, but not one that it names."""
    for task in tasks:
        if names := [name for name in task.claims if name in edits]:
            problem = f"task {task.id} would change {some_of(names)}, where you have uncommitted edits"
            raise LearningsError("dirty", f"{problem}; commit, stash or discard them first")


def note_leftovers(job: Job, task: Task, existed: Collection[str], users: Collection[str]) -> None:
    """Such as what a check built. An older file that changed meanwhile may be the user's doing, and counts as that."""
    earlier = _leftovers(job)
    names = [name for name in edited(job.root) if name not in users]
    ours = [name for name in names if name not in existed or name in earlier or covers(task.claims, name)]
    if ours or earlier:
        put(job.run.folder / _LEFTOVERS, json.dumps({name: _stamp(job.root, name) for name in ours}).encode())


def _leftovers(job: Job) -> dict[str, str]:
    """Without the record, everything is the user's."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((job.run.folder / _LEFTOVERS).read_bytes()))
    return {}


def _stamp(root: Path, name: str) -> str:
    with suppress(OSError):
        status = os.lstat(root / name)
        return f"{status.st_size} {status.st_mtime_ns}"
    return "gone"
