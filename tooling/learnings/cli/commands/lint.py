from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.actions.books import open_targets
from learnings.actions.lint import Linted, LintRequest, lint_books
from learnings.base.diffs import colour_diff
from learnings.base.screen import Line
from learnings.cli.common import PATH, aim_finding, format_log_path, subcommand, warn_of_missing_history
from learnings.cli.output import answer, emit_json, say_all, warn
from learnings.lint.linter import explain_rule
from learnings.lint.report import format_annotation, format_findings, summarise_findings


@subcommand("lint", writes=True)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--select", multiple=True, metavar="RULES", help="Only these rules, with every finding listed.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Not these rules.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--explain", "rule", metavar="RULE", help="Say what a rule is for.")
@click.option("--format", "form", type=click.Choice(["text", "github"]), default="text", help="github: annotations.")
@click.option("--fix", "fixes", is_flag=True, help="Mend what is safe to mend. --dry-run shows the diff.")
@click.option("--assign-ids", is_flag=True, help="With --fix: also give IDs to dated notes that have none.")
@click.option("--encoding", default="", metavar="NAME", help="What text that is not UTF-8 is in, such as cp1251.")
def command(
    paths: tuple[Path, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    rule: str | None,
    form: str,
    fixes: bool,
    assign_ids: bool,
    encoding: str,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> int:
    """Check the logs. Only what loses or leaks data is an error."""
    if rule:
        answer({"rule": rule, "explanation": explain_rule(rule)}, explain_rule(rule), as_json)
        return 0
    targets = open_targets(paths, folder, dry_run)
    for reason in [*targets.skipped, *targets.sharers]:
        warn(f"skipped: {reason}")
    for book in targets.books:
        warn_of_missing_history(book, "vanished entries and changed boot files go unnoticed")
    request = LintRequest(_split_names(select), _split_names(ignore), fixes, assign_ids, dry_run, encoding)
    linted = lint_books(targets.books, request)
    linted = linted._replace(findings=[(book, aim_finding(book, finding)) for book, finding in linted.findings])
    if as_json:
        emit_json(_as_json(linted, request, names_workspaces=len(targets.books) > 1))
    else:
        say_all(_format_report(linted, request, form))
    failing = ("error", "warning") if strict else ("error",)
    has_failed = any(finding.severity in failing for _, finding in linted.findings)
    return 1 if has_failed or targets.skipped else 0


def _split_names(lists: tuple[str, ...]) -> list[str]:
    return [name for text in lists for name in text.replace(",", " ").split()]


def _as_json(linted: Linted, request: LintRequest, names_workspaces: bool) -> dict[str, Any]:
    findings = []
    for book, finding in linted.findings:
        workspace = {"workspace": str(book.workspace.root)} if names_workspaces else {}
        findings.append(finding.as_json() | workspace)
    data = {"findings": findings, **linted.awaiting._asdict()}
    if request.fixes:
        data |= {"fixed": list(linted.diffs), "diff": "".join(linted.diffs.values()), "dry_run": request.dry_run}
    return data


def _format_report(linted: Linted, request: LintRequest, form: str) -> Iterator[Line | str]:
    for path, diff in linted.diffs.items():
        if request.dry_run:
            yield from colour_diff(diff)
        else:
            yield f"Fixed {path}" if Path(path).exists() else f"Merged and removed {path}"
    findings = [finding._replace(file=format_log_path(book, finding.file)) for book, finding in linted.findings]
    if form == "github":
        yield from map(format_annotation, findings)
    else:
        yield from format_findings(findings, grouped=not request.select)
    yield summarise_findings(findings).capitalize() + "."
    yield f"To review: {linted.awaiting}"
