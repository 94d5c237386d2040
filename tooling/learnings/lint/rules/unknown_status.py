"""A Status has no known meaning, so the entry counts as open.

Bad:   **Status**: simmering
Good:  **Status**: in_progress (waiting for the vendor)

Statuses: pending, in_progress, resolved, wont_fix, promoted, promoted_to_skill, active. A proposal is pending, applied,
rejected or reverted. Plain synonyms, such as fixed or 已解决, are understood.
"""

from collections.abc import Iterator

from learnings.base.secrets import redact
from learnings.base.text import shorten_text
from learnings.lint.findings import Finding
from learnings.logs.scanner import Log

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        field = entry.field("status")
        if field and field.value and not entry.status and entry.id:
            if entry.is_outdated and entry.kind != "proposal":
                continue
            known = "pending, applied or rejected" if entry.kind == "proposal" else "pending, resolved or wont_fix"
            problem = f"Status {shorten_text(redact(field.value), 40)!r} has no known meaning"
            yield Finding(entry.file, entry.line_of(field), problem, f"start it with {known}")
