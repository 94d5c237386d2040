"""`recover`: put vanished entries back, or accept that they are gone."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from learnings.base.errors import BadInput, LearningsError
from learnings.base.state import make_state_folder
from learnings.logs.entry import Entry
from learnings.logs.history import ignore_history_errors, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.vanished_entries import (
    Remembered,
    find_vanished_rows,
    forget_rows,
    hash_identities,
    note_forgotten,
    read_forgotten,
)
from learnings.recall.index import discard_index
from learnings.record.draft import Draft

if TYPE_CHECKING:
    from learnings.logs.overwritten_entries import GitFindings


def find_vanished(book: Logbook, names: Sequence[str] = ()) -> Remembered:
    """All vanished entries, or those named."""
    gone: Remembered = {}
    with open_history(book) as history, ignore_history_errors(book):
        gone = find_vanished_rows(history, book)
    chosen = choose_named(list(gone.values()), names, "`learnings recover --dry-run`, with or without --from-git")
    return {row: entry for row, entry in gone.items() if entry in chosen}


def find_lost_in_git(book: Logbook, seconds: float = 3600) -> "GitFindings":
    """The entries that only earlier commits hold. One that a command saw later comes as it was then."""
    from learnings.logs.overwritten_entries import find_overwritten

    forgotten: set[str] = set()
    with open_history(book) as history, ignore_history_errors(book):
        forgotten = read_forgotten(history)
    findings = find_overwritten(book, forgotten, seconds)
    remembered = find_vanished(book).values() if findings.found else ()
    latest = {identity: entry for entry in remembered for identity in hash_identities(entry)}
    found = []
    for item in findings.found:
        seen = next((latest[identity] for identity in sorted(hash_identities(item.entry) & latest.keys())), None)
        found.append(item._replace(entry=replace(seen, file=item.entry.file)) if seen else item)
    return findings._replace(found=found)


def choose_named(entries: list[Entry], names: Sequence[str], listing: str) -> set[Entry]:
    """The entries with these IDs or refs, or all if no name is given. `listing` is the command that shows them."""
    wanted = {name.upper() for name in names}
    known = {name.upper() for entry in entries for name in (entry.id or "", entry.ref)}
    if unknown := sorted(wanted - known):
        raise BadInput("not-found", f"{unknown[0]} has not vanished; see those that have with {listing}")
    return {entry for entry in entries if not names or wanted & {(entry.id or "").upper(), entry.ref.upper()}}


def restore_vanished(draft: Draft, names: Sequence[str] = ()) -> Remembered:
    """Append the vanished entries, or those named, to their logs, and return them."""
    gone = find_vanished(draft.book, names)
    _append_entries(draft, gone.values())
    return gone


def restore_from_git(draft: Draft, entries: list[Entry]) -> None:
    """Append the entries, but for any that came back while the maintainer was asked."""
    present = {entry.ref for entry in draft.book.everything}
    _append_entries(draft, [entry for entry in entries if entry.ref not in present])


def _append_entries(draft: Draft, entries: Iterable[Entry]) -> None:
    blocks = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: str(entry.logged or "")):
        # Under someone else's heading, a bullet or a minor heading would read as part of that entry.
        is_nested = not entry.id and not entry.first_line.startswith(("# ", "## "))
        above = f"## {entry.group_date or 'Entries'}\n\n" if is_nested else ""
        blocks[entry.file].append(f"{above}{entry.standalone_text.rstrip()}\n")
    for file, texts in blocks.items():
        draft.append(file, "\n".join(texts))


@contextmanager
def _report_erase_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        message = f"cannot erase the remembered text ({error}); check the disk, then run the command again"
        raise LearningsError("write-failed", message) from error


def forget_vanished(book: Logbook, entries: list[Entry]) -> None:
    """Erase these entries' text from the history, and from the journal and the index, which hold it too."""
    refs = {entry.ref for entry in entries}
    rows = [row for row, entry in find_vanished(book).items() if entry.ref in refs]
    with open_history(book) as history, _report_erase_errors():
        names = {name for entry in entries for name in (entry.id, entry.ref) if name}
        forget_rows(history, rows)
        note_forgotten(history, entries)
        history.db.executemany("DELETE FROM journal WHERE instr(change, ?)", [(name,) for name in names])
        history.db.commit()
        history.db.execute("VACUUM")
    if folder := make_state_folder(book.workspace.root):
        discard_index(folder)
        (folder / "history.damaged").unlink(missing_ok=True)
