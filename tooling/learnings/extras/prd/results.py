"""Whether a task says that it is done, and has something to show for it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.text import shorten_text
from learnings.extras.contracts.checking import format_violations, read_document
from learnings.extras.contracts.handoffs import Handoff, read_handoff
from learnings.extras.prd.job import Failure, Job
from learnings.extras.prd.paths import resolve_name, scrub_secrets
from learnings.extras.prd.plan import Task
from learnings.extras.prd.scope import name_result_file
from learnings.extras.prd.snapshot import Change

_STATUSES = ("completed", "blocked", "failed", "noop")


def clear_result(job: Job, task: Task, keeps_folders: bool = False) -> None:
    """The folders must stay while another task may be about to write into them."""
    path = job.root / name_result_file(task.id)
    if resolve_name(job.root, path.parent) == os.path.dirname(name_result_file(task.id)):  # not through a link
        with suppress(OSError):
            path.unlink(missing_ok=True)
            for folder in (path.parent, path.parent.parent):
                if os.path.lexists(folder) and not keeps_folders:
                    folder.rmdir()


def read_task_handoff(job: Job, task: Task) -> Handoff:
    return read_handoff(replace(job.workspace, root=job.root), task.handoff, task.contract)


def judge_result(job: Job, task: Task, changes: Sequence[Change], reply: str) -> Failure | None:
    """Why the task is not done, or None if it is. Also notes in the task's record what it reported."""
    record = job.run.tasks[task.id]
    result = _read_result(job, task)
    if isinstance(result, Failure):
        return result
    record.summary = _format_line(result.get("summary") or "", 600)
    record.decisions = _format_lines(result.get("decisions"))
    record.unresolved = _format_lines(result.get("unresolved"))
    record.files = [change.name for change in changes if not change.is_folder]
    status = result.get("status", "completed")
    if status != "completed":
        return Failure(status, "\n".join([f"it reported `{status}`: {record.summary}", *record.unresolved]))
    if task.contract and (failure := _judge_handoff(job, task)):
        return failure
    # A task that may change nothing can only say that it is done.
    if not record.files and (task.claims or not result):
        lack = (
            f"changed nothing in {', '.join(task.claims)}" if task.claims else f"wrote no {name_result_file(task.id)}"
        )
        return Failure("no-changes", f"it {lack}\n{reply[-1500:]}".strip())
    record.summary = record.summary or _format_line(reply, 300)
    return None


def _read_result(job: Job, task: Task) -> dict[str, Any] | Failure:
    """The task's result file; empty if it wrote none."""
    path = job.root / name_result_file(task.id)
    if not os.path.lexists(path):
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


def _judge_handoff(job: Job, task: Task) -> Failure | None:
    """What is wrong with the hand-off, if anything. Also copies its summary to the task's record."""
    record = job.run.tasks[task.id]
    if task.handoff not in record.files:  # an earlier run's may lie there
        return Failure("contract", f"it did not write its hand-off, {task.handoff}")
    handoff = read_task_handoff(job, task)
    if handoff.problems:
        return Failure("contract", f"its hand-off breaks {task.contract}: {format_violations(handoff.problems)}")
    record.summary = handoff.summary(job.workspace.settings.handoffs.summary_tokens) or record.summary
    if task.contract == "handoff.v1" and "blocked" in (handoff.status or ""):
        return Failure("blocked", f"its hand-off says `blocked`: {record.summary}")
    return None


def _format_line(value: Any, most: int) -> str:
    said = "; ".join(map(str, value.values())) if isinstance(value, dict) else str(value)
    return shorten_text(scrub_secrets(said), most)


def _format_lines(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    lines = [_format_line(item, 400) for item in items[:20] if item]
    return [line for line in lines if line]
