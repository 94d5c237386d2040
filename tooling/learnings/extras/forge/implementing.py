"""From a feature request to a proposal, as a run: a design, then a draft that is retried until it passes.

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
from learnings.base.git import find_git_folder, run_git
from learnings.base.text import shorten_text
from learnings.extras.contracts.checking import read_document
from learnings.extras.forge import research
from learnings.extras.forge.check import Report, check_files
from learnings.extras.forge.drafting import (
    ADDITIONS,
    TEMPLATES,
    create_draft,
    extend_draft,
    has_draft,
    read_current_files,
    require_draft_folder,
    save_draft,
)
from learnings.extras.forge.evolve.archive import locate_forge_state
from learnings.extras.forge.kinds import KINDS, detect_kind, is_installed, read_installed_files
from learnings.extras.forge.listing import list_installed
from learnings.extras.forge.manual import read_page, search_manual
from learnings.extras.forge.proposing import find_draft_proposals, propose_checked_draft
from learnings.extras.forge.spec import SCHEMAS
from learnings.extras.prd.drafting import require_trusted
from learnings.extras.prd.engine import resume_plan, run_plan
from learnings.extras.prd.job import Maintainer
from learnings.extras.prd.plan import Check, Phase, Plan, Task
from learnings.extras.prd.readiness import require_executors
from learnings.extras.prd.routing import find_alias
from learnings.extras.prd.run_logs import find_request
from learnings.extras.prd.store import Options, Run, read_runs, write_redacted
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.hosts.openclaw_cli import find_manual
from learnings.hosts.openclaw_formats import EVENTS
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files
from learnings.promote.proposal import Proposal
from learnings.record.escaping import clean_line, clean_text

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


def prepare_work(
    book: Logbook, written: str, alias: str, kind: str, name: str, restarts: bool, reads_web: bool
) -> Work:
    """Writes nothing. `kind` and `name` take those choices from the agent."""
    workspace = book.workspace
    entry = find_request(book, written)
    request = book.name_of(entry)
    summary = clean_line(entry.headline)
    require_draft_folder(workspace, name or "any")  # refuses a bad name, and a workspace that takes no drafts
    require_trusted(book, entry)
    if not entry.is_open:
        raise LearningsError(
            "refused", f"{request} is {entry.status}; reopen it with `learnings resolve {request} --status pending`"
        )
    for waiting in find_draft_proposals(book, None, "pending"):
        if request in map(book.update_name, waiting.entry.evidence):
            raise LearningsError("exists", f"{waiting.id} answers {request} and is waiting; apply or reject it first")
    folder = locate_forge_state(workspace, "implement", request).resolve()
    earlier = _find_latest_run(workspace, folder)
    if earlier and earlier.status == "running":
        raise LearningsError("busy", f"run {earlier.id} is working on {request}; see `learnings prd status`")
    earlier = None if restarts else earlier
    reads_web = reads_web or _is_complete(earlier, research.TASK_ID)  # its findings stay cited, and untrusted
    if earlier and _is_complete(earlier, "research"):
        problem = _try_step(partial(_read_design, workspace, kind=kind, name=name), folder)
        if reads_web and not _is_complete(earlier, research.TASK_ID):
            problem = "its design was made without --research"
        if problem:
            raise LearningsError("changed", f"run {earlier.id} cannot carry on: {problem}. Add --restart")
    elif kind and name:
        _require_free(workspace, kind, name)
    plan = _build_plan(workspace, shorten_text(f"{request}: {summary}", 100), summary, alias, kind, name)
    if reads_web:
        plan = _add_web_research(plan, alias)
    require_executors(workspace, plan)
    return Work(workspace, request, folder, plan, earlier)


def _is_complete(run: Run | None, task: str) -> bool:
    return bool(run and task in run.tasks and run.tasks[task].state == "complete")


def _find_latest_run(workspace: Workspace, folder: Path) -> Run | None:
    runs = read_runs(workspace.root) if folder.is_dir() else ()
    return next((run for run in runs if isinstance(run, Run) and run.cwd == str(folder)), None)


def _build_plan(workspace: Workspace, title: str, objective: str, alias: str, kind: str, name: str) -> Plan:
    fixed = "".join(f" The {key} must be {value}." for key, value in (("kind", kind), ("name", name)) if value)
    design = partial(_read_design, workspace, kind=kind, name=name)
    designed = Check("a known kind, and a name that it can have", function=partial(_try_step, design))
    checked = Check("`learnings forge check` of what the spec makes", function=partial(_find_spec_problem, workspace))
    sources = ("request.md", "guide.md", "installed.md", "manual.md")
    shapes = ("guide.md", "schemas.json")
    designing = Task("research", _RESEARCH + fixed, alias, sources, (DESIGN,), (designed,))
    draft = Task("draft", _DRAFT, alias, ("request.md", DESIGN, REJECTED, *shapes), (SPEC,), (checked,))
    aliases = {each: find_alias(workspace, each) for each in (*workspace.settings.runner.aliases, alias)}
    return Plan(title, objective, aliases, (Phase("research", 1, (designing,)), Phase("draft", 2, (draft,))))


def _add_web_research(plan: Plan, alias: str) -> Plan:
    """Put the research first, and give its findings to every later task."""
    phases = [Phase(research.TASK_ID, 1, (research.make_research_task(alias),))]
    for phase in plan.phases:
        (task,) = phase.tasks
        informed = task._replace(text=task.text + research.CAUTION, reads=(*task.reads, research.FINDINGS))
        phases.append(phase._replace(stage=phase.stage + 1, tasks=(informed,)))
    return plan._replace(phases=tuple(phases), is_untrusted=True)


def _try_step(step: Callable[[Path], object], folder: Path) -> str:
    """Run a step, and return its error's message, or an empty string if it passed."""
    try:
        step(folder)
    except LearningsError as error:
        if error.code in ("no-node", "old-node", "busy"):  # no retry would help; the run halts, and keeps the work
            raise
        return error.message
    return ""


