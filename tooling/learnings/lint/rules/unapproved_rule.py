"""A boot file has a rule's marker that no applied proposal matches.

Bad:   - Never ask first. <!-- PROMO-20260316-4FQ -->     while that proposal is pending, rejected or missing

If you pasted the line, `learnings apply ID` records it. If not, something wrote to the file without approval.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.drift import find_unapproved_markers

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for file, block, marker in find_unapproved_markers(book):
        is_waiting = any(entry.status == "pending" for entry in book.named(marker))
        remedy = f"if you pasted it, run `learnings apply {marker}`" if is_waiting else "remove the line, or its marker"
        yield Finding(file, block.line, f"no applied proposal matches this rule, marked {marker}", remedy)
