"""Read a playbook in the format of foundry-core, as a plan."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.secrets import find_secrets
from learnings.base.text import one_line
from learnings.contracts.catalogue import contract_name
from learnings.contracts.handoffs import handoff_file
from learnings.logs.workspace import Workspace
from learnings.runner import shipped
from learnings.runner.gates import BUILT_IN
from learnings.runner.located import ID, Complaints, Value, read_yaml
from learnings.runner.plan import GATE_POLICIES, FanOut, Gate, Phase, Plan, Task
from learnings.runner.prd import check_unique
from learnings.runner.routing import DEFAULT, alias_named, bad_setting

_PLACEHOLDER = r"\{\{\s*([\w.-]+)\s*\}\}"
_SHAPES = ("parallel", "sequential", "parallel_per_finding")


class _Wave(NamedTuple):
    """What a wave's tasks have in common."""

    id: str
    description: str
    workspace: Workspace
    produces: tuple[str, ...]


def parse_playbook(
    text: str, complaints: Complaints, workspace: Workspace, values: Mapping[str, str], produces: tuple[str, ...]
) -> Plan | None:
    if (root := read_yaml(text, "the playbook", 1, complaints)) is None:
        return None
    _fill(root, values)
    keys = root.fields(["id", "waves"], ["description", "goal", "escalate_to_user", "notes", "resolves"])
    phases: list[Phase] = []
    for item in keys["waves"].items():
        phases.append(_phase(item, phases, workspace, produces))
    if keys["waves"] and not phases:
        keys["waves"].error("there is no wave; add one")
    check_unique([(phase.id, phase.line) for phase in phases], "wave", complaints)
    check_unique([(task.id, task.line) for phase in phases for task in phase.tasks], "task", complaints)
    names = [*workspace.settings.runner.aliases, *(task.alias for phase in phases for task in phase.known_tasks)]
    stops = [f"Stop and report `blocked` if {case}." for case in keys["escalate_to_user"].texts()]
    return Plan(
        title=keys["id"].text(),
        objective=keys["goal"].text() or keys["description"].text(),
        aliases={name: alias_named(workspace, name) for name in dict.fromkeys(names)},
        phases=tuple(phases),
        notes=(*keys["notes"].texts(), *stops),
        request=keys["resolves"].text(),
        kind="playbook",
    )


def _fill(root: Value, values: Mapping[str, str]) -> None:
    """After parsing, so that a value stays text whatever it holds."""
    used = set()
    for scalar in root.scalars():
        assert scalar.node
        for name in re.findall(_PLACEHOLDER, scalar.node.value):
            used.add(name)
            if name not in values:
                scalar.error(f"{{{{{name}}}}} has no value; give it one with --set {name}=VALUE")
        scalar.node.value = re.sub(_PLACEHOLDER, lambda match: values.get(match[1], match[1]), scalar.node.value)
    for name in values.keys() - used:
        root.error(f"--set {name} fills nothing; the placeholders are {', '.join(sorted(used)) or 'none'}")


def _phase(item: Value, earlier: list[Phase], workspace: Workspace, produces: tuple[str, ...]) -> Phase:
    keys = item.fields(["id"], ["description", "inputs_from", "gate", "on_gate_failure", *_SHAPES])
    name = keys["id"].identifier()
    wave = _Wave(name if re.fullmatch(ID, name) else "wave", keys["description"].text(), workspace, produces)
    inputs = keys["inputs_from"].texts()
    for source in set(inputs) - {phase.id for phase in earlier}:
        keys["inputs_from"].error(f"no earlier wave is called {source}")
    if len(shapes := [shape for shape in _SHAPES if keys[shape].items()]) != 1:
        item.error(f"wave {name} needs exactly one of {', '.join(_SHAPES)}")
    fan_out = _fan_out(keys[_SHAPES[2]], wave) if keys[_SHAPES[2]] else None
    if fan_out and not inputs:
        item.error(f"wave {name} needs `inputs_from:`, the wave whose findings it verifies")
    tasks = tuple(_tasks([*keys["parallel"].items(), *keys["sequential"].items()], wave))
    policy = keys["on_gate_failure"].choice(GATE_POLICIES, GATE_POLICIES[0])
    is_parallel = shapes != ["sequential"]
    phase = Phase(name, len(earlier) + 1, tasks, None, (), policy, inputs, fan_out, is_parallel, item.line)
    return phase._replace(gates=tuple(_gates(keys["gate"], phase, workspace)))


