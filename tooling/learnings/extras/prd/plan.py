"""What a run does. A PRD, a playbook and other code all describe it in these terms."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError

CHECK_SECONDS = 300
TIER_BUDGETS = {"local": 6_000, "cloud": 50_000, "review": 30_000, "cheap": 3_000}  # characters of a prompt
GATE_POLICIES = ("redispatch_once_then_escalate", "escalate", "continue")


class Alias(NamedTuple):
    agent: str
    fallback: str = ""
    context: int = 0  # tokens; 0 if not given
    tier: str = ""  # else it is read from the names


class Check(NamedTuple):
    """A shell command; or, in a plan built in code, a function of the run's folder that returns what is wrong."""

    command: str
    seconds: int = CHECK_SECONDS
    folder: str = "."
    function: Callable[[Path], str] | None = None
    line: int = 0


class Task(NamedTuple):
    id: str
    text: str
    alias: str
    reads: tuple[str, ...] = ()
    produces: tuple[str, ...] = ()  # a trailing slash claims a subtree
    checks: tuple[Check, ...] = ()
    handoff: str = ""  # a file that it may write, and must if it has a contract
    contract: str = ""
    role: str = ""  # the agent's definition
    finding: str = ""  # the key of the finding that it verifies
    line: int = 0
    isolation: str = ""  # worktree or none, if the playbook says
    model: str = ""  # instead of its agent's
    effort: str = ""
    beside: tuple[str, ...] = ()  # in a stand-in for tasks that run at once, the IDs of the others

    @property
    def label(self) -> str:
        """Such as "task a", or "task a or b" where a change could be either's."""
        return f"task {' or '.join([self.id, *self.beside])}"

    @property
    def claims(self) -> tuple[str, ...]:
        """Every path that it may change."""
        return (*self.produces, self.handoff) if self.handoff else self.produces


class Gate(NamedTuple):
    name: str
    kind: str  # built-in, command or pause
    command: str = ""


class FanOut(NamedTuple):
    """One task like `model` for each finding and lens."""

    model: Task
    lenses: tuple[str, ...]


class Phase(NamedTuple):
    """A playbook's wave is a phase with a stage of its own."""

    id: str
    stage: int
    tasks: tuple[Task, ...]
    validator: Check | None = None
    gates: tuple[Gate, ...] = ()
    on_gate_failure: str = GATE_POLICIES[0]
    inputs_from: tuple[str, ...] = ()
    fan_out: FanOut | None = None
    is_parallel: bool = False
    line: int = 0

    @property
    def known_tasks(self) -> tuple[Task, ...]:
        """Its tasks as far as they are known before the run: for a fan-out, only the model."""
        return (self.fan_out.model,) if self.fan_out else self.tasks


class Problem(NamedTuple):
    line: int
    message: str


class Plan(NamedTuple):
    title: str
    objective: str
    aliases: Mapping[str, Alias]
    phases: tuple[Phase, ...]  # in the order in which they run
    stage_validators: Mapping[int, Check] = {}
    problem: str = ""
    in_scope: tuple[str, ...] = ()
    out_of_scope: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    voice: str = ""  # how reports are to be written
    request: str = ""  # the feature request that success resolves
    kind: str = "prd"
    warnings: tuple[Problem, ...] = ()
    skipped: frozenset[str] = frozenset()  # phases; a later wave may still read an earlier run's hand-offs
    is_untrusted: bool = False  # its agents read strangers' text, so what they report is logged as untrusted

    @property
    def chosen(self) -> list[Phase]:
        return [phase for phase in self.phases if phase.id not in self.skipped]

    @property
    def tasks(self) -> list[Task]:
        return [task for phase in self.chosen for task in phase.known_tasks]

    @property
    def used_aliases(self) -> list[str]:
        return list(dict.fromkeys(task.alias for task in self.tasks))

    def validators_after(self, phase: Phase) -> list[tuple[str, Check]]:
        """The phase's own, and the stage's if the phase ends it."""
        stage_ids = [other.id for other in self.chosen if other.stage == phase.stage]
        ends_stage = stage_ids[-1:] == [phase.id]
        of_stage = self.stage_validators.get(phase.stage) if ends_stage else None
        named = [(f"validator of phase {phase.id}", phase.validator), (f"validator of stage {phase.stage}", of_stage)]
        return [(name, check) for name, check in named if check]

    def checks(self) -> list[tuple[str, Check]]:
        """Every shell command among the checks, validators and gates, with what it is for."""
        found = []
        for phase in self.chosen:
            found += [(f"check of {task.id}", check) for task in phase.known_tasks for check in task.checks]
            found += self.validators_after(phase)
            found += [(f"gate {gate.name}", Check(gate.command)) for gate in phase.gates if gate.command]
        return [(name, check) for name, check in found if not check.function]


class Invalid(LearningsError):
    def __init__(self, file: str, problems: list[Problem], code: str = "invalid-plan") -> None:
        self.problems = sorted(set(problems))
        super().__init__(code, "\n".join(f"{file}:{line}: {message}" for line, message in self.problems))
        self.exit_code = 6 if code == "secret" else 1


def guess_tier(name: str) -> str:
    """The tier that starts a word of the name, if any: `reviewer` has a tier, and `preview` has none."""
    for tier in ("review", "cheap", "local", "cloud"):
        if re.search(rf"(?i)(?<![a-z]){tier}", name):
            return tier
    return ""
