"""One attempt at a task: dispatch, judge, check, and then commit or roll back."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event

from learnings.base.progress import show_progress
from learnings.base.text import make_printable, shorten_text
from learnings.extras.prd import git_moves, recovery
from learnings.extras.prd.checks import run_check
from learnings.extras.prd.committing import commit_files, restore_index
from learnings.extras.prd.dispatch import Reply, dispatch_prompt, require_no_secret
from learnings.extras.prd.job import Failure, Halt, Job
from learnings.extras.prd.ownership import note_leftovers
from learnings.extras.prd.paths import format_names, has_path_under, is_claimed, is_secret_file
from learnings.extras.prd.plan import Check, Task
from learnings.extras.prd.questions import ask_about_changes, ask_about_git
from learnings.extras.prd.recovery import Before
from learnings.extras.prd.results import clear_result, judge_result
from learnings.extras.prd.routing import Executor
from learnings.extras.prd.scope import (
    find_task_changes,
    find_violation,
    format_changes,
    is_relevant,
    keep_copy,
    keep_diff,
    name_result_file,
    select_users_edits,
    undo_changes,
)
from learnings.extras.prd.snapshot import Change
from learnings.extras.prd.store import Attempt, save_run, write_redacted

Checks = Sequence[tuple[str, Check]]
INTERRUPTED = Failure("interrupted", "it was interrupted")


def attempt_task(job: Job, task: Task, executor: Executor, prompt: str, checks: Checks) -> Failure | None:
    """Returns None once the task's work is committed, or the failure once it is rolled back."""
    require_no_secret(prompt)
    clear_result(job, task)
    before = recovery.begin_attempt(job, task)
    record_start(job, task, executor, "alone")
    with _note_end_time(job, task):
        return _dispatch_and_judge(job, task, executor, prompt, before, checks)


def record_start(job: Job, task: Task, executor: Executor, place: str) -> None:
    record = job.run.tasks[task.id]
    record.attempts.append(Attempt(executor.agent, executor.tier))
    record.state, record.place = "running", place
    save_run(job.run)


@contextmanager
def _note_end_time(job: Job, task: Task) -> Iterator[None]:
    """However an attempt is left unfinished, `resume` must know that later changes are the user's."""
    try:
        yield
    finally:
        if job.run.tasks[task.id].state in ("running", "checking"):
            job.orphan_note.touch()


def _dispatch_and_judge(
    job: Job, task: Task, executor: Executor, prompt: str, before: Before, checks: Checks
) -> Failure | None:
    try:
        with show_progress(f"Waiting for {executor.agent}"):
            reply = send_prompt(job, task, executor, prompt)
    except KeyboardInterrupt:
        before, changes = separate_agents_work(job, task, before)
        if found := find_violation(job, task, before.files, changes):
            return _roll_back_attempt(job, task, before, changes, found)
        _roll_back_attempt(job, task, before, changes, INTERRUPTED)
        raise
    before, changes = separate_agents_work(job, task, before)
    failure = find_violation(job, task, before.files, changes) or git_moves.find_git_move(job, before)
    failure = failure or judge_work(job, task, before, changes, reply)
    if failure:
        return _roll_back_attempt(job, task, before, changes, failure)
    restore_staging(job, task, before)
    job.run.tasks[task.id].state = "checking"  # from here on, `resume` keeps the work and only checks it
    save_run(job.run)
    job.stop_if_asked()
    return _check_and_commit(job, task, before, checks)


def separate_agents_work(job: Job, task: Task, before: Before) -> tuple[Before, Sequence[Change]]:
    """Returns `before` with the user's own changes added to it, and the changes that remain as the agent's."""
    job.orphan_note.touch()
    settled = git_moves.accept_checkout(job, task, ask_about_git(job, task, before))
    changes: Sequence[Change] = find_task_changes(job, task, settled.files)
    settled, changes = ask_about_changes(job, task, settled, changes, task.label)
    if settled is not before:
        recovery.save_before(job, task, settled)
    return settled, changes


def judge_work(job: Job, task: Task, before: Before, changes: Sequence[Change], reply: Reply) -> Failure | None:
    """Why an attempt that kept to its scope failed all the same, or None."""
    if reply.error:
        return Failure("timeout" if reply.timed_out else "executor", reply.error)
    return _check_users_edits(before, changes) or judge_result(job, task, changes, reply.text)


def _check_users_edits(before: Before, changes: Sequence[Change]) -> Failure | None:
    if theirs := select_users_edits(before.dirty, changes):
        return Failure(
            "uncommitted", f"a file with the maintainer's uncommitted edits changed: {format_changes(theirs)}"
        )
    return None


def finish_interrupted_attempt(job: Job, task: Task, checks: Checks, is_forced: bool) -> Failure | None:
    before = recovery.recover_before(job, task, is_forced)
    with _note_end_time(job, task):
        if job.run.tasks[task.id].state == "checking" and not _is_discarded(job, task, before):
            return _check_and_commit(job, task, before, checks)
        before, changes = separate_agents_work(job, task, before)
        return _roll_back_attempt(job, task, before, changes, INTERRUPTED)


def _is_discarded(job: Job, task: Task, before: Before) -> bool:
    """Whether the task's files were put back, as by `git stash`, between the interruption and `resume`."""
    written = job.run.tasks[task.id].files
    changed = {change.name for change in find_task_changes(job, task, before.files) if not change.is_same}
    return bool(written) and (changed | before.dirty).isdisjoint(written)


