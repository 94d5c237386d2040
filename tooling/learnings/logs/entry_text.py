"""An entry's text, cut into fields, sections and parts. Each is read on first use, so a large log is quick to open."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import takewhile
from operator import attrgetter

from learnings.base.lazy import lazy
from learnings.logs import vocabulary
from learnings.logs.dates import When, parse_when
from learnings.logs.fences import Quoted, find_quoted_ranges, hide_ranges
from learnings.logs.fields import Field, Section, read_fields, read_sections
from learnings.logs.formatters import join_lines, unescape_marks
from learnings.logs.joined_fields import restore_labels, unwrap_fields
from learnings.logs.labels import STORY_PARTS, find_labelled_parts, read_label_part
from learnings.logs.sections import Passage, read_passages

_SUB_LIST = r"(?:\n[ \t]+[-*] .*)*"
_LISTED_REF = r"(?:^|, )([0-9a-f]{8})(?=$|,|/[0-9a-f]{8})"
_START = attrgetter("start")
_ENDING_KEYS = vocabulary.BOOKKEEPING | {*STORY_PARTS, "error", "details", "resolution"}
_ADDED_PARTS = ("metadata", "resolution")
_TOLD_PARTS = ("summary", "error", "details", "fix")
_LABEL = r"[ \t]*(\*\*)?([\w -]{1,30})(?(1)\**)[:：](?!//|\d)"
# The first line of a bullet or paragraph, and those that continue it.
_FIRST_PARAGRAPH = r"(?!\s*#).*(?:\n[ \t]*(?![-*+] |\d+\. |[#>\x01]|\|.*\|\n|[-_]{3})\S.*)*"


@dataclass(frozen=True, eq=False)
class EntryText:
    file: str
    line: int
    text: str
    start: int = 0  # within the text of its file
    group_date: When | None = None
    ref_tail: str = ""  # the text after it that an earlier release read as part of it; its ref still covers that
    rank: int = 0  # how many entries start before it on its line, as they may after a formatter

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
    def opening_end(self) -> int:
        """Where its first line would end if it were not wrapped."""
        is_prose = self.text[:1] not in "#|"
        paragraph = re.match(_FIRST_PARAGRAPH, unwrap_fields(self.prose)) if is_prose else None
        if not paragraph:
            return len(self.first_line)
        first, *later = paragraph[0].split("\n")
        return len("\n".join([first, *takewhile(lambda line: not _starts_with_label(line), later)]))

    @property
    def opening(self) -> str:
        """Its first line as it would be if it were not wrapped."""
        end = self.opening_end
        return self.first_line if end == len(self.first_line) else join_lines(self.text[:end])

    def unescape(self, text: str) -> str:
        """Some of its text without Markdown's escapes. Right under a heading, it is as a command was told it."""
        return unescape_marks(text) if "\\" in text and not re.search(r"\n### .*\n.", self.prose) else text

    @lazy
    def fields(self) -> list[Field]:
        """What `log` was told holds no field, even if a formatter drops its escapes or starts a line with "Seen:"."""
        fields = read_fields(self.prose)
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
        return read_passages(self.text, self.fields, self.sections)

    def part(self, name: str) -> str:
        """The text of a part such as "summary", "cause" or "fix". Empty if the entry has none."""
        return self.unescape(self._read_part(name))

    def _read_part(self, name: str) -> str:
        found = next((passage.text for passage in self.passages if passage.part == name), "")
        return self._read_labelled_part(name) if not found and name in STORY_PARTS else found

    def _read_summary_field(self) -> str:
        """A summary that is written as a field, up to the next field, even if that is on the same line."""
        field = self.field("summary")
        head_end = self.sections[0].start if self.sections else len(self.text)
        if not field or field.start >= head_end:
            return ""
        later = [other for other in self.fields if other.line_start > field.start]
        ends = [each.line_start for each in later if each.key in _ENDING_KEYS or self.text[each.line_start] == "*"]
        return self.unescape(self.text[field.start : min([head_end, *ends])].strip())

    def _read_labelled_part(self, name: str) -> str:
        """The text after a label such as `**Next time:**`, wherever it stands."""
        texts = (
            self.text[start:end].strip() for part, start, end in find_labelled_parts(self.own_words) if part == name
        )
        return next(filter(None, texts), "")

    @property
    def text_without_bookkeeping(self) -> str:
        """Unlike the passages, it keeps labels and headings, since a formatter can change what counts as one."""
        cuts = [(field.line_start, field.line_end) for field in self.fields if field.key in vocabulary.BOOKKEEPING]
        cuts += [(section.start, section.end) for section in self.sections if section.part in _ADDED_PARTS]
        pieces = []
        position = 0
        for start, end in sorted(cuts):
            pieces.append(self.text[position:start])
            position = max(position, end)
        return " ".join([*pieces, self.text[position:]])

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
        return restore_labels(hide_ranges(unwrap_fields(self.prose), ranges))


def _starts_with_label(line: str) -> bool:
    """Any wrapped line may have a colon near its start, so a label is bold, capitalised or one that we know."""
    if not (label := re.match(_LABEL, line)):
        return False
    bold, name = label.groups()
    is_known = vocabulary.read_field_key(name) in vocabulary.BOOKKEEPING or read_label_part(name)
    return bool((bold and not name[0].isdigit()) or is_known or (name[0].isupper() and len(name.split()) <= 2))
