import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from learnings.actions.books import open_book
from learnings.base.errors import BadInput
from learnings.base.files import format_path
from learnings.base.screen import Line, Styled, quote_argument
from learnings.base.secrets import redact
from learnings.cli.common import PATH, format_command_here, subcommand
from learnings.cli.output import emit_json, say, say_all
from learnings.extras.forge.commands.model_runs import evolve, implement
from learnings.extras.forge.commands.specs import (
    SPEC_KEYS,
    build_draft_spec,
    build_part_spec,
    draft_options,
    part_options,
)
from learnings.logs.workspace import Workspace, find_workspace

if TYPE_CHECKING:
    from learnings.extras.forge.check import Report
    from learnings.extras.forge.drafting import Drafted
    from learnings.extras.forge.proposing import Proposed


@subcommand("docs")
@click.argument("words", nargs=-1, required=True, metavar="QUERY|PAGE")
@click.option("--in", "manual", type=PATH, metavar="FOLDER", help="Search this folder of Markdown instead.")
@click.option("--page", "whole", is_flag=True, help="Print the best page whole.")
@click.option("-n", "--limit", type=click.IntRange(1), default=8, help="How many pages to name.")
def docs(
    words: tuple[str, ...], manual: Path | None, whole: bool, limit: int, folder: Path | None, as_json: bool
) -> None:
    """Search OpenClaw's own manual, or print a page of it."""
    from learnings.extras.forge.manual import find_page, read_page, search_manual
    from learnings.hosts.openclaw_cli import find_manual

    root = (manual or find_manual()).expanduser().absolute()
    query = " ".join(words)
    page = find_page(root, query)
    hits = [] if page else search_manual(root, query, limit)
    if whole and hits:
        page = hits[0].page
    if page:
        text = redact(read_page(root, page))
        if as_json:
            emit_json({"folder": str(root), "page": page, "text": text})
        else:
            say_all(text.rstrip().split("\n"))
    elif as_json:
        emit_json({"folder": str(root), "hits": [hit._asdict() for hit in hits]})
    elif hits:
        for hit in hits:
            say_all([[Styled(f"{hit.page}:{hit.line}", "cyan"), f"  {hit.heading}"], f"  {hit.snippet}"])
        there = ["--in", str(manual)] if manual else []
        say(f"To read one: learnings forge docs {' '.join(map(quote_argument, [hits[0].page, *there]))}")
    else:
        say(f"Nothing in {format_path(root)} matches; try other words.")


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
    from learnings.extras.forge.drafting import create_draft

    workspace = find_workspace(folder)
    drafted = create_draft(workspace, template, name, build_draft_spec(template, flags), replace, dry_run)
    _show_drafted(workspace, drafted, dry_run, as_json)


@subcommand("add", writes=True, epilog=SPEC_KEYS)
@click.argument("part", type=click.Choice(["tool", "handler"]))
@click.argument("name")
@part_options
def add(part: str, name: str, dry_run: bool, folder: Path | None, as_json: bool, **flags: Any) -> None:
    """Add to a draft, or to a copy of what is installed."""
    from learnings.extras.forge.drafting import extend_draft

    workspace = find_workspace(folder)
    _show_drafted(
        workspace, extend_draft(workspace, part, name, build_part_spec(part, flags), dry_run), dry_run, as_json
    )


def _show_drafted(workspace: Workspace, drafted: "Drafted", dry_run: bool, as_json: bool) -> None:
    from learnings.extras.forge.kinds import UNWRITTEN

    unwritten = [path for path, text in drafted.files.items() if UNWRITTEN in text]
    if as_json:
        answer = {"name": drafted.name, "kind": drafted.kind, "folder": workspace.name_of(drafted.folder)}
        more = {"written": drafted.written, "unwritten": unwritten, "dry_run": dry_run}
        emit_json(answer | more | {"copied_from": drafted.copied_from and str(drafted.copied_from)})
        return
    origin = f", from {drafted.copied_from}" if drafted.copied_from else ""
    say(f"Drafted the {drafted.kind} {drafted.name} in {format_path(drafted.folder)}{origin}:")
    say_all(f"  {path}  (fill in its {UNWRITTEN})" if path in unwritten else f"  {path}" for path in drafted.written)
    say(
        "Dry run: nothing was written."
        if dry_run
        else f"Next: {format_command_here(workspace, 'forge', 'check', drafted.name)}"
    )


@subcommand("check", writes=True)
@click.argument("name")
@click.option("--from", "evidence", multiple=True, metavar="ID", help="An entry that the draft answers.")
def check(name: str, evidence: tuple[str, ...], dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """Scan a draft and try it; propose it if it passes."""
    from learnings.extras.forge.check import check_draft
    from learnings.extras.forge.proposing import propose_checked_draft

    workspace = find_workspace(folder)
    report = check_draft(workspace, name)
    cited = [each for written in evidence for each in re.findall(r"[^,\s]+", written)]
    proposed = propose_checked_draft(workspace, report, cited, dry_run=dry_run) if report.passed else None
    if as_json:
        proposal = proposed.proposal if proposed and not (dry_run and proposed.is_new) else None
        emit_json(report.as_json() | {"id": proposal and proposal.id, "dry_run": dry_run})
    else:
        say_all([*_format_report(report), _format_verdict(workspace, report, proposed, dry_run)])
    return 0 if report.passed else 1


def _format_report(report: "Report") -> Iterator[Line | str]:
    for path, text in report.scripts.items():
        yield [Styled(f"{path} (shown, not run)", "bold")]
        yield from (f"  {line}" for line in text.rstrip().split("\n"))
    for number, outcome in enumerate(report.trial.outcomes if report.trial else [], 1):
        if not outcome.problem:
            yield f"example {number} ({outcome.subject}): {outcome.output}"
    for finding in report.findings:
        colour = "red" if finding.severity == "error" else "yellow"
        yield [Styled(f"{finding.severity}: ", colour), str(finding)]


def _format_verdict(workspace: Workspace, report: "Report", proposed: "Proposed | None", dry_run: bool) -> str:
    if not proposed:
        return f"{report.name} did not pass. Mend the draft, and check it again."
    if not proposed.proposal:
        return f"{report.name} passed, and is installed as it is."
    if dry_run and proposed.is_new:
        return f"{report.name} passed. Dry run: nothing was proposed."
    return f"{report.name} passed. To approve it: {format_command_here(workspace, 'apply', proposed.proposal.id)}"


@subcommand("list")
def list_all(folder: Path | None, as_json: bool) -> None:
    """List the drafts, and what is installed."""
    from learnings.extras.forge.listing import list_drafts, list_installed

    book = open_book(folder)
    if book.workspace.is_bare:
        raise BadInput("usage", "a folder of logs has no drafts; name the workspace with -w")
    groups = {"drafts": list_drafts(book), "installed": list(list_installed(book))}
    if as_json:
        emit_json({key: [row._asdict() | {"folder": str(row.folder)} for row in rows] for key, rows in groups.items()})
        return
    width = max((len(row.name) for rows in groups.values() for row in rows), default=0)
    for title, rows in groups.items():
        say([Styled(f"{title.title()}:", "bold"), "" if rows else " none"])
        for row in rows:
            note = redact(row.proposal or row.problem or "")
            say(f"  {row.name:<{width}}  {row.kind or '':<6}  {row.state:<10}  {note}".rstrip())


command = click.Group(
    "forge",
    [docs, new, add, check, list_all, implement, evolve],
    help="Draft, try and propose skills, hooks and plugins.",
)
