"""A boot file appeared, or AGENTS.md, SOUL.md, IDENTITY.md or a target changed other than by an approved rule.

People edit these all the time, so this never fails `--strict`. `learnings review` shows the diff, and
`learnings baseline` confirms it.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import diff_boot_files

SEVERITY = "info"


def check(book: Logbook) -> Iterator[Finding]:
    if changed := sorted(diff_boot_files(book)):
        remedy = "see the diff in `learnings review`, and confirm it with `learnings baseline`"
        yield Finding(changed[0], 1, f"{' and '.join(changed)} changed", remedy)
