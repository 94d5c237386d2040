import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import shown_path
from learnings.base.screen import Line, Styled, quoted
from learnings.base.secrets import redact
from learnings.cli.common import PATH, open_book, subcommand, typed
from learnings.cli.forge_runs import evolve, implement
from learnings.cli.output import emit, say, say_all
from learnings.cli.specs import SPEC_KEYS, draft_options, part_options, part_spec, whole_spec
from learnings.logs.workspace import Workspace, find_workspace

if TYPE_CHECKING:
    from learnings.forge.check import Report
    from learnings.forge.drafting import Drafted
    from learnings.forge.proposing import Proposed


@subcommand("docs")
@click.argument("words", nargs=-1, required=True, metavar="QUERY|PAGE")
@click.option("--in", "manual", type=PATH, metavar="FOLDER", help="Search this folder of Markdown instead.")
@click.option("--page", "whole", is_flag=True, help="Print the best page whole.")
@click.option("-n", "--limit", type=click.IntRange(1), default=8, help="How many pages to name.")
def docs(
    words: tuple[str, ...], manual: Path | None, whole: bool, limit: int, folder: Path | None, as_json: bool
) -> None:
    """Search OpenClaw's own manual, or print a page of it."""
    from learnings.forge.manual import find_manual, page_named, read_page, search_manual

    root, query = (manual or find_manual()).expanduser().absolute(), " ".join(words)
    page = page_named(root, query)
    hits = [] if page else search_manual(root, query, limit)
    if page := page or (hits[0].page if whole and hits else None):
        text = redact(read_page(root, page))
        emit({"folder": str(root), "page": page, "text": text}) if as_json else say_all(text.rstrip().split("\n"))
    elif as_json:
        emit({"folder": str(root), "hits": [hit._asdict() for hit in hits]})
    elif hits:
        for hit in hits:
            say_all([[Styled(f"{hit.page}:{hit.line}", "cyan"), f"  {hit.heading}"], f"  {hit.snippet}"])
        there = ["--in", str(manual)] if manual else []
        say(f"To read one: learnings forge docs {' '.join(map(quoted, [hits[0].page, *there]))}")
    else:
        say(f"Nothing in {shown_path(root)} matches; try other words.")


@subcommand("new", writes=True, epilog=SPEC_KEYS)
@click.argument("template", type=click.Choice(["skill", "api-skill", "browser-skill", "hook", "plugin"]))
@click.argument("name")
@part_options
@draft_options
@click.option("--replace", is_flag=True, help="Start afresh, though a draft or an installed one has this name.")
def new(
    template: str, name: str, replace: bool, dry_run: bool, folder: Path | None, as_json: bool, **flags: Any
) -> None:
    """Draft a skill, hook or plugin. Nothing loads a draft."""
    from learnings.forge.drafting import new_draft

    workspace = find_workspace(folder)
    drafted = new_draft(workspace, template, name, whole_spec(template, flags), replace, dry_run)
    _show_drafted(workspace, drafted, dry_run, as_json)


@subcommand("add", writes=True, epilog=SPEC_KEYS)
@click.argument("part", type=click.Choice(["tool", "handler"]))
@click.argument("name")
@part_options
def add(part: str, name: str, dry_run: bool, folder: Path | None, as_json: bool, **flags: Any) -> None:
    """Add to a draft, or to a copy of what is installed."""
    from learnings.forge.drafting import extend_draft

    workspace = find_workspace(folder)
    _show_drafted(workspace, extend_draft(workspace, part, name, part_spec(part, flags), dry_run), dry_run, as_json)


def _show_drafted(workspace: Workspace, drafted: "Drafted", dry_run: bool, as_json: bool) -> None:
    from learnings.forge.kinds import UNWRITTEN

    unwritten = [path for path, text in drafted.files.items() if UNWRITTEN in text]
    if as_json:
        answer = {"name": drafted.name, "kind": drafted.kind, "folder": workspace.name_of(drafted.folder)}
        more = {"written": drafted.written, "unwritten": unwritten, "dry_run": dry_run}
        emit(answer | more | {"copied_from": drafted.copied_from and str(drafted.copied_from)})
        return
    origin = f", from {drafted.copied_from}" if drafted.copied_from else ""
    say(f"Drafted the {drafted.kind} {drafted.name} in {shown_path(drafted.folder)}{origin}:")
    say_all(f"  {path}" + f"  (fill in its {UNWRITTEN})" * (path in unwritten) for path in drafted.written)
    say("Dry run: nothing was written." if dry_run else f"Next: {typed(workspace, 'forge', 'check', drafted.name)}")


@subcommand("check", writes=True)
@click.argument("name")
@click.option("--from", "evidence", multiple=True, metavar="ID", help="An entry that the draft answers.")
def check(name: str, evidence: tuple[str, ...], dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """Scan a draft and try it; propose it if it passes."""
    from learnings.forge.check import check_draft
    from learnings.forge.proposing import propose_checked

    workspace = find_workspace(folder)
    report = check_draft(workspace, name)
    cited = [each for written in evidence for each in re.findall(r"[^,\s]+", written)]
    proposed = propose_checked(workspace, report, cited, dry_run=dry_run) if report.passed else None
    if as_json:
        proposal = proposed.proposal if proposed and not (dry_run and proposed.is_new) else None
        emit(report.as_json() | {"id": proposal and proposal.id, "dry_run": dry_run})
    else:
        say_all([*_report_lines(report), _verdict(workspace, report, proposed, dry_run)])
    return int(not report.passed)


def _report_lines(report: "Report") -> Iterator[Line | str]:
    for path, text in report.scripts.items():
        yield [Styled(f"{path} (shown, not run)", "bold")]
        yield from (f"  {line}" for line in text.rstrip().split("\n"))
    for number, outcome in enumerate(report.trial.outcomes if report.trial else [], 1):
        if not outcome.problem:
            yield f"example {number} ({outcome.subject}): {outcome.output}"
    for each in report.findings:
        yield [Styled(f"{each.severity}: ", "red" if each.severity == "error" else "yellow"), str(each)]


def _verdict(workspace: Workspace, report: "Report", proposed: "Proposed | None", dry_run: bool) -> str:
    if not proposed:
        return f"{report.name} did not pass. Mend the draft, and check it again."
    if not proposed.proposal:
        return f"{report.name} passed, and is installed as it is."
    if dry_run and proposed.is_new:
        return f"{report.name} passed. Dry run: nothing was proposed."
    return f"{report.name} passed. To approve it: {typed(workspace, 'apply', proposed.proposal.id)}"


@subcommand("list")
def list_all(folder: Path | None, as_json: bool) -> None:
    """List the drafts, and what is installed."""
    from learnings.forge.listing import list_drafts, list_installed

    book = open_book(folder)
    if book.workspace.is_bare:
        raise BadInput("usage", "a folder of logs has no drafts; name the workspace with -w")
    groups = {"drafts": list_drafts(book), "installed": list(list_installed(book))}
    if as_json:
        emit({key: [each._asdict() | {"folder": str(each.folder)} for each in some] for key, some in groups.items()})
        return
    width = max((len(each.name) for some in groups.values() for each in some), default=0)
    for title, some in groups.items():
        say([Styled(f"{title.title()}:", "bold"), "" if some else " none"])
        for each in some:
            note = redact(each.proposal or each.problem or "")
            say(f"  {each.name:<{width}}  {each.kind or '':<6}  {each.state:<10}  {note}".rstrip())


command = click.Group(
    "forge",
    [docs, new, add, check, list_all, implement, evolve],
    help="Draft, try and propose skills, hooks and plugins.",
)
