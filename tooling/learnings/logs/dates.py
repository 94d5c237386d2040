"""Dates as agents write them. The day is always the one written, whatever the time zone."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from learnings.base.errors import BadInput

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
# An optional time after a date: "T09:30:00Z", " 09:30 +0800" or ", at 9:30 pm".
_TIME = (
    r"(?:(?:T|,? (?:at )?|(?<=日))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[APap][Mm])\b)?"
    # "09:00-10:30" is a span of time, unless a T or seconds show that a program wrote it.
    r"(?P<zone>(?!(?<![T:]\d\d:\d\d)-\d\d?:)"
    r"(?:Z|(?: ?(?:UTC|GMT)| (?=[+-]\d{4}|\+))?[+-]\d\d?(?::?\d\d)?| ?UTC| ?GMT))?)?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# 2026-03-04, 2026/3/4 or 2026年3月4日.
_NUMERIC = rf"(?<!\d){_YEAR}(?:[-/.]| ?年 ?)(?P<month>\d\d?)(?:[-/.]| ?月 ?)(?P<day>\d\d?)(?!\d)(?: ?日)?{_TIME}"
COMPACT_DATE = r"(?<![\d#])(20\d\d)(0[1-9]|1[0-2])([0-2]\d|3[01])(?!\d)"
# "March 4th, 2026" and "4 Mar 2026".
_WORDED = (
    rf"(?i)\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}{_TIME}",
    rf"(?i)\b(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]{_YEAR}{_TIME}",
)


class When(NamedTuple):
    day: date
    time: datetime | None = None  # without tzinfo if no zone was written

    def __str__(self) -> str:
        return self.time.isoformat().replace("+00:00", "Z") if self.time else self.day.isoformat()

    @property
    def instant(self) -> datetime:
        """For ordering: a missing time is midnight and a missing zone is UTC."""
        time = self.time or datetime(self.day.year, self.day.month, self.day.day)
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    @property
    def is_timed(self) -> bool:
        """Midnight is what an agent writes when it does not know the time."""
        return self.time is not None and self.time.time() != datetime.min.time()

    def follows(self, other: "When") -> bool:
        """Whether it is later than the other. On the same day, that needs a time of day on both."""
        return self.instant > other.instant if self.time and other.time else self.day > other.day


class FoundWhen(NamedTuple):
    """A date, and where it stands in a line."""

    when: When
    start: int
    end: int


def now() -> When:
    time = datetime.now().astimezone().replace(microsecond=0)
    return When(time.date(), time)


def find_when(text: str) -> FoundWhen | None:
    """The first date in a line, and where it starts and ends. 01/02/2026 is ambiguous, so it is no date."""
    text = text[:300]
    if not re.search(r"(?:19|20)\d\d", text):
        return None
    for pattern in (_NUMERIC, *_WORDED):
        match = re.search(pattern, text)
        when = _build_when(match) if match else None
        if match and when:
            return FoundWhen(when, match.start(), match.end())
    return None


@lru_cache(maxsize=4096)
def parse_when(text: str) -> When | None:
    if _has_iso_shape(text):  # the usual case, which needs no regular expression
        try:
            time = datetime.fromisoformat(text)
        except ValueError:
            pass
        else:
            if not 1900 <= time.year < 2100:
                return None
            return When(time.date(), time if len(text) > 10 else None)
    found = find_when(text)
    return found.when if found else None


def _has_iso_shape(text: str) -> bool:
    """Whether it is laid out like 2026-03-04, 2026-03-04T09:30:00Z or 2026-03-04T09:30:00+08:00."""
    if len(text) not in (10, 20, 25) or text[4] != "-" or text[7] != "-":
        return False
    return len(text) == 10 or (text[10] == "T" and text[19] in "Z+-")


def read_id_date(identifier: str) -> When | None:
    match = re.search(r"-(?:20)?(\d\d)-?(\d\d)-?(\d\d)(?!\d)", identifier)
    return parse_when("20{}-{}-{}".format(*match.groups())) if match else None


def read_compact_date(text: str) -> When | None:
    """20260315, first in the text or in brackets. Elsewhere, eight digits may be an order's number."""
    match = re.search(rf"(?:^\W*|[\[(（【]){COMPACT_DATE}", text)
    return parse_when("-".join(match.groups())) if match else None


@lru_cache(maxsize=1024)
def read_path_date(name: str) -> When | None:
    """The day in a file's name, else in its folders: 2026-03-04-ferry.md, 20260304.md, 2026/03/04/ferry.md."""
    for text in (name.rpartition("/")[2], name):
        if match := re.search(r"(?<!\d)(20\d\d)[-_./年]?(\d\d)[-_./月]?(\d\d)(?!\d)", text):
            return parse_when("-".join(match.groups()))
    return None


def _build_when(match: re.Match[str]) -> When | None:
    """The date that a pattern matched, or None if there is no such day. An impossible time is dropped."""
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"].casefold()) + 1
    try:
        day = date(int(match["year"]), month, int(match["day"]))
    except ValueError:
        return None
    if not match["hour"]:
        return When(day)
    hour = int(match["hour"])
    if match["half"]:
        hour %= 12
        if match["half"].upper() == "PM":
            hour += 12
    try:
        clock = (hour, int(match["minute"]), int(match["second"] or 0))
        return When(day, datetime(day.year, day.month, day.day, *clock, tzinfo=_parse_zone(match["zone"])))
    except ValueError:
        return When(day)


def _parse_zone(text: str | None) -> timezone | None:
    if not text:
        return None
    offset = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if not offset:
        return UTC
    sign, hours, minutes = offset.groups()
    shift = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return timezone(-shift if sign == "-" else shift)


def require_date(option: str, written: str) -> When:
    """Read the date that a user gave for an option."""
    if not (when := parse_when(written.strip())):
        raise BadInput("usage", f"{option} takes a date such as 2026-03-02, not {written!r}")
    return when
