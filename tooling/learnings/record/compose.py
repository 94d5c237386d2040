"""Write a new entry."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from learnings.base.text import collapse_whitespace
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import UNTRUSTED, Sighting
from learnings.logs.vocabulary import BOOKKEEPING
from learnings.recall.sameness import has_summary, read_later_fix
from learnings.record.escaping import as_fenced, as_note, as_paragraphs, as_task, as_value, clean_line, clean_text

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


def make_id(book: Logbook, prefix: str, when: When, entropy: Callable[[], bytes] = lambda: os.urandom(8)) -> str:
    """An ID that no log mentions. The suffix grows only if a day's three-character ones are running out."""
    for attempt in range(10_000):
        length = 3 + attempt // 20
        suffix = "".join(_SUFFIX_CHARACTERS[byte % len(_SUFFIX_CHARACTERS)] for byte in entropy()[:length])
        identifier = f"{prefix}-{when.day:%Y%m%d}-{suffix}"
        if not book.mentions(identifier):
            return identifier
    raise AssertionError("every ID is taken")


def compose_entry(identifier: str, report: Report, see_also: str = "", sightings: Sequence[Sighting] = ()) -> str:
    summary, details, suggestion = _SECTIONS[report.kind]
    head = {"Logged": report.when, "Priority": report.priority or "medium", "Status": "pending", "Area": report.area}
    source = report.source
    if report.untrusted:
        source = f"untrusted, {source}" if source else "untrusted"
    metadata = {"Source": source, "Pattern-Key": report.key, "See Also": see_also}
    seen = sightings or [Sighting(report.when, as_task(report.task))]
    counters = {"Recurrence-Count": len(seen), "First-Seen": report.when.day, "Last-Seen": seen[-1].when.day}
    bullets = [f"- {label}: {value}" for label, value in _escape_fields(metadata).items()]
    if not report.untrusted:
        bullets += [f"- {label}: {value}" for label, value in counters.items()]
    bullets += [f"- Seen: {sighting}" for sighting in seen]
    sections = {
        summary: as_paragraphs(clean_line(report.summary)),
        "Error": as_fenced(report.error) if report.error.strip() else "",
        details: as_paragraphs(report.details),
        suggestion: as_paragraphs(report.suggestion),
        "Metadata": "\n".join(bullets),
    }
    return lay_out_entry(identifier, _choose_title(report), _escape_fields(head), sections)


def _choose_title(report: Report) -> str:
    is_correction = report.kind == "learning" and re.search("(?i)feedback|correct", report.source)
    return as_value(report.title) or ("correction" if is_correction else _TITLES[report.kind])


def _escape_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """The fields with their values made safe for a log, and without those that are then empty."""
    escaped = {label: as_value(str(value)) for label, value in fields.items()}
    return {label: value for label, value in escaped.items() if value}


def lay_out_entry(identifier: str, title: str, head: Mapping[str, str], sections: Mapping[str, str]) -> str:
    """An entry's Markdown, from texts that are escaped already. Empty sections are left out."""
    blocks = [
        f"## [{identifier}] {title}",
        "\n".join(f"**{label}**: {value}" for label, value in head.items()),
        *(f"### {heading}\n{text}" for heading, text in sections.items() if text),
    ]
    return "\n\n".join([*blocks, "---\n"])


def _unescape(text: str) -> str:
    return collapse_whitespace(text.replace("\\", ""))


def compose_sighting(report: Report, entry: Entry) -> Sighting:
    """The report as a sighting of the entry. Its note keeps whatever the entry does not say already."""
    bookkeeping = {entry.text[field.line_start : field.line_end] for field in entry.fields if field.key in BOOKKEEPING}
    known = _unescape("\n".join(line for line in entry.text.split("\n") if line not in bookkeeping))
    told = {"error: ": report.error, "details: ": report.details, "fix: ": report.suggestion}
    parts = [] if has_summary(entry, clean_line(report.summary)) else [clean_line(report.summary)]
    news = {label: text for label, text in told.items() if _unescape(clean_text(text)) not in known}
    if report.suggestion.strip() and read_later_fix(entry):  # going back to the first fix is news too
        news["fix: "] = report.suggestion
    parts += [label + clean_line(text) for label, text in news.items()]
    note = as_note(" — ".join(parts))
    return Sighting(report.when, as_task(report.task), f"{UNTRUSTED} {note}".strip() if report.untrusted else note)
