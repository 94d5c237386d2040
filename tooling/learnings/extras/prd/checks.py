"""Run a check, a validator or a gate's command."""

from collections.abc import Sequence
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.processes import build_plain_environment, run_process
from learnings.base.progress import show_progress
from learnings.base.text import shorten_text, strip_escapes
from learnings.extras.prd.dispatch import IN_RUN
from learnings.extras.prd.job import Failure, Halt, Job
from learnings.extras.prd.ownership import note_leftovers
from learnings.extras.prd.paths import scrub_secrets
from learnings.extras.prd.plan import Check, Task
from learnings.extras.prd.questions import ask_about_changes
from learnings.extras.prd.recovery import capture_state, keep_earlier_text
from learnings.extras.prd.scope import find_task_changes, find_violation, select_users_edits, undo_changes
from learnings.extras.prd.store import write_redacted

_KEPT_CHARACTERS = 6_000


def run_check(job: Job, name: str, check: Check, log: Path) -> Failure | None:
    with show_progress(f"Running the {name}"):
        problem, output = _execute_check(job, check)
    output = scrub_secrets(strip_escapes(output)).strip()
    write_redacted(log, f"$ {check.command}\n{output}\n{problem or 'passed'}\n")
    detail = f"the {name} {problem}: {shorten_text(check.command, 200)}\n{output[-_KEPT_CHARACTERS:]}"
    return Failure("check", detail.strip()) if problem else None


def _execute_check(job: Job, check: Check) -> tuple[str, str]:
    """Returns the problem, which is empty if the check passed, and the check's output."""
    if check.function:
        said = check.function(job.root)
        return ("failed" if said else ""), said
    env = build_plain_environment([*job.workspace.settings.runner.environment, "LEARNINGS_STATE_DIR"]) | IN_RUN
    try:
        done = run_process(check.command, job.root / check.folder, check.seconds, env, orphan_note=job.orphan_note)
    except LearningsError as error:
        return "could not start", error.message
    problem = ""
    if done.timed_out:
        problem = f"took over {check.seconds} s"
    elif done.code:
        problem = f"exited with {done.code}"
    return problem, "\n".join(filter(None, [done.output.strip(), done.errors.strip()]))


def run_standalone_check(
    job: Job, name: str, check: Check, folder: Path, judged: Sequence[Task] = ()
) -> Failure | None:
    """Run a check outside any attempt. It may run what an agent wrote, so the boot files are watched here too."""
    stand_in = Task("gate", "", "", produces=tuple(path for task in judged for path in task.claims))
    before = capture_state(job, stand_in)
    failure = run_check(job, name, check, folder / "output.log")
    changed = find_task_changes(job, stand_in, before.files)
    keep_earlier_text(job, folder, before, select_users_edits(before.dirty, changed), f"while the {name} ran")
    boot = [change for change in changed if job.is_protected(change.name)]
    before, changes = ask_about_changes(job, stand_in, before, boot, f"the {name}")
    note_leftovers(job, stand_in, before.files.marks, before.dirty)
    if found := find_violation(job, stand_in, before.files, changes):
        undo_changes(job, stand_in, before.files, changes, folder, before.dirty)
        raise Halt(f"the {name} was stopped: {found.detail}", "security")
    return failure
