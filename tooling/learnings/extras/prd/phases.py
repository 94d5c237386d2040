"""One phase or wave: its tasks with their escalation, then its validators and gates."""

from collections.abc import Mapping

from learnings.base.screen import Styled
from learnings.base.text import shorten_text
from learnings.extras.prd import run_logs
from learnings.extras.prd.attempt import Checks, attempt_task, finish_interrupted_attempt
from learnings.extras.prd.checks import run_standalone_check
from learnings.extras.prd.committing import read_head
from learnings.extras.prd.escalation import prepare_attempt, report_attempt, require_attempt_left
from learnings.extras.prd.gates import BUILT_IN
from learnings.extras.prd.job import Failure, Halt, Job
from learnings.extras.prd.merging import merge_finished
from learnings.extras.prd.ownership import find_users_edits
from learnings.extras.prd.parallel import run_at_once, undo_interrupted
from learnings.extras.prd.placing import Place, choose_place
from learnings.extras.prd.plan import Check, Gate, Phase, Task
from learnings.extras.prd.store import TaskRecord, save_run
from learnings.extras.prd.waves import list_tasks
from learnings.extras.prd.worktrees import remove_worktrees

_GATE_SECONDS = 1800


def run_phase(job: Job, phase: Phase) -> None:
    run = job.run
    if phase.id in run.passed and all(run.tasks[task.id].state == "complete" for task in phase.tasks):
        return
    name = f"Wave {phase.id}" if job.plan.kind == "playbook" else f"Stage {phase.stage}, phase {phase.id}"
    job.maintainer.tell([Styled(name, "bold")])
    tasks = list_tasks(job, phase)
    _sync_task_records(job, phase, tasks)
    while True:
        _run_tasks(job, phase, tasks)
        _run_remaining_validators(job, phase)
        gates = sorted(phase.gates, key=lambda gate: gate.kind == "pause")  # ask a person only once the rest pass
        if all(_pass_gate(job, phase, gate, tasks) for gate in gates):
            break
    run.passed.append(phase.id)
    save_run(run)


def finish_interrupted_tasks(job: Job, is_forced: bool) -> None:
    """Check or undo the attempts that were cut off. This must come before anything else changes the folder."""
    begun = {name: record.phase for name, record in job.run.tasks.items() if record.state in ("running", "checking")}
    for phase in (phase for phase in job.plan.phases if phase.id in begun.values()):
        tasks = [task for task in list_tasks(job, phase) if task.id in begun]
        for task in tasks:
            job.maintainer.tell([f"  {task.id}: picking up where it was interrupted"])
        if together := [task for task in tasks if job.run.tasks[task.id].place != "alone"]:
            undo_interrupted(job, together, is_forced)
        for task in (task for task in tasks if task not in together):
            failure = finish_interrupted_attempt(job, task, _list_checks(job, phase, task), is_forced)
            report_attempt(job, phase, task, failure)
    remove_worktrees(job)


def _sync_task_records(job: Job, phase: Phase, tasks: list[Task]) -> None:
    """Give each task a record, and drop unfinished ones that the phase no longer has, as after a fan-out."""
    records = job.run.tasks
    names = [task.id for task in tasks]
    for name, record in list(records.items()):
        if record.phase == phase.id and name not in names and record.state != "complete":
            job.drop_task(name)
    records |= {name: TaskRecord(phase.id) for name in names if name not in records}
    order = {each.id: index for index, each in enumerate(job.plan.phases)}
    in_order = sorted(records, key=lambda name: order.get(records[name].phase, -1))
    job.run.tasks = {name: records[name] for name in in_order}


def _list_checks(job: Job, phase: Phase, task: Task) -> Checks:
    """The task's checks. The phase's last task also gets the validators, so failing work is never committed."""
    waiting = [each.id for each in phase.tasks if job.run.tasks[each.id].state != "complete"]
    validators = job.plan.validators_after(phase) if waiting == [task.id] else []
    return [*(("check", check) for check in task.checks), *validators]


