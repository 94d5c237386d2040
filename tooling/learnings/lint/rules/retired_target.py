"""A lesson was promoted to, or is proposed for, TOOLS.md or HEARTBEAT.md, which OpenClaw no longer loads.

Bad:   **Promoted**: TOOLS.md
Good:  **Promoted**: AGENTS.md

Move the rule under `## Tools` in AGENTS.md (`openclaw doctor --fix` moves the whole file), then correct the field.
"""

from collections.abc import Iterator

from learnings.hosts.boot import RETIRED_FILES
from learnings.lint.destinations import sent_to
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for entry, line, name in sent_to(book, RETIRED_FILES, unless="AGENTS.md"):
        problem = f"{book.name_of(entry)} targets {name}, which OpenClaw no longer loads"
        yield Finding(entry.file, line, problem, "move the rule under `## Tools` in AGENTS.md")
