"""An entry's text, cut into fields, sections and parts. Each is read on first use, so a large log is quick to open."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from operator import attrgetter

from learnings.base.lazy import lazy
from learnings.logs import vocabulary
from learnings.logs.dates import When, parse_when
from learnings.logs.fences import Quoted, find_quoted_ranges, hide_ranges
from learnings.logs.fields import Field, Section, read_fields, read_sections
from learnings.logs.formatters import join_lines, unescape_marks, unwrap_fields
from learnings.logs.labels import STORY_PARTS, find_labelled_parts
from learnings.logs.sections import Passage, read_passages

_SUB_LIST = r"(?:\n[ \t]+[-*] .*)*"
_LISTED_REF = r"(?:^|, )([0-9a-f]{8})(?=$|,)"
_START = attrgetter("start")
_TOLD_PARTS = ("summary", "error", "details", "fix")
# The first line of a bullet or paragraph, and those that continue it without a label.
_OPENING = r"(?!\s*#).*(?:\n[ \t]*(?![-*+] |\d+\. |[#>\x01]|\|.*\|\n|[-_]{3}|\**[\w -]{1,30}\**[:：](?!//|\d))\S.*)*"


@dataclass(frozen=True, eq=False)
class EntryText:
    file: str
    line: int
    text: str
    start: int = 0  # within the text of its file
    group_date: When | None = None
    ref_tail: str = ""  # the text after it that an earlier release read as part of it; its ref still covers that

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @lazy
    def prose(self) -> str:
        """The text with fences and comments hidden."""
        return hide_ranges(self.text, find_quoted_ranges(self.text))

    @lazy
    def first_line(self) -> str:
        return self.text.partition("\n")[0]

    @lazy
    def _opening_end(self) -> int:
        opening = re.match(_OPENING, unwrap_fields(self.prose)) if self.text[:1] not in "#|" else None
        return opening.end() if opening else len(self.first_line)

    @property
    def _opening(self) -> str:
        """Its first line as it would be if it were not wrapped."""
        end = self._opening_end
        return self.first_line if end == len(self.first_line) else join_lines(self.text[:end])

    def unescape(self, text: str) -> str:
        """Some of its text without Markdown's escapes. Right under a heading, it is as a command was told it."""
        return unescape_marks(text) if "\\" in text and not re.search(r"\n### .*\n.", self.prose) else text

    @lazy
    def _written_fields(self) -> list[Field]:
        return read_fields(self.prose)

    @lazy
    def fields(self) -> list[Field]:
        """What `log` was told holds no field, even if a formatter drops its escapes or starts a line with "Seen:"."""
        fields = self._written_fields
        metadata = self.prose.find("\n### Metadata\n\n")  # a formatter adds the blank line
        after_head = bisect_left(fields, self.prose.find("\n### "), key=_START)
        is_in_story = after_head < len(fields) and fields[after_head].start < metadata
        if not is_in_story or self.prose.find("\n- Seen:", metadata) < 0:
            return fields
        told = [section for section in self.sections if section.part in _TOLD_PARTS and section.start < metadata]
        return [field for field in fields if not any(part.start < field.start < part.end for part in told)]

    @lazy
    def _first_fields(self) -> dict[str, Field]:
        return {field.key: field for field in reversed(self.fields)}

    def field(self, key: str) -> Field | None:
        """The first field with this key. A later Status line is usually about something else."""
        return self._first_fields.get(key)

    def value(self, key: str) -> str | None:
        field = self._first_fields.get(key)
        return (field.value.strip("`") or None) if field else None

    def values(self, key: str) -> list[str]:
        return [field.value for field in self.fields if field.key == key] if key in self._first_fields else []

    def when(self, key: str) -> When | None:
        return parse_when(self.value(key) or "")

    def links(self, key: str) -> list[str]:
        """The IDs, and the refs of entries without one, that a field names."""
        if key not in self._first_fields:
            return []
        found: list[str] = []
        for field in self.fields:
            if field.key == key:
                value = field.value or self._read_sub_list(field)
                found += vocabulary.ID_IN_TEXT.findall(value) + re.findall(_LISTED_REF, value)
        return list(dict.fromkeys(found))

    def _read_sub_list(self, field: Field) -> str:
        """The indented bullets under a field's line."""
        match = re.match(_SUB_LIST, self.prose[field.line_end : field.line_end + 2000])
        return match[0] if match else ""

    def line_of(self, field: Field) -> int:
        return self.line + self.text.count("\n", 0, field.start)

    @lazy
    def sections(self) -> list[Section]:
        return read_sections(self.prose)

    @lazy
    def passages(self) -> list[Passage]:
        return read_passages(self.text, self._written_fields, self.sections)

    def part(self, name: str) -> str:
        """The text of a part such as "summary", "cause" or "fix". Empty if the entry has none."""
        return self.unescape(self._read_part(name))

    def _read_part(self, name: str) -> str:
        found = next((passage.text for passage in self.passages if passage.part == name), "")
        return self._read_labelled_part(name) if not found and name in STORY_PARTS else found

    def _read_labelled_part(self, name: str) -> str:
        """The text after a label such as `**Next time:**`, wherever it stands."""
        texts = (
            self.text[start:end].strip() for part, start, end in find_labelled_parts(self.own_words) if part == name
        )
        return next(filter(None, texts), "")

    @lazy
    def own_words(self) -> str:
        """The prose with pasted errors and bookkeeping hidden too: a sighting's note may be a stranger's."""
        lines = {(field.line_start, field.line_end) for field in self.fields if field.key in vocabulary.BOOKKEEPING}
        errors = {(section.body_start + 1, section.end - 1) for section in self.sections if section.part == "error"}
        ranges: list[Quoted] = []
        for start, end in sorted(lines | errors):
            if ranges:
                start = max(start, ranges[-1].end)
            if start < end:
                ranges.append(Quoted(start, end))
        return hide_ranges(unwrap_fields(self.prose), ranges)
