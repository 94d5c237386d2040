"""A run and the logs: lessons go into its prompts, and its failures and decisions come out."""

from collections.abc import Callable

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import shorten_text
from learnings.extras.prd.job import SECURITY, Failure, Job
from learnings.extras.prd.plan import Task
from learnings.extras.prd.store import save_run
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.brief import make_briefing
from learnings.record.compose import Report
from learnings.record.draft import Draft
from learnings.record.log import record_report
from learnings.record.resolve import set_status
from learnings.record.session import change_logs

_LESSON_TOKENS = 600


def recall_lessons(job: Job, task: Task, room: int) -> str:
    """A brief from the logs on the task and then on the whole objective, in at most `room` characters."""
    book = Logbook.read(job.workspace)
    budget = min(room // 4, _LESSON_TOKENS)
    briefs = [make_briefing(book, text, budget).text for text in (task.text, job.plan.objective) if text and book.data]
    lines = list(dict.fromkeys(line for text in briefs for line in text.splitlines()))
    while len("\n".join(lines)) > room:
        lines.pop()
    return "\n".join(lines) if len(lines) > 1 else ""


def find_request(book: Logbook, name: str) -> Entry:
    entry = book.find(name)
    if entry.kind != "feature":
        raise BadInput("usage", f"{name} is no feature request; see `learnings list --kind feature`")
    return entry


def log_failure(job: Job, subject: str, failure: Failure) -> None:
    """Once for each way of failing: retries within a run are one incident, not a pattern."""
    key = f"run.{subject.split()[-1]}.{failure.kind}"
    if key not in job.logged:
        job.logged.add(key)
        summary = shorten_text(f"{subject} of {job.plan.title} failed: {failure.headline}", 300)
        priority = "high" if failure.kind in SECURITY else ""
        _log_report(job, _make_report(job, "error", summary)._replace(error=failure.detail[-2000:], priority=priority))


def log_decisions(job: Job, task: Task) -> None:
    for decision in job.run.tasks[task.id].decisions:
        _log_decision(job, decision)


def _log_decision(job: Job, summary: str) -> None:
    _log_report(job, _make_report(job, "learning", summary)._replace(title="decision"))


def approve_gate(job: Job, gate: str) -> None:
    job.run.passed.append(gate)
    save_run(job.run)
    _log_decision(job, f"The maintainer passed the gate {gate} of {job.plan.title}.")


def resolve_request(job: Job) -> None:
    if not (name := job.plan.request):
        return
    if job.plan.skipped:
        job.note(f"{name} stays open, since not every phase was run")
        return
    note = f"Built by run {job.run.id} of {job.plan.title}."
    if _try_changing_logs(job, lambda draft: set_status(draft, [find_request(draft.book, name)], "resolved", note)):
        job.note(f"{name} is resolved")


def _make_report(job: Job, kind: str, summary: str) -> Report:
    report = Report(kind, summary, job.plan.title, now(), area="runs", source="run", details=f"In run {job.run.id}.")
    return report._replace(untrusted=job.plan.is_untrusted)


def _log_report(job: Job, report: Report) -> None:
    _try_changing_logs(
        job, lambda draft: record_report(draft, report._replace(task=f"run of {shorten_text(report.task, 80)}"))
    )


def _try_changing_logs(job: Job, plan: Callable[[Draft], object]) -> bool:
    """Returns whether it worked. A failure is only noted, since work that was paid for must not stop for a log."""
    try:
        change_logs(job.workspace, plan)
    except (LearningsError, OSError) as error:
        job.note(f"the logs were not updated: {error}")
        return False
    return True
