"""What must hold before the first task costs anything."""

import os
import re
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.settings import FILE_NAME
from learnings.extras.prd.committing import list_edited, list_uncommitted, require_settled
from learnings.extras.prd.job import list_log_files
from learnings.extras.prd.ownership import require_undeclared
from learnings.extras.prd.paths import format_names, resolve_name
from learnings.extras.prd.plan import Plan, Problem
from learnings.extras.prd.prompt import build_essentials
from learnings.extras.prd.routing import Executor, list_executors
from learnings.extras.prd.store import Options
from learnings.logs.workspace import Workspace


def require_folder(cwd: Path) -> Path:
    root = Path(os.path.realpath(cwd.expanduser()))
    if not os.path.isdir(root):
        raise LearningsError("no-folder", f"{cwd} is not a folder; make it, or name another with --cwd")
    return root


def require_executors(workspace: Workspace, plan: Plan) -> dict[str, list[Executor]]:
    """The executors of each alias in use. Refuses an unknown agent, and a task that does not fit a budget."""
    found = {name: list_executors(workspace, plan, name) for name in plan.used_aliases}
    for task in plan.tasks:
        for executor in found[task.alias]:
            build_essentials(task, executor)
    return found


def find_placeholders(plan: Plan) -> list[Problem]:
    """A template's `<describe the task>` and `<validator command>`."""
    texts = [(task.line, task.text) for task in plan.tasks]
    texts += [(check.line, check.command) for _, check in plan.checks()]
    unfilled = [(line, text) for line, text in texts if re.fullmatch(r"<[^<>\n]+>", text)]
    return [Problem(line, f"{text} is a placeholder; fill it in, or remove it") for line, text in unfilled]


def require_ready(plan: Plan, workspace: Workspace, root: Path, options: Options, source: str) -> None:
    require_settled(root)
    for task in plan.tasks:
        for path in task.produces:
            if not path.endswith("/") and os.path.isdir(root / path) and not os.path.islink(root / path):
                remedy = f"write {path}/ to let it change what is inside"
                raise LearningsError("not-a-file", f"task {task.id} produces {path}, which is a folder; {remedy}")
    require_undeclared(plan.tasks, set(list_edited(root)) - list_log_files(workspace, root))
    if not options.allows_dirty:
        _require_clean(workspace, root, source)


def _require_clean(workspace: Workspace, root: Path, source: str) -> None:
    """The logs, the settings and the plan itself are usually fresh, and no task may change them."""
    ours = {
        *list_log_files(workspace, root),
        resolve_name(root, workspace.root / FILE_NAME),
        resolve_name(root, Path(source)),
    }
    if dirty := [name for name in list_uncommitted(root) if name not in ours]:
        remedy = "commit them, or add --allow-dirty, and the run leaves them alone"
        raise LearningsError("dirty", f"{root} has uncommitted changes ({format_names(dirty)}); {remedy}")
