"""An entry was last seen before it was first seen, so one of the dates is wrong.

Bad:   - First-Seen: 2026-03-09      Good:  - First-Seen: 2026-03-02
       - Last-Seen: 2026-03-02              - Last-Seen: 2026-03-09
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        if entry.kind != "proposal" and (field := entry.field("last_seen")):
            first, last = entry.when("first_seen"), entry.when("last_seen")
            if first and last and last.day < first.day:
                problem = f"Last-Seen {last.day} is before First-Seen {first.day}"
                yield Finding(entry.file, entry.line_of(field), problem, "correct the wrong one")
