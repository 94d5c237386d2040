"""One attempt at a task: dispatch, judge, check, and then commit or roll back."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from learnings.base.progress import progress
from learnings.base.text import printable, shorten
from learnings.runner import moves, recovery
from learnings.runner.checks import run_check
from learnings.runner.committing import commit, restage
from learnings.runner.dispatch import Reply, dispatch, require_no_secret
from learnings.runner.job import Failure, Halt, Job
from learnings.runner.ownership import note_leftovers
from learnings.runner.paths import covers, is_secret_file, leads_to, some_of
from learnings.runner.plan import Check, Task
from learnings.runner.questions import without_users_changes, without_users_git_work
from learnings.runner.recovery import Before
from learnings.runner.results import clear_result, judge
from learnings.runner.routing import Executor
from learnings.runner.scope import (
    changes_of,
    keep_copy,
    keep_diff,
    listed,
    matters,
    result_file,
    to_users_edits,
    undo,
    violation,
)
from learnings.runner.snapshot import Change
from learnings.runner.store import Attempt, keep_text, save

Checks = Sequence[tuple[str, Check]]
INTERRUPTED = Failure("interrupted", "it was interrupted")


def attempt(job: Job, task: Task, executor: Executor, prompt: str, checks: Checks) -> Failure | None:
    require_no_secret(prompt)
    clear_result(job, task)
    record, before = job.run.tasks[task.id], recovery.begin(job, task)
    record.attempts.append(Attempt(executor.agent, executor.tier))
    record.state = "running"
    save(job.run)
    with _end_noted(job, task):
        return _carried_out(job, task, executor, prompt, before, checks)


@contextmanager
def _end_noted(job: Job, task: Task) -> Iterator[None]:
    """However an attempt is left unfinished, `resume` must know that later changes are the user's."""
    try:
        yield
    finally:
        if job.run.tasks[task.id].state in ("running", "checking"):
            job.orphan_note.touch()


def _carried_out(
    job: Job, task: Task, executor: Executor, prompt: str, before: Before, checks: Checks
) -> Failure | None:
    try:
        reply = _dispatched(job, task, executor, prompt)
    except KeyboardInterrupt:
        before, changes = _agents_work(job, task, before)
        if found := violation(job, task, before.files, changes):
            return _failed(job, task, before, changes, found)
        _failed(job, task, before, changes, INTERRUPTED)
        raise
    before, changes = _agents_work(job, task, before)
    failure = violation(job, task, before.files, changes) or moves.moved(job, before)
    if not failure and reply.error:
        failure = Failure("timeout" if reply.timed_out else "executor", reply.error)
    if failure := failure or _touched(before, changes) or judge(job, task, changes, reply.text):
        return _failed(job, task, before, changes, failure)
    _restage(job, task, before)
    job.run.tasks[task.id].state = "checking"  # from here on, `resume` keeps the work and only checks it
    save(job.run)
    job.stop_if_asked()
    return _checked(job, task, before, checks)


def _agents_work(job: Job, task: Task, before: Before) -> tuple[Before, Sequence[Change]]:
    job.orphan_note.touch()
    settled = moves.without_checked_out(job, task, without_users_git_work(job, task, before))
    changes: Sequence[Change] = changes_of(job, task, settled.files)
    settled, changes = without_users_changes(job, task, settled, changes, f"task {task.id}")
    if settled is not before:
        recovery.keep(job, task, settled)
    return settled, changes


def _touched(before: Before, changes: Sequence[Change]) -> Failure | None:
    if theirs := to_users_edits(before.dirty, changes):
        return Failure("uncommitted", f"a file with the maintainer's uncommitted edits changed: {listed(theirs)}")
    return None


def finish_interrupted(job: Job, task: Task, checks: Checks, is_forced: bool) -> Failure | None:
    before = recovery.recall(job, task, is_forced)
    with _end_noted(job, task):
        if job.run.tasks[task.id].state == "checking" and not _is_discarded(job, task, before):
            return _checked(job, task, before, checks)
        return _failed(job, task, *_agents_work(job, task, before), INTERRUPTED)


def _is_discarded(job: Job, task: Task, before: Before) -> bool:
    """As by `git stash`, between the interruption and `resume`."""
    written = job.run.tasks[task.id].files
    changed = {change.name for change in changes_of(job, task, before.files) if not change.is_same}
    return bool(written) and (changed | before.dirty).isdisjoint(written)


