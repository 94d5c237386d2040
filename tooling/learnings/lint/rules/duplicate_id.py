"""Two entries have the same ID, so a link or a command cannot say which it means.

Bad:   ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-001] digest
Good:  ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-K7Q] digest

`--fix` keeps the ID on the oldest entry and gives the others new ones. Until then, name each by its ref.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook

SEVERITY = "warning"


def _holders(book: Logbook) -> Iterator[list[Entry]]:
    """The entries of each shared ID, oldest first."""
    for entries in book.by_id.values():
        if len(entries) > 1:
            yield sorted(entries, key=lambda entry: entry.logged.instant.timestamp() if entry.logged else 0)


def check(book: Logbook) -> Iterator[Finding]:
    for first, *others in _holders(book):
        for entry in others:
            problem = f"{entry.id} is also at {first.file}:{first.line}"
            yield Finding(entry.file, entry.line, problem, "give this entry a new ID")
