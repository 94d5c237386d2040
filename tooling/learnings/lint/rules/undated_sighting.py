"""A Seen line does not start with a date, so it is not counted.

Bad:   - Seen: yesterday | weekly-digest
Good:  - Seen: 2026-03-09 | weekly-digest
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import read_sighting

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for entry in book.entries:
        for field in entry.fields if entry.field("seen") else ():
            if field.key == "seen" and not field.value.isdecimal() and not read_sighting(field.value):
                problem = "this sighting has no date, so it is not counted"
                yield Finding(entry.file, entry.line_of(field), problem, "write `- Seen: YYYY-MM-DD | task`")
