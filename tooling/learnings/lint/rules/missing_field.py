"""An entry lacks Logged, Priority or Status, so reviews and archiving must do without.

Good:  **Logged**: 2026-03-02T08:15:00Z
       **Priority**: high
       **Status**: pending

Notes without an ID are not checked, and a proposal needs no Priority. `--fix` never invents these values.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        if not entry.id:
            continue
        keys = ("logged", "status") if entry.kind == "proposal" else ("logged", "priority", "status")
        if missing := [key.title() for key in keys if not entry.value(key)]:
            problem = f"{entry.id} has no {' or '.join(missing)}"
            yield Finding(entry.file, entry.line, problem, f"add `**{missing[-1]}**: …` under its heading")
