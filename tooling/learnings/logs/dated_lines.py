"""Notes that are lines such as "2026-03-04: …", with no bullet. A formatter fills them like one paragraph."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
# A date that leads into a note: `2026-03-04:`, `2026-03-04 09:30 —`, `[2026-03-04]` or `**2026-03-04**`.
_STAMP = (
    rf"(?P<opens>\\?\[|\*\*)?{_DATE}(?:(?:T|\s+)\d\d?:\d\d(?::\d\d)?(?:Z|\+\d\d:?\d\d)?)?"
    r"(?P<closes>(?:\\?\]|:?\*\*)?(?::(?=\s)|：|\s+\\?[—–-](?=\s))?)"
    rf"\s*(?P<first>(?!{_DATE})[^\s.,;:()|，。])"
)
_AFTER_A_GAP = r"(?<=[\s\u2e80-\u9fff\uff01\uff09\uff1f])"  # prettier joins Chinese lines without a space
_SENTENCE_END = r"[.!?。！？][\"”')）*_]*\s*\Z"
# Words and marks after which a date belongs to the sentence.
_LEADS_ON = (
    r"(?i)(?:\b(?:on|of|in|at|to|by|as|for|from|since|until|before|after|than|like|and|or|see|the|was|is|due|dated)"
    r"|[在于到至从自见,，])\s*\Z"
)
_AFTER_A_LABEL = r"[:：→]\**[ \t]*(?:\n +)?\Z"
# A bullet that we wrote, or one with a stranger's words. Whatever date it holds starts no note.
_OWN_FIELD = r"[ \t]*[-*+] (?:\*\*[A-Z][A-Za-z-]+\*\*: |(?is:Seen:.*untrusted))"
_BLOCK_START = r"\n\n|\n(?=[ \t]*[-*+] )"


class Stamp(NamedTuple):
    start: int
    style: str  # the marks around its date
    is_bare: bool  # no bracket or star comes before the year


def read_stamp(text: str) -> Stamp | None:
    """The date that leads into the text, if it is a dated line."""
    match = re.match(_STAMP, text)
    return _as_stamp(match) if match else None


def find_later_stamps(prose: str, start: int, end: int) -> Iterator[Stamp]:
    """The dates that start further notes in a dated paragraph, whether or not they start a line."""
    own = read_stamp(prose[start : start + 80])
    for match in re.compile(_AFTER_A_GAP + _STAMP).finditer(prose, start + 1, end):
        stamp = _as_stamp(match)
        before = prose[max(start, match.start() - 40) : match.start()]
        if not stamp or (re.search(_LEADS_ON, before) and _goes_on(match["first"], before)):
            continue
        looks_joined = own and (stamp.style == own.style or re.search(_SENTENCE_END, before))
        if before.endswith("\n") or (looks_joined and not _is_in_a_value(prose, match.start())):
            yield stamp


def _as_stamp(match: re.Match[str]) -> Stamp | None:
    style = re.sub(r"[\\\s]", "", (match["opens"] or "") + match["closes"])
    return Stamp(match.start(), style, not match["opens"]) if style else None


def _goes_on(first: str, before: str) -> bool:
    """A line may end in "left the heating on". Then a capital, or any script without them, starts the next."""
    return first.islower() or not before.rstrip()[-1].isascii()


def _is_in_a_value(prose: str, position: int) -> bool:
    block = re.split(_BLOCK_START, prose[max(position - 2000, 0) : position])[-1]
    is_still_in_bullet = not re.search(r"\n\S", block)
    return bool(re.search(_AFTER_A_LABEL, block[-40:]) or (is_still_in_bullet and re.match(_OWN_FIELD, block)))
