"""Git's conflict markers are in a log. Picking one side would lose the other's entries.

Bad:   a line of `<<<<<<< HEAD`, then `=======`, then `>>>>>>> laptop`

`--fix` keeps the entries and sightings of both sides.
"""

from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.lint.merging import is_same_entry, merged, sides
from learnings.lint.renaming import id_for, relinking, renaming
from learnings.logs.conflicts import conflicts, stray_markers
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log, scan

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.logs:
        for conflict in conflicts(log):
            line = log.source.line_at(conflict.start)
            yield Finding(log.name, line, "a git merge left a conflict here", "keep both sides", True)
        for position in stray_markers(log):
            problem = "this conflict marker has lost its partners"
            yield Finding(log.name, log.source.line_at(position), problem, "check the text around it, then delete it")


def fix(book: Logbook) -> Edits:
    edits = {}
    for log in book.logs:
        if found := conflicts(log):
            ours, theirs = sides(log, found)
            edits[log.name] = merged(log, ours, _with_own_ids(book, ours, theirs))
    return edits


def _with_own_ids(book: Logbook, ours: Log, theirs: Log) -> Log:
    """Where both sides used one ID for different entries, each side's links mean its own."""
    mine: dict[str | None, list[Entry]] = {}
    for entry in ours.entries:
        mine.setdefault(entry.id, []).append(entry)
    edits, names, taken = [], {}, set[str]()
    for entry in theirs.entries:
        if entry.id and entry.id in mine and not any(is_same_entry(each, entry) for each in mine[entry.id]):
            names[entry.id] = id_for(book, entry, taken)
            edits.append(renaming(entry, names[entry.id]))
    unchanged = {entry.text.rstrip() for entry in ours.entries}
    for entry in theirs.entries:
        edits += relinking(entry, names) if entry.text.rstrip() not in unchanged else ()
    return scan(theirs.name, theirs.source.spliced(edits))
