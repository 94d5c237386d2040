"""Carry out a plan: phases in order, each task up its ladder of executors, and then the gates."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.gate import refuse_agent_shell
from learnings.base.lock import Busy, locked
from learnings.base.screen import Styled
from learnings.logs.dates import now
from learnings.logs.workspace import Workspace
from learnings.runner import learning
from learnings.runner.committing import require_settled
from learnings.runner.dispatch import Unsafe
from learnings.runner.job import Halt, Job, Maintainer, boot_files
from learnings.runner.phases import finish_interrupted_task, run_phase
from learnings.runner.plan import Plan
from learnings.runner.readiness import executors_for, require_folder, require_ready
from learnings.runner.store import Options, Run, TaskRecord, load, make_private, runs_folder, save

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
    root, options = require_folder(cwd), options or Options()
    run = Run(os.urandom(6).hex(), plan.title, str(root), str(workspace.root), str(now()), options, *source)
    job = _job(run, plan, workspace, maintainer)
    with alone_in(root):
        require_ready(plan, workspace, root, options, run.source)
        make_private(run.folder)
        return _carry_out(job, is_forced=False)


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
    with alone_in(require_folder(Path(run.cwd))):
        latest = load(run.id)  # another `resume` may have ended since `run` was read
        if latest.status == "completed":
            return latest
        require_settled(Path(latest.cwd))
        latest.options, latest.source_digest = run.options, run.source_digest
        job = _job(latest, plan, workspace, maintainer)
        for record in latest.tasks.values():
            if record.state == "failed":
                record.state, record.failures = "queued", 0
        for gate in approved:
            learning.approve(job, gate)
        return _carry_out(job, is_forced)


def _job(run: Run, plan: Plan, workspace: Workspace, maintainer: Maintainer) -> Job:
    executors = executors_for(workspace, plan)
    return Job(run, plan, workspace, executors, maintainer, boot_files(workspace, Path(run.cwd)))


@contextmanager
def alone_in(root: Path) -> Iterator[None]:
    """Not a lock on the folder itself: commands that a task calls may need that one."""
    make_private(lock := runs_folder() / "locks" / digest(os.fsencode(root)))
    with ExitStack() as stack:
        try:
            stack.enter_context(locked([lock], 0))
        except Busy as error:
            message = f"another run is going on in {root}; wait for it, or see `learnings prd list`"
            raise LearningsError("busy", message) from error
        yield


def _carry_out(job: Job, is_forced: bool) -> Run:
    run = job.run
    with locked([run.folder]):
        run.status, run.reason, run.gate = "running", "", ""
        _list_tasks(job)
        save(run)
        job.maintainer.tell([Styled(f"Run {run.id}", "bold"), f" in {run.cwd}"])
        try:
            finish_interrupted_task(job, is_forced)
            for phase in job.plan.chosen:
                run_phase(job, phase)
            learning.resolve_request(job)
            run.status = "completed"
        except Halt as halt:
            run.status, run.reason = halt.status, halt.reason
        except LearningsError as error:
            run.status, run.reason = "security" if isinstance(error, Unsafe) else "halted", error.message
        except KeyboardInterrupt:
            run.status = "interrupted"
        save(run)
    return run


def _list_tasks(job: Job) -> None:
    """Unfinished tasks that an edited plan no longer has are dropped."""
    chosen = job.plan.chosen
    tasks, fanned = job.run.tasks, {phase.id for phase in chosen if phase.fan_out}
    wanted = {task.id: phase.id for phase in chosen for task in phase.tasks}
    for name, record in list(tasks.items()):
        if name in wanted or record.phase in fanned or record.state == "complete":
            continue
        if tasks.pop(name).state in ("running", "checking"):
            job.note(f"task {name} was cut off and has left the plan, so its changes are not undone")
    for name, phase in wanted.items():
        tasks.setdefault(name, TaskRecord(phase))
