"""A template's heading was left unfilled, outside a code fence. What stands under it is not counted.

Bad:   ## [LRN-YYYYMMDD-XXX] category
Good:  ## [LRN-20260302-K7Q] correction
"""

import re
from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.scanner import Log

SEVERITY = "warning"
# A heading such as "## [LRN-YYYYMMDD-XXX]", "## [ERR-{{date}}]" or "## [ERR-20260302-XXX]".
_UNFILLED = re.compile(r"\n#{1,4} +\[?[A-Z]{2,8}-(?:YYYY|XXX|\{\{|<|\$\(|\d{8}-XXX\b)")


def check_log(log: Log) -> Iterator[Finding]:
    if not log.holds_notes:
        return
    for match in _UNFILLED.finditer("\n" + log.prose):
        remedy = "fill it in, delete it, or put it in a code fence"
        yield Finding(log.name, log.source.line_at(match.start()), "this heading is an unfilled template", remedy)
