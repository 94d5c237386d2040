"""What a lint rule reports."""

from typing import Any, NamedTuple

from learnings.base.source import Edit

SEVERITIES = ("error", "warning", "info")

Edits = dict[str, list[Edit]]  # by file


class Finding(NamedTuple):
    """A rule fills in the first fields; the linter adds the rule's name and its usual severity."""

    file: str
    line: int
    problem: str
    remedy: str
    fixable: bool = False
    severity: str = ""
    rule: str = ""

    @property
    def message(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("file", "line", "rule", "severity", "message", "fixable")}