def _dispatched(job: Job, task: Task, executor: Executor, prompt: str) -> Reply:
    attempts, folder, start = job.run.tasks[task.id].attempts, job.run.attempt_folder(task.id), time.monotonic()
    keep_text(folder / "prompt.md", prompt)
    variables = {
        "LEARNINGS_TASK": task.id,
        "LEARNINGS_ATTEMPT": str(len(attempts)),
        "LEARNINGS_RESULT": result_file(task),
        "LEARNINGS_HANDOFF": task.handoff,
    }
    with progress(f"Waiting for {executor.agent}"):
        reply = dispatch(executor, prompt, job.root, job.run.options.task_seconds, variables, job.orphan_note)
    keep_text(folder / "response.md", f"{reply.text}\n\n{reply.error}".strip() + "\n")
    last = attempts[-1]
    last.seconds, last.tokens, last.cost = round(time.monotonic() - start, 1), reply.tokens, reply.cost
    return reply


def _restage(job: Job, task: Task, before: Before) -> None:
    if not moves.moved(job, before):
        if names := recovery.foreign_staging(job, task, before):
            job.note(f"{some_of(names)} got staged or unstaged while task {task.id} ran; that is put back")
        restage(job.root, before.staged)


def _checked(job: Job, task: Task, before: Before, checks: Checks) -> Failure | None:
    clear_result(job, task)
    folder = job.run.attempt_folder(task.id)
    outcomes = (run_check(job, *each, folder / f"check-{number}.log") for number, each in enumerate(checks, 1))
    failure = next(filter(None, outcomes), None)
    before = moves.without_checked_out(job, task, before)
    changed = changes_of(job, task, before.files)
    # The maintainer approved these commands, so what they leave elsewhere is nobody's fault.
    elsewhere = [change for change in to_users_edits(before.dirty, changed) if not matters(job, task, change.name)]
    recovery.keep_yours(job, folder, before, elsewhere, f"while the checks of task {task.id} ran")
    watched = [
        change
        for change in changed
        if matters(job, task, change.name) or (change.is_folder and leads_to(task.claims, change.name))
    ]
    before, changes = without_users_changes(job, task, before, watched, f"the checks of task {task.id}")
    if failure := violation(job, task, before.files, changes) or _touched(before, changes) or failure:
        return _failed(job, task, recovery.with_foreign_staging(job, task, before), changes, failure)
    if problem := moves.switched(job, before):
        raise Halt(f"task {task.id} is not committed: {problem}")
    _passed(job, task, before, changes)
    return None


def _passed(job: Job, task: Task, before: Before, changes: Sequence[Change]) -> None:
    record, folder = job.run.tasks[task.id], job.run.attempt_folder(task.id)
    keep_diff(folder, before.files, changes)
    names = {each.name for each in changes if covers(task.claims, each.name) and not each.is_folder}
    for name in sorted(names.intersection(before.files.copies).difference(before.staged, before.dirty)):
        keep_copy(folder / "yours", name, before.files.copies[name])  # git cannot give it back
    for name in sorted(before.dirty.intersection(record.files)):
        job.note(f"{name} is not committed, since it has uncommitted edits of yours")
    subject = shorten(f"{record.phase}: {record.summary or task.text}", 72)
    own = (name for name in names - before.dirty if not is_secret_file(name))
    record.commit = commit(job.root, own, f"{printable(subject)}\n\nTask {task.id} of run {job.run.id}.")
    note_leftovers(job, task, before.files.marks, before.dirty)
    record.state, record.attempts[-1].outcome, record.last_failure = "complete", "passed", ""
    save(job.run)
    recovery.forget(job)


def _failed(job: Job, task: Task, before: Before, changes: Sequence[Change], failure: Failure) -> Failure:
    record = job.run.tasks[task.id]
    if (moved := moves.moved(job, before)) and moved != failure:
        job.note(f"in task {task.id}, {moved.detail}")
    left = undo(job, task, before.files, changes, job.run.attempt_folder(task.id), before.dirty)
    _restage(job, task, before)
    clear_result(job, task)
    note_leftovers(job, task, before.files.marks, before.dirty)
    record.attempts[-1].outcome, record.attempts[-1].detail = failure.kind, failure.headline
    record.state, record.summary, record.files, record.decisions, record.unresolved = "queued", "", [], [], []
    if failure is not INTERRUPTED:
        record.failures += 1
        record.last_failure = failure.detail + f"\nNot rolled back: {', '.join(left)}" * bool(left)
    save(job.run)
    recovery.forget(job)
    return failure
