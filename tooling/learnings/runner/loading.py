"""From a file and the command's options to a plan."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import digest, shown_path
from learnings.base.secrets import find_secrets
from learnings.logs.workspace import Workspace
from learnings.runner import shipped
from learnings.runner.dispatch import Unsafe
from learnings.runner.located import Complaints
from learnings.runner.paths import is_protected, is_secret_file, normal_path
from learnings.runner.plan import Invalid, Phase, Plan, Problem
from learnings.runner.playbook import parse_playbook
from learnings.runner.prd import parse_prd
from learnings.runner.readiness import placeholders
from learnings.runner.routing import rungs
from learnings.runner.store import Options


class Loaded(NamedTuple):
    plan: Plan
    path: Path
    digest: str


def load_plan(written: str, workspace: Workspace, options: Options) -> Loaded:
    """`written` is a file, or the name of a playbook."""
    path = _found(written, workspace)
    text, complaints = shipped.read_text(path), Complaints(options.is_lenient)
    _require_no_secret(shown_path(path), text, options)
    if _is_playbook(path, text):
        plan = parse_playbook(text, complaints, workspace, options.values, _produces(options))
    elif options.values or options.produces:
        raise BadInput("usage", "--set and --produces are for playbooks; a PRD declares its paths in its tasks")
    else:
        plan = parse_prd(text, complaints)
    if not plan or complaints.errors:
        raise Invalid(shown_path(path), complaints.errors)
    plan = _narrowed(plan, options)
    warnings = tuple(sorted({*complaints.warnings, *placeholders(plan), *_doubts(plan, text)}))
    voice = shipped.text_named(workspace, "voices", options.voice) if options.voice else ""
    # Line ends and trailing spaces are no change to a plan.
    return Loaded(plan._replace(warnings=warnings, voice=voice), path, digest(re.sub(r"(?m)\s+$", "", text)))


def _found(written: str, workspace: Workspace) -> Path:
    path, playbooks = Path(written).expanduser().absolute(), shipped.available(workspace, "playbooks")
    if written in playbooks and not os.path.isfile(path):
        return playbooks[written]
    if not os.path.lexists(path):
        remedy = f"name a PRD, a playbook's file, or one of the playbooks {', '.join(playbooks)}"
        raise LearningsError("not-found", f"{written} does not exist; {remedy}")
    return path


def _is_playbook(path: Path, text: str) -> bool:
    if path.suffix.lower() in (".yaml", ".yml"):
        return True
    return bool(re.search(r"(?m)^waves:", text)) and not re.search(r"(?im)^# PRD:", text)


def _require_no_secret(file: str, text: str, options: Options) -> None:
    remedy = "keep it in an environment variable, and name that"
    if found := find_secrets(text):
        problems = [Problem(text.count("\n", 0, at) + 1, f"a possible {kind}; {remedy}") for at, _, kind in found]
        raise Invalid(file, problems, "secret")
    for name, value in options.values.items():
        if found := find_secrets(f"{name}={value}"):
            raise Unsafe("secret", f"--set {name} holds a possible {found[0].kind}; {remedy}")


def _produces(options: Options) -> tuple[str, ...]:
    try:
        return tuple(map(normal_path, options.produces))
    except ValueError as error:
        raise BadInput("usage", f"--produces: {error}") from error


def _narrowed(plan: Plan, options: Options) -> Plan:
    names = [phase.id for phase in plan.phases]
    for name in {*options.phases, *options.skipped_phases} - {*names}:
        raise BadInput("usage", f"there is no phase {name!r}; the phases are {', '.join(names)}")
    skipped = {name for name in names if name in options.skipped_phases or name not in (options.phases or names)}
    if len(skipped) == len(names):
        raise BadInput("usage", "--phase and --skip-phase leave nothing to run")
    if (alias := options.forced_alias) and alias not in plan.aliases:
        raise BadInput("usage", f"--force-executor takes an alias, and those are {', '.join(plan.aliases)}")
    phases = tuple(_forced(phase, alias) if alias else phase for phase in plan.phases)
    return plan._replace(phases=phases, skipped=frozenset(skipped))


def _forced(phase: Phase, alias: str) -> Phase:
    fan_out = phase.fan_out._replace(model=phase.fan_out.model._replace(alias=alias)) if phase.fan_out else None
    return phase._replace(tasks=tuple(task._replace(alias=alias) for task in phase.tasks), fan_out=fan_out)


def _doubts(plan: Plan, text: str) -> Iterator[Problem]:
    for name in dict.fromkeys(task.alias for task in plan.tasks):
        (_, tier), *fallback = rungs(plan, name)
        if tier == "review" and fallback and fallback[0][1] in ("cheap", "local"):
            place = re.search(rf"(?m)^[ \t]*{re.escape(name)}:", text)
            problem = f"the review alias {name} falls back to {fallback[0][0]}, on the {fallback[0][1]} tier"
            yield Problem(text.count("\n", 0, place.start() if place else 0) + 1, f"{problem}; a review may miss more")
    for task in plan.tasks:
        if not task.claims:
            yield Problem(task.line, f"task {task.id} has no `produces`, so any change that it makes halts the run")
        for name in filter(is_protected, task.produces):
            yield Problem(task.line, f"changing {name} halts the run, even though it is declared; use `propose`")
        for name in filter(is_secret_file, task.reads):
            yield Problem(task.line, f"{name} is a secret file, and stays out of the prompt")