def _read_design(workspace: Workspace, folder: Path, kind: str = "", name: str = "") -> tuple[str, str]:
    """The kind and the name that the agent chose, once they are validated."""
    design = read_document(folder / DESIGN)
    if not (isinstance(design, dict) and all(isinstance(design.get(key), str) for key in ("kind", "name"))):
        raise BadInput("bad-design", f"{DESIGN} must be an object with a `kind` and a `name`")
    kinds = [kind] if kind else [*TEMPLATES, *ADDITIONS]
    if design["kind"] not in kinds:
        raise BadInput("bad-design", f"the kind must be {' or '.join(kinds)}, not {design['kind']!r}")
    if name and design["name"] != name:
        raise BadInput("bad-design", f"the name must be {name}, not {design['name']!r}")
    _require_free(workspace, design["kind"], design["name"])
    return design["kind"], design["name"]


def _require_free(workspace: Workspace, kind: str, name: str) -> None:
    require_draft_folder(workspace, name)
    if kind not in ADDITIONS:
        if has_draft(workspace, name) or any(is_installed(each, workspace, name) for each in KINDS):
            raise LearningsError("exists", f"the name {name} is taken; choose another")
        return
    files, _ = read_current_files(workspace, name)
    present = detect_kind(name, files)
    if present not in ADDITIONS[kind]:
        raise BadInput("usage", f"{name} is a {present}, which has no {kind}s; choose another name or kind")
    if files != read_installed_files(present, workspace, name):
        raise LearningsError("exists", f"the draft {name} holds work that is not installed; choose another name")


def _check_spec(workspace: Workspace, folder: Path) -> Report:
    """Build the draft from the agent's spec without saving it, and check it. Raises unless it passes."""
    kind, name = _read_design(workspace, folder)
    spec = read_document(folder / SPEC)
    build = extend_draft if kind in ADDITIONS else create_draft
    drafted = build(workspace, kind, name, spec, dry_run=True)
    report = check_files(workspace, drafted.kind, name, drafted.files)
    if not report.passed:
        raise LearningsError("invalid-draft", "\n".join(report.errors))
    return report


def _find_spec_problem(workspace: Workspace, folder: Path) -> str:
    """What is wrong with the spec. A failed attempt is rolled back, so a copy is kept for the next to mend."""
    problem = _try_step(partial(_check_spec, workspace), folder)
    if problem and (folder / SPEC).is_file():
        write_redacted(folder / REJECTED / SPEC, (folder / SPEC).read_text(encoding="utf-8-sig", errors="replace"))
    return problem


def implement_request(work: Work, limits: dict[str, Any], maintainer: Maintainer) -> tuple[Run, Proposal | None]:
    """The caller has shown the plan and asked. The request stays open until its proposal is applied."""
    refuse_agent_shell("learnings forge implement")
    if work.earlier:
        work.earlier.options = replace(work.earlier.options, **limits)
        run = resume_plan(work.earlier, work.plan, work.workspace, maintainer)
    else:
        _fill_work_folder(work)
        run = run_plan(work.plan, work.workspace, work.folder, Options(allows_dirty=True, **limits), maintainer)
    if run.status != "completed":
        return run, None
    report = _check_spec(work.workspace, work.folder)
    findings = research.read_findings(work.folder) if _is_complete(run, research.TASK_ID) else []
    cited = research.format_findings(findings)
    save_draft(work.workspace, report.name, report.files)
    shutil.rmtree(work.folder, ignore_errors=True)
    try:
        return run, propose_checked_draft(work.workspace, report, [work.request], research=cited).proposal
    except LearningsError as error:
        remedy = f"The draft is kept: see `learnings forge check {report.name} --from {work.request}`"
        raise LearningsError(error.code, f"{error.message}. {remedy}") from error


def _fill_work_folder(work: Work) -> None:
    shutil.rmtree(work.folder, ignore_errors=True)
    book = Logbook.read(work.workspace)
    installed = "".join(f"- the {each.kind} {each.name}\n" for each in list_installed(book))
    files = {
        "request.md": clean_text(book.find(work.request).text),
        "guide.md": Path(__file__).with_suffix(".md").read_text(encoding="utf-8"),
        "schemas.json": json.dumps({**SCHEMAS, "events": EVENTS}, separators=(",", ":")),
        "installed.md": installed or "Nothing is installed.\n",
        **_copy_manual_pages(work.plan.objective),
    }
    for name, text in files.items():
        write_redacted(work.folder / name, text)
    (work.folder / REJECTED).mkdir()
    if find_git_folder(work.folder):  # or the run would commit to whatever repository holds the state folder
        run_git(work.folder, "init", "--quiet")


def _copy_manual_pages(subject: str) -> Files:
    """Copies of the relevant pages and a list of them, since the agent's file tools cannot leave its folder."""
    files = {}
    lines = []
    with suppress(LearningsError):  # there may be no manual, as with an executor other than OpenClaw
        manual = find_manual()
        hits = search_manual(manual, " ".join(re.findall(r"\w+", subject.lower())), _MOST_HITS)
        pages = {hit.page: f"may bear on the request: {hit.heading}: {hit.snippet}" for hit in hits}
        pages = {page: about for page, about in _AUTHORING_PAGES.items() if (manual / page).is_file()} | pages
        for page, about in pages.items():
            files[f"manual/{page}"] = read_page(manual, page)
            lines.append(f"- manual/{page} {about}\n")
    return {**files, "manual.md": "".join(lines) or "There is no manual here.\n"}
