from functools import partial
from pathlib import Path

import click

from learnings.base.diffs import diff_lines, unified_diff
from learnings.base.errors import BadInput
from learnings.base.files import shown_path
from learnings.base.source import Source
from learnings.cli.common import PATH, path_of, subcommand
from learnings.cli.output import emit, say, say_all
from learnings.cli.targets import Targets, open_targets
from learnings.lint.findings import SEVERITIES
from learnings.lint.linter import chosen_rules, explain, lint
from learnings.lint.report import annotation, counted, finding_lines
from learnings.parts import gathered
from learnings.record.session import change
from learnings.review.awaiting import awaiting


@subcommand("lint", writes=True)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--select", multiple=True, metavar="RULES", help="Only these rules, with every finding listed.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Not these rules.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--explain", "rule", metavar="RULE", help="Say what a rule is for.")
@click.option("--format", "form", type=click.Choice(["text", "github"]), default="text", help="github: annotations.")
@click.option("--fix", "fixes", is_flag=True, help="Mend what is safe to mend. --dry-run shows the diff.")
@click.option("--assign-ids", is_flag=True, help="With --fix: also give IDs to dated notes that have none.")
def command(
    paths: tuple[Path, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    rule: str | None,
    form: str,
    fixes: bool,
    assign_ids: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> int:
    """Check the logs. Only what loses or leaks data is an error."""
    if rule:
        emit({"rule": rule, "explanation": explain(rule)}) if as_json else say(explain(rule))
        return 0
    if assign_ids and not fixes:
        raise BadInput("usage", "--assign-ids goes with --fix")
    targets, has_skipped = open_targets(paths, folder, dry_run)
    diffs: dict[str, str] = {}
    if fixes:
        targets, diffs = _fixed(targets, _names(select), _names(ignore), assign_ids, dry_run)
    found = [
        (book, finding)
        for book, files in targets.items()
        for finding in lint(book, _names(select), _names(ignore), gathered("findings", book.workspace, book))
        if files is None or finding.file in files
    ]
    found.sort(key=lambda pair: (SEVERITIES.index(pair[1].severity), pair[1].rule))
    if len(targets) == 1:
        next(iter(targets)).require_readable()
    waiting = awaiting(list(targets))
    if as_json:
        places = {book: {"workspace": str(book.workspace.root)} if len(targets) > 1 else {} for book in targets}
        answer = {"findings": [finding.as_json() | places[book] for book, finding in found], **waiting._asdict()}
        emit(answer | ({"fixed": list(diffs), "diff": "".join(diffs.values()), "dry_run": dry_run} if fixes else {}))
    else:
        for path, diff in diffs.items():
            say_all(diff_lines(diff) if dry_run else [f"Fixed {path}"])
        findings = [finding._replace(file=path_of(book, finding.file)) for book, finding in found]
        say_all(map(annotation, findings) if form == "github" else finding_lines(findings, grouped=not select))
        say_all([counted(findings).capitalize() + ".", f"To review: {waiting}"])
    failing = ("error", "warning") if strict else ("error",)
    return int(has_skipped or any(finding.severity in failing for _, finding in found))


def _fixed(
    targets: Targets, select: list[str], ignore: list[str], assign_ids: bool, dry_run: bool
) -> tuple[Targets, dict[str, str]]:
    """The logs afterwards, or as they are after a dry run; and the diff of each changed file."""
    from learnings.lint.fixer import fix

    after: Targets = {}
    diffs = {}
    for book, files in targets.items():
        opted_in = assign_ids or "missing-id" in select
        rules = [name for name in chosen_rules(book, select, ignore) if opted_in or name != "missing-id"]
        draft = change(book.workspace, partial(fix, rules=rules, files=files, tidies=not select), dry_run)
        after[book if dry_run else draft.book] = files
        for path, old, new, _ in draft.rewrites():
            name = shown_path(path)
            diffs[name] = unified_diff(name, Source(old or b"").text, Source(new or b"").text)
    return after, diffs


def _names(lists: tuple[str, ...]) -> list[str]:
    return [name for text in lists for name in text.replace(",", " ").split()]
