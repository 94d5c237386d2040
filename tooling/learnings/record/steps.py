"""The changes that commands make to logs. Each says what it means, not where, so that it can be done again."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.files import digest
from learnings.base.source import Edit
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import read_sighting
from learnings.logs.vocabulary import field_key
from learnings.record.layout import adding, removing, replacing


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
    heading: str  # hashes of the entry's heading and date, and of its whole text, before
    before: str


Step = Add | Amend | Move


def amend(
    book: Logbook,
    entry: Entry,
    values: dict[str, str | None] | None = None,
    lines: list[tuple[str, str]] | None = None,
    unlinks: list[tuple[str, str]] | None = None,
    resolution: list[tuple[str, str]] | None = None,
) -> Amend:
    copies = [each.place for each in _copies(book, entry.file, entry.id, entry.ref)]
    changes = [(label, _hashed(entry, label), value) for label, value in (values or {}).items()]
    counted = [
        (label, value, entry.values(field_key(label)).count(value) + (lines or [])[:index].count((label, value)))
        for index, (label, value) in enumerate(lines or [])
    ]
    copy = copies.index(entry.place)
    before = _resolutions(entry, resolution or []), _heading(entry), digest(entry.text.strip())
    return Amend(entry.file, entry.id, entry.ref, copy, changes, counted, unlinks or [], resolution or [], *before)


def _resolutions(entry: Entry, lines: list[tuple[str, str]]) -> int:
    written = entry.values("resolved") + entry.values("resolution") if lines else []
    return sum(value.startswith(lines[0][1]) for value in written)


def _heading(entry: Entry) -> str:
    return digest(f"{entry.first_line} {entry.logged}")


def _hashed(entry: Entry, label: str) -> str:
    field = entry.field(field_key(label))
    return digest(field.value) if field else ""


def _copies(book: Logbook, file: str, identifier: str | None, ref: str) -> list[Entry]:
    log = book.log(file)
    return log.holders(identifier, ref) if log else []


def subject(book: Logbook, step: Amend) -> Entry | None:
    """The entry, also if it was moved or reworded since. Another that has taken its ID is not it."""
    if copies := _copies(book, step.file, step.id, step.ref):
        return copies[min(step.copy, len(copies) - 1)]
    named = book.named(step.ref) or [each for each in book.named(step.id or "") if _heading(each) == step.heading]
    return named[0] if len(named) == 1 else None


def edits_of(entry: Entry, step: Amend) -> list[Edit]:
    """Nothing if the step is already in the entry."""
    edits, new_fields = [], []
    lines = [(label, value) for label, value, had in step.lines if entry.values(field_key(label)).count(value) <= had]
    values = {label: value for label, old, value in step.values if _hashed(entry, label) == old}
    is_resolved = _resolutions(entry, step.resolution) > step.resolved
    if is_resolved or (step.lines and not lines):
        values = {}  # someone has set the value back since
    for label, value in (values | _counters(entry, [value for label, value in lines if label == "Seen"])).items():
        field = entry.field(field_key(label))
        if field and value != field.value:
            edits.append(removing(entry, field) if value is None else replacing(entry, field, value))
        elif not field and value is not None:
            new_fields.append((label, value))
    edits += _unlinking(entry, step.unlinks)
    return edits + adding(entry, new_fields + lines, [] if is_resolved else step.resolution)


def _counters(entry: Entry, seen: list[str]) -> dict[str, str]:
    """Bring the written counter and dates up to date with new sightings."""
    new = [each for value in seen if (each := read_sighting(value)) and not each.is_untrusted]
    if not new or entry.is_untrusted:
        return {}
    count = entry.count + sum(bool(each.task) for each in new)  # one without a task only restates Logged
    listed = len(entry.sightings) + count - entry.count
    days = [each.when.day for each in [*entry.sightings, *new]]
    values = {"Recurrence-Count": str(count)} if entry.field("recurrence_count") or count > listed else {}
    for label, choose in (("First-Seen", min), ("Last-Seen", max)):
        if written := entry.when(field_key(label)):
            day = choose([*days, written.day])
            if day != written.day or (written.time and label == "Last-Seen"):
                values[label] = str(day)
    if (field := entry.field("recurrence_count")) and entry.written_count:
        values["Recurrence-Count"] = re.sub(r"\d[\d,]*(?<!,)", str(count), field.value, count=1)
    elif field and field.value.strip("0"):
        values["Recurrence-Count"] = f"{count} ({field.value})"
    return values


def _unlinking(entry: Entry, unlinks: list[tuple[str, str]]) -> Iterator[Edit]:
    for field in entry.fields if unlinks else ():
        rest = field.value
        for name in (name for label, name in unlinks if field_key(label) == field.key):
            rest = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])[, ]*", "", rest)
        if rest != field.value:
            yield replacing(entry, field, rest.strip(", ")) if re.search(r"\w", rest) else removing(entry, field)
