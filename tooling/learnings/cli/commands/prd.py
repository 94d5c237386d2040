import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import shown_path
from learnings.base.gate import refuse_agent_shell
from learnings.base.screen import quoted
from learnings.base.writer import Rewrite, write_files
from learnings.cli import running
from learnings.cli.asking import YES, confirm_run
from learnings.cli.common import PATH, locate, read_book, subcommand, with_options
from learnings.cli.midway import maintainer
from learnings.cli.output import emit, say, say_all, warn
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace, open_workspace
from learnings.runner import shipped
from learnings.runner.drafting import drafted
from learnings.runner.engine import alone_in, resume_plan, run_plan
from learnings.runner.learning import find_request
from learnings.runner.loading import Loaded, load_plan
from learnings.runner.plan import Invalid
from learnings.runner.readiness import executors_for, placeholders, require_folder, require_ready
from learnings.runner.store import Run, all_runs, find_run
from learnings.runner.views import listing_line, run_data, size_of


@subcommand("draft", writes=True)
@click.argument("name", metavar="FEAT-ID")
@click.option("--template", default="simple", metavar="NAME", help="simple (the default), full or review-only.")
@click.option("--output", type=PATH, help="By default prds/FEAT-ID.md in the workspace.")
def draft(name: str, template: str, output: Path | None, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Start a PRD from a feature request."""
    book = read_book(find_workspace(folder), dry_run)
    request = find_request(book, name)
    text = drafted(book, request, template)
    path = (output or book.workspace.root / shipped.OWN_FOLDER / f"{book.name_of(request)}.md").absolute()
    if os.path.lexists(path):
        raise LearningsError("exists", f"{shown_path(path)} exists already; edit it, or name another with --output")
    if not dry_run:
        write_files([Rewrite(path, None, text.encode())])
    if as_json:
        emit({"file": str(path), "request": book.name_of(request), "text": text, "dry_run": dry_run})
    elif dry_run:
        say(f"{text}\nDry run: nothing was written.")
    else:
        words = " ".join(map(quoted, [shown_path(path), *locate(book)]))
        say(f"Wrote {shown_path(path)}. Make its tasks and checks your own, then see `learnings prd plan {words}`.")


@subcommand("validate")
@running.reading_options
def validate(file: str, folder: Path | None, as_json: bool, **given: Any) -> int:
    """Check a PRD or a playbook, and run nothing."""
    try:
        loaded = load_plan(file, running.workspace_for(folder, Path.cwd()), running.options_from(**given))
    except Invalid as error:
        if not as_json:
            raise
        problems = [each._asdict() for each in error.problems]
        emit({"ok": False, "errors": problems, "error": {"code": error.code, "message": error.message}})
        return error.exit_code
    plan = loaded.plan
    if as_json:
        counts = {"stages": len({each.stage for each in plan.phases}), "phases": len(plan.phases)}
        counts |= {
            "tasks": sum(len(each.tasks) for each in plan.phases),
            "stage_validators": len(plan.stage_validators),
        }
        warnings = [each._asdict() for each in plan.warnings]
        emit({"ok": True, "title": plan.title, "kind": plan.kind, **counts, "errors": [], "warnings": warnings})
    else:
        running.warn_of(loaded)
        say(f"Valid: {plan.title} ({size_of(plan)})")
    return 0


@subcommand("plan")
@running.planning_options
def plan(file: str, cwd: Path, folder: Path | None, as_json: bool, **given: Any) -> None:
    """Show the tasks, and every shell command that would run."""
    root, options = require_folder(cwd), running.options_from(**given)
    workspace = running.workspace_for(folder, root)
    data = running.show_plan(load_plan(file, workspace, options), workspace, root, options, as_json)
    if as_json:
        emit(data)


@subcommand("run", writes=True)
@running.planning_options
@click.option(
    "--allow-dirty", "allows_dirty", is_flag=True, help="Start despite uncommitted edits, and leave them alone."
)
@YES
def run(file: str, cwd: Path, yes: bool, dry_run: bool, folder: Path | None, as_json: bool, **given: Any) -> int:
    """Carry out a PRD or a playbook, after showing its plan."""
    refuse_agent_shell("learnings prd run")
    root, options = require_folder(cwd), running.options_from(**given)
    workspace = running.workspace_for(folder, root)
    loaded = _runnable(load_plan(file, workspace, options), workspace)
    with alone_in(root):  # or another run's unfinished files would be called the user's
        require_ready(loaded.plan, workspace, root, options, str(loaded.path))
    if not confirm_run(running.show_plan(loaded, workspace, root, options, as_json), yes, dry_run, as_json):
        return 0
    source = (str(loaded.path), loaded.digest)
    return _ended(run_plan(loaded.plan, workspace, root, options, maintainer(as_json), source), as_json)


@subcommand("resume", writes=True)
@click.argument("name", metavar="[RUN]", required=False)
@click.option("--force", is_flag=True, help="Accept an edited PRD, and changes that a killed task may have made.")
@click.option("--approve", metavar="GATE", help="Pass the gate at which the run stopped.")
@with_options(*running.LIMITS)
@YES
def resume(
    name: str | None,
    force: bool,
    approve: str | None,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **limits: Any,
) -> int:
    """Carry on with a run, or the latest, redoing no finished task."""
    refuse_agent_shell("learnings prd resume")
    found = find_run(name, folder)
    if found.status == "completed":
        return _ended(found, as_json)
    _require_resumable(found, approve)
    found.options = replace(found.options, **{key: value for key, value in limits.items() if value})
    workspace = open_workspace(Path(found.workspace))
    loaded = _runnable(load_plan(found.source, workspace, found.options), workspace)
    if loaded.digest != found.source_digest and not force:
        remedy = "add --force to carry on with it as it is now, keeping the finished tasks"
        raise LearningsError("changed", f"{shown_path(loaded.path)} has changed since the run began; {remedy}")
    shown = running.show_plan(loaded, workspace, Path(found.cwd), found.options, as_json)
    if not confirm_run(shown, yes, dry_run, as_json):
        return 0
    found.source_digest, gates = loaded.digest, [found.gate] * bool(approve)
    return _ended(resume_plan(found, loaded.plan, workspace, maintainer(as_json), force, gates), as_json)


def _require_resumable(found: Run, gate: str | None) -> None:
    if found.status == "running":
        raise LearningsError("busy", f"run {found.id} is still going on; see `learnings prd status {found.id}`")
    if not found.source:
        raise LearningsError("refused", f"run {found.id} came from no file; repeat the command that started it")
    if gate and gate != (waiting := found.gate.partition("/")[2]):
        raise BadInput("usage", f"run {found.id} stopped at {waiting or 'no gate'}, so it cannot pass {gate}")


def _runnable(loaded: Loaded, workspace: Workspace) -> Loaded:
    if unfilled := placeholders(loaded.plan):
        raise Invalid(shown_path(loaded.path), unfilled)
    executors_for(workspace, loaded.plan)
    if loaded.plan.request:
        try:
            find_request(Logbook.read(workspace), loaded.plan.request)
        except BadInput as error:
            problem = f"the plan resolves {loaded.plan.request}, but in {workspace.root}, {error.message}"
            raise LearningsError(error.code, f"{problem}, or name its workspace with -w") from error
    return loaded


def _ended(found: Run, as_json: bool) -> int:
    if not as_json:
        say()
    running.show_run(found, as_json)
    return found.exit_code


@subcommand("status")
@click.argument("name", metavar="[RUN]", required=False)
def status(name: str | None, folder: Path | None, as_json: bool) -> None:
    """Show a run, or the latest: its tasks, attempts and cost."""
    running.show_run(find_run(name, folder), as_json)


@subcommand("list")
@click.option("--library", is_flag=True, help="List the templates, playbooks, agents and voices instead.")
def listing(library: bool, folder: Path | None, as_json: bool) -> None:
    """List the runs; with -w, those of one workspace."""
    if library:
        return _list_library(running.workspace_for(folder, Path.cwd()), as_json)
    found = list(all_runs(folder))
    runs = [each for each in found if isinstance(each, Run)]
    for error in (each for each in found if isinstance(each, LearningsError)):
        warn(f"skipped: {error.message}")
    if as_json:
        return emit({"runs": list(map(run_data, runs))})
    return say_all(list(map(listing_line, runs)) or ["No runs yet. `learnings prd draft FEAT-ID` starts a PRD."])


def _list_library(workspace: Workspace, as_json: bool) -> None:
    files = {kind: shipped.available(workspace, kind) for kind in shipped.KINDS}
    if as_json:
        emit({kind: {name: str(path) for name, path in paths.items()} for kind, paths in files.items()})
        return
    for kind, paths in files.items():
        say_all([kind.title(), *(f"  {name:<20} {shown_path(path)}" for name, path in paths.items())])


command = click.Group(
    "prd",
    [draft, validate, plan, run, resume, status, listing],
    help="Carry out a PRD or a playbook, in checked stages.",
)
