"""A syncing service kept a second version of a log. No command counts or changes the entries in such a copy.

Bad:   ERRORS.sync-conflict-20260306-101500-K7QW2ZD.md    ERRORS (conflicted copy 2026-03-06).md
       ERRORS-DESKTOP-4F7K2QX.md                          ERRORS 2.md, if it shares an entry with ERRORS.md

`--fix` merges the copy into its log as it does a git conflict, and then deletes the copy. If the file is no copy,
rename it, or list it under `ignore.files`.
"""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath

from learnings.base.text import format_entry_count
from learnings.lint.findings import Finding
from learnings.logs.conflicts import find_conflicts
from learnings.logs.copies import ConflictCopy
from learnings.logs.logbook import Logbook

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for copy in book.copies.values():
        known = {entry.text.strip() for entry in book.everything}
        own = [entry for entry in copy.scan().entries if entry.text.strip() not in known]
        problem = f"this is a conflict copy of {PurePosixPath(copy.original).name}"
        if own:
            problem += f", with {format_entry_count(len(own))} new or changed"
        obstacle = find_obstacle(book, copy)
        yield Finding(copy.name, 1, problem, obstacle or "merge the two", fixable=not obstacle)


def find_obstacle(book: Logbook, copy: ConflictCopy) -> str | None:
    """What the user must do, if `--fix` cannot merge this copy."""
    root = book.workspace.root
    original = book.log(copy.original)
    if os.path.islink(root / copy.name) or (not original and os.path.lexists(root / copy.original)):
        return "merge the two by hand, and delete the copy"
    if find_conflicts(copy.scan()):
        return "take git's conflict markers out of it, then run --fix"
    if original and (copy.source.guessed or original.source.guessed):
        return "the text is not UTF-8, so merge the two with --fix --encoding NAME"
    return None
