"""Git's conflict markers are in a log. Picking one side would lose the other's entries.

Bad:   a line of `<<<<<<< HEAD`, then `=======`, then `>>>>>>> laptop`

`--fix` keeps the entries and sightings of both sides. Markers inside a code fence are taken for quoted output, unless
git has just put them there.
"""

from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.logs.conflicts import conflicts, stray_markers
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.logs:
        for conflict in conflicts(log, book.workspace.root):
            line = log.source.line_at(conflict.start)
            yield Finding(log.name, line, "a git merge left a conflict here", "keep both sides", True)
        for position in stray_markers(log):
            problem = "this conflict marker has lost its partners"
            yield Finding(log.name, log.source.line_at(position), problem, "check the text around it, then delete it")


def fix(book: Logbook, logs: list[Log]) -> Edits:
    from learnings.lint.syncing import resolved

    return resolved(book, logs)
