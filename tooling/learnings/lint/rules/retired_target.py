"""A lesson was promoted to, or is proposed for, TOOLS.md or HEARTBEAT.md, on a host that no longer loads it.

Bad:   **Promoted**: TOOLS.md
Good:  **Promoted**: AGENTS.md

Move the rule under `## Tools` in AGENTS.md (`openclaw doctor --fix` moves the whole file), then correct the field.
"""

from collections.abc import Iterator

from learnings.lint.destinations import find_entries_targeting
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    host = book.workspace.host
    for entry, line, name in find_entries_targeting(book, tuple(host.retired_files), unless=host.rule_file):
        problem = f"{book.name_of(entry)} targets {name}, which {host.name} no longer loads"
        yield Finding(entry.file, line, problem, f"move the rule under `## {host.retired_section}` in {host.rule_file}")