def send_prompt(job: Job, task: Task, executor: Executor, prompt: str, stop: Event | None = None) -> Reply:
    attempts = job.run.tasks[task.id].attempts
    folder = job.run.attempt_folder(task.id)
    start = time.monotonic()
    write_redacted(folder / "prompt.md", prompt)
    variables = {
        "LEARNINGS_TASK": task.id,
        "LEARNINGS_ATTEMPT": str(len(attempts)),
        "LEARNINGS_RESULT": name_result_file(task.id),
        "LEARNINGS_HANDOFF": task.handoff,
    }
    reply = dispatch_prompt(executor, prompt, job.root, job.run.options.task_seconds, variables, job.orphan_note, stop)
    write_redacted(folder / "response.md", f"{reply.text}\n\n{reply.error}".strip() + "\n")
    last = attempts[-1]
    last.seconds = round(time.monotonic() - start, 1)
    last.tokens, last.cost = reply.tokens, reply.cost
    return reply


def restore_staging(job: Job, task: Task, before: Before) -> None:
    """Put git's index back as it was, unless HEAD or the branch has moved."""
    if not git_moves.find_git_move(job, before):
        if names := recovery.find_foreign_staging(job, task, before):
            job.note(f"{format_names(names)} got staged or unstaged while {task.label} ran; that is put back")
        restore_index(job.root, before.staged)


def _check_and_commit(job: Job, task: Task, before: Before, checks: Checks) -> Failure | None:
    clear_result(job, task)
    folder = job.run.attempt_folder(task.id)
    failure = None
    for number, (name, check) in enumerate(checks, 1):
        if failure := run_check(job, name, check, folder / f"check-{number}.log"):
            break
    before = git_moves.accept_checkout(job, task, before)
    changed = find_task_changes(job, task, before.files)
    # The maintainer approved these commands, so what they leave elsewhere is nobody's fault.
    elsewhere = [
        change for change in select_users_edits(before.dirty, changed) if not is_relevant(job, task, change.name)
    ]
    recovery.keep_earlier_text(job, folder, before, elsewhere, f"while the checks of {task.label} ran")
    watched = [
        change
        for change in changed
        if is_relevant(job, task, change.name) or (change.is_folder and has_path_under(task.claims, change.name))
    ]
    before, changes = ask_about_changes(job, task, before, watched, f"the checks of {task.label}")
    failure = find_violation(job, task, before.files, changes) or _check_users_edits(before, changes) or failure
    if failure:
        return _roll_back_attempt(job, task, recovery.accept_foreign_staging(job, task, before), changes, failure)
    if problem := git_moves.describe_switch(job, before):
        raise Halt(f"{task.label} is not committed: {problem}")
    _commit_attempt(job, task, before, changes)
    return None


def record_work(job: Job, task: Task, before: Before, changes: Sequence[Change]) -> set[str]:
    """Keep the diff of an attempt that passed, and the files that it replaced. Returns the names of its files."""
    folder = job.run.attempt_folder(task.id)
    keep_diff(folder, before.files, changes)
    names = {change.name for change in changes if is_claimed(task.claims, change.name) and not change.is_folder}
    for name in sorted(names.intersection(before.files.copies).difference(before.staged, before.dirty)):
        keep_copy(folder / "yours", name, before.files.copies[name])  # git cannot give it back
    return names


def make_commit_message(job: Job, task: Task) -> str:
    record = job.run.tasks[task.id]
    subject = shorten_text(f"{record.phase}: {record.summary or task.text}", 72)
    return f"{make_printable(subject)}\n\nTask {task.id} of run {job.run.id}."


def _commit_attempt(job: Job, task: Task, before: Before, changes: Sequence[Change]) -> None:
    record = job.run.tasks[task.id]
    names = record_work(job, task, before, changes)
    for name in sorted(before.dirty.intersection(record.files)):
        job.note(f"{name} is not committed, since it has uncommitted edits of yours")
    own = (name for name in names - before.dirty if not is_secret_file(name))
    record.commit = commit_files(job.root, own, make_commit_message(job, task))
    note_leftovers(job, task, before.files.marks, before.dirty)
    record_pass(job, task, "complete")
    recovery.delete_before(job)


def record_pass(job: Job, task: Task, state: str) -> None:
    record = job.run.tasks[task.id]
    record.state = state
    record.attempts[-1].outcome = "passed"
    record.last_failure = ""
    save_run(job.run)


def _roll_back_attempt(job: Job, task: Task, before: Before, changes: Sequence[Change], failure: Failure) -> Failure:
    """Undo the changes, record the failure, queue the task again, and return the failure."""
    moved = git_moves.find_git_move(job, before)
    if moved and moved != failure:
        job.note(f"in {task.label}, {moved.detail}")
    left = undo_changes(job, task, before.files, changes, job.run.attempt_folder(task.id), before.dirty)
    restore_staging(job, task, before)
    clear_result(job, task)
    note_leftovers(job, task, before.files.marks, before.dirty)
    record_failure(job, task, failure, left)
    recovery.delete_before(job)
    return failure


def record_failure(job: Job, task: Task, failure: Failure, left: Sequence[str] = ()) -> None:
    """Queue the task again. `left` are the files that could not be put back."""
    record = job.run.tasks[task.id]
    last = record.attempts[-1]
    last.outcome, last.detail = failure.kind, failure.headline
    record.state = "queued"
    record.summary = ""
    record.files, record.decisions, record.unresolved = [], [], []
    if failure is not INTERRUPTED:
        record.failures += 1
        record.last_failure = failure.detail
        if left:
            record.last_failure += f"\nNot rolled back: {', '.join(left)}"
    save_run(job.run)
