"""Check the logs, and mend what is safe to mend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from learnings.actions.books import NamedFiles
from learnings.base.diffs import format_unified_diff
from learnings.base.encodings import validate_encoding
from learnings.base.errors import BadInput
from learnings.base.files import format_path
from learnings.base.source import Source
from learnings.extras.registry import load_used_parts
from learnings.lint.findings import SEVERITIES, Finding
from learnings.lint.linter import choose_rules, lint_book
from learnings.logs.logbook import Logbook
from learnings.record.draft import Draft
from learnings.record.session import change_logs
from learnings.review.awaiting import Awaiting, count_awaiting


class LintRequest(NamedTuple):
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    fixes: bool = False
    assigns_ids: bool = False
    dry_run: bool = False
    encoding: str = ""  # in place of the setting


class Linted(NamedTuple):
    findings: list[tuple[Logbook, Finding]]  # the worst first
    diffs: dict[str, str]  # by the path of each file that was mended
    awaiting: Awaiting


def lint_books(books: dict[Logbook, NamedFiles], request: LintRequest) -> Linted:
    if request.assigns_ids and not request.fixes:
        raise BadInput("usage", "--assign-ids goes with --fix")
    checked, findings = [], []
    diffs: dict[str, str] = {}
    for book, files in books.items():
        if request.encoding:
            book = _read_in_encoding(book, request.encoding)
        if request.fixes:
            draft = _fix_book(book, files, request)
            diffs.update(_diff_files(draft))
            book = book if request.dry_run else draft.book
        checked.append(book)
        for finding in lint_book(book, request.select, request.ignore, find_extra_faults(book)):
            if files is None or finding.file in files:
                findings.append((book, finding))
    findings.sort(key=lambda pair: (SEVERITIES.index(pair[1].severity), pair[1].rule))
    if len(checked) == 1:
        checked[0].require_readable()
    return Linted(findings, diffs, count_awaiting(checked))


def _read_in_encoding(book: Logbook, name: str) -> Logbook:
    settings = book.workspace.settings._replace(encoding=validate_encoding(name))
    named = Logbook.read(replace(book.workspace, settings=settings))
    named.was_emptied = book.was_emptied
    return named


def find_extra_faults(book: Logbook) -> Iterator[Finding]:
    for part in load_used_parts(book.workspace):
        yield from part.lint(book)


def _fix_book(book: Logbook, files: NamedFiles, request: LintRequest) -> Draft:
    from learnings.lint.fixer import apply_fixes

    wants_ids = request.assigns_ids or "missing-id" in request.select
    rules = [name for name in choose_rules(book, request.select, request.ignore) if wants_ids or name != "missing-id"]
    return change_logs(
        book.workspace, partial(apply_fixes, rules=rules, files=files, tidies=not request.select), request.dry_run
    )


def _diff_files(draft: Draft) -> Iterator[tuple[str, str]]:
    for rewrite in draft.rewrites():
        name = format_path(rewrite.path)
        yield name, format_unified_diff(name, Source(rewrite.old or b"").text, Source(rewrite.new or b"").text)
