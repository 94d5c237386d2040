"""Whose the uncommitted files are: the user's, or what the run itself left behind."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.extras.prd.committing import list_edited
from learnings.extras.prd.job import Job, list_log_files
from learnings.extras.prd.paths import format_names, is_claimed
from learnings.extras.prd.plan import Task
from learnings.extras.prd.store import write_file

GONE = "gone"
_LEFTOVERS = "leftovers.json"


def find_users_edits(job: Job) -> frozenset[str]:
    """The uncommitted files, other than the logs and what the run itself left behind."""
    leftovers = _read_leftovers(job)
    logs = list_log_files(job.workspace, job.root)
    names = (name for name in list_edited(job.root) if name not in logs)
    return frozenset(name for name in names if name not in leftovers or leftovers[name] != stamp_file(job.root, name))


def require_undeclared(tasks: Iterable[Task], edits: Collection[str]) -> None:
    """A task can work around the user's file in a folder that it declares, but not one that it names."""
    for task in tasks:
        if names := [name for name in task.claims if name in edits]:
            problem = f"task {task.id} would change {format_names(names)}, where you have uncommitted edits"
            raise LearningsError("dirty", f"{problem}; commit, stash or discard them first")


def note_leftovers(job: Job, task: Task, existed: Collection[str], users: Collection[str]) -> None:
    """Record the uncommitted files that the run made, such as a check's output. Other files stay the user's."""
    earlier = _read_leftovers(job)
    names = [name for name in list_edited(job.root) if name not in users]
    ours = [name for name in names if name not in existed or name in earlier or is_claimed(task.claims, name)]
    if ours or earlier:
        stamps = {name: stamp_file(job.root, name) for name in ours}
        write_file(job.run.folder / _LEFTOVERS, json.dumps(stamps).encode())


def add_leftovers(job: Job, names: Collection[str]) -> None:
    """Record that these files, as they are now, are the run's."""
    if names:
        stamps = _read_leftovers(job) | {name: stamp_file(job.root, name) for name in names}
        write_file(job.run.folder / _LEFTOVERS, json.dumps(stamps).encode())


def _read_leftovers(job: Job) -> dict[str, str]:
    """Without the record, everything is the user's."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((job.run.folder / _LEFTOVERS).read_bytes()))
    return {}


def stamp_file(root: Path, name: str) -> str:
    """Enough to know a file again without opening it."""
    with suppress(OSError):
        status = os.lstat(root / name)
        return f"{status.st_size} {status.st_mtime_ns}"
    return GONE
