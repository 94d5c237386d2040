"""Read the `Name: value` lines and the sections of one entry."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.logs.formatters import join_lines
from learnings.logs.joined_fields import unwrap_fields
from learnings.logs.vocabulary import BOOKKEEPING, read_field_key, read_heading_part

# `Status:`, `**Status**:` or `**Status:**`. The groups are the bold mark and the name.
_NAME = (
    r"(\*\*|__)?([A-Z][A-Za-z-]{0,29}+(?=[*:])|[^\W\d_][\w -]{0,29}?)"  # the first form of name is only for speed
    r"(?:\*\*|__)? ?[:：](?:\*\*(?!\*)|__(?= ))?[ \t\u3000\xa0]*"
)
_FIELD = re.compile(rf"\n[ \t]*(?:[-*+•][ \t]+)?{_NAME}([^\n]*)")
# A further field on the same line, as in `**Priority**: high | **Status**: pending`.
_NEXT_ON_LINE = rf"[ \t][|｜·][ \t]{{1,4}}{_NAME}"
_SECTION = re.compile(r"\n {0,3}#{2,6}[ \t]+([^\n]*)")
# Tool output is full of "Status: 500" and "Date: ...". There, such a line is a field only in bold.
_COMMON_IN_OUTPUT = ("status", "priority", "logged", "area")
OUTPUT_PARTS = ("error", "details", "problem")


class Field(NamedTuple):
    """Positions are within the entry's text."""

    key: str
    value: str
    start: int  # of the value
    line_start: int
    line_end: int
    dropped: int = 0  # characters of indentation, where the value was wrapped

    @property
    def end(self) -> int:
        return self.start + len(self.value) + self.dropped


class Section(NamedTuple):
    title: str
    part: str | None
    start: int  # of the heading
    body_start: int
    end: int


def read_sections(prose: str) -> list[Section]:
    matches = list(_SECTION.finditer(prose))
    ends = [*(match.start() + 1 for match in matches[1:]), len(prose)]
    return [
        Section(match[1].strip(), read_heading_part(match[1].strip()), match.start() + 1, match.end(), end)
        for match, end in zip(matches, ends, strict=False)
    ]


def read_fields(prose: str) -> list[Field]:
    """Where a formatter has filled the lines, a field's `line_start` and `line_end` bound the line that it had."""
    unwrapped = unwrap_fields(prose)
    fields = list(read_unjoined_fields(unwrapped))
    return fields if unwrapped == prose else [_join_value(prose, field) for field in fields]


def _join_value(prose: str, field: Field) -> Field:
    value = join_lines(prose[field.start : field.end])
    return field._replace(value=value, dropped=len(field.value) - len(value))


def read_unjoined_fields(prose: str) -> Iterator[Field]:
    """The fields of a text that has each on a line of its own."""
    output: list[Section] | None = None  # the sections that may hold tool output, read only if needed
    for match in _FIELD.finditer(prose):
        bold, name, value = match.groups()
        key = read_field_key(name)
        start, line_end = match.span(3)
        line_start = match.start() + 1
        if not bold and key in _COMMON_IN_OUTPUT:
            if output is None:
                output = [section for section in read_sections(prose) if section.part in OUTPUT_PARTS]
            if any(section.start < start < section.end for section in output):
                continue
        if key != "seen" and ("|" in value or "｜" in value or "·" in value):
            for following in re.compile(_NEXT_ON_LINE).finditer(prose, start, line_end):
                next_bold, next_name = following.groups()
                if next_bold or read_field_key(next_name) in BOOKKEEPING:
                    yield Field(key, prose[start : following.start()].rstrip(), start, line_start, line_end)
                    key = read_field_key(next_name)
                    start = following.end()
            value = prose[start:line_end]
        # A large log has a million fields, and this is twice as quick as calling the class.
        yield tuple.__new__(Field, (key, value.rstrip(), start, line_start, line_end, 0))
