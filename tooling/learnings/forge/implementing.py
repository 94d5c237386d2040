"""From a feature request to a proposal, as a run: research, then a draft that is retried until it passes.

The agent works in a folder of its own under the state folder, which lasts as long as the work is unfinished.
"""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.gate import refuse_agent_shell
from learnings.base.git import git, git_folder
from learnings.base.text import shorten
from learnings.contracts.checking import read_document
from learnings.forge.check import Report, check_files
from learnings.forge.drafting import (
    ADDITIONS,
    TEMPLATES,
    current_files,
    extend_draft,
    folder_for,
    has_draft,
    new_draft,
    save_draft,
)
from learnings.forge.evolve.archive import forge_state
from learnings.forge.kinds import EVENTS, KINDS, installed_files, is_installed, kind_of
from learnings.forge.listing import list_installed
from learnings.forge.manual import find_manual, read_page, search_manual
from learnings.forge.proposing import proposals_for, propose_checked
from learnings.forge.spec import SCHEMAS
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files
from learnings.promote.proposal import Proposal
from learnings.record.escaping import cleaned, cleaned_line
from learnings.runner.drafting import require_trusted
from learnings.runner.engine import resume_plan, run_plan
from learnings.runner.job import Maintainer
from learnings.runner.learning import find_request
from learnings.runner.plan import Check, Phase, Plan, Task
from learnings.runner.readiness import executors_for
from learnings.runner.routing import alias_named
from learnings.runner.store import Options, Run, all_runs, keep_text

DESIGN, SPEC, REJECTED = "design.json", "spec.json", "rejected/"
_MOST_HITS = 5
_AUTHORING_PAGES = {
    "tools/creating-skills.md": "is on skills",
    "automation/hooks/event-types.md": "is on a hook's events",
    "plugins/building-plugins.md": "is on plugins and their tools",
    "plugins/hooks.md": "is on a plugin's events",
}
_RESEARCH = f"""\
Decide what OpenClaw needs in order to do what request.md asks; build nothing yet. guide.md has the kinds, installed.md
what is there already, and manual.md pages to read. `learnings forge docs QUERY` searches all of OpenClaw's manual.
Write {DESIGN}: {{"kind": "...", "name": "lower-case-with-hyphens", "notes": "the approach, and what you found"}}"""
_DRAFT = f"""\
Write {SPEC}: all that request.md asks, of the kind in {DESIGN}, in the shape that guide.md and schemas.json give.
It is validated and scanned, and its code is run on its examples. If {REJECTED} holds a try of yours, mend that."""


class Work(NamedTuple):
    workspace: Workspace
    request: str
    folder: Path
    plan: Plan
    earlier: Run | None  # to carry on with


def prepare(book: Logbook, written: str, alias: str, kind: str = "", name: str = "", restarts: bool = False) -> Work:
    """Writes nothing. `kind` and `name` take those choices from the agent."""
    workspace, entry = book.workspace, find_request(book, written)
    request, summary = book.name_of(entry), cleaned_line(entry.headline)
    folder_for(workspace, name or "any")
    require_trusted(book, entry)
    if not entry.is_open:
        raise LearningsError(
            "refused", f"{request} is {entry.status}; reopen it with `learnings resolve {request} --status pending`"
        )
    if waiting := next((each for each in proposals_for(book, None, "pending") if request in each.entry.evidence), None):
        raise LearningsError("exists", f"{waiting.id} answers {request} and is waiting; apply or reject it first")
    folder = forge_state(workspace, "implement", request).resolve()
    earlier = _latest_run(workspace, folder)
    if earlier and earlier.status == "running":
        raise LearningsError("busy", f"run {earlier.id} is working on {request}; see `learnings prd status`")
    earlier = None if restarts else earlier
    if earlier and earlier.tasks["research"].state == "complete":
        if problem := _problem(partial(_design, workspace, kind=kind, name=name), folder):
            raise LearningsError("changed", f"run {earlier.id} cannot carry on: {problem}. Add --restart")
    elif kind and name:
        _require_free(workspace, kind, name)
    plan = _plan(workspace, shorten(f"{request}: {summary}", 100), summary, alias, kind, name)
    executors_for(workspace, plan)
    return Work(workspace, request, folder, plan, earlier)


def _latest_run(workspace: Workspace, folder: Path) -> Run | None:
    runs = all_runs(workspace.root) if folder.is_dir() else ()
    return next((run for run in runs if isinstance(run, Run) and run.cwd == str(folder)), None)


def _plan(workspace: Workspace, title: str, objective: str, alias: str, kind: str, name: str) -> Plan:
    fixed = "".join(f" The {key} must be {value}." for key, value in (("kind", kind), ("name", name)) if value)
    design = partial(_design, workspace, kind=kind, name=name)
    designed = Check("a known kind, and a name that it can have", function=partial(_problem, design))
    checked = Check("`learnings forge check` of what the spec makes", function=partial(_draft_problem, workspace))
    sources, shapes = ("request.md", "guide.md", "installed.md", "manual.md"), ("guide.md", "schemas.json")
    research = Task("research", _RESEARCH + fixed, alias, sources, (DESIGN,), (designed,))
    draft = Task("draft", _DRAFT, alias, ("request.md", DESIGN, REJECTED, *shapes), (SPEC,), (checked,))
    aliases = {each: alias_named(workspace, each) for each in (*workspace.settings.runner.aliases, alias)}
    return Plan(title, objective, aliases, (Phase("research", 1, (research,)), Phase("draft", 2, (draft,))))


