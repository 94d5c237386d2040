"""Notes that are lines such as "2026-03-04: …", with no bullet. A formatter fills them like one paragraph."""

import re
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
    r"|[在于到至从自见为是成,，]|成了)\s*\Z"
)
_AFTER_A_LABEL = r"[:：→]\**[ \t]*(?:\n +)?\Z"
# A bullet that we wrote, or one with a stranger's words. Whatever date it holds starts no note.
_OWN_FIELD = r"[ \t]*[-*+] (?:\*\*[A-Z][A-Za-z-]+\*\*: |(?is:Seen:.*untrusted))"
_BLOCK_START = r"\n\n|\n(?=[ \t]*[-*+] )"


class Stamp(NamedTuple):
    start: int
    style: str  # the marks around its date
    is_bare: bool  # no bracket or star comes before the year
    first: str  # the first character after it


def read_stamp(text: str) -> Stamp | None:
    """The date that leads into the text, if it is a dated line."""
    match = re.match(_STAMP, text)
    return _as_stamp(match) if match else None


def find_later_stamps(prose: str, start: int, end: int) -> list[Stamp]:
    """The dates that start further notes in a dated paragraph, whether or not they start a line."""
    own = read_stamp(prose[start : start + 80])
    sure, doubtful = [], []
    for match in re.compile(_AFTER_A_GAP + _STAMP).finditer(prose, start + 1, end):
        stamp = _as_stamp(match)
        before = prose[max(start, match.start() - 40) : match.start()]
        if not stamp or _continues_a_phrase(before, stamp, own):
            continue
        if before.endswith("\n"):
            sure.append(stamp)
        elif own and not _is_in_a_value(prose, stamp.start):
            if re.search(_SENTENCE_END, before) or (stamp.style == own.style and stamp.first.isupper()):
                sure.append(stamp)
            elif stamp.style == own.style:
                doubtful.append(stamp)
    if own and doubtful:
        was_filled = any(prose[stamp.start - 1] != "\n" for stamp in sure)
        lines = prose[start:end].partition("\n\n")[0].strip().split("\n")
        has_a_line_each = len(lines) > 1 and all(map(read_stamp, lines))
        sure += [each for each in doubtful if was_filled or not (has_a_line_each or _is_unlike(each, own))]
    return sorted(sure)


def _as_stamp(match: re.Match[str]) -> Stamp | None:
    style = re.sub(r"[\\\s]", "", (match["opens"] or "") + match["closes"])
    return Stamp(match.start(), style, not match["opens"], match["first"]) if style else None


def _is_unlike(stamp: Stamp, own: Stamp) -> bool:
    """Whether its text starts in lower case, although the paragraph's does not."""
    return stamp.first.islower() and not own.first.islower()


def _continues_a_phrase(before: str, stamp: Stamp, own: Stamp | None) -> bool:
    """A note may end in "left the heating on", so what follows the date decides too."""
    if before.endswith("\n\n") or not re.search(_LEADS_ON, before):
        return False
    if not before.rstrip()[-1].isascii():  # Chinese has no capitals to tell by
        return True
    return _is_unlike(stamp, own) if own and before.endswith("\n") else stamp.first.islower()


def _is_in_a_value(prose: str, position: int) -> bool:
    block = re.split(_BLOCK_START, prose[max(position - 2000, 0) : position])[-1]
    is_still_in_bullet = not re.search(r"\n\S", block)
    return bool(re.search(_AFTER_A_LABEL, block[-40:]) or (is_still_in_bullet and re.match(_OWN_FIELD, block)))