def _run_tasks(job: Job, phase: Phase, tasks: list[Task]) -> None:
    """The tasks that can run at once go first, and then the others take turns."""
    has_git = bool(read_head(job.root))
    places = {task.id: choose_place(phase, task, has_git, job.run.options.jobs) for task in tasks}
    together = [task for task in tasks if phase.is_parallel and places[task.id] != "alone"]
    merge_finished(job, tasks)  # what was left unmerged when the run stopped
    _run_together(job, phase, together, places)
    for task in tasks:
        if places[task.id] == "alone":
            _run_alone(job, phase, task)
        else:
            _run_together(job, phase, [task], places)


def _run_together(job: Job, phase: Phase, tasks: list[Task], places: Mapping[str, Place]) -> None:
    while any(job.run.tasks[task.id].state != "complete" for task in tasks):
        run_at_once(job, phase, tasks, places)
        merge_finished(job, tasks)
        require_attempt_left(job, tasks)


def _run_alone(job: Job, phase: Phase, task: Task) -> None:
    merge_finished(job, [task])
    while job.run.tasks[task.id].state != "complete":
        require_attempt_left(job, [task])
        executor, prompt = prepare_attempt(job, phase, task, find_users_edits(job))
        report_attempt(job, phase, task, attempt_task(job, task, executor, prompt, _list_checks(job, phase, task)))


def _run_remaining_validators(job: Job, phase: Phase) -> None:
    """Run the validators that did not run with a task, as in a phase that has no tasks."""
    for name, check in job.plan.validators_after(phase):
        key = f"{phase.id}/{name}"
        if key not in job.run.passed:
            if failure := run_standalone_check(job, name, check, job.run.folder / "gates" / key.replace(" ", "-")):
                run_logs.log_failure(job, f"Phase {phase.id}", failure)
                raise Halt(failure.detail)
            job.run.passed.append(key)


def _pass_gate(job: Job, phase: Phase, gate: Gate, tasks: list[Task]) -> bool:
    """False if tasks were queued again."""
    run = job.run
    key = f"{phase.id}/{gate.name}"
    if key in run.passed:  # by the maintainer's word; other gates are asked anew each time
        return True
    if gate.kind == "pause":
        if not job.maintainer.agrees(f"Wave {phase.id} is done. Does `{gate.name}` hold?"):
            run.gate = key
            raise Halt(f"wave {phase.id} waits for you to confirm `{gate.name}`", "paused")
        run_logs.approve_gate(job, key)
        return True
    blamed, problem = _run_gate(job, key, gate, tasks)
    job.maintainer.tell([f"  gate {gate.name}: ", Styled("failed", "red") if problem else Styled("passed", "green")])
    if not problem:
        return True
    run_logs.log_failure(job, f"Wave {phase.id}", Failure(gate.name, problem))
    if phase.on_gate_failure == "continue":
        job.note(f"wave {phase.id} went on, although {shorten_text(problem, 300)}")
        return True
    if phase.on_gate_failure == "escalate" or phase.id in run.redispatched or not blamed:
        run.gate = key
        raise Halt(f"wave {phase.id} stopped: {problem}")
    run.redispatched.append(phase.id)
    for record in (run.tasks[task.id] for task in blamed):
        record.state, record.failures, record.last_failure = "queued", 0, problem
    save_run(run)
    return False


def _run_gate(job: Job, key: str, gate: Gate, tasks: list[Task]) -> tuple[list[Task], str]:
    """The tasks to blame and the problem; both are empty if the gate passes."""
    if gate.command:
        check = Check(gate.command, _GATE_SECONDS)
        failure = run_standalone_check(job, f"gate {gate.name}", check, job.run.folder / "gates" / key, tasks)
        return (tasks, failure.detail) if failure else ([], "")
    faults = list(BUILT_IN[gate.name].find_faults(job, tasks))
    if not faults:
        return [], ""
    lines = [f"the gate {gate.name} failed", *(f"{task.id}: {problem}" for task, problem in faults[:20])]
    return [task for task, _ in faults], "\n".join(lines)
