"""A note has no ID. It is still read, searched and counted, under a ref that changes when its wording does.

Bad:   ## 2026-03-02: The digest had dead links
Good:  ## [ERR-20260302-K7Q] The digest had dead links

`--fix --assign-ids` gives an ID to each note that has a date.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "info"


def check(book: Logbook) -> Iterator[Finding]:
    for entry in book.everything:
        if not entry.id:
            yield Finding(entry.file, entry.line, "this note has no ID", "add one with --fix --assign-ids")
