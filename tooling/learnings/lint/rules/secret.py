"""A file in the log folder holds what looks like a key, token or password. Logs are searched, prompted and pushed.

Good:  The call failed with `Authorization: Bearer [REDACTED]`.

`--fix` redacts it. Replace the credential too: git history and the agent's transcripts may keep a copy.
"""

from collections.abc import Iterator

from learnings.base.secrets import find_secrets
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.logs:
        for found in find_secrets(log.source.text):
            line = log.source.line_at(found.start)
            yield Finding(log.name, line, f"possible {found.kind}", "redact it, and revoke it if it is real")
