"""Plans and runs, as data and for a terminal."""

from collections.abc import Iterator
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, shorten_text
from learnings.extras.prd.escalation import build_ladder
from learnings.extras.prd.placing import choose_place, describe_places
from learnings.extras.prd.plan import Phase, Plan, Task
from learnings.extras.prd.routing import Executor, list_executors
from learnings.extras.prd.store import JOBS, Attempt, Run, serialise_run
from learnings.logs.workspace import Workspace

Data = dict[str, Any]
_STYLES = {"complete": "green", "completed": "green", "failed": "red", "halted": "red", "security": "red"}
_GATES = {"built-in": "built-in check", "command": "command", "pause": "pauses for you"}


def describe_size(plan: Plan) -> str:
    """Such as "2 stages, 3 phases, 5 tasks"."""
    tasks = format_count(sum(len(phase.tasks) for phase in plan.chosen), "task")
    if plan.kind == "playbook":
        more = ", and more for each finding" if any(phase.fan_out for phase in plan.chosen) else ""
        return f"{format_count(len(plan.chosen), 'wave')}, {tasks}{more}"
    stages = format_count(len({phase.stage for phase in plan.chosen}), "stage")
    return f"{stages}, {format_count(len(plan.chosen), 'phase')}, {tasks}"


def plan_as_json(
    plan: Plan, workspace: Workspace, most_attempts: int = 0, has_git: bool = False, jobs: int = JOBS
) -> Data:
    """The plan for --json and for display. A missing agent is listed as an obstacle; only a run refuses it."""
    routes: dict[str, list[Executor]] = {}
    obstacles = []
    for name in plan.used_aliases:
        try:
            routes[name] = list_executors(workspace, plan, name)
        except LearningsError as error:
            obstacles.append(error.message)
    ladders = [
        (task.alias, build_ladder(routes[task.alias], task, most_attempts))
        for task in plan.tasks
        if task.alias in routes
    ]
    executors = dict.fromkeys((each.agent, each.shown_command) for _, steps in ladders for each in steps)
    commands = [{"for": f"agent {agent}", "run": command, "in": "."} for agent, command in executors]
    commands += [{"for": name, "run": check.command, "in": check.folder} for name, check in plan.checks()]
    return {
        "title": plan.title,
        "kind": plan.kind,
        "size": describe_size(plan),
        "request": plan.request or None,
        "phases": [_phase_as_json(phase, has_git, jobs) for phase in plan.chosen],
        "attempts": {name: [f"{each.agent} ({each.tier})" for each in steps] for name, steps in ladders},
        "commands": commands,
        "obstacles": list(dict.fromkeys(obstacles)),
        "warnings": [each._asdict() for each in plan.warnings],
    }


def _phase_as_json(phase: Phase, has_git: bool, jobs: int) -> Data:
    return {
        "id": phase.id,
        "stage": phase.stage,
        "note": describe_places(phase, has_git, jobs) or None,
        "lenses": phase.fan_out and list(phase.fan_out.lenses),
        "validator": phase.validator and phase.validator.command,
        "gates": [gate._asdict() for gate in phase.gates],
        "tasks": [_task_as_json(task, choose_place(phase, task, has_git, jobs)) for task in phase.known_tasks],
    }


def _task_as_json(task: Task, place: str) -> Data:
    paths = {"reads": task.reads, "produces": task.claims, "contract": task.contract or None}
    how = {"executor": task.alias, "model": task.model or None, "effort": task.effort or None, "place": place}
    return {"id": task.id, "text": task.text, **how, **paths}


def format_plan(data: Data) -> Iterator[Line | str]:
    yield [Styled(data["title"], "bold"), f": {data['size']}, in {data['cwd']}"]
    for phase in data["phases"]:
        name = f"Wave {phase['id']}" if data["kind"] == "playbook" else f"Stage {phase['stage']}, phase {phase['id']}"
        yield ["\n", Styled(name, "bold"), Styled(f" ({phase['note']})" if phase["note"] else "", "dim")]
        for task in phase["tasks"]:
            without_contract = "no contract" if data["kind"] == "playbook" else task["text"]
            what = task["contract"] or without_contract
            yield "  " + shorten_text(f"{task['id']} [{task['executor']}] {what}", measure_terminal() - 2)
            where = ", in a worktree" if task["place"] == "worktree" else ""
            yield [Styled(f"    may change {', '.join(task['produces']) or 'nothing'}{where}", "dim")]
            if choices := [f"{key} {task[key]}" for key in ("model", "effort") if task[key]]:
                yield [Styled(f"    with {' and '.join(choices)}", "dim")]
        if phase["lenses"]:
            yield f"    once for each finding and lens: {', '.join(phase['lenses'])}"
        yield from (f"  gate {gate['name']}: {_GATES[gate['kind']]}" for gate in phase["gates"])
    if data["attempts"]:
        yield ["\n", Styled("Attempts", "bold")]
        yield from (f"  {alias}: {', then '.join(steps)}" for alias, steps in data["attempts"].items())
    yield from format_commands(data["commands"])
    if data["request"]:
        yield f"\nSuccess resolves {data['request']}."
    for text in data["obstacles"]:
        yield ["\n", Styled("Cannot run yet: ", "yellow"), text]


