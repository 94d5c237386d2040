from pathlib import Path

import click

from learnings.cli.common import PATH, path_of, subcommand
from learnings.cli.output import emit, say, say_all
from learnings.cli.targets import open_targets
from learnings.lint.findings import SEVERITIES
from learnings.lint.linter import explain, lint
from learnings.lint.report import annotation, counted, finding_lines
from learnings.review.awaiting import awaiting


@subcommand("lint")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--select", multiple=True, metavar="RULES", help="Only these rules, with every finding listed.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Not these rules.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--explain", "rule", metavar="RULE", help="Say what a rule is for.")
@click.option("--format", "form", type=click.Choice(["text", "github"]), default="text", help="github: annotations.")
def command(
    paths: tuple[Path, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    rule: str | None,
    form: str,
    folder: Path | None,
    as_json: bool,
) -> int:
    """Check the logs. Only what loses or leaks data is an error."""
    if rule:
        emit({"rule": rule, "explanation": explain(rule)}) if as_json else say(explain(rule))
        return 0
    targets, has_skipped = open_targets(paths, folder)
    found = [
        (book, finding)
        for book, files in targets.items()
        for finding in lint(book, _names(select), _names(ignore))
        if files is None or finding.file in files
    ]
    found.sort(key=lambda pair: (SEVERITIES.index(pair[1].severity), pair[1].rule))
    if len(targets) == 1:
        next(iter(targets)).require_readable()
    waiting = awaiting(list(targets))
    if as_json:
        places = {book: {"workspace": str(book.workspace.root)} if len(targets) > 1 else {} for book in targets}
        emit({"findings": [finding.as_json() | places[book] for book, finding in found], **waiting._asdict()})
    else:
        findings = [finding._replace(file=path_of(book, finding.file)) for book, finding in found]
        say_all(map(annotation, findings) if form == "github" else finding_lines(findings, grouped=not select))
        say_all([counted(findings).capitalize() + ".", f"To review: {waiting}"])
    failing = ("error", "warning") if strict else ("error",)
    return int(has_skipped or any(finding.severity in failing for _, finding in found))


def _names(lists: tuple[str, ...]) -> list[str]:
    return [name for text in lists for name in text.replace(",", " ").split()]
