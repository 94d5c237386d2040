"""The places in an entry's text that may say when it was logged."""

import re

from learnings.logs.dates import When, find_when, parse_when, read_compact_date, read_id_date
from learnings.logs.entry_text import EntryText
from learnings.logs.joined_fields import unwrap_fields
from learnings.logs.vocabulary import simplify_name

_DATE_LABEL = r"date \w+|when|\w\w(?:时间|日期)"


def find_written_date(entry: EntryText, identifier: str | None) -> When | None:
    """The Logged field, else the date in the ID, in the heading, or of the day that the entry is listed under."""
    if written := entry.when("logged"):
        return written
    if identifier:
        return read_id_date(identifier)
    return parse_when(entry.first_line) or entry.group_date or read_id_date(entry.first_line[:40])


def find_date_in_opening(entry: EntryText) -> When | None:
    """A date such as 20260304 in its first line, or any date in a first line that was wrapped."""
    if compact := read_compact_date(entry.first_line):
        return parse_when(entry.first_line) or compact
    if entry.opening == entry.first_line:
        return None
    return parse_when(entry.opening) or read_id_date(entry.opening[:40])


def find_date_under_heading(entry: EntryText) -> When | None:
    """A date on a line of its own, or in a field such as `Date found`."""
    line = unwrap_fields(entry.prose)[len(entry.first_line) :].lstrip().partition("\n")[0]
    found = find_when(line)
    if not found:
        return None
    label = simplify_name(line[: found.start])
    is_alone = not label and not simplify_name(line[found.end :])
    return found.when if is_alone or re.fullmatch(_DATE_LABEL, label) else None
