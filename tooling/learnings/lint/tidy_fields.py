"""Mend the small things that no rule reports: the spelling of statuses and dates, and counters that lag."""

import re
from collections import defaultdict
from collections.abc import Iterator

from learnings.lint.findings import Edits
from learnings.logs.dates import find_when
from learnings.logs.entry import Entry
from learnings.logs.fields import Field
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import read_status, simplify_name
from learnings.record.field_edits import replace_field

_DATED = ("logged", "first_seen", "last_seen", "seen", "settled")
_ISO = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"
_WORD = re.compile(r"[^\W_]+")
_NEXT_WORD = re.compile(r"[ _-]?[^\W\d_]")
_REST_OF_SPAN = re.compile(r"\s*(?:[-–~～至到]|to\b)\s*\d")  # " to 9" in "2026/3/2 to 9"
_FRACTION_OF_SECOND = re.compile(r":\d\d[.,]\d")
_NUMBER_OR_EMPTY = re.compile(r"\d[\d,]*(?<!,)|^$")  # such as "1,200"


def tidy_fields(book: Logbook, logs: list[Log]) -> Edits:
    edits: Edits = defaultdict(list)
    for log in logs:
        for entry in log.entries:
            values = dict(_respell_fields(entry)) if entry.id else {}
            values.update(_update_counters(entry))
            changed = {field: value for field, value in values.items() if value != field.value}
            edits[entry.file] += [replace_field(entry, field, value) for field, value in changed.items()]
    return edits


def _respell_fields(entry: Entry) -> Iterator[tuple[Field, str]]:
    """Yield the entry's status and date fields, each with its value in the standard spelling."""
    if (field := entry.field("status")) and entry.status:
        yield field, _respell_status(field.value, entry.status, entry.kind == "proposal")
    for field in entry.fields:
        if field.key in _DATED and (field.key == "seen" or field == entry.field(field.key)):
            yield field, _respell_date(field.value)


def _respell_status(value: str, status: str, is_proposal: bool) -> str:
    """Respell the status itself, unless it starts a phrase such as "open question"."""
    words = list(_WORD.finditer(value))[:3]
    phrase_ends = [match.end() for match in words if not _NEXT_WORD.match(value, match.end())]
    for end in reversed(phrase_ends):
        word = simplify_name(value[:end])
        shorter = word.rpartition(" ")[0] if word.isascii() else word[:-1]
        if read_status(word, is_proposal) == status and read_status(shorter, is_proposal) != status:
            return value[: words[0].start()] + status + value[end:]
    return value


def _respell_date(value: str) -> str:
    """Write a date that starts the value in ISO form, unless that would lose something."""
    found = find_when(value)
    if not found:
        return value
    when, start, end = found
    written, rest = value[:end], value[end:]
    if start > 0 or re.fullmatch(_ISO, written):
        return value
    loses_time = ":" in written and not when.time
    if loses_time or _FRACTION_OF_SECOND.search(written) or _REST_OF_SPAN.match(rest):
        return value
    return str(when) + rest


def _update_counters(entry: Entry) -> Iterator[tuple[Field, str]]:
    """Yield Recurrence-Count and Last-Seen where they lag behind the sightings, each with its new value."""
    counter = entry.field("recurrence_count")
    if counter and not entry.written_count and counter.value.strip("0"):
        return  # it holds someone's words, not a number
    if counter and entry.count > entry.written_count:
        yield counter, _NUMBER_OR_EMPTY.sub(str(entry.count), counter.value, count=1)

    # Sightings after Last-Seen are added to the counter, so the two move together.
    last_seen = entry.field("last_seen")
    found = find_when(last_seen.value) if last_seen else None
    if not (last_seen and found and entry.count):
        return
    written, start, end = found
    times = [seen.when for seen in entry.seen if not seen.is_untrusted]
    if any(when.follows(written) for when in times):
        day = max(when.day for when in [*times, written])
        yield last_seen, last_seen.value[:start] + str(day) + last_seen.value[end:]
