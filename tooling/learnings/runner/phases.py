"""One phase or wave: its tasks with their escalation, then its validators and gates."""

from learnings.base.screen import Styled
from learnings.base.text import plural, shorten
from learnings.runner import learning
from learnings.runner.attempt import INTERRUPTED, Checks, attempt, finish_interrupted
from learnings.runner.checks import run_alone
from learnings.runner.gates import BUILT_IN
from learnings.runner.job import SECURITY, Failure, Halt, Job
from learnings.runner.ownership import require_undeclared, users_edits
from learnings.runner.plan import Check, Gate, Phase, Task
from learnings.runner.prompt import build_prompt
from learnings.runner.routing import Executor
from learnings.runner.store import TaskRecord, save
from learnings.runner.waves import tasks_of

PRIMARY_ATTEMPTS = 2
_GATE_SECONDS = 1800


def run_phase(job: Job, phase: Phase) -> None:
    run = job.run
    if phase.id in run.passed and all(run.tasks[task.id].state == "complete" for task in phase.tasks):
        return
    name = f"Wave {phase.id}" if job.plan.kind == "playbook" else f"Stage {phase.stage}, phase {phase.id}"
    job.maintainer.tell([Styled(name, "bold")])
    tasks = tasks_of(job, phase)
    _list_verifications(job, phase, tasks)
    while True:
        for task in tasks:
            _run_task(job, phase, task)
        _validate_alone(job, phase)
        # A person is asked only once the rest has passed.
        if all(_pass_gate(job, phase, gate, tasks) for gate in sorted(phase.gates, key=lambda g: g.kind == "pause")):
            break
    run.passed.append(phase.id)
    save(run)


def finish_interrupted_task(job: Job, is_forced: bool) -> None:
    """Before anything else changes the folder."""
    begun = {name: each.phase for name, each in job.run.tasks.items() if each.state in ("running", "checking")}
    for phase in (phase for phase in job.plan.phases if phase.id in begun.values()):
        for task in (task for task in tasks_of(job, phase) if task.id in begun):
            job.maintainer.tell([f"  {task.id}: picking up where it was interrupted"])
            _report(job, phase, task, finish_interrupted(job, task, _checks(job, phase, task), is_forced))


def _list_verifications(job: Job, phase: Phase, tasks: list[Task]) -> None:
    records, names = job.run.tasks, [task.id for task in tasks]
    for name in [name for name, each in records.items() if each.phase == phase.id and name not in names]:
        if records[name].state != "complete":
            del records[name]
    records |= {name: TaskRecord(phase.id) for name in names if name not in records}
    order = {each.id: index for index, each in enumerate(job.plan.phases)}
    job.run.tasks = dict(sorted(records.items(), key=lambda item: order.get(item[1].phase, -1)))


def _checks(job: Job, phase: Phase, task: Task) -> Checks:
    """The last task answers for the validators, so that work which fails them is never committed."""
    waiting = [each.id for each in phase.tasks if job.run.tasks[each.id].state != "complete"]
    validators = job.plan.validators_after(phase) if waiting == [task.id] else []
    return [*(("check", check) for check in task.checks), *validators]


def ladder(executors: list[Executor], most_attempts: int) -> list[Executor]:
    usual = [executors[0]] * PRIMARY_ATTEMPTS + executors[1:]
    return (usual + [executors[-1]] * most_attempts)[:most_attempts] if most_attempts else usual


def _run_task(job: Job, phase: Phase, task: Task) -> None:
    record, steps = job.run.tasks[task.id], ladder(job.executors[task.alias], job.run.options.most_attempts)
    while record.state != "complete":
        if record.failures >= len(steps):
            record.state = "failed"
            raise Halt(f"task {task.id} failed {plural(record.failures, 'time')}. Last time, {record.last_failure}")
        require_undeclared([task], edits := users_edits(job))
        executor, is_fallback = steps[record.failures], steps[record.failures].agent != steps[0].agent
        who = f"{'escalating to ' * is_fallback}{executor.agent} ({executor.tier})"
        job.maintainer.tell([f"  {task.id}: {who}", Styled(f", attempt {record.failures + 1} of {len(steps)}", "dim")])
        prompt = build_prompt(job, phase, task, executor, edits)
        _report(job, phase, task, attempt(job, task, executor, prompt, _checks(job, phase, task)))


