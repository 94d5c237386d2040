"""The options and steps that the `prd` commands share."""

import os
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import shown_path
from learnings.base.settings import FILE_NAME
from learnings.cli.common import PATH, with_options
from learnings.cli.output import emit, say_all, warn
from learnings.logs.workspace import Workspace, find_workspace, nearest_with_logs, open_workspace
from learnings.runner.loading import Loaded
from learnings.runner.store import Options, Run
from learnings.runner.views import plan_data, plan_lines, run_data, run_lines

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
)
_PLANNING = (
    click.option("--cwd", type=PATH, default=".", help="The folder to work in; by default, this one."),
    click.option("--phase", "phases", metavar="ID", multiple=True, help="Only this phase or wave."),
    click.option("--skip-phase", "skipped_phases", metavar="ID", multiple=True, help="Not this phase or wave."),
    click.option("--voice", default="", metavar="NAME", help="Reports for an engineer, analyst or project-lead."),
)


reading_options = with_options(*_READING)
planning_options = with_options(*_READING, *_PLANNING, *LIMITS)


def options_from(settings: tuple[str, ...], **given: Any) -> Options:
    if bad := next((pair for pair in settings if not all(map(str.strip, pair.partition("=")))), None):
        raise BadInput("usage", f"--set takes KEY=VALUE, not {bad!r}")
    values = {key.strip(): value for key, _, value in (pair.partition("=") for pair in settings)}
    chosen: dict[str, Any] = {name: list(each) if isinstance(each, tuple) else each for name, each in given.items()}
    return Options(values=values, **{name: each for name, each in chosen.items() if each})


def workspace_for(folder: Path | None, cwd: Path) -> Workspace:
    """The run's folder is looked at first, and serves as the workspace where there is no other."""
    if folder or os.environ.get("LEARNINGS_WORKSPACE"):
        return find_workspace(folder)
    if own := cwd if os.path.isfile(cwd / FILE_NAME) else nearest_with_logs(cwd):
        return open_workspace(own)
    try:
        return find_workspace()
    except BadInput as error:
        if error.code != "no-workspace":
            raise
        return open_workspace(cwd)


def warn_of(loaded: Loaded) -> None:
    for line, message in loaded.plan.warnings:
        warn(f"warning: {shown_path(loaded.path)}:{line}: {message}")


def show_plan(loaded: Loaded, workspace: Workspace, cwd: Path, options: Options, as_json: bool) -> dict[str, Any]:
    data = plan_data(loaded.plan, workspace, options.most_attempts) | {"cwd": str(cwd), "file": str(loaded.path)}
    if not as_json:
        warn_of(loaded)
        say_all(plan_lines(data))
    return data


def show_run(run: Run, as_json: bool) -> None:
    if as_json:
        emit(run_data(run))
    else:
        say_all(run_lines(run))
