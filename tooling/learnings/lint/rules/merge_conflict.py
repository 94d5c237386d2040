"""Git's conflict markers are in a log. Picking one side would lose the other's entries.

Bad:   a line of `<<<<<<< HEAD`, then `=======`, then `>>>>>>> laptop`

`--fix` keeps the entries and sightings of both sides. Markers inside a code fence are taken for quoted output, unless
git has just put them there.
"""

from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.logs.conflicts import find_conflicts, find_stray_markers
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.find_logs("conflicted", _has_markers):
        for conflict in find_conflicts(log, book.workspace.root):
            line = log.source.line_at(conflict.start)
            is_fixable = log.source.guessed.isdisjoint("".join(conflict.sides))
            remedy = "keep both sides" if is_fixable else "it is not UTF-8, so keep both with --fix --encoding NAME"
            yield Finding(log.name, line, "a git merge left a conflict here", remedy, is_fixable)
        for position in find_stray_markers(log):
            problem = "this conflict marker has lost its partners"
            yield Finding(log.name, log.source.line_at(position), problem, "check the text around it, then delete it")


def _has_markers(log: Log) -> bool:
    return "<<<<<<<" in log.source.text or ">>>>>>>" in log.source.text


def fix(book: Logbook, logs: list[Log]) -> Edits:
    from learnings.lint.resolve_conflicts import resolve_conflicts

    return resolve_conflicts(book, logs)
