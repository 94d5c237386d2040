"""The entries behind a decision, for a terminal: one line each, or in full."""

from collections.abc import Iterator, Sequence

from learnings.base.screen import Line, Styled
from learnings.base.secrets import redact
from learnings.base.text import make_printable, shorten_text
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook

_MOST_IN_FULL = 8
_MOST_LINES_EACH = 30


def format_entry_lines(
    entries: Sequence[Entry], columns: int, labels: Sequence[str] = (), most: int | None = None
) -> list[Line]:
    """A day and a summary for each entry, after its label if there are any."""
    lines: list[Line] = []
    for index, entry in enumerate(entries[:most]):
        start = f"{_format_day(entry):<10} "
        if labels:
            start = f"{labels[index]} {start}"
        lines.append([Styled(start, "dim"), shorten_text(_summarise_entry(entry), max(columns - len(start), 10))])
    if most and len(entries) > most:
        lines.append([f"… and {len(entries) - most:,} more"])
    return lines


def format_evidence(book: Logbook, entries: Sequence[Entry]) -> Iterator[Line | str]:
    """The last few entries, as they are written."""
    if len(entries) > _MOST_IN_FULL:
        yield f"The last {_MOST_IN_FULL} of {len(entries):,} entries:"
    for entry in entries[-_MOST_IN_FULL:]:
        lines = [line for line in redact(entry.text).rstrip().removesuffix("---").split("\n") if line.strip()]
        yield ""
        yield [Styled(f"{entry.file}:{entry.line}", "dim")]
        for line in lines[:_MOST_LINES_EACH]:
            yield [Styled(line, "bold")] if line.startswith("#") else line
        if len(lines) > _MOST_LINES_EACH:
            yield [Styled(f"… and more in {book.name_of(entry)}", "dim")]
    yield ""


def _format_day(entry: Entry) -> str:
    return str(entry.logged.day) if entry.logged else "undated"


def _summarise_entry(entry: Entry) -> str:
    if entry.is_untrusted:
        return make_printable(f"[untrusted] {entry.headline}")
    return make_printable(f"{entry.count}x {entry.headline}" if entry.count > 1 else entry.headline)