def format_commands(commands: list[Data]) -> Iterator[Line | str]:
    yield ["\n", Styled("Commands" if commands else "No shell commands", "bold")]
    for command in commands:
        place = "" if command["in"] == "." else f", in {command['in']}"
        yield [Styled(f"  {command['for']}{place}", "dim")]
        yield "    $ " + command["run"].replace("\n", "\n      ")


def sum_costs(run: Run) -> dict[str, Data]:
    """Attempts, seconds, tokens and price, by tier. What no executor reported is None, not zero."""
    tiers: dict[str, list[Attempt]] = {}
    for task in run.tasks.values():
        for attempt in task.attempts:
            tiers.setdefault(attempt.tier, []).append(attempt)
    return {
        tier: {
            "attempts": len(attempts),
            "seconds": round(sum(each.seconds for each in attempts), 1),
            "tokens": _sum_known([each.tokens for each in attempts]),
            "usd": _sum_known([each.cost for each in attempts]),
            "unpriced": sum(each.cost is None for each in attempts),
        }
        for tier, attempts in tiers.items()
    }


def _sum_known(amounts: list[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 6) if known else None


def run_as_json(run: Run) -> Data:
    return serialise_run(run) | {"costs": sum_costs(run), "folder": str(run.folder)}


def format_run(run: Run) -> Iterator[Line | str]:
    yield [Styled(f"Run {run.id}", "bold"), f" of {run.title}: ", _style_state(run.status)]
    width = max(map(len, run.tasks), default=0)
    for name, task in run.tasks.items():
        is_cut_off = task.state in ("running", "checking") and run.status != "running"
        tries = "; ".join(f"{each.agent}: {each.outcome}" for each in task.attempts).replace(": running", ": begun")
        state = "cut off" if is_cut_off else task.state
        yield [f"  {name:<{width}}  ", _style_state(state), f"{' ' * (10 - len(state))}{tries}".rstrip()]
        yield from (f"    unresolved: {text}" for text in task.unresolved)
    for tier, cost in sum_costs(run).items():
        yield f"Cost, {tier} tier: {_format_cost(cost)}"
    yield from (f"Note: {note}" for note in run.notes)
    if run.reason:
        headline, *details = run.reason.splitlines()
        yield [Styled(f"Why: {headline}", "yellow")]
        yield from (f"  {line[:400]}" for line in details[-15:])
    yield [Styled(f"Prompts, replies and diffs: {run.folder}", "dim")]
    if run.status not in ("completed", "running") and run.source:
        yield _format_next_step(run)


def _format_next_step(run: Run) -> str:
    """How to resume a stopped run, and how to pass the gate at which it stopped."""
    resume = f"learnings prd resume {run.id}"
    approve = f"{resume} --approve {run.gate_name}"
    if run.status == "paused":
        return f"If it holds: {approve}" if run.gate else ""
    if run.gate:
        return f"Carry on: {resume}\nOr waive it: {approve}"
    return f"Carry on: {resume}"


def format_price(usd: float | None) -> str:
    return "price not reported" if usd is None else f"${usd:.4f}"


def _format_cost(cost: Data) -> str:
    price = format_price(cost["usd"])
    if cost["usd"] is not None and cost["unpriced"]:
        price += f", and {cost['unpriced']} not priced"
    tokens = [] if cost["tokens"] is None else [format_count(int(cost["tokens"]), "token")]
    return ", ".join([format_count(cost["attempts"], "attempt"), f"{cost['seconds']:.0f} s", *tokens, price])


def _style_state(state: str) -> Styled:
    return Styled(state, _STYLES.get(state, "yellow"))


def format_run_row(run: Run) -> Line:
    done = f"{sum(task.state == 'complete' for task in run.tasks.values())}/{len(run.tasks)}"
    gap = " " * (11 - len(run.status))
    when = run.started[:16].replace("T", " ")
    return [
        f"{run.id}  {when}  ",
        _style_state(run.status),
        f"{gap} {done:>5}  {shorten_text(run.title, measure_terminal() - 52)}",
    ]
