"""What an entry says, part by part, with its bookkeeping left out."""

import re
from typing import NamedTuple

from learnings.base.text import one_line, width
from learnings.logs.fields import Field, Section
from learnings.logs.vocabulary import BOOKKEEPING

_FIELD_PARTS = ("summary", "problem", "error", "cause", "details", "fix", "resolution")
_LAYOUT_LINE = re.compile(r"\n[ \t]*(?:-{3,}|`{3,}\w*|~{3,}\w*|={7}|[<>|]{7}(?: .*)?)[ \t]*(?![^\n])")
_LABELLED = re.compile(r"[ \t]*(?:[-*+] )?\*\*[^*\n]{1,30}(?:\*\* ?[:：]|[:：]\*\*)(.*)\s*")


class Passage(NamedTuple):
    part: str  # one of the vocabulary's parts, or "other"
    text: str


def passages(text: str, fields: list[Field], sections: list[Section]) -> list[Passage]:
    # Each cut is (start, end, the part that begins there); without a part, the current one goes on.
    cuts: list[tuple[int, int, str | None]] = [(s.start, s.body_start, s.part or "other") for s in sections]
    first_section = sections[0].start if sections else len(text)
    for field in fields:
        if field.key in BOOKKEEPING:
            cuts.append((field.line_start, field.line_end, None))
        elif field.key in _FIELD_PARTS and field.start < first_section:
            cuts.append((field.line_start, field.start, field.key))
    found: list[Passage] = []
    part, pieces, position = "other", [], len(text.partition("\n")[0])
    for start, end, next_part in [*sorted(cuts, key=lambda cut: cut[0]), (len(text), len(text), "end")]:
        pieces.append(text[position:start])
        position = max(position, end + (next_part is None))
        if next_part:
            if body := _LAYOUT_LINE.sub("", "\n" + "".join(pieces)).strip():
                found.append(Passage(part, body))
            part, pieces = next_part, []
    return found


def from_first_sentence(text: str) -> str:
    """Skip leading fields such as `**Tool**: rsync`, unless the value is a sentence."""
    position = 0
    while field := _LABELLED.match(text, position):
        words = re.sub(r"`[^`]*`", "", field[1]).strip()
        if len(words.split()) >= 4 or width(words) - len(words) >= 8:  # eight Chinese characters
            return text[field.start(1) :].lstrip()
        position = field.end()
    return text[position:]


def first_paragraph(text: str) -> str:
    paragraph = re.split(r"\n\s*\n|\n(?=(?:- )?\*\*[^*\n]{1,30}(?:\*\*[:：]|[:：]\*\*))", text, maxsplit=1)[0]
    return one_line(re.sub(r"^(?:[-*+] |\\(?=\W))|\\(?=[:：]|!--|>)", "", paragraph))
