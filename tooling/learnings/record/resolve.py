"""`resolve`: close entries, settle or snooze a pattern, clear a backlog, or confirm a stranger's word."""

import re
from collections.abc import Sequence
from datetime import date

from learnings.base.errors import BadInput, LearningsError
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import CLOSED, PROMOTED, STATUSES, read_status
from learnings.recall.patterns import find_patterns
from learnings.record.draft import Draft
from learnings.record.escaping import as_value
from learnings.record.steps import Amend, make_amend


def validate_status(written: str) -> str:
    """The status that the text names, if `resolve` may set it."""
    status = read_status(written)
    if status in PROMOTED:
        raise LearningsError("refused", "only an approved rule promotes an entry; draft one with `learnings propose`")
    if not status:
        known = ", ".join(name for name in STATUSES if name not in PROMOTED)
        raise BadInput("usage", f"{written!r} is no status; use {known}")
    return status


def find_named_entries(book: Logbook, names: Sequence[str]) -> list[Entry]:
    """The entries with these names, and their exact copies. A proposal is refused."""
    found = [book.find(name) for name in names]
    if proposal := next((entry for entry in found if entry.kind == "proposal"), None):
        raise LearningsError("refused", f"{proposal.id} is a proposal; the maintainer applies or rejects it")
    return list(dict.fromkeys(copy for name in names for copy in book.all_named(name)))


def set_status(draft: Draft, entries: Sequence[Entry], status: str, note: str = "") -> list[Entry]:
    """Give the entries a status and a note. Returns those that changed."""
    if promoted := next((entry for entry in entries if entry.status in PROMOTED), None):
        name = draft.book.name_of(promoted)
        raise LearningsError("refused", f"{name} is promoted, and stays so until its rule is reverted")
    changing = [entry for entry in entries if entry.status != status or as_value(note) not in entry.text]
    draft.do(*(_make_status_step(draft.book, entry, status, note) for entry in changing))
    return changing


def mark_settled(draft: Draft, entries: Sequence[Entry], status: str, note: str = "") -> list[Entry]:
    """Close the open entries of these entries' patterns, which then stay quiet until a new sighting."""
    book = draft.book
    patterns = find_patterns(book)
    members = dict.fromkeys(member for entry in entries for member in patterns.of[entry].entries)
    steps = {}
    for entry in members:
        settled = {"Settled": str(now())} if entry in entries else {}
        if entry.is_open or (entry in entries and entry.status not in PROMOTED):
            steps[entry] = _make_status_step(book, entry, status, note if entry in entries else "", settled)
        elif settled:
            steps[entry] = make_amend(book, entry, dict(settled))
    draft.do(*steps.values())
    return list(steps)


def mark_snoozed(draft: Draft, entries: Sequence[Entry], until: date, note: str = "") -> list[Entry]:
    if until < date.today():
        raise BadInput("usage", f"{until} has passed; --until takes the day on which the snooze ends")
    value = f"{until} ({as_value(note)})" if as_value(note) else str(until)
    draft.do(*(make_amend(draft.book, entry, {"Settled": value}) for entry in entries))
    return list(entries)


def find_backlog(book: Logbook, before: date) -> list[Entry]:
    """The open entries last seen before a day. An undated one may be new, so it stays."""
    open_entries = (entry for entry in book.entries if entry.is_open and not book.is_muted(entry))
    return [entry for entry in open_entries if entry.last_activity and entry.last_activity < before]


def mark_confirmed(draft: Draft, entries: Sequence[Entry]) -> list[Entry]:
    """Count an untrusted entry from now on."""
    doubted = [entry for entry in entries if entry.is_untrusted]
    sources = {entry: re.sub(r"(?i)untrusted", "confirmed", entry.value("source") or "") for entry in doubted}
    draft.do(*(make_amend(draft.book, entry, {"Source": as_value(source)}) for entry, source in sources.items()))
    return doubted


def _make_status_step(book: Logbook, entry: Entry, status: str, note: str, more: dict[str, str] | None = None) -> Amend:
    """The step that sets the entry's status and `more` fields, and writes its Resolution."""
    values: dict[str, str | None] = {}
    lines = []
    if entry.status != status:
        values["Status"] = status
        if status in CLOSED:
            lines.append(("Resolved", str(now())))
    if as_value(note):
        lines.append(("Notes", as_value(note)))
    return make_amend(book, entry, values | dict(more or {}), resolution=lines)
