"""A code fence is never closed. `learnings` reads on, but Markdown viewers show the later entries as code.

Bad:   ```               Good:  ```
       exit 1                   exit 1
       ### Context              ```
                                ### Context
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for start, end, closed in log.quoted:
        if not closed and (log.holds_notes or log.entries):
            remedy = f"close it by line {log.source.line_at(end)}"
            yield Finding(log.name, log.source.line_at(start), "this code fence is never closed", remedy)
