"""Read a playbook in the format of foundry-core, as a plan."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.secrets import find_secrets
from learnings.base.text import collapse_whitespace
from learnings.extras.contracts.catalogue import resolve_contract
from learnings.extras.contracts.handoffs import name_handoff_file
from learnings.extras.prd import library_files
from learnings.extras.prd.gates import BUILT_IN
from learnings.extras.prd.plan import GATE_POLICIES, FanOut, Gate, Phase, Plan, Task
from learnings.extras.prd.prd import check_unique
from learnings.extras.prd.routing import DEFAULT, find_alias, make_setting_error
from learnings.extras.prd.yaml_lines import ID, Complaints, Value, read_yaml
from learnings.logs.workspace import Workspace

_PLACEHOLDER = r"\{\{\s*([\w.-]+)\s*\}\}"  # {{ name }}
_SHAPES = ("parallel", "sequential", "parallel_per_finding")
_TASK_KEYS = ("description", "reads", "writes", "isolation", "model", "effort")


class _Wave(NamedTuple):
    """What a wave's tasks have in common."""

    id: str
    description: str
    workspace: Workspace
    produces: tuple[str, ...]


def parse_playbook(
    text: str, complaints: Complaints, workspace: Workspace, values: Mapping[str, str], produces: tuple[str, ...]
) -> Plan | None:
    root = read_yaml(text, "the playbook", 1, complaints)
    if root is None:
        return None
    _fill_placeholders(root, values)
    keys = root.fields(["id", "waves"], ["description", "goal", "escalate_to_user", "notes", "resolves"])
    phases: list[Phase] = []
    for item in keys["waves"].items():
        phases.append(_parse_wave(item, phases, workspace, produces))
    if keys["waves"] and not phases:
        keys["waves"].error("there is no wave; add one")
    check_unique([(phase.id, phase.line) for phase in phases], "wave", complaints)
    check_unique([(task.id, task.line) for phase in phases for task in phase.tasks], "task", complaints)
    names = [*workspace.settings.runner.aliases, *(task.alias for phase in phases for task in phase.known_tasks)]
    stops = [f"Stop and report `blocked` if {case}." for case in keys["escalate_to_user"].texts()]
    return Plan(
        title=keys["id"].text(),
        objective=keys["goal"].text() or keys["description"].text(),
        aliases={name: find_alias(workspace, name) for name in dict.fromkeys(names)},
        phases=tuple(phases),
        notes=(*keys["notes"].texts(), *stops),
        request=keys["resolves"].text(),
        kind="playbook",
    )


def _fill_placeholders(root: Value, values: Mapping[str, str]) -> None:
    """This follows parsing, so that a value stays text whatever it holds."""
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


def _parse_wave(item: Value, earlier: list[Phase], workspace: Workspace, produces: tuple[str, ...]) -> Phase:
    keys = item.fields(["id"], ["description", "inputs_from", "gate", "on_gate_failure", *_SHAPES])
    name = keys["id"].identifier()
    wave = _Wave(name if re.fullmatch(ID, name) else "wave", keys["description"].text(), workspace, produces)
    inputs = keys["inputs_from"].texts()
    for source in set(inputs) - {phase.id for phase in earlier}:
        keys["inputs_from"].error(f"no earlier wave is called {source}")
    shapes = [shape for shape in _SHAPES if keys[shape].items()]
    if len(shapes) != 1:
        item.error(f"wave {name} needs exactly one of {', '.join(_SHAPES)}")
    per_finding = keys["parallel_per_finding"]
    fan_out = _parse_fan_out(per_finding, wave) if per_finding else None
    if fan_out and not inputs:
        item.error(f"wave {name} needs `inputs_from:`, the wave whose findings it verifies")
    tasks = tuple(_parse_tasks([*keys["parallel"].items(), *keys["sequential"].items()], wave))
    policy = keys["on_gate_failure"].choice(GATE_POLICIES, GATE_POLICIES[0])
    phase = Phase(
        id=name,
        stage=len(earlier) + 1,
        tasks=tasks,
        on_gate_failure=policy,
        inputs_from=inputs,
        fan_out=fan_out,
        is_parallel=shapes != ["sequential"],
        line=item.line,
    )
    return phase._replace(gates=tuple(_parse_gates(keys["gate"], phase, workspace)))


