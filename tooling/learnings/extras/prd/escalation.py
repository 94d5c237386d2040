"""Who makes a task's next attempt, and what is said when it starts and ends."""

from collections.abc import Collection

from learnings.base.screen import Styled
from learnings.base.text import format_count, shorten_text
from learnings.extras.prd import run_logs
from learnings.extras.prd.attempt import INTERRUPTED
from learnings.extras.prd.job import SECURITY, Failure, Halt, Job
from learnings.extras.prd.ownership import require_undeclared
from learnings.extras.prd.plan import Phase, Task
from learnings.extras.prd.prompt import build_prompt
from learnings.extras.prd.routing import Executor

PRIMARY_ATTEMPTS = 2


def build_ladder(executors: list[Executor], task: Task, most_attempts: int) -> list[Executor]:
    """The executor of each attempt: the primary twice and then the fallback, cut or padded to `most_attempts`.

    The task's model and effort are only for the primary, or the fallback would be the same again.
    """
    primary, *fallbacks = executors
    primary = primary._replace(model=task.model or primary.model, effort=task.effort)
    usual = [primary] * PRIMARY_ATTEMPTS + fallbacks
    if not most_attempts:
        return usual
    padded = usual + [usual[-1]] * most_attempts
    return padded[:most_attempts]


def _list_steps(job: Job, task: Task) -> list[Executor]:
    return build_ladder(job.executors[task.alias], task, job.run.options.most_attempts)


def is_out_of_attempts(job: Job, task: Task) -> bool:
    record = job.run.tasks[task.id]
    return record.state == "queued" and record.failures >= len(_list_steps(job, task))


def require_attempt_left(job: Job, tasks: list[Task]) -> None:
    """Mark every task that has used up its attempts as failed, and halt for the first."""
    spent = [task for task in tasks if is_out_of_attempts(job, task)]
    for task in spent:
        job.run.tasks[task.id].state = "failed"
    if spent:
        record = job.run.tasks[spent[0].id]
        times = format_count(record.failures, "time")
        raise Halt(f"task {spent[0].id} failed {times}. Last time, {record.last_failure}")


def prepare_attempt(job: Job, phase: Phase, task: Task, users_edits: Collection[str]) -> tuple[Executor, str]:
    """Announce the task's next attempt, and return its executor and prompt."""
    require_undeclared([task], users_edits)
    steps, failures = _list_steps(job, task), job.run.tasks[task.id].failures
    executor = steps[failures]
    who = f"{executor.agent} ({executor.tier})"
    if executor.agent != steps[0].agent:
        who = f"escalating to {who}"
    job.maintainer.tell([f"  {task.id}: {who}", Styled(f", attempt {failures + 1} of {len(steps)}", "dim")])
    return executor, build_prompt(job, phase, task, executor, users_edits)


def report_attempt(job: Job, phase: Phase, task: Task, failure: Failure | None) -> None:
    """Tell the maintainer and the logs how an attempt ended. A security failure halts the run."""
    record = job.run.tasks[task.id]
    lead = "    " if record.place == "alone" else f"  {task.id} "
    if not failure:
        job.maintainer.tell([lead, Styled("done:", "green"), f" {shorten_text(record.summary, 100)}"])
        if all(job.run.tasks[each.id].state == "complete" for each in phase.tasks):
            job.run.passed += [f"{phase.id}/{name}" for name, _ in job.plan.validators_after(phase)]
        run_logs.log_decisions(job, task)
    elif failure is not INTERRUPTED:
        job.maintainer.tell([lead, Styled("failed:", "red"), f" {shorten_text(failure.headline, 200)}"])
        run_logs.log_failure(job, f"Task {task.id}", failure)
        if failure.kind in SECURITY:
            record.state = "failed"
            raise Halt(f"task {task.id} was stopped: {record.last_failure}", "security")
    job.stop_if_asked()
