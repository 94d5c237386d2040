"""Plans and runs, as data and for a terminal."""

from collections.abc import Iterator
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.screen import Line, Styled, columns
from learnings.base.text import plural, shorten
from learnings.logs.workspace import Workspace
from learnings.runner.phases import ladder
from learnings.runner.plan import Phase, Plan, Task
from learnings.runner.routing import Executor, executors_of
from learnings.runner.store import Attempt, Run, as_data

Data = dict[str, Any]
_STYLES = {"complete": "green", "completed": "green", "failed": "red", "halted": "red", "security": "red"}
_GATES = {"built-in": "built-in check", "command": "command", "pause": "pauses for you"}


def size_of(plan: Plan) -> str:
    tasks = plural(sum(len(phase.tasks) for phase in plan.chosen), "task")
    if plan.kind == "playbook":
        fanned = any(phase.fan_out for phase in plan.chosen)
        return f"{plural(len(plan.chosen), 'wave')}, {tasks}" + ", and more for each finding" * fanned
    stages = plural(len({phase.stage for phase in plan.chosen}), "stage")
    return f"{stages}, {plural(len(plan.chosen), 'phase')}, {tasks}"


def plan_data(plan: Plan, workspace: Workspace, most_attempts: int = 0) -> Data:
    """An agent that is missing is named here, and refused only by a run."""
    routes: dict[str, list[Executor]] = {}
    obstacles = []
    for name in dict.fromkeys(task.alias for task in plan.tasks):
        try:
            routes[name] = ladder(executors_of(workspace, plan, name), most_attempts)
        except LearningsError as error:
            obstacles.append(error.message)
    executors = {each.agent: each.shown_command for steps in routes.values() for each in steps}
    commands = [{"for": f"agent {agent}", "run": command, "in": "."} for agent, command in executors.items()]
    commands += [{"for": name, "run": check.command, "in": check.folder} for name, check in plan.checks()]
    return {
        "title": plan.title,
        "kind": plan.kind,
        "size": size_of(plan),
        "request": plan.request or None,
        "phases": [_phase_data(phase) for phase in plan.chosen],
        "attempts": {name: [f"{each.agent} ({each.tier})" for each in steps] for name, steps in routes.items()},
        "commands": commands,
        "obstacles": list(dict.fromkeys(obstacles)),
        "warnings": [each._asdict() for each in plan.warnings],
    }


def _phase_data(phase: Phase) -> Data:
    return {
        "id": phase.id,
        "stage": phase.stage,
        "note": "`parallel` runs in sequence for now" if phase.is_parallel else None,
        "lenses": phase.fan_out and list(phase.fan_out.lenses),
        "validator": phase.validator and phase.validator.command,
        "gates": [gate._asdict() for gate in phase.gates],
        "tasks": list(map(_task_data, phase.known_tasks)),
    }


def _task_data(task: Task) -> Data:
    paths = {"reads": task.reads, "produces": task.claims, "contract": task.contract or None}
    return {"id": task.id, "text": task.text, "executor": task.alias, **paths}


def plan_lines(data: Data) -> Iterator[Line | str]:
    yield [Styled(data["title"], "bold"), f": {data['size']}, in {data['cwd']}"]
    for phase in data["phases"]:
        name = f"Wave {phase['id']}" if data["kind"] == "playbook" else f"Stage {phase['stage']}, phase {phase['id']}"
        yield ["\n", Styled(name, "bold"), Styled(f" ({phase['note']})" if phase["note"] else "", "dim")]
        for task in phase["tasks"]:
            what = task["contract"] or ("no contract" if data["kind"] == "playbook" else task["text"])
            yield "  " + shorten(f"{task['id']} [{task['executor']}] {what}", columns() - 2)
            yield [Styled(f"    may change {', '.join(task['produces']) or 'nothing'}", "dim")]
        if phase["lenses"]:
            yield f"    once for each finding and lens: {', '.join(phase['lenses'])}"
        yield from (f"  gate {gate['name']}: {_GATES[gate['kind']]}" for gate in phase["gates"])
    if data["attempts"]:
        yield ["\n", Styled("Attempts", "bold")]
        yield from (f"  {alias}: {', then '.join(steps)}" for alias, steps in data["attempts"].items())
    yield from commands_shown(data["commands"])
    if data["request"]:
        yield f"\nSuccess resolves {data['request']}."
    for text in data["obstacles"]:
        yield ["\n", Styled("Cannot run yet: ", "yellow"), text]


