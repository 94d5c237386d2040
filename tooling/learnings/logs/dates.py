"""Dates as agents write them. The day is always the one written, whatever the time zone."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_TIME = (
    r"(?:(?:T|,? (?:at )?|(?<=日))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[APap][Mm])\b)?"
    # "09:00-10:30" is a span of time, unless a T or seconds show that a program wrote it.
    r"(?P<zone>(?!(?<![T:]\d\d:\d\d)-\d\d?:)"
    r"(?:Z|(?: ?(?:UTC|GMT)| (?=[+-]\d{4}|\+))?[+-]\d\d?(?::?\d\d)?| ?UTC| ?GMT))?)?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NUMERIC = rf"(?<!\d){_YEAR}(?:[-/.]| ?年 ?)(?P<month>\d\d?)(?:[-/.]| ?月 ?)(?P<day>\d\d?)(?!\d)(?: ?日)?{_TIME}"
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

    def follows(self, other: "When") -> bool:
        """Within one day, only two times of day can tell."""
        return self.instant > other.instant if self.time and other.time else self.day > other.day


def now() -> When:
    time = datetime.now().astimezone().replace(microsecond=0)
    return When(time.date(), time)


def find_when(text: str) -> tuple[When, int, int] | None:
    """The first date in a line, and where it starts and ends. 01/02/2026 is ambiguous, so it is no date."""
    text = text[:300]
    if not re.search(r"(?:19|20)\d\d", text):
        return None
    for pattern in (_NUMERIC, *_WORDED):
        if (match := re.search(pattern, text)) and (when := _when(match)):
            return when, match.start(), match.end()
    return None


@lru_cache(maxsize=4096)
def parse_when(text: str) -> When | None:
    if len(text) in (10, 20, 25) and text[4:8:3] == "--" and text[10:11] in "T" and text[19:20] in "Z+-":
        try:  # the usual spellings, without the cost of a pattern
            time = datetime.fromisoformat(text)
            return When(time.date(), time if len(text) > 10 else None) if 1900 <= time.year < 2100 else None
        except ValueError:
            pass
    found = find_when(text)
    return found[0] if found else None


def date_in_id(identifier: str) -> When | None:
    match = re.search(r"-(?:20)?(\d\d)-?(\d\d)-?(\d\d)(?!\d)", identifier)
    return parse_when("20{}-{}-{}".format(*match.groups())) if match else None


def _when(match: re.Match[str]) -> When | None:
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"].casefold()) + 1
    try:
        day = date(int(match["year"]), month, int(match["day"]))
    except ValueError:
        return None
    if not match["hour"]:
        return When(day)
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].upper() == "PM")
    try:
        clock = (hour, int(match["minute"]), int(match["second"] or 0))
        return When(day, datetime(day.year, day.month, day.day, *clock, tzinfo=_zone(match["zone"])))
    except ValueError:
        return When(day)


def _zone(text: str | None) -> timezone | None:
    if not text:
        return None
    offset = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if not offset:
        return UTC
    return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