def _tasks(items: list[Value], wave: _Wave) -> Iterator[Task]:
    turns: Counter[str] = Counter()
    for item in items:
        keys = item.fields(["agent"], ["contract", "isolation", "description", "reads"])
        task = _task(keys, wave, _contract(keys["contract"]))
        turns[task.id] += 1
        name = task.id + f"-{turns[task.id]}" * (turns[task.id] > 1)
        if keys["isolation"].choice(["none", "worktree"]) == "worktree":
            item.complaints.warn(item.line, "`isolation: worktree` has no effect: tasks take turns in the one folder")
        handoff = handoff_file(wave.id, name)
        handoff = handoff if task.contract else handoff.removesuffix(".json") + ".md"
        yield task._replace(id=f"{wave.id}-{name}", handoff=handoff)


def _fan_out(value: Value, wave: _Wave) -> FanOut:
    keys = value.fields(["agent", "lenses"], ["model", "effort", "description", "reads"])
    for key in (keys[name] for name in ("model", "effort") if keys[name]):
        value.complaints.warn(key.line, f"`{key.name}` has no effect: the agent's alias in the settings decides")
    if not (lenses := tuple(dict.fromkeys(keys["lenses"].texts()))) and keys["lenses"]:
        keys["lenses"].error("name at least one lens")
    task = _task(keys, wave, "finding.v1")
    return FanOut(task._replace(id=f"{wave.id}-{task.id}", handoff=handoff_file(wave.id, "FINDING-LENS")), lenses)


def _task(keys: dict[str, Value], wave: _Wave, contract: str) -> Task:
    agent, workspace = keys["agent"].text(), wave.workspace
    name = re.sub(r"[^a-z0-9_]+", "-", agent.lower()).strip("-")[:60] or "agent"
    text = "\n".join(filter(None, [f"You are the {agent} in the wave `{wave.id}`.", wave.description]))
    text = "\n".join(filter(None, [text, keys["description"].text()]))
    role = shipped.text_named(workspace, "agents", name) if name in shipped.available(workspace, "agents") else ""
    reads, line = keys["reads"].paths(), keys["agent"].line
    return Task(name, text, _alias(workspace, agent), reads, wave.produces, contract=contract, role=role, line=line)


def _alias(workspace: Workspace, agent: str) -> str:
    mapped = workspace.settings.runner.agents
    alias = mapped.get(key := agent if agent in mapped else DEFAULT, DEFAULT)
    if not (alias and isinstance(alias, str)):
        raise bad_setting(workspace, f"agents.{key}", "the name of an alias")
    return alias


def _contract(value: Value) -> str:
    try:
        return contract_name(value.text()) if value else ""
    except LearningsError as error:
        value.error(error.message)
        return ""


def _gates(value: Value, phase: Phase, workspace: Workspace) -> Iterator[Gate]:
    contracts = {task.contract for task in phase.known_tasks} - {""}
    for name, switch in value.pairs().items():
        if not re.fullmatch(r"\w[\w-]{0,99}", name) or switch.text().lower() not in ("true", "false"):
            switch.error("write a gate as `its_name: true`; its command belongs under runner.gates in the settings")
        elif switch.text().lower() == "true":
            gate = _gate(workspace, name)
            if gate.kind == "built-in" and not contracts.intersection(BUILT_IN[name][1] or contracts):
                value.complaints.warn(switch.line, f"no hand-off here can show `{name}`, so you will be asked")
                gate = Gate(name, "pause")
            yield gate


def _gate(workspace: Workspace, name: str) -> Gate:
    """One that nothing can check is put to the maintainer, never passed unseen."""
    command = workspace.settings.runner.gates.get(name, "")
    if not isinstance(command, str) or find_secrets(command):
        raise bad_setting(workspace, f"gates.{name}", "a shell command in quotes, with no secret in it, or `pause`")
    if one_line(command) not in ("", "pause"):
        return Gate(name, "command", command)
    return Gate(name, "built-in" if name in BUILT_IN and not command else "pause")
