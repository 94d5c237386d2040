"""Write a new entry."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnings.base.text import one_line
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import UNTRUSTED, Sighting
from learnings.logs.vocabulary import BOOKKEEPING
from learnings.recall.sameness import has_summary
from learnings.record.escaping import as_fenced, as_note, as_paragraphs, as_task, as_value, cleaned, cleaned_line

_SUFFIX_CHARACTERS = "23456789ABCDEFGHJKMNPQRSTUVWYZ"  # none that can be misread, and no X: XXX is a placeholder
_SECTIONS = {
    "learning": ("Summary", "Details", "Suggested Action"),
    "error": ("Summary", "Context", "Suggested Fix"),
    "feature": ("Requested Capability", "User Context", "Suggested Implementation"),
}
_TITLES = {"learning": "insight", "error": "failure", "feature": "request"}


class Report(NamedTuple):
    """What `log` was told, as it was told."""

    kind: str
    summary: str
    task: str
    when: When
    title: str = ""
    key: str = ""
    area: str = ""
    priority: str = ""
    details: str = ""
    error: str = ""
    suggestion: str = ""
    source: str = ""
    untrusted: bool = False


def new_id(book: Logbook, prefix: str, when: When, entropy: Callable[[], bytes] = lambda: os.urandom(8)) -> str:
    """One that no log mentions. The suffix grows only if a day's three-character ones are running out."""
    for attempt in range(10_000):
        suffix = "".join(_SUFFIX_CHARACTERS[byte % len(_SUFFIX_CHARACTERS)] for byte in entropy()[: 3 + attempt // 20])
        identifier = f"{prefix}-{when.day:%Y%m%d}-{suffix}"
        if not book.mentions(identifier):
            return identifier
    raise AssertionError("every ID is taken")


def entry_text(identifier: str, report: Report, see_also: str = "", sightings: Sequence[Sighting] = ()) -> str:
    summary, details, suggestion = _SECTIONS[report.kind]
    head = {"Logged": report.when, "Priority": report.priority or "medium", "Status": "pending", "Area": report.area}
    source = ", ".join(filter(None, ["untrusted" * report.untrusted, report.source]))
    metadata = {"Source": source, "Pattern-Key": report.key, "See Also": see_also}
    seen = sightings or [Sighting(report.when, as_task(report.task))]
    counters = {"Recurrence-Count": len(seen), "First-Seen": report.when.day, "Last-Seen": seen[-1].when.day}
    bullets = [f"- {label}: {text}" for label, value in metadata.items() if (text := as_value(value))]
    bullets += [f"- {label}: {value}" for label, value in counters.items() if not report.untrusted]
    sections = {
        summary: as_paragraphs(cleaned_line(report.summary)),
        "Error": as_fenced(report.error) if report.error.strip() else "",
        details: as_paragraphs(report.details),
        suggestion: as_paragraphs(report.suggestion),
        "Metadata": "\n".join([*bullets, *(f"- Seen: {each}" for each in seen)]),
    }
    blocks = [
        f"## [{identifier}] {as_value(report.title) or _TITLES[report.kind]}",
        "\n".join(f"**{label}**: {text}" for label, value in head.items() if (text := as_value(str(value)))),
        *(f"### {title}\n{text}" for title, text in sections.items() if text),
    ]
    return "\n\n".join([*blocks, "---\n"])


def _unescaped(text: str) -> str:
    return one_line(text.replace("\\", ""))


def sighting_of(report: Report, entry: Entry) -> Sighting:
    """Its note keeps whatever the report says that the entry, apart from its bookkeeping, does not."""
    kept = {entry.text[field.line_start : field.line_end] for field in entry.fields if field.key in BOOKKEEPING}
    known = _unescaped("\n".join(line for line in entry.text.split("\n") if line not in kept))
    told = {"error: ": report.error, "details: ": report.details, "fix: ": report.suggestion}
    parts = [] if has_summary(entry, cleaned_line(report.summary)) else [cleaned_line(report.summary)]
    parts += [label + cleaned_line(text) for label, text in told.items() if _unescaped(cleaned(text)) not in known]
    note = as_note(" — ".join(parts))
    return Sighting(report.when, as_task(report.task), f"{UNTRUSTED} {note}".strip() if report.untrusted else note)
