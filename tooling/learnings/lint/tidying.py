"""Mend what reads well enough to be no finding: spellings of statuses and dates, and counters that lag."""

import re
from collections import defaultdict
from collections.abc import Iterator

from learnings.lint.findings import Edits
from learnings.logs.dates import find_when
from learnings.logs.entry import Entry
from learnings.logs.fields import Field
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import plain_name, read_status
from learnings.record.layout import replacing

_DATED = ("logged", "first_seen", "last_seen", "seen", "settled")
_ISO = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"


def tidy(book: Logbook, logs: list[Log]) -> Edits:
    edits: Edits = defaultdict(list)
    for entry in (entry for log in logs for entry in log.entries):
        values = {field: value for field, value in _spellings(entry) if entry.id} | dict(_counters(entry))
        edits[entry.file] += [replacing(entry, field, value) for field, value in values.items() if value != field.value]
    return edits


def _spellings(entry: Entry) -> Iterator[tuple[Field, str]]:
    if (field := entry.field("status")) and entry.status:
        yield field, _status(field.value, entry.status, entry.kind == "proposal")
    for field in entry.fields:
        if field.key in _DATED and (field.key == "seen" or field == entry.field(field.key)):
            yield field, _dated(field.value)


def _status(value: str, status: str, is_proposal: bool) -> str:
    """Respell the status itself, unless it starts a phrase such as "open question"."""
    words = list(re.finditer(r"[^\W_]+", value))[:3]
    for end in (match.end() for match in reversed(words) if not re.match(r"[ _-]?[^\W\d_]", value[match.end() :])):
        word = plain_name(value[:end])
        shorter = word.rpartition(" ")[0] if word.isascii() else word[:-1]
        if read_status(word, is_proposal) == status and read_status(shorter, is_proposal) != status:
            return value[: words[0].start()] + status + value[end:]
    return value


def _dated(value: str) -> str:
    found = find_when(value)
    if not found or found[1] > 0 or re.fullmatch(_ISO, value[: found[2]]):
        return value
    written, rest = value[: found[2]], value[found[2] :]
    # A span, or a time that would not come through whole, says more as it is.
    if re.match(r"\s*(?:[-–~～至到]|to\b)\s*\d", rest) or re.search(r":\d\d[.,]\d", written):
        return value
    return value if ":" in written and not found[0].time else str(found[0]) + rest


def _counters(entry: Entry) -> Iterator[tuple[Field, str]]:
    counter, last = entry.field("recurrence_count"), entry.field("last_seen")
    if counter and not entry.written_count and counter.value.strip("0"):
        return  # not a number, so someone's words
    if counter and entry.count > entry.written_count:
        yield counter, re.sub(r"\d[\d,]*(?<!,)|^$", str(entry.count), counter.value, count=1)
    # Sightings after Last-Seen are added to the counter, so the two move together.
    found = find_when(last.value) if last else None
    whens = [seen.when for seen in entry.seen if not seen.is_untrusted]
    if last and found and entry.count and any(when.follows(found[0]) for when in whens):
        day = max(when.day for when in [*whens, found[0]])
        yield last, last.value[: found[1]] + str(day) + last.value[found[2] :]
