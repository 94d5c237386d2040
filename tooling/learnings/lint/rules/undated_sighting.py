"""A Seen line does not start with a date, so it is not counted.

Bad:   - Seen: yesterday | weekly-digest
Good:  - Seen: 2026-03-09 | weekly-digest
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log
from learnings.logs.sightings import read_sighting_date

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        if entry.kind == "proposal" or not entry.field("seen"):
            continue
        for field in entry.fields:
            if field.key == "seen" and not field.value.isdecimal() and not read_sighting_date(field.value):
                problem = "this sighting has no date, so it is not counted"
                yield Finding(entry.file, entry.line_of(field), problem, "write `- Seen: YYYY-MM-DD | task`")
