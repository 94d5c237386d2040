"""Carry out a plan: phases in order, each task up its ladder of executors, and then the gates."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.lock import Busy, lock_folders
from learnings.base.screen import Styled
from learnings.extras.prd import run_logs
from learnings.extras.prd.committing import require_settled
from learnings.extras.prd.dispatch import Unsafe
from learnings.extras.prd.job import Halt, Job, Maintainer, list_boot_files
from learnings.extras.prd.phases import finish_interrupted_tasks, run_phase
from learnings.extras.prd.plan import Plan
from learnings.extras.prd.readiness import require_executors, require_folder, require_ready
from learnings.extras.prd.store import (
    Options,
    Run,
    TaskRecord,
    get_runs_folder,
    load_run,
    make_private_folder,
    save_run,
)
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.dates import now
from learnings.logs.workspace import Workspace

NOBODY = Maintainer()


def run_plan(
    plan: Plan,
    workspace: Workspace,
    cwd: Path,
    options: Options | None = None,
    maintainer: Maintainer = NOBODY,
    source: tuple[str, str] = ("", ""),
) -> Run:
    """The caller has shown the plan's commands and asked. A halt is the run's `status`; only a refusal is raised.

    `source` is the file that the plan came from, and its digest.
    """
    refuse_agent_shell("learnings prd run")
    root = require_folder(cwd)
    options = options or Options()
    run = Run(os.urandom(6).hex(), plan.title, str(root), str(workspace.root), str(now()), options, *source)
    job = _make_job(run, plan, workspace, maintainer)
    with lock_run_folder(root):
        require_ready(plan, workspace, root, options, run.source)
        make_private_folder(run.folder)
        return _run_phases(job, is_forced=False)


def resume_plan(
    run: Run,
    plan: Plan,
    workspace: Workspace,
    maintainer: Maintainer = NOBODY,
    is_forced: bool = False,
    approved: Sequence[str] = (),
) -> Run:
    """Finished tasks are known by their IDs, and are not done again. `approved` are gates, as phase/name."""
    refuse_agent_shell("learnings prd resume")
    with lock_run_folder(require_folder(Path(run.cwd))):
        latest = load_run(run.id)  # another `resume` may have ended since `run` was read
        if latest.status == "completed":
            return latest
        require_settled(Path(latest.cwd))
        latest.options, latest.source_digest = run.options, run.source_digest
        job = _make_job(latest, plan, workspace, maintainer)
        for record in latest.tasks.values():
            if record.state == "failed":
                record.state, record.failures = "queued", 0
        for gate in approved:
            run_logs.approve_gate(job, gate)
        return _run_phases(job, is_forced)


def _make_job(run: Run, plan: Plan, workspace: Workspace, maintainer: Maintainer) -> Job:
    executors = require_executors(workspace, plan)
    return Job(run, plan, workspace, executors, maintainer, list_boot_files(workspace, Path(run.cwd)))


@contextmanager
def lock_run_folder(root: Path) -> Iterator[None]:
    """Keep other runs out of this folder. The folder itself is not locked, as a task's commands may lock it."""
    lock = get_runs_folder() / "locks" / hash_content(os.fsencode(root))
    make_private_folder(lock)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_folders([lock], 0))
        except Busy as error:
            message = f"another run is going on in {root}; wait for it, or see `learnings prd list`"
            raise LearningsError("busy", message) from error
        yield


def _run_phases(job: Job, is_forced: bool) -> Run:
    run = job.run
    with lock_folders([run.folder]):
        run.status, run.reason, run.gate = "running", "", ""
        _sync_task_records(job)
        save_run(run)
        job.maintainer.tell([Styled(f"Run {run.id}", "bold"), f" in {run.cwd}"])
        try:
            finish_interrupted_tasks(job, is_forced)
            for phase in job.plan.chosen:
                run_phase(job, phase)
            run_logs.resolve_request(job)
            run.status = "completed"
        except Halt as halt:
            run.status, run.reason = halt.status, halt.reason
        except LearningsError as error:
            run.status = "security" if isinstance(error, Unsafe) else "halted"
            run.reason = error.message
        except KeyboardInterrupt:
            run.status = "interrupted"
        save_run(run)
    return run


def _sync_task_records(job: Job) -> None:
    """Give each planned task a record, and drop unfinished tasks that an edited plan no longer has."""
    chosen = job.plan.chosen
    tasks = job.run.tasks
    fanned = {phase.id for phase in chosen if phase.fan_out}
    wanted = {task.id: phase.id for phase in chosen for task in phase.tasks}
    for name, record in list(tasks.items()):
        if name in wanted or record.phase in fanned or record.state == "complete":
            continue
        job.drop_task(name)
    for name, phase in wanted.items():
        tasks.setdefault(name, TaskRecord(phase))
