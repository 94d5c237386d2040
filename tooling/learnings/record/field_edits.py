"""Where in an entry, however it is written, a new line belongs."""

import re
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.logs.bullets import may_end_a_run
from learnings.logs.dated_lines import read_stamp
from learnings.logs.entry import Entry
from learnings.logs.fences import find_quoted_ranges
from learnings.logs.fields import OUTPUT_PARTS, Field
from learnings.logs.row import Row, escape_for_cell

_HEAD_FIELDS = ("Status", "Decided", "Hash", "Reason", "Basis", "Promoted", "Counted", "Elsewhere", "Undo")
_CLOSING_RULE = r"\s*\n[ \t]*(?:-{3,}|\*{3}|_{3,})\Z"  # ---, *** or ___ on the last line


class _Addition(NamedTuple):
    position: int  # in the entry's text
    text: str


def replace_field(entry: Entry, field: Field, value: str) -> Edit:
    """The edit that gives a field a new value."""
    if isinstance(entry, Row):
        if entry.is_dated_by(field):
            label = field.key.replace("_", "-").title()
            return _add_to_note(entry, [(label, value)], None)[0]
        value = escape_for_cell(value)
        if not field.value and entry.text.startswith("|", field.end):
            value += " "
    gap = " " if entry.text[field.start - 1] in ":*" else ""
    return Edit(entry.start + field.start, entry.start + field.end, gap + value)


def remove_field(entry: Entry, field: Field) -> Edit:
    """The edit that takes out a field's line."""
    start = field.line_start if isinstance(entry, Row) else field.line_start - 1  # with the line end before it
    return Edit(entry.start + start, entry.start + field.line_end, "")


def add_fields(entry: Entry, fields: list[tuple[str, str]], resolution: list[tuple[str, str]]) -> list[Edit]:
    """Edits that add fields, given by label and value, and lines of a Resolution section."""
    end = _find_body_end(entry)
    if not entry.id or end is None:
        resolved = [("Resolved", ", ".join(value for _, value in resolution))] if resolution else []
        return _add_to_note(entry, fields + resolved, end)
    head = [(label, value) for label, value in fields if label in _HEAD_FIELDS]
    metadata = [f"- {label}: {value}" for label, value in fields if label not in _HEAD_FIELDS]
    places = [
        _place_in_head(entry, [f"**{label}**: {value}" for label, value in head]),
        _place_in_section(entry, "Metadata", metadata, end),
        _place_in_section(entry, "Resolution", [f"- **{label}**: {value}" for label, value in resolution], end),
    ]
    # At one position, lines that continue the last section go before a new section.
    ordered = sorted(filter(None, places), key=lambda place: place.text.startswith("\n\n#"))
    return [Edit(entry.start + position, entry.start + position, text) for position, text in ordered]


def _add_to_note(entry: Entry, fields: list[tuple[str, str]], end: int | None) -> list[Edit]:
    """The edit that adds fields to a table's row, or to a note that has no head and no Metadata."""
    if isinstance(entry, Row):
        position = entry.marks_end
        text = "".join(f"<br>{label}: {escape_for_cell(value)}" for label, value in fields)
        if text.endswith("\\"):  # it would escape the cell's closing pipe
            text += " "
    else:
        position = len(entry.first_line) if end is None else end
        bullet = "- " if entry.first_line.lstrip().startswith("#") else "  - "
        text = "".join(f"\n{bullet}{_format_label(entry, label)}: {value}" for label, value in fields)
        if read_stamp(entry.text):  # without a blank line, Markdown takes the next note for more of the last field
            text += "\n" * (2 - min(entry.text.count("\n", position), 2))
    return [Edit(entry.start + position, entry.start + position, text)] if fields else []


def _format_label(entry: Entry, label: str) -> str:
    """Bold tells a field from a tool's output, and from the mark that an earlier release put on several notes."""
    ends_in_output = bool(entry.sections) and entry.sections[-1].part in OUTPUT_PARTS
    is_bold = may_end_a_run(entry.first_line) or (ends_in_output and label in ("Status", "Priority"))
    return f"**{label}**" if is_bold else label


def _find_body_end(entry: Entry) -> int | None:
    """Where the entry's text ends, before its closing rule. None if that is inside a fence that was never closed."""
    end = len(entry.text.rstrip())
    while rule := re.search(_CLOSING_RULE, entry.text[max(end - 200, 0) : end]):
        end -= len(rule[0])
    end = _find_line_end(entry, end)
    return None if any(not quoted.closed and quoted.end >= end for quoted in find_quoted_ranges(entry.text)) else end


def _find_line_end(entry: Entry, position: int) -> int:
    found = entry.text.find("\n", position)
    return len(entry.text) if found < 0 else found


def _place_in_head(entry: Entry, lines: list[str]) -> _Addition | None:
    """After the last known field above the sections, or else under the heading."""
    if not lines:
        return None
    body = entry.sections[0].start if entry.sections else len(entry.text)
    known = ("logged", "priority", "status", "area", "target", "section", "basis", "decided", "hash")
    ends = [field.line_end for field in entry.fields if field.start < body and field.key in known]
    gap = "\n" if ends else "\n\n"
    return _Addition(max(ends, default=len(entry.first_line)), gap + "\n".join(lines))


def _place_in_section(entry: Entry, title: str, lines: list[str], body_end: int) -> _Addition | None:
    """At the end of the section with this title, or else in a new section at the end of the entry."""
    if not lines:
        return None
    named = [
        section for section in entry.sections if section.part == title.lower() and "omplexity" not in section.title
    ]
    if named and all(quoted.closed for quoted in find_quoted_ranges(entry.text)):
        text_end = len(entry.text[: named[-1].end].rstrip())
        return _Addition(min(_find_line_end(entry, text_end), body_end), "\n" + "\n".join(lines))
    heading = entry.first_line.lstrip()
    entry_level = len(heading) - len(heading.lstrip("#"))
    level = min(max(entry_level + 1, 3), 6)
    return _Addition(body_end, f"\n\n{'#' * level} {title}\n" + "\n".join(lines))
