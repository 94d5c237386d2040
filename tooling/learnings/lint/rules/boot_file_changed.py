"""AGENTS.md, SOUL.md or IDENTITY.md changed, other than by an approved rule. People edit these all the time.

`learnings review` shows the diff, and `learnings baseline` confirms it. This never fails `--strict`.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import boot_changes

SEVERITY = "info"


def check(book: Logbook) -> Iterator[Finding]:
    if changed := sorted(boot_changes(book)):
        remedy = "see the diff in `learnings review`, and confirm it with `learnings baseline`"
        yield Finding(changed[0], 1, f"{' and '.join(changed)} changed", remedy)
