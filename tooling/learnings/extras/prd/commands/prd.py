import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from learnings.actions.books import read_book
from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path
from learnings.base.screen import quote_argument
from learnings.cli.common import PATH, aim_commands, locate, subcommand, with_options
from learnings.cli.confirmation import YES
from learnings.cli.output import emit_json, say, say_all, warn
from learnings.extras.prd import library_files
from learnings.extras.prd.commands import shared
from learnings.extras.prd.commands.asking import confirm_run
from learnings.extras.prd.commands.run_progress import make_maintainer
from learnings.extras.prd.drafting import draft_prd
from learnings.extras.prd.engine import lock_run_folder, resume_plan, run_plan
from learnings.extras.prd.loading import Loaded, load_plan
from learnings.extras.prd.plan import Invalid
from learnings.extras.prd.readiness import find_placeholders, require_executors, require_folder, require_ready
from learnings.extras.prd.run_logs import find_request
from learnings.extras.prd.store import Run, find_run, read_runs
from learnings.extras.prd.views import describe_size, format_run_row, run_as_json
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.gate.writer import Rewrite, write_files
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace, open_workspace


@subcommand("draft", writes=True)
@click.argument("name", metavar="FEAT-ID")
@click.option("--template", default="simple", metavar="NAME", help="simple (the default), full or review-only.")
@click.option("--output", type=PATH, help="By default prds/FEAT-ID.md in the workspace.")
def draft(name: str, template: str, output: Path | None, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Start a PRD from a feature request."""
    book = read_book(find_workspace(folder), dry_run)
    request = find_request(book, name)
    text = draft_prd(book, request, template)
    path = (output or book.workspace.root / library_files.OWN_FOLDER / f"{book.name_of(request)}.md").absolute()
    if os.path.lexists(path):
        raise LearningsError("exists", f"{format_path(path)} exists already; edit it, or name another with --output")
    if not dry_run:
        write_files([Rewrite(path, None, text.encode())])
    if as_json:
        emit_json({"file": str(path), "request": book.name_of(request), "text": text, "dry_run": dry_run})
    elif dry_run:
        say(f"{text}\nDry run: nothing was written.")
    else:
        words = " ".join(map(quote_argument, [format_path(path), *locate(book)]))
        say(f"Wrote {format_path(path)}. Make its tasks and checks your own, then see `learnings prd plan {words}`.")


@subcommand("validate")
@shared.reading_options
def validate(file: str, folder: Path | None, as_json: bool, **given: Any) -> int:
    """Check a PRD or a playbook, and run nothing."""
    try:
        loaded = load_plan(file, shared.find_run_workspace(folder, Path.cwd()), shared.parse_options(**given))
    except Invalid as error:
        if not as_json:
            raise
        problems = [each._asdict() for each in error.problems]
        emit_json({"ok": False, "errors": problems, "error": {"code": error.code, "message": error.message}})
        return error.exit_code
    plan = loaded.plan
    if as_json:
        counts = {
            "stages": len({phase.stage for phase in plan.phases}),
            "phases": len(plan.phases),
            "tasks": sum(len(phase.tasks) for phase in plan.phases),
            "stage_validators": len(plan.stage_validators),
        }
        warnings = [each._asdict() for each in plan.warnings]
        emit_json({"ok": True, "title": plan.title, "kind": plan.kind, **counts, "errors": [], "warnings": warnings})
    else:
        shared.show_warnings(loaded)
        say(f"Valid: {plan.title} ({describe_size(plan)})")
    return 0


@subcommand("plan")
@shared.planning_options
def plan(file: str, cwd: Path, folder: Path | None, as_json: bool, **given: Any) -> None:
    """Show the tasks, and every shell command that would run."""
    root, options = require_folder(cwd), shared.parse_options(**given)
    workspace = shared.find_run_workspace(folder, root)
    data = shared.show_plan(load_plan(file, workspace, options), workspace, root, options, as_json)
    if as_json:
        emit_json(data)


@subcommand("run", writes=True)
@shared.planning_options
@click.option(
    "--allow-dirty", "allows_dirty", is_flag=True, help="Start despite uncommitted edits, and leave them alone."
)
@YES
def run(file: str, cwd: Path, yes: bool, dry_run: bool, folder: Path | None, as_json: bool, **given: Any) -> int:
    """Carry out a PRD or a playbook, after showing its plan."""
    refuse_agent_shell("learnings prd run")
    root, options = require_folder(cwd), shared.parse_options(**given)
    workspace = shared.find_run_workspace(folder, root)
    loaded = _require_runnable(load_plan(file, workspace, options), workspace)
    with lock_run_folder(root):  # or another run's unfinished files would be called the user's
        require_ready(loaded.plan, workspace, root, options, str(loaded.path))
    shown = shared.show_plan(loaded, workspace, root, options, as_json)
    if not confirm_run(shown, yes, dry_run, as_json):
        return 0
    source = (str(loaded.path), loaded.digest)
    return _show_outcome(run_plan(loaded.plan, workspace, root, options, make_maintainer(as_json), source), as_json)


@subcommand("resume", writes=True)
@click.argument("name", metavar="[RUN]", required=False)
@click.option("--force", is_flag=True, help="Accept an edited PRD, and changes that a killed task may have made.")
@click.option("--approve", metavar="GATE", help="Pass the gate at which the run stopped.")
@with_options(*shared.LIMITS)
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
        return _show_outcome(found, as_json)
    _require_resumable(found, approve)
    found.options = replace(found.options, **{key: value for key, value in limits.items() if value})
    workspace = open_workspace(Path(found.workspace))
    shipped = library_files.find_shipped_playbook(found.source)
    loaded = _require_runnable(load_plan(str(shipped or found.source), workspace, found.options), workspace)
    if loaded.digest != found.source_digest and not (force or shipped):
        remedy = "add --force to carry on with it as it is now, keeping the finished tasks"
        raise LearningsError("changed", f"{format_path(loaded.path)} has changed since the run began; {remedy}")
    shown = shared.show_plan(loaded, workspace, Path(found.cwd), found.options, as_json)
    if not confirm_run(shown, yes, dry_run, as_json):
        return 0
    found.source_digest = loaded.digest
    gates = [found.gate] if approve else []
    return _show_outcome(resume_plan(found, loaded.plan, workspace, make_maintainer(as_json), force, gates), as_json)


def _require_resumable(found: Run, gate: str | None) -> None:
    if found.status == "running":
        raise LearningsError("busy", f"run {found.id} is still going on; see `learnings prd status {found.id}`")
    if not found.source:
        raise LearningsError("refused", f"run {found.id} came from no file; repeat the command that started it")
    if gate and gate != found.gate_name:
        raise BadInput("usage", f"run {found.id} stopped at {found.gate_name or 'no gate'}, so it cannot pass {gate}")


def _require_runnable(loaded: Loaded, workspace: Workspace) -> Loaded:
    if unfilled := find_placeholders(loaded.plan):
        raise Invalid(format_path(loaded.path), unfilled)
    require_executors(workspace, loaded.plan)
    if loaded.plan.request:
        try:
            find_request(Logbook.read(workspace), loaded.plan.request)
        except BadInput as error:
            problem = f"the plan resolves {loaded.plan.request}, but in {workspace.root}, {error.message}"
            raise LearningsError(error.code, f"{problem}, or name its workspace with -w") from error
    return loaded


def _show_outcome(found: Run, as_json: bool) -> int:
    """Show the run, and return its exit code."""
    if not as_json:
        say()
    shared.show_run(found, as_json)
    return found.exit_code


@subcommand("status")
@click.argument("name", metavar="[RUN]", required=False)
def status(name: str | None, folder: Path | None, as_json: bool) -> None:
    """Show a run, or the latest: its tasks, attempts and cost."""
    shared.show_run(find_run(name, folder), as_json)


@subcommand("list")
@click.option("--library", is_flag=True, help="List the templates, playbooks, agents and voices instead.")
def listing(library: bool, folder: Path | None, as_json: bool) -> None:
    """List the runs; with -w, those of one workspace."""
    if library:
        _list_library(shared.find_run_workspace(folder, Path.cwd()), as_json)
        return
    found = list(read_runs(folder))
    runs = [each for each in found if isinstance(each, Run)]
    for error in (each for each in found if isinstance(each, LearningsError)):
        warn(f"skipped: {error.message}")
    if as_json:
        emit_json({"runs": list(map(run_as_json, runs))})
    elif runs:
        say_all(map(format_run_row, runs))
    else:
        say(aim_commands("No runs yet. `learnings prd draft FEAT-ID` starts a PRD."))


def _list_library(workspace: Workspace, as_json: bool) -> None:
    files = {kind: library_files.list_available(workspace, kind) for kind in library_files.KINDS}
    if as_json:
        emit_json({kind: {name: str(path) for name, path in paths.items()} for kind, paths in files.items()})
        return
    for kind, paths in files.items():
        say_all([kind.title(), *(f"  {name:<20} {format_path(path)}" for name, path in paths.items())])


command = click.Group(
    "prd",
    [draft, validate, plan, run, resume, status, listing],
    help="Carry out a PRD or a playbook, in checked stages.",
)
