"""Run a check, a validator or a gate's command."""

from collections.abc import Sequence
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.processes import plain_environment, run_process
from learnings.base.progress import progress
from learnings.base.text import shorten, without_escapes
from learnings.runner.dispatch import IN_RUN
from learnings.runner.job import Failure, Halt, Job
from learnings.runner.ownership import note_leftovers
from learnings.runner.paths import scrubbed
from learnings.runner.plan import Check, Task
from learnings.runner.questions import without_users_changes
from learnings.runner.recovery import keep_yours, present
from learnings.runner.scope import changes_of, to_users_edits, undo, violation
from learnings.runner.store import keep_text

_KEPT_CHARACTERS = 6_000


def run_check(job: Job, name: str, check: Check, log: Path) -> Failure | None:
    with progress(f"Running the {name}"):
        problem, output = _outcome(job, check)
    output = scrubbed(without_escapes(output)).strip()
    keep_text(log, f"$ {check.command}\n{output}\n{problem or 'passed'}\n")
    detail = f"the {name} {problem}: {shorten(check.command, 200)}\n{output[-_KEPT_CHARACTERS:]}"
    return Failure("check", detail.strip()) if problem else None


def _outcome(job: Job, check: Check) -> tuple[str, str]:
    if check.function:
        said = check.function(job.root)
        return "failed" * bool(said), said
    env = plain_environment([*job.workspace.settings.runner.environment, "LEARNINGS_STATE_DIR"]) | IN_RUN
    try:
        done = run_process(check.command, job.root / check.folder, check.seconds, env, orphan_note=job.orphan_note)
    except LearningsError as error:
        return "could not start", error.message
    problem = f"took over {check.seconds} s" if done.timed_out else f"exited with {done.code}" * bool(done.code)
    return problem, "\n".join(filter(None, [done.output.strip(), done.errors.strip()]))


def run_alone(job: Job, name: str, check: Check, folder: Path, judged: Sequence[Task] = ()) -> Failure | None:
    """Outside any attempt. It may run what an agent wrote, so the boot files are watched here too."""
    nobody = Task("gate", "", "", produces=tuple(path for task in judged for path in task.claims))
    before = present(job, nobody)
    failure = run_check(job, name, check, folder / "output.log")
    changed = changes_of(job, nobody, before.files)
    keep_yours(job, folder, before, to_users_edits(before.dirty, changed), f"while the {name} ran")
    boot = [change for change in changed if job.is_protected(change.name)]
    before, changes = without_users_changes(job, nobody, before, boot, f"the {name}")
    note_leftovers(job, nobody, before.files.marks, before.dirty)
    if found := violation(job, nobody, before.files, changes):
        undo(job, nobody, before.files, changes, folder, before.dirty)
        raise Halt(f"the {name} was stopped: {found.detail}", "security")
    return failure
