"""An applied rule was edited or removed, or now falls in the part of its file that OpenClaw cuts.

If you made the change, `learnings baseline` confirms it; `learnings revert ID` retires the rule. A cut rule loads again
once the file is within its limit.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.drift import PROBLEMS, locate_rules

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for proposal, file, block, drift, _ in locate_rules(book):
        if drift:
            remedy = "shorten the file" if drift == "truncated" else "restore it, or confirm with `learnings baseline`"
            yield Finding(file, block.line if block else 1, f"the rule of {proposal.id} {PROBLEMS[drift]}", remedy)
