"""What an entry says, part by part, with its bookkeeping left out."""

import re
from typing import NamedTuple

from learnings.base.text import collapse_whitespace, measure_width
from learnings.logs.fields import Field, Section
from learnings.logs.labels import STORY_PARTS, read_label_part
from learnings.logs.vocabulary import BOOKKEEPING

_FIELD_PARTS = ("summary", "problem", "error", "cause", "details", "fix", "resolution")
# A horizontal rule, a fence or a conflict marker.
_LAYOUT_LINE = re.compile(r"\n[ \t]*(?:-{3,}|_{70}|`{3,}\w*|~{3,}\w*|={7}|[<>|]{7}(?: .*)?)[ \t]*(?![^\n])")
_PARAGRAPH_END = r"\n\s*\n|\n(?=(?:- )?\*\*[^*\n]{1,30}(?:\*\*[:：]|[:：]\*\*))"  # a blank line, or a bold label
_LEAD_IN = r"([:：]\**\n)\n(?=(?:[-*+]|\d+\.) )"
_BULLET_OR_ESCAPE = r"^(?:[-*+] |\\(?=\W))|\\(?=[:：]|!--|>)"
# A line such as `**Tool**: rsync`. The group is its value, which may be on the next line.
_LABELLED = re.compile(r"[ \t]*(?:[-*+] )?\*\*[^*\n]{1,30}(?:\*\* ?[:：]|[:：]\*\*)((?:\n(?![-*\d]))?.*)\s*")


class Passage(NamedTuple):
    part: str  # one of the vocabulary's parts, or "other"
    text: str


class _Cut(NamedTuple):
    """A heading, a label or a bookkeeping line, which is left out of the passages."""

    start: int
    end: int
    next_part: str | None  # None if the current part goes on after it


def read_passages(text: str, fields: list[Field], sections: list[Section]) -> list[Passage]:
    """Split the text after an entry's first line into its parts, in order."""
    found: list[Passage] = []
    part = "other"
    pieces = []
    position = len(text.partition("\n")[0])
    cuts = _find_cuts(text, fields, sections)
    if cuts and cuts[0].start < position:  # a formatter has joined fields to the first line
        position = cuts[0].start
    for start, end, next_part in [*cuts, _Cut(len(text), len(text), "end")]:
        pieces.append(text[position:start])
        position = max(position, end)
        if next_part:
            if body := _LAYOUT_LINE.sub("", "\n" + "".join(pieces)).strip():
                found.append(Passage(part, body))
            part = next_part
            pieces = []
    return found


def _find_cuts(text: str, fields: list[Field], sections: list[Section]) -> list[_Cut]:
    cuts = [_Cut(section.start, section.body_start, _choose_part(section)) for section in sections]
    first_section = sections[0].start if sections else len(text)
    for field in fields:
        if field.key in BOOKKEEPING:
            cuts.append(_Cut(field.line_start, field.line_end + len("\n"), None))
        elif field.key in _FIELD_PARTS and field.start < first_section:
            cuts.append(_Cut(field.line_start, field.start, field.key))
    return sorted(cuts, key=lambda cut: cut.start)


def _choose_part(section: Section) -> str:
    part = read_label_part(section.title)
    # Refs hash the wording, so a looser label may name only a part that stays in the wording.
    if part and part in STORY_PARTS:
        return part
    return section.part or "other"


def skip_leading_fields(text: str) -> str:
    """Skip leading fields such as `**Tool**: rsync`, unless the value is a sentence."""
    position = 0
    while field := _LABELLED.match(text, position):
        words = re.sub(r"`[^`]*`", "", field[1]).strip()
        if len(words.split()) >= 4 or measure_width(words) - len(words) >= 8:  # eight Chinese characters
            return text[field.start(1) :].lstrip()
        position = field.end()
    return text[position:]


def join_lead_ins(text: str) -> str:
    """Drop the blank line that a formatter puts between a colon and the list that it leads into."""
    return re.sub(_LEAD_IN, r"\1", text) if "\n\n" in text else text


def read_first_paragraph(text: str) -> str:
    """The first paragraph on one line, without its bullet and Markdown's escapes."""
    paragraph = re.split(_PARAGRAPH_END, join_lead_ins(text), maxsplit=1)[0]
    return collapse_whitespace(re.sub(_BULLET_OR_ESCAPE, "", paragraph))
