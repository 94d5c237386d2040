"""A date cannot be read, so the entry is counted, aged and archived by another date, or by none.

Bad:   **Logged**: last Tuesday      - Last-Seen: 2026-02-30      ## 03/04/2026 The van came late
Good:  **Logged**: 2026-03-03        - Last-Seen: 2026-02-28      ## 2026-04-03 The van came late

03/04/2026 may be in March or in April, so it is not read. `--fix` never guesses a date.
"""

import re
from collections.abc import Iterator

from learnings.base.secrets import redact
from learnings.base.text import shorten_text
from learnings.lint.findings import Finding
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.fields import Field
from learnings.logs.scanner import Log

SEVERITY = "warning"
_DATED = frozenset(("logged", "first_seen", "last_seen", "settled", "decided", "resolved"))
_LIKE_A_DATE = re.compile(
    r"(?<![\w.-])(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)(?!\d)"
)


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        for field in entry.fields:
            if field.key in _DATED and not parse_when(field.value) and _is_meant_as_date(entry, field):
                yield _report_date(entry, entry.line_of(field), field.value)
        if not entry.id and not entry.when("logged") and not parse_when(entry.first_line):
            written = _LIKE_A_DATE.search(entry.first_line)
            if written and not any(written[0] in field.value for field in entry.fields):
                yield _report_date(entry, entry.line, written[0])


def _is_meant_as_date(entry: Entry, field: Field) -> bool:
    """`Resolved: yes` and `Time: 20 minutes` are no dates, and a second Date is about something else."""
    if field.key == "logged" and field != entry.field("logged"):
        return False
    if _LIKE_A_DATE.search(field.value):
        return True
    label = entry.text[field.line_start : field.start]
    is_time = bool(entry.logged and re.search(r"(?i)\btime\b|时间", label))
    is_remark = field.key == "resolved" or (field.key == "decided" and entry.kind != "proposal")
    return bool(re.search(r"\w", field.value)) and not is_time and not is_remark


def _report_date(entry: Entry, line: int, written: str) -> Finding:
    problem = f"{shorten_text(redact(written), 40)!r} cannot be read as a date"
    return Finding(entry.file, line, problem, "write it as YYYY-MM-DD")
