"""An entry's prefix belongs to another log. It is read as its prefix says, but an agent will not look for it here.

Bad:   ## [ERR-20260302-K7Q] in LEARNINGS.md
Good:  ## [ERR-20260302-K7Q] in ERRORS.md
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import LOG_FILES, infer_file_kind

SEVERITY = "warning"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        if infer_file_kind(entry.file) not in (None, entry.kind) and not entry.is_archived:
            problem = f"{entry.id} is in the log of {infer_file_kind(entry.file)}s"
            yield Finding(entry.file, entry.line, problem, f"move it to {LOG_FILES[entry.kind]}")
