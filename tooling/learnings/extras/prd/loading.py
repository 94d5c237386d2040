"""From a file and the command's options to a plan."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path, hash_content
from learnings.base.secrets import find_secrets
from learnings.extras.prd import library_files
from learnings.extras.prd.dispatch import Unsafe
from learnings.extras.prd.paths import is_protected, is_secret_file, normalise_path
from learnings.extras.prd.plan import Invalid, Phase, Plan, Problem, Task
from learnings.extras.prd.playbook import parse_playbook
from learnings.extras.prd.prd import parse_prd
from learnings.extras.prd.readiness import find_placeholders
from learnings.extras.prd.routing import list_rungs
from learnings.extras.prd.store import Options
from learnings.extras.prd.yaml_lines import Complaints
from learnings.logs.workspace import Workspace


class Loaded(NamedTuple):
    plan: Plan
    path: Path
    digest: str


def load_plan(written: str, workspace: Workspace, options: Options) -> Loaded:
    """`written` is a file, or the name of a playbook."""
    path = _find_plan_file(written, workspace)
    text = library_files.read_text(path)
    complaints = Complaints(options.is_lenient)
    _require_no_secret(format_path(path), text, options)
    if _is_playbook(path, text):
        plan = parse_playbook(text, complaints, workspace, options.values, _parse_produces(options))
    elif options.values or options.produces:
        raise BadInput("usage", "--set and --produces are for playbooks; a PRD declares its paths in its tasks")
    else:
        plan = parse_prd(text, complaints)
    if not plan or complaints.errors:
        raise Invalid(format_path(path), complaints.errors)
    plan = _apply_options(plan, options)
    warnings = tuple(sorted({*complaints.warnings, *find_placeholders(plan), *_find_warnings(plan, text)}))
    voice = library_files.read_library_text(workspace, "voices", options.voice) if options.voice else ""
    # Line ends and trailing spaces are no change to a plan.
    return Loaded(plan._replace(warnings=warnings, voice=voice), path, hash_content(re.sub(r"(?m)\s+$", "", text)))


def _find_plan_file(written: str, workspace: Workspace) -> Path:
    path = Path(written).expanduser().absolute()
    playbooks = library_files.list_available(workspace, "playbooks")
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


def _parse_produces(options: Options) -> tuple[str, ...]:
    try:
        return tuple(map(normalise_path, options.produces))
    except ValueError as error:
        raise BadInput("usage", f"--produces: {error}") from error


def _apply_options(plan: Plan, options: Options) -> Plan:
    """Apply --phase, --skip-phase and --force-executor."""
    names = [phase.id for phase in plan.phases]
    for name in {*options.phases, *options.skipped_phases} - {*names}:
        raise BadInput("usage", f"there is no phase {name!r}; the phases are {', '.join(names)}")
    wanted = options.phases or names
    skipped = {name for name in names if name in options.skipped_phases or name not in wanted}
    if len(skipped) == len(names):
        raise BadInput("usage", "--phase and --skip-phase leave nothing to run")
    alias = options.forced_alias
    if alias and alias not in plan.aliases:
        raise BadInput("usage", f"--force-executor takes an alias, and those are {', '.join(plan.aliases)}")
    phases = tuple(_force_alias(phase, alias) if alias else phase for phase in plan.phases)
    return plan._replace(phases=phases, skipped=frozenset(skipped))


def _force_alias(phase: Phase, alias: str) -> Phase:
    def reassign(task: Task) -> Task:
        return task._replace(alias=alias, model="", effort="")

    fan_out = phase.fan_out
    if fan_out:
        fan_out = fan_out._replace(model=reassign(fan_out.model))
    return phase._replace(tasks=tuple(map(reassign, phase.tasks)), fan_out=fan_out)


def _find_warnings(plan: Plan, text: str) -> Iterator[Problem]:
    for name in plan.used_aliases:
        primary, *fallbacks = list_rungs(plan, name)
        for fallback in fallbacks:
            if primary.tier == "review" and fallback.tier in ("cheap", "local"):
                place = re.search(rf"(?m)^[ \t]*{re.escape(name)}:", text)
                line = text.count("\n", 0, place.start()) + 1 if place else 1
                problem = f"the review alias {name} falls back to {fallback.agent}, on the {fallback.tier} tier"
                yield Problem(line, f"{problem}; a review may miss more")
    for task in plan.tasks:
        if not task.claims:
            yield Problem(task.line, f"task {task.id} has no `produces`, so any change that it makes halts the run")
        for name in filter(is_protected, task.produces):
            yield Problem(task.line, f"changing {name} halts the run, even though it is declared; use `propose`")
        for name in filter(is_secret_file, task.reads):
            yield Problem(task.line, f"{name} is a secret file, and stays out of the prompt")
