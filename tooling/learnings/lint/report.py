"""Findings as lines for a person, or as GitHub's annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from learnings.base.screen import Line, Styled
from learnings.base.text import format_count
from learnings.lint.findings import SEVERITIES, Finding

_COLOURS = {"error": "red", "warning": "yellow", "info": "dim"}
_NOUNS = {"error": "error", "warning": "warning", "info": "note"}
_SHOWN_OF_A_RULE = {"error": 10, "warning": 3, "info": 1}


def format_findings(findings: Sequence[Finding], grouped: bool) -> Iterator[Line]:
    """A line for each finding, or if `grouped`, for the first few of each rule. They must be in the linter's order."""
    for (severity, rule), group in groupby(findings, key=lambda found: (found.severity, found.rule)):
        same = list(group)
        most = _SHOWN_OF_A_RULE[severity]
        shown = same[:most] if grouped and len(same) > most + 1 else same
        for found in shown:
            yield [
                f"{found.file}:{found.line}: ",
                Styled(f"{severity} {rule}", _COLOURS[severity]),
                f" {found.message}",
            ]
        if rest := same[len(shown) :]:
            files = format_count(len({found.file for found in rest}), "file")
            yield [Styled(f"  … and {len(rest):,} more in {files}; list them with --select {rule}", "dim")]


def summarise_findings(findings: Sequence[Finding]) -> str:
    """Such as "1 error, 2 notes (1 fixable with --fix)"."""
    counts = Counter(found.severity for found in findings)
    parts = [format_count(counts[severity], _NOUNS[severity]) for severity in SEVERITIES if counts[severity]]
    text = ", ".join(parts) or "no findings"
    fixable = sum(found.fixable for found in findings)
    return f"{text} ({fixable:,} fixable with --fix)" if fixable else text


def format_annotation(found: Finding) -> str:
    level = "notice" if found.severity == "info" else found.severity
    file = _escape_for_github(found.file).replace(":", "%3A").replace(",", "%2C")
    return f"::{level} file={file},line={found.line},title={found.rule}::{_escape_for_github(found.message)}"


def _escape_for_github(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
