"""The options and steps that the `prd` commands share."""

import os
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import format_path
from learnings.base.settings import FILE_NAME
from learnings.cli.common import PATH, with_options
from learnings.cli.output import emit_json, say_all, warn
from learnings.extras.prd.committing import read_head
from learnings.extras.prd.loading import Loaded
from learnings.extras.prd.store import JOBS, Options, Run
from learnings.extras.prd.views import format_plan, format_run, plan_as_json, run_as_json
from learnings.logs.workspace import Workspace, find_own_workspace, find_workspace, open_workspace

_READING = (
    click.argument("file", metavar="FILE|PLAYBOOK"),
    click.option("--lenient", "is_lenient", is_flag=True, help="Only warn of unknown keys and overlapping phases."),
    click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="Fill a playbook's {{KEY}}."),
    click.option("--produces", metavar="PATH", multiple=True, help="What a playbook may change, such as out/."),
)
_ATTEMPTS = "Attempts at a task; the fallback has those after the second."
LIMITS = (
    click.option("--max-escalation", "most_attempts", metavar="N", type=click.IntRange(1, 100), help=_ATTEMPTS),
    click.option(
        "--task-timeout", "task_seconds", metavar="SECONDS", type=click.IntRange(1, 10**6), help="600 if not given."
    ),
    click.option("--force-executor", "forced_alias", metavar="ALIAS", help="Give every task to this alias."),
    click.option("--jobs", metavar="N", type=click.IntRange(1, 64), help=f"Tasks at once; {JOBS} if not given."),
)
_PLANNING = (
    click.option("--cwd", type=PATH, default=".", help="The folder to work in; by default, this one."),
    click.option("--phase", "phases", metavar="ID", multiple=True, help="Only this phase or wave."),
    click.option("--skip-phase", "skipped_phases", metavar="ID", multiple=True, help="Not this phase or wave."),
    click.option("--voice", default="", metavar="NAME", help="Reports for an engineer, analyst or project-lead."),
)


reading_options = with_options(*_READING)
planning_options = with_options(*_READING, *_PLANNING, *LIMITS)


def parse_options(settings: tuple[str, ...], **given: Any) -> Options:
    values = {}
    for pair in settings:
        if not _is_key_and_value(pair):
            raise BadInput("usage", f"--set takes KEY=VALUE, not {pair!r}")
        key, _, value = pair.partition("=")
        values[key.strip()] = value
    chosen: dict[str, Any] = {name: list(flag) if isinstance(flag, tuple) else flag for name, flag in given.items()}
    return Options(values=values, **{name: flag for name, flag in chosen.items() if flag})


def _is_key_and_value(pair: str) -> bool:
    key, _, value = pair.partition("=")
    return bool(key.strip() and value.strip())


def find_run_workspace(folder: Path | None, cwd: Path) -> Workspace:
    """The run's folder is looked at first, and serves as the workspace where there is no other."""
    if folder or os.environ.get("LEARNINGS_WORKSPACE"):
        return find_workspace(folder)
    own = cwd if os.path.isfile(cwd / FILE_NAME) else find_own_workspace(cwd)
    if own:
        return open_workspace(own)
    try:
        return find_workspace()
    except BadInput as error:
        if error.code not in ("no-workspace", "unknown-owner"):
            raise
        return open_workspace(cwd)


def show_warnings(loaded: Loaded) -> None:
    for line, message in loaded.plan.warnings:
        warn(f"warning: {format_path(loaded.path)}:{line}: {message}")


def show_plan(loaded: Loaded, workspace: Workspace, cwd: Path, options: Options, as_json: bool) -> dict[str, Any]:
    """Print the plan unless the output is JSON, and return its data either way."""
    data = plan_as_json(loaded.plan, workspace, options.most_attempts, bool(read_head(cwd)), options.jobs)
    data |= {"cwd": str(cwd), "file": str(loaded.path)}
    if not as_json:
        show_warnings(loaded)
        say_all(format_plan(data))
    return data


def show_run(run: Run, as_json: bool) -> None:
    if as_json:
        emit_json(run_as_json(run))
    else:
        say_all(format_run(run))
