"""Whether a task says that it is done, and has something to show for it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.text import shorten
from learnings.contracts.checking import listed, read_document
from learnings.contracts.handoffs import Handoff, read_handoff
from learnings.runner.job import Failure, Job
from learnings.runner.paths import real_name, scrubbed
from learnings.runner.plan import Task
from learnings.runner.scope import result_file
from learnings.runner.snapshot import Change

_STATUSES = ("completed", "blocked", "failed", "noop")


def clear_result(job: Job, task: Task) -> None:
    path = job.root / result_file(task)
    if real_name(job.root, path.parent) == os.path.dirname(result_file(task)):  # not through a link
        with suppress(OSError):
            path.unlink(missing_ok=True)
            for folder in (path.parent, path.parent.parent):
                if os.path.lexists(folder):
                    folder.rmdir()


def handoff_of(job: Job, task: Task) -> Handoff:
    return read_handoff(replace(job.workspace, root=job.root), task.handoff, task.contract)


def judge(job: Job, task: Task, changes: Sequence[Change], reply: str) -> Failure | None:
    """Also notes in the task's record what it reported."""
    record, envelope = job.run.tasks[task.id], _envelope(job, task)
    if isinstance(envelope, Failure):
        return envelope
    record.summary = _line(envelope.get("summary") or "", 600)
    record.decisions, record.unresolved = (_lines(envelope.get(key)) for key in ("decisions", "unresolved"))
    record.files = [change.name for change in changes if not change.is_folder]
    if (status := envelope.get("status", "completed")) != "completed":
        return Failure(status, "\n".join([f"it reported `{status}`: {record.summary}", *record.unresolved]))
    if task.contract and (failure := _broken_handoff(job, task)):
        return failure
    # A task that may change nothing can only say that it is done.
    if not record.files and (task.claims or not envelope):
        lack = f"changed nothing in {', '.join(task.claims)}" if task.claims else f"wrote no {result_file(task)}"
        return Failure("no-changes", f"it {lack}\n{reply[-1500:]}".strip())
    record.summary = record.summary or _line(reply, 300)
    return None


def _envelope(job: Job, task: Task) -> dict[str, Any] | Failure:
    if not os.path.lexists(path := job.root / result_file(task)):
        return {}
    try:
        data = read_document(path)
    except LearningsError as error:
        return Failure("bad-result", f"its result cannot be read: {error.message}")
    if not isinstance(data, dict) or data.get("status") not in _STATUSES:
        return Failure("bad-result", f"its result needs a `status` of {', '.join(_STATUSES)}")
    if data.get("task_id", task.id) != task.id:
        return Failure("bad-result", f"its result is for another task; `task_id` must be {task.id}")
    return data


def _broken_handoff(job: Job, task: Task) -> Failure | None:
    record = job.run.tasks[task.id]
    if task.handoff not in record.files:  # an earlier run's may lie there
        return Failure("contract", f"it did not write its hand-off, {task.handoff}")
    if (handoff := handoff_of(job, task)).problems:
        return Failure("contract", f"its hand-off breaks {task.contract}: {listed(handoff.problems)}")
    record.summary = handoff.summary(job.workspace.settings.handoffs.summary_tokens) or record.summary
    if task.contract == "handoff.v1" and "blocked" in (handoff.status or ""):
        return Failure("blocked", f"its hand-off says `blocked`: {record.summary}")
    return None


def _line(value: Any, most: int) -> str:
    said = "; ".join(map(str, value.values())) if isinstance(value, dict) else str(value)
    return shorten(scrubbed(said), most)


def _lines(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return list(filter(None, (_line(item, 400) for item in items[:20] if item)))