def _parse_tasks(items: list[Value], wave: _Wave) -> Iterator[Task]:
    turns: Counter[str] = Counter()
    for item in items:
        keys = item.fields(["agent"], ["contract", *_TASK_KEYS])
        task = _parse_task(keys, wave, _parse_contract(keys["contract"]))
        turns[task.id] += 1
        name = f"{task.id}-{turns[task.id]}" if turns[task.id] > 1 else task.id
        handoff = name_handoff_file(wave.id, name)
        if not task.contract:
            handoff = handoff.removesuffix(".json") + ".md"
        yield task._replace(id=f"{wave.id}-{name}", handoff=handoff)


def _parse_fan_out(value: Value, wave: _Wave) -> FanOut:
    keys = value.fields(["agent", "lenses"], _TASK_KEYS)
    lenses = tuple(dict.fromkeys(keys["lenses"].texts()))
    if keys["lenses"] and not lenses:
        keys["lenses"].error("name at least one lens")
    task = _parse_task(keys, wave, "finding.v1")
    return FanOut(task._replace(id=f"{wave.id}-{task.id}", handoff=name_handoff_file(wave.id, "FINDING-LENS")), lenses)


def _parse_task(keys: dict[str, Value], wave: _Wave, contract: str) -> Task:
    agent, workspace = keys["agent"].text(), wave.workspace
    name = re.sub(r"[^a-z0-9_]+", "-", agent.lower()).strip("-")[:60] or "agent"
    sentences = [f"You are the {agent} in the wave `{wave.id}`.", wave.description, keys["description"].text()]
    text = "\n".join(filter(None, sentences))
    role = (
        library_files.read_library_text(workspace, "agents", name)
        if name in library_files.list_available(workspace, "agents")
        else ""
    )
    may_write = keys["writes"].choice(["true", "false"]) != "false"
    return Task(
        id=name,
        text=text,
        alias=_find_alias(workspace, agent),
        reads=keys["reads"].paths(),
        produces=wave.produces if may_write else (),
        contract=contract,
        role=role,
        line=keys["agent"].line,
        isolation=keys["isolation"].choice(["none", "worktree"]),
        model=_parse_word(keys["model"], "provider/model"),
        effort=_parse_word(keys["effort"], "high"),
    )


def _parse_word(value: Value, example: str) -> str:
    """The word goes on a command line, where it must not read as a flag."""
    word = value.text()
    if word and not re.fullmatch(r"\w[\w ./:@+\[\]-]*", word):
        value.error(f"{value.name} must be a name such as {example}, not {word!r}")
    return word


def _find_alias(workspace: Workspace, agent: str) -> str:
    mapped = workspace.settings.runner.agents
    key = agent if agent in mapped else DEFAULT
    alias = mapped.get(key, DEFAULT)
    if not (alias and isinstance(alias, str)):
        raise make_setting_error(workspace, f"agents.{key}", "the name of an alias")
    return alias


def _parse_contract(value: Value) -> str:
    try:
        return resolve_contract(value.text()) if value else ""
    except LearningsError as error:
        value.error(error.message)
        return ""


def _parse_gates(value: Value, phase: Phase, workspace: Workspace) -> Iterator[Gate]:
    contracts = {task.contract for task in phase.known_tasks} - {""}
    for name, switch in value.pairs().items():
        if not re.fullmatch(r"\w[\w-]{0,99}", name) or switch.text().lower() not in ("true", "false"):
            switch.error("write a gate as `its_name: true`; its command belongs under runner.gates in the settings")
        elif switch.text().lower() == "true":
            gate = _resolve_gate(workspace, name)
            if gate.kind == "built-in" and not BUILT_IN[name].can_judge(contracts):
                value.complaints.warn(switch.line, f"no hand-off here can show `{name}`, so you will be asked")
                gate = Gate(name, "pause")
            yield gate


def _resolve_gate(workspace: Workspace, name: str) -> Gate:
    """A gate's command from the settings, else the built-in check, else a pause: none is passed unseen."""
    command = workspace.settings.runner.gates.get(name, "")
    if not isinstance(command, str) or find_secrets(command):
        raise make_setting_error(
            workspace, f"gates.{name}", "a shell command in quotes, with no secret in it, or `pause`"
        )
    if collapse_whitespace(command) not in ("", "pause"):
        return Gate(name, "command", command)
    return Gate(name, "built-in" if name in BUILT_IN and not command else "pause")
