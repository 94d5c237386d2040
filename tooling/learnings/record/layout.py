"""Where in an entry, however it is written, a new line belongs."""

import re

from learnings.base.source import Edit
from learnings.logs.entry import Entry
from learnings.logs.fences import quoted_ranges
from learnings.logs.fields import Field

_HEAD_FIELDS = ("Status", "Decided", "Hash", "Reason", "Basis", "Promoted", "Counted", "Elsewhere", "Undo")


def replacing(entry: Entry, field: Field, value: str) -> Edit:
    gap = " " * (entry.text[field.start - 1] in ":*")
    return Edit(entry.start + field.start, entry.start + field.end, gap + value)


def removing(entry: Entry, field: Field) -> Edit:
    return Edit(entry.start + field.line_start - 1, entry.start + field.line_end, "")


def adding(entry: Entry, fields: list[tuple[str, str]], resolution: list[tuple[str, str]]) -> list[Edit]:
    """Edits that add fields, given by label and value, and lines of a Resolution section."""
    end, is_headed = _body_end(entry), entry.first_line.lstrip().startswith("#")
    if not entry.id or end is None:
        lines = fields + [("Resolved", ", ".join(value for _, value in resolution))] * bool(resolution)
        position = len(entry.first_line) if end is None else end
        text = "".join(f"\n{'' if is_headed else '  '}- {label}: {value}" for label, value in lines)
        return [Edit(entry.start + position, entry.start + position, text)] if lines else []
    head = [(label, value) for label, value in fields if label in _HEAD_FIELDS]
    metadata = [f"- {label}: {value}" for label, value in fields if label not in _HEAD_FIELDS]
    places = [
        _in_head(entry, [f"**{label}**: {value}" for label, value in head]),
        _in_section(entry, "Metadata", metadata, end),
        _in_section(entry, "Resolution", [f"- **{label}**: {value}" for label, value in resolution], end),
    ]
    # At one position, lines that continue the last section go before a new section.
    ordered = sorted(filter(None, places), key=lambda place: place[1].startswith("\n\n#"))
    return [Edit(entry.start + position, entry.start + position, text) for position, text in ordered]


def _body_end(entry: Entry) -> int | None:
    """Before the closing rule. None if that is inside a fence that was never closed."""
    end = len(entry.text.rstrip())
    while rule := re.search(r"\s*\n[ \t]*(?:-{3,}|\*{3}|_{3})\Z", entry.text[max(end - 200, 0) : end]):
        end -= len(rule[0])
    end = _line_end(entry, end)
    return None if any(not each.closed and each.end >= end for each in quoted_ranges(entry.text)) else end


def _line_end(entry: Entry, position: int) -> int:
    found = entry.text.find("\n", position)
    return len(entry.text) if found < 0 else found


def _in_head(entry: Entry, lines: list[str]) -> tuple[int, str] | None:
    body = entry.sections[0].start if entry.sections else len(entry.text)
    known = ("logged", "priority", "status", "area", "target", "section", "basis", "decided", "hash")
    ends = [field.line_end for field in entry.fields if field.start < body and field.key in known]
    gap = "\n" if ends else "\n\n"
    return (max(ends, default=len(entry.first_line)), gap + "\n".join(lines)) if lines else None


def _in_section(entry: Entry, title: str, lines: list[str], body_end: int) -> tuple[int, str] | None:
    if not lines:
        return None
    named = [each for each in entry.sections if each.part == title.lower() and "omplexity" not in each.title]
    if named and not any(not each.closed for each in quoted_ranges(entry.text)):
        position = min(_line_end(entry, len(entry.text[: named[-1].end].rstrip())), body_end)
        return position, "\n" + "\n".join(lines)
    level = min(len(entry.first_line.lstrip()) - len(entry.first_line.lstrip().lstrip("#")) + 1, 6)
    return body_end, f"\n\n{'#' * max(level, 3)} {title}\n" + "\n".join(lines)
