"""A run and the logs: lessons go into its prompts, and its failures and decisions come out."""

from collections.abc import Callable

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import shorten
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.brief import brief
from learnings.record.compose import Report
from learnings.record.draft import Draft
from learnings.record.log import log
from learnings.record.resolve import resolve
from learnings.record.session import change
from learnings.runner.job import SECURITY, Failure, Job
from learnings.runner.plan import Task
from learnings.runner.store import save

_LESSON_TOKENS = 600


def lessons(job: Job, task: Task, room: int) -> str:
    """Those on the task itself, and then those on the whole objective."""
    book = Logbook.read(job.workspace)
    budget = min(room // 4, _LESSON_TOKENS)
    found = (brief(book, text, budget) for text in (task.text, job.plan.objective) if text and book.data)
    lines = list(dict.fromkeys(line for each in found for line in each.text.splitlines()))
    while len("\n".join(lines)) > room:
        lines.pop()
    return "\n".join(lines) if len(lines) > 1 else ""


def find_request(book: Logbook, name: str) -> Entry:
    if (entry := book.find(name)).kind != "feature":
        raise BadInput("usage", f"{name} is no feature request; see `learnings list --kind feature`")
    return entry


def log_failure(job: Job, subject: str, failure: Failure) -> None:
    """Once for each way of failing: retries within a run are one incident, not a pattern."""
    if (key := f"run.{subject.split()[-1]}.{failure.kind}") not in job.logged:
        job.logged.add(key)
        summary = shorten(f"{subject} of {job.plan.title} failed: {failure.headline}", 300)
        priority = "high" if failure.kind in SECURITY else ""
        _log(job, _report(job, "error", summary)._replace(error=failure.detail[-2000:], priority=priority))


def log_decisions(job: Job, task: Task) -> None:
    for decision in job.run.tasks[task.id].decisions:
        _log(job, _report(job, "learning", decision)._replace(title="decision"))


def approve(job: Job, gate: str) -> None:
    job.run.passed.append(gate)
    save(job.run)
    summary = f"The maintainer passed the gate {gate} of {job.plan.title}."
    _log(job, _report(job, "learning", summary)._replace(title="decision"))


def resolve_request(job: Job) -> None:
    if not (name := job.plan.request):
        return
    if job.plan.skipped:
        job.note(f"{name} stays open, since not every phase was run")
        return
    note = f"Built by run {job.run.id} of {job.plan.title}."
    if _written(job, lambda draft: resolve(draft, [find_request(draft.book, name)], "resolved", note)):
        job.note(f"{name} is resolved")


def _report(job: Job, kind: str, summary: str) -> Report:
    return Report(kind, summary, job.plan.title, now(), area="runs", source="run", details=f"In run {job.run.id}.")


def _log(job: Job, report: Report) -> None:
    _written(job, lambda draft: log(draft, report._replace(task=f"run of {shorten(report.task, 80)}")))


def _written(job: Job, plan: Callable[[Draft], object]) -> bool:
    """Work that has been paid for does not stop for a log."""
    try:
        change(job.workspace, plan)
    except (LearningsError, OSError) as error:
        job.note(f"the logs were not updated: {error}")
        return False
    return True