def _report(job: Job, phase: Phase, task: Task, failure: Failure | None) -> None:
    record = job.run.tasks[task.id]
    if not failure:
        job.maintainer.tell(["    ", Styled("done:", "green"), f" {shorten(record.summary, 100)}"])
        if all(job.run.tasks[each.id].state == "complete" for each in phase.tasks):
            job.run.passed += [f"{phase.id}/{name}" for name, _ in job.plan.validators_after(phase)]
        learning.log_decisions(job, task)
    elif failure is not INTERRUPTED:
        job.maintainer.tell(["    ", Styled("failed:", "red"), f" {shorten(failure.headline, 200)}"])
        learning.log_failure(job, f"Task {task.id}", failure)
        if failure.kind in SECURITY:
            record.state = "failed"
            raise Halt(f"task {task.id} was stopped: {record.last_failure}", "security")
    job.stop_if_asked()


def _validate_alone(job: Job, phase: Phase) -> None:
    """Validators that no task has answered for, as in a phase that has none."""
    for name, check in job.plan.validators_after(phase):
        if (key := f"{phase.id}/{name}") not in job.run.passed:
            if failure := run_alone(job, name, check, job.run.folder / "gates" / key.replace(" ", "-")):
                learning.log_failure(job, f"Phase {phase.id}", failure)
                raise Halt(failure.detail)
            job.run.passed.append(key)


def _pass_gate(job: Job, phase: Phase, gate: Gate, tasks: list[Task]) -> bool:
    """False if tasks were queued again."""
    run, key = job.run, f"{phase.id}/{gate.name}"
    if key in run.passed:  # by the maintainer's word; other gates are asked anew each time
        return True
    if gate.kind == "pause":
        if not job.maintainer.agrees(f"Wave {phase.id} is done. Does `{gate.name}` hold?"):
            run.gate = key
            raise Halt(f"wave {phase.id} waits for you to confirm `{gate.name}`", "paused")
        learning.approve(job, key)
        return True
    blamed, problem = _faults(job, key, gate, tasks)
    job.maintainer.tell([f"  gate {gate.name}: ", Styled("failed", "red") if problem else Styled("passed", "green")])
    if not problem:
        return True
    learning.log_failure(job, f"Wave {phase.id}", Failure(gate.name, problem))
    if phase.on_gate_failure == "continue":
        job.note(f"wave {phase.id} went on, although {shorten(problem, 300)}")
        return True
    if phase.on_gate_failure == "escalate" or phase.id in run.redispatched or not blamed:
        run.gate = key
        raise Halt(f"wave {phase.id} stopped: {problem}")
    run.redispatched.append(phase.id)
    for record in (run.tasks[task.id] for task in blamed):
        record.state, record.failures, record.last_failure = "queued", 0, problem
    save(run)
    return False


def _faults(job: Job, key: str, gate: Gate, tasks: list[Task]) -> tuple[list[Task], str]:
    if gate.command:
        check = Check(gate.command, _GATE_SECONDS)
        failure = run_alone(job, f"gate {gate.name}", check, job.run.folder / "gates" / key, tasks)
        return (tasks, failure.detail) if failure else ([], "")
    faults = list(BUILT_IN[gate.name][0](job, tasks))
    lines = [f"the gate {gate.name} failed", *(f"{task.id}: {problem}" for task, problem in faults[:20])]
    return [task for task, _ in faults], "\n".join(lines) if faults else ""
