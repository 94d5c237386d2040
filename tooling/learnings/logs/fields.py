"""Read the `Name: value` lines and the sections of one entry."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.logs.vocabulary import BOOKKEEPING, field_key, part_of

_NAME = r"(\*\*|__)?([^\W\d_][\w -]{0,29}?)(?:\*\*|__)? ?[:：](?:\*\*(?!\*)|__(?= ))?[ \t\u3000\xa0]*"
_FIELD = re.compile(rf"\n[ \t]*(?:[-*+•][ \t]+)?{_NAME}([^\n]*)")
_NEXT_ON_LINE = rf"[ \t][|｜·][ \t]{{1,4}}{_NAME}"
_SECTION = re.compile(r"\n {0,3}#{2,6}[ \t]+([^\n]*)")
# Tool output is full of "Status: 500" and "Date: ...". There, such a line is a field only in bold.
_COMMON_IN_OUTPUT = ("status", "priority", "logged", "area")
_OUTPUT_PARTS = ("error", "details", "problem")


class Field(NamedTuple):
    """Positions are within the entry's text."""

    key: str
    value: str
    start: int  # of the value
    line_start: int
    line_end: int

    @property
    def end(self) -> int:
        return self.start + len(self.value)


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
        Section(match[1].strip(), part_of(match[1].strip()), match.start() + 1, match.end(), end)
        for match, end in zip(matches, ends, strict=False)
    ]


def read_fields(prose: str) -> Iterator[Field]:
    output: list[Section] | None = None
    for match in _FIELD.finditer(prose):
        bold, name, value = match.groups()
        key, start, line = field_key(name), match.start(3), (match.start() + 1, match.end())
        if not bold and key in _COMMON_IN_OUTPUT:
            if output is None:
                output = [section for section in read_sections(prose) if section.part in _OUTPUT_PARTS]
            if any(section.start < start < section.end for section in output):
                continue
        if key != "seen" and ("|" in value or "｜" in value or "·" in value):
            for following in re.compile(_NEXT_ON_LINE).finditer(prose, start, match.end()):
                if following[1] or field_key(following[2]) in BOOKKEEPING:
                    yield Field(key, prose[start : following.start()].rstrip(), start, *line)
                    key, start = field_key(following[2]), following.end()
            value = prose[start : match.end()]
        yield Field(key, value.rstrip(), start, *line)
