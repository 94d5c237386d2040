"""The changes that commands make to logs. Each says what it means, not where, so that it can be done again."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.base.source import Edit
from learnings.logs.entry import Entry
from learnings.logs.formatters import is_same_text
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import read_sighting
from learnings.logs.vocabulary import LINK_END, read_field_key
from learnings.record.field_edits import add_fields, remove_field, replace_field


class Add(NamedTuple):
    file: str
    id: str
    text: str


class Move(NamedTuple):
    file: str
    target: str
    refs: list[str]


class Amend(NamedTuple):
    """Use `amend` to make one. Only the parts that an entry lacks are applied."""

    file: str
    id: str | None
    ref: str
    copy: int  # which of several exact copies
    values: list[tuple[str, str, str | None]]  # label, hash of the value that it replaces, and value; None removes it
    lines: list[tuple[str, str, int]]  # label, value, and how many such lines there were before
    unlinks: list[tuple[str, str]]  # label, and the name to take out
    resolution: list[tuple[str, str]]
    resolved: int  # how many such resolutions there were before
    heading: str  # the hash of the entry's heading and date, before
    before: str  # the hash of its whole text, before


Step = Add | Amend | Move


def make_amend(
    book: Logbook,
    entry: Entry,
    values: dict[str, str | None] | None = None,
    lines: list[tuple[str, str]] | None = None,
    unlinks: list[tuple[str, str]] | None = None,
    resolution: list[tuple[str, str]] | None = None,
) -> Amend:
    """The step that sets `values`, adds `lines` and a `resolution`, and takes out `unlinks`, all given by label."""
    lines = lines or []
    resolution = resolution or []
    places = [copy.place for copy in _find_copies(book, entry.file, entry.id, entry.ref)]
    counted_lines = []
    for index, (label, value) in enumerate(lines):
        had = _count_lines(entry, label, value) + lines[:index].count((label, value))
        counted_lines.append((label, value, had))
    return Amend(
        file=entry.file,
        id=entry.id,
        ref=entry.ref,
        copy=places.index(entry.place),
        values=[(label, _hash_field(entry, label), value) for label, value in (values or {}).items()],
        lines=counted_lines,
        unlinks=unlinks or [],
        resolution=resolution,
        resolved=_count_resolutions(entry, resolution),
        heading=_hash_heading(entry),
        before=hash_content(entry.text.strip()),
    )


def _count_lines(entry: Entry, label: str, value: str) -> int:
    """A formatter may have respelled the line, but not the date or ID at its start, which is quick to compare."""
    written = entry.values(read_field_key(label))
    return sum(other[:10] == value[:10] and is_same_text(other, value) for other in written)


def _count_resolutions(entry: Entry, lines: list[tuple[str, str]]) -> int:
    """How many of the entry's resolutions begin as these lines do."""
    if not lines:
        return 0
    _, opening = lines[0]
    written = entry.values("resolved") + entry.values("resolution")
    return sum(value.startswith(opening) for value in written)


def _hash_heading(entry: Entry) -> str:
    return hash_content(f"{entry.first_line} {entry.written_date}")


def _hash_field(entry: Entry, label: str) -> str:
    field = entry.field(read_field_key(label))
    return hash_content(field.value) if field else ""


def _find_copies(book: Logbook, file: str, identifier: str | None, ref: str) -> list[Entry]:
    log = book.log(file)
    return log.holders(identifier, ref) if log else []


def find_amended_entry(book: Logbook, step: Amend) -> Entry | None:
    """The entry that the step amends, even if it was moved or reworded since. One that only took its ID is not it."""
    if copies := _find_copies(book, step.file, step.id, step.ref):
        return copies[min(step.copy, len(copies) - 1)]
    named = book.named(step.ref) or [
        entry for entry in book.named(step.id or "") if _hash_heading(entry) == step.heading
    ]
    return named[0] if len(named) == 1 else None


def plan_edits(entry: Entry, step: Amend) -> list[Edit]:
    """The edits for whatever part of the step the entry lacks."""
    lines = [(label, value) for label, value, had in step.lines if _count_lines(entry, label, value) <= had]
    values = {label: value for label, old, value in step.values if _hash_field(entry, label) == old}
    is_resolved = _count_resolutions(entry, step.resolution) > step.resolved
    if is_resolved or (step.lines and not lines):
        values = {}  # someone has set the value back since
    new_sightings = [value for label, value in lines if label == "Seen"]
    values |= _update_counters(entry, new_sightings)
    edits, new_fields = [], []
    for label, value in values.items():
        field = entry.field(read_field_key(label))
        if field and value != field.value:
            edits.append(remove_field(entry, field) if value is None else replace_field(entry, field, value))
        elif not field and value is not None:
            new_fields.append((label, value))
    edits += _remove_links(entry, step.unlinks)
    return edits + add_fields(entry, new_fields + lines, [] if is_resolved else step.resolution)


def _update_counters(entry: Entry, seen: list[str]) -> dict[str, str]:
    """The values that the entry's counter, First-Seen and Last-Seen need after these new Seen lines."""
    sightings = map(read_sighting, seen)
    new = [sighting for sighting in sightings if sighting and not sighting.is_untrusted]
    if not new or entry.is_untrusted:
        return {}
    added = len([sighting for sighting in new if sighting.task])  # one without a task only restates Logged
    count = entry.count + added
    listed = len(entry.sightings) + added
    days = [sighting.when.day for sighting in [*entry.sightings, *new]]
    values = {"Recurrence-Count": str(count)} if entry.field("recurrence_count") or count > listed else {}
    for label, choose in (("First-Seen", min), ("Last-Seen", max)):
        if written := entry.when(read_field_key(label)):
            day = choose([*days, written.day])
            if day != written.day or (written.time and label == "Last-Seen"):
                values[label] = str(day)
    field = entry.field("recurrence_count")
    if field and entry.written_count:  # only the number changes, as in "3 (twice on Monday)"
        values["Recurrence-Count"] = re.sub(r"\d[\d,]*(?<!,)", str(count), field.value, count=1)
    elif field and field.value.strip("0"):
        values["Recurrence-Count"] = f"{count} ({field.value})"
    return values


def _remove_links(entry: Entry, unlinks: list[tuple[str, str]]) -> Iterator[Edit]:
    """The edits that take these names out of their fields. A field that is left empty goes too."""
    if not unlinks:
        return
    for field in entry.fields:
        rest = field.value
        for name in (name for label, name in unlinks if read_field_key(label) == field.key):
            rest = re.sub(rf"(?<![\w-]){re.escape(name)}{LINK_END}[, ]*", "", rest)
        if rest != field.value:
            yield (
                replace_field(entry, field, rest.strip(", ")) if re.search(r"\w", rest) else remove_field(entry, field)
            )