def commands_shown(commands: list[Data]) -> Iterator[Line | str]:
    yield ["\n", Styled("Commands" if commands else "No shell commands", "bold")]
    for command in commands:
        yield [Styled(f"  {command['for']}" + f", in {command['in']}" * (command["in"] != "."), "dim")]
        yield "    $ " + command["run"].replace("\n", "\n      ")


def costs(run: Run) -> dict[str, Data]:
    """By tier. What no executor reported is None, not zero."""
    tiers: dict[str, list[Attempt]] = {}
    for attempt in (attempt for task in run.tasks.values() for attempt in task.attempts):
        tiers.setdefault(attempt.tier, []).append(attempt)
    return {
        tier: {
            "attempts": len(attempts),
            "seconds": round(sum(each.seconds for each in attempts), 1),
            "tokens": _total([each.tokens for each in attempts]),
            "usd": _total([each.cost for each in attempts]),
            "unpriced": sum(each.cost is None for each in attempts),
        }
        for tier, attempts in tiers.items()
    }


def _total(amounts: list[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 6) if known else None


def run_data(run: Run) -> Data:
    return as_data(run) | {"costs": costs(run), "folder": str(run.folder)}


def run_lines(run: Run) -> Iterator[Line | str]:
    yield [Styled(f"Run {run.id}", "bold"), f" of {run.title}: ", _styled(run.status)]
    width = max(map(len, run.tasks), default=0)
    for name, task in run.tasks.items():
        is_cut_off = task.state in ("running", "checking") and run.status != "running"
        tries = "; ".join(f"{each.agent}: {each.outcome}" for each in task.attempts).replace(": running", ": begun")
        state = "cut off" if is_cut_off else task.state
        yield [f"  {name:<{width}}  ", _styled(state), f"{' ' * (10 - len(state))}{tries}".rstrip()]
        yield from (f"    unresolved: {text}" for text in task.unresolved)
    for tier, cost in costs(run).items():
        yield f"Cost, {tier} tier: {_cost(cost)}"
    yield from (f"Note: {note}" for note in run.notes)
    if lines := run.reason.splitlines():
        yield [Styled(f"Why: {lines[0]}", "yellow")]
        yield from (f"  {line[:400]}" for line in lines[1:][-15:])
    yield [Styled(f"Prompts, replies and diffs: {run.folder}", "dim")]
    if run.status not in ("completed", "running") and run.source:
        yield f"Carry on: learnings prd resume {run.id}" * (run.status != "paused") + _approving(run)


def _approving(run: Run) -> str:
    command = f"learnings prd resume {run.id} --approve {run.gate.partition('/')[2]}"
    return "" if not run.gate else f"If it holds: {command}" if run.status == "paused" else f"\nOr waive it: {command}"


def _cost(cost: Data) -> str:
    price = "price not reported" if cost["usd"] is None else f"${cost['usd']:.4f}"
    price += f", and {cost['unpriced']} not priced" * bool(cost["usd"] is not None and cost["unpriced"])
    tokens = [] if cost["tokens"] is None else [plural(int(cost["tokens"]), "token")]
    return ", ".join([plural(cost["attempts"], "attempt"), f"{cost['seconds']:.0f} s", *tokens, price])


def _styled(state: str) -> Styled:
    return Styled(state, _STYLES.get(state, "yellow"))


def listing_line(run: Run) -> Line:
    done = f"{sum(task.state == 'complete' for task in run.tasks.values())}/{len(run.tasks)}"
    gap = " " * (11 - len(run.status))
    when = run.started[:16].replace("T", " ")
    return [f"{run.id}  {when}  ", _styled(run.status), f"{gap} {done:>5}  {shorten(run.title, columns() - 52)}"]
