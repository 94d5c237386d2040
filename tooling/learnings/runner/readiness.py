"""What must hold before the first task costs anything."""

import os
import re
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.settings import FILE_NAME
from learnings.logs.workspace import Workspace
from learnings.runner.committing import edited, require_settled, uncommitted
from learnings.runner.job import log_files
from learnings.runner.ownership import require_undeclared
from learnings.runner.paths import real_name, some_of
from learnings.runner.plan import Plan, Problem
from learnings.runner.prompt import essentials
from learnings.runner.routing import Executor, executors_of
from learnings.runner.store import Options


def require_folder(cwd: Path) -> Path:
    if not os.path.isdir(root := Path(os.path.realpath(cwd.expanduser()))):
        raise LearningsError("no-folder", f"{cwd} is not a folder; make it, or name another with --cwd")
    return root


def executors_for(workspace: Workspace, plan: Plan) -> dict[str, list[Executor]]:
    """Refuses an unknown agent, and a task that does not fit a budget."""
    found = {name: executors_of(workspace, plan, name) for name in dict.fromkeys(task.alias for task in plan.tasks)}
    for task in plan.tasks:
        for executor in found[task.alias]:
            essentials(task, executor)
    return found


def placeholders(plan: Plan) -> list[Problem]:
    """A template's `<describe the task>` and `<validator command>`."""
    texts = [(task.line, task.text) for task in plan.tasks] + [(each.line, each.command) for _, each in plan.checks()]
    unfilled = [(line, text) for line, text in texts if re.fullmatch(r"<[^<>\n]+>", text)]
    return [Problem(line, f"{text} is a placeholder; fill it in, or remove it") for line, text in unfilled]


def require_ready(plan: Plan, workspace: Workspace, root: Path, options: Options, source: str) -> None:
    require_settled(root)
    for task in plan.tasks:
        for path in task.produces:
            if not path.endswith("/") and os.path.isdir(root / path) and not os.path.islink(root / path):
                remedy = f"write {path}/ to let it change what is inside"
                raise LearningsError("not-a-file", f"task {task.id} produces {path}, which is a folder; {remedy}")
    require_undeclared(plan.tasks, set(edited(root)) - log_files(workspace, root))
    if not options.allows_dirty:
        _require_clean(workspace, root, source)


def _require_clean(workspace: Workspace, root: Path, source: str) -> None:
    """The logs, the settings and the plan itself are usually fresh, and no task may change them."""
    ours = {*log_files(workspace, root), real_name(root, workspace.root / FILE_NAME), real_name(root, Path(source))}
    if dirty := [name for name in uncommitted(root) if name not in ours]:
        remedy = "commit them, or add --allow-dirty, and the run leaves them alone"
        raise LearningsError("dirty", f"{root} has uncommitted changes ({some_of(dirty)}); {remedy}")