def _problem(step: Callable[[Path], object], folder: Path) -> str:
    try:
        step(folder)
    except LearningsError as error:
        if error.code in ("no-node", "old-node", "busy"):  # no retry would help; the run halts, and keeps the work
            raise
        return error.message
    return ""


def _design(workspace: Workspace, folder: Path, kind: str = "", name: str = "") -> tuple[str, str]:
    design = read_document(folder / DESIGN)
    if not (isinstance(design, dict) and all(isinstance(design.get(key), str) for key in ("kind", "name"))):
        raise BadInput("bad-design", f"{DESIGN} must be an object with a `kind` and a `name`")
    if design["kind"] not in (kinds := [kind] if kind else [*TEMPLATES, *ADDITIONS]):
        raise BadInput("bad-design", f"the kind must be {' or '.join(kinds)}, not {design['kind']!r}")
    if name and design["name"] != name:
        raise BadInput("bad-design", f"the name must be {name}, not {design['name']!r}")
    _require_free(workspace, design["kind"], design["name"])
    return design["kind"], design["name"]


def _require_free(workspace: Workspace, kind: str, name: str) -> None:
    folder_for(workspace, name)
    if kind not in ADDITIONS:
        if has_draft(workspace, name) or any(is_installed(each, workspace, name) for each in KINDS):
            raise LearningsError("exists", f"the name {name} is taken; choose another")
        return
    if (present := kind_of(name, files := current_files(workspace, name)[0])) not in ADDITIONS[kind]:
        raise BadInput("usage", f"{name} is a {present}, which has no {kind}s; choose another name or kind")
    if files != installed_files(present, workspace, name):
        raise LearningsError("exists", f"the draft {name} holds work that is not installed; choose another name")


def _checked(workspace: Workspace, folder: Path) -> Report:
    (kind, name), spec = _design(workspace, folder), read_document(folder / SPEC)
    build = extend_draft if kind in ADDITIONS else new_draft
    drafted = build(workspace, kind, name, spec, dry_run=True)
    if not (report := check_files(workspace, drafted.kind, name, drafted.files)).passed:
        raise LearningsError("invalid-draft", "\n".join(report.errors))
    return report


def _draft_problem(workspace: Workspace, folder: Path) -> str:
    """A failed attempt is rolled back, so the next one needs a copy of what it is to mend."""
    if (problem := _problem(partial(_checked, workspace), folder)) and (folder / SPEC).is_file():
        keep_text(folder / REJECTED / SPEC, (folder / SPEC).read_text(encoding="utf-8-sig", errors="replace"))
    return problem


def implement(work: Work, limits: dict[str, Any], maintainer: Maintainer) -> tuple[Run, Proposal | None]:
    """The caller has shown the plan and asked. The request stays open until its proposal is applied."""
    refuse_agent_shell("learnings forge implement")
    if work.earlier:
        work.earlier.options = replace(work.earlier.options, **limits)
        run = resume_plan(work.earlier, work.plan, work.workspace, maintainer)
    else:
        _furnish(work)
        run = run_plan(work.plan, work.workspace, work.folder, Options(allows_dirty=True, **limits), maintainer)
    if run.status != "completed":
        return run, None
    report = _checked(work.workspace, work.folder)
    save_draft(work.workspace, report.name, report.files)
    shutil.rmtree(work.folder, ignore_errors=True)
    try:
        return run, propose_checked(work.workspace, report, [work.request]).proposal
    except LearningsError as error:
        remedy = f"The draft is kept: see `learnings forge check {report.name} --from {work.request}`"
        raise LearningsError(error.code, f"{error.message}. {remedy}") from error


def _furnish(work: Work) -> None:
    shutil.rmtree(work.folder, ignore_errors=True)
    book = Logbook.read(work.workspace)
    installed = "".join(f"- the {each.kind} {each.name}\n" for each in list_installed(book))
    files = {
        "request.md": cleaned(book.find(work.request).text),
        "guide.md": Path(__file__).with_suffix(".md").read_text(encoding="utf-8"),
        "schemas.json": json.dumps({**SCHEMAS, "events": EVENTS}, separators=(",", ":")),
        "installed.md": installed or "Nothing is installed.\n",
        **_manual(work.plan.objective),
    }
    for name, text in files.items():
        keep_text(work.folder / name, text)
    (work.folder / REJECTED).mkdir()
    if git_folder(work.folder):  # or the run would commit to whatever repository holds the state folder
        git(work.folder, "init", "--quiet")


def _manual(subject: str) -> Files:
    """Copies, since the agent's file tools stay in its folder. A request's words match loosely, so none is quoted."""
    files, lines = {}, []
    with suppress(LearningsError):  # there may be no manual, as with an executor other than OpenClaw
        manual = find_manual()
        hits = search_manual(manual, " ".join(re.findall(r"\w+", subject.lower())), _MOST_HITS)
        pages = {hit.page: f"may bear on the request: {hit.heading}: {hit.snippet}" for hit in hits}
        pages = {page: about for page, about in _AUTHORING_PAGES.items() if (manual / page).is_file()} | pages
        for page, about in pages.items():
            files[f"manual/{page}"] = read_page(manual, page)
            lines.append(f"- manual/{page} {about}\n")
    return {**files, "manual.md": "".join(lines) or "There is no manual here.\n"}
