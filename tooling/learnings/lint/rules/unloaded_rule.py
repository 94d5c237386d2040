"""An applied rule does not reach the agent, or another tool will overwrite it.

Its file is a link, is named in the wrong letter case, or is left out by the host's settings; or the file is generated,
or the rule is inside another tool's BEGIN/END block. Each finding says how to mend its cause.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.drift import group_by_obstacle

SEVERITY = "warning"


def check(book: Logbook) -> Iterator[Finding]:
    for (file, obstacle), rules in group_by_obstacle(book).items():
        first = rules[0]
        subject = f"the rule of {first.proposal.id} is" if len(rules) == 1 else f"{len(rules)} applied rules are"
        line = first.block.line if first.block else 1
        yield Finding(file, line, f"{subject} in {file}, {obstacle.cause}", obstacle.fix or "")
