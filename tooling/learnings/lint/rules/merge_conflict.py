"""Git's conflict markers are in a log. Picking one side would lose the other's entries.

Bad:   a line of `<<<<<<< HEAD`, then `=======`, then `>>>>>>> laptop`

`--fix` keeps the entries and sightings of both sides.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.conflicts import conflicts, stray_markers
from learnings.logs.logbook import Logbook

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.logs:
        for conflict in conflicts(log):
            line = log.source.line_at(conflict.start)
            yield Finding(log.name, line, "a git merge left a conflict here", "keep both sides")
        for position in stray_markers(log):
            problem = "this conflict marker has lost its partners"
            yield Finding(log.name, log.source.line_at(position), problem, "check the text around it, then delete it")
