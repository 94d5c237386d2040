"""Notes that are lines such as "2026-03-04: …", with no bullet. A formatter fills them like one paragraph."""

import re
from bisect import bisect_right
from typing import NamedTuple

from learnings.logs.headings import MARK
from learnings.logs.joined_fields import continues_a_sentence

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
# A date that leads into a note: `2026-03-04:`, `2026-03-04 09:30 —`, `[2026-03-04]` or `**2026-03-04**`.
_STAMP = (
    rf"(?P<opens>\\?\[|\*\*)?{_DATE}(?P<time>(?:T|\s+)\d\d?:\d\d(?::\d\d)?(?:Z|\+\d\d:?\d\d)?)?"
    r"(?P<closes>(?:\\?\]|:?\*\*)?(?::(?=\s)|：|(?: +-|\s+\\-|\s+[—–])(?=\s))?)"
    rf"(?=\s*(?P<first>(?!{_DATE})[^\s.,;:()|，。]))"
)
_AFTER_A_GAP = r"(?<=[\s\u2e80-\u9fff\uff01\uff09\uff1f])"  # prettier joins Chinese lines without a space
_SENTENCE_END = r"[.!?。！？][\"”')）*_]*\s*\Z"
_IN_A_VALUE = r"[:：→]\**[ \t]*\Z|[(（][^)）\n]*\Z"  # after a label, or in brackets
# A dated line, and later in its paragraph one that is no note, bullet or labelled line.
_WRAPPED_NOTE = (
    rf"(?m)^\W{{0,2}}{_DATE}.*(?:\n.+){{0,20}}?"
    rf"\n(?!\W{{0,2}}{_DATE}|\s|[-*+#] |\d+\. |[\w *-]{{1,28}}[:：])."
)
_TIMED = " with a time"
_BULLET = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d{1,3}\.) .*(?:\n[ \t]+(?![-*+] )\S.*)*")


class Stamp(NamedTuple):
    start: int
    style: str  # the marks around its date, and whether it has a time
    is_bare: bool  # no bracket or star comes before the year
    first: str  # the first character after it


class LaterStamps(NamedTuple):
    sure: list[Stamp]  # each starts a further note
    doubtful: list[Stamp]  # each may, but is read as part of its sentence


def read_stamp(text: str) -> Stamp | None:
    """The date that leads into the text, if it is a dated line."""
    match = re.match(_STAMP, text)
    return _as_stamp(match) if match else None


def _as_stamp(match: re.Match[str]) -> Stamp | None:
    marks = re.sub(r"[\\\s]", "", (match["opens"] or "") + match["closes"])
    style = marks + _TIMED if match["time"] else marks
    return Stamp(match.start(), style, not match["opens"], match["first"]) if marks else None


def find_later_stamps(prose: str, start: int, end: int) -> LaterStamps:
    """The dates after the first of a dated paragraph, whether or not they start a line."""
    matches = re.compile(_AFTER_A_GAP + _STAMP).finditer(prose, start + 1, end)
    stamps = [stamp for stamp in map(_as_stamp, matches) if stamp]
    leading = [stamp for stamp in stamps if prose[stamp.start - 1] == "\n"]
    own = read_stamp(prose[start : start + 80])
    if not own or not stamps:
        return LaterStamps(leading, [])
    sure, doubtful = [], []
    for stamp in leading:
        may_be_pasted = stamp.is_bare and _TIMED in stamp.style and stamp.style != own.style  # a program's log line
        if may_be_pasted or _was_wrapped_there(prose, stamp, own):
            doubtful.append(stamp)
        else:
            sure.append(stamp)
    # Only the words around a date decide, so that a field written to one note cannot change how another is read.
    for stamp in _drop_bulleted(prose, start, end, sorted(set(stamps) - set(leading))):
        before = prose[max(start, stamp.start - 80) : stamp.start]
        if re.search(_SENTENCE_END, before):
            sure.append(stamp)
        elif stamp.style == own.style and not re.search(_IN_A_VALUE, before):
            signs_of_a_sentence = [continues_a_sentence(prose, stamp.start), stamp.first.islower()]
            if not any(signs_of_a_sentence):
                sure.append(stamp)
            elif not all(signs_of_a_sentence):
                doubtful.append(stamp)
    return LaterStamps(sorted(sure), doubtful)


def _was_wrapped_there(prose: str, stamp: Stamp, own: Stamp) -> bool:
    """Whether a date at the start of a line goes on with the sentence above. A note may end in "the heating on"."""
    goes_on = stamp.first.islower() and not own.first.islower()
    is_mid_sentence = goes_on and prose[stamp.start - 2] != "\n" and continues_a_sentence(prose, stamp.start)
    # The whole log is searched, since writing a field can split a paragraph.
    return is_mid_sentence and bool(re.search(_WRAPPED_NOTE, prose))


def _drop_bulleted(prose: str, start: int, end: int, stamps: list[Stamp]) -> list[Stamp]:
    """A bullet holds a note's details or a sighting's words, which may be a stranger's.

    Only a plain field can hold the next note: earlier releases left no blank line after those.
    """
    bullets = [each for each in _BULLET.finditer(prose, start, end) if not _may_hold_next_note(each[0])]
    starts = [bullet.start() for bullet in bullets]

    def is_bulleted(stamp: Stamp) -> bool:
        index = bisect_right(starts, stamp.start) - 1
        return index >= 0 and stamp.start < bullets[index].end()

    return [stamp for stamp in stamps if not is_bulleted(stamp)]


def _may_hold_next_note(bullet: str) -> bool:
    field = " ".join(bullet.split()[:3])
    return bool(MARK.match(field) or field.startswith("- Promoted:")) and "untrusted" not in bullet.lower()
