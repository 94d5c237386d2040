"""A lesson was promoted to, or is proposed for, SOUL.md or IDENTITY.md.

Bad:   **Promoted**: SOUL.md
Good:  **Promoted**: AGENTS.md

Those files say who the agent is. Only the maintainer's own identity review changes them; subagents never see them.
"""

from collections.abc import Iterator

from learnings.hosts.host import IDENTITY_FILES
from learnings.lint.destinations import find_entries_targeting
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for entry, line, name in find_entries_targeting(book, IDENTITY_FILES):
        remedy = f"keep working rules in {book.workspace.host.rule_file}, and review the identity yourself"
        yield Finding(entry.file, line, f"{book.name_of(entry)} targets {name}, an identity file", remedy)
