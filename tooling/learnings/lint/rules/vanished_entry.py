"""Entries that an earlier command saw are gone. Usually an agent overwrote the log when it meant to append.

`learnings recover` puts them back beside whatever was written since. If you deleted them, `learnings recover --forget`
accepts that and erases the remembered text. Entries that only another git branch or a stash holds are not reported.
"""

from collections.abc import Iterator

from learnings.base.text import shorten_text
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.record.recover import find_vanished

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    if book.workspace.only:
        return  # a single file was read, not a whole workspace
    for entry in find_vanished(book).values():
        problem = f"{entry.id or entry.ref} ({shorten_text(entry.headline, 40)}) has vanished"
        yield Finding(entry.file, 1, problem, "run `learnings recover`, or `learnings recover --forget`")
