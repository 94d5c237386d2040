"""Findings as lines for a person, or as GitHub's annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from learnings.base.screen import Line, Styled
from learnings.base.text import plural
from learnings.lint.findings import SEVERITIES, Finding

_COLOURS = {"error": "red", "warning": "yellow", "info": "dim"}
_SHOWN_OF_A_RULE = {"error": 10, "warning": 3, "info": 1}


def finding_lines(findings: Sequence[Finding], grouped: bool) -> Iterator[Line]:
    """`findings` are in the linter's order, and their files are paths to show."""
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
            files = plural(len({found.file for found in rest}), "file")
            yield [Styled(f"  … and {len(rest):,} more in {files}; list them with --select {rule}", "dim")]


def counted(findings: Sequence[Finding]) -> str:
    counts = Counter(found.severity for found in findings)
    parts = [plural(counts[each], each.replace("info", "note")) for each in SEVERITIES if counts[each]]
    fixable = sum(found.fixable for found in findings)
    return (", ".join(parts) or "no findings") + (f" ({fixable:,} fixable with --fix)" if fixable else "")


def annotation(found: Finding) -> str:
    level = "notice" if found.severity == "info" else found.severity
    file = _escaped(found.file).replace(":", "%3A").replace(",", "%2C")
    return f"::{level} file={file},line={found.line},title={found.rule}::{_escaped(found.message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
