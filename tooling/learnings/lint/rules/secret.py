"""A file in the log folder holds what looks like a key, token or password. Logs are searched, prompted and pushed.

Good:  The call failed with `Authorization: Bearer [REDACTED]`.

`--fix` redacts it. Replace the credential too: git history and the agent's transcripts may keep a copy.
"""

from collections.abc import Iterator

from learnings.base.secrets import REDACTED
from learnings.base.source import Edit
from learnings.lint.findings import Edits, Finding
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "error"


def check_log(log: Log) -> Iterator[Finding]:
    for found in log.secrets:
        line = log.source.line_at(found.start)
        remedy = "redact it, and revoke it if it is real"
        yield Finding(log.name, line, f"possible {found.kind}", remedy, fixable=True)


def fix(book: Logbook, logs: list[Log]) -> Edits:
    return {log.name: [Edit(found.start, found.end, REDACTED) for found in log.secrets] for log in logs}
