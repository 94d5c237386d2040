"""`recover`: put vanished entries back, or accept that they are gone."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from learnings.base.errors import BadInput, LearningsError
from learnings.base.state import state_folder
from learnings.logs.history import forgiving, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.remembered import Remembered, forget, vanished
from learnings.recall.index import discard_index
from learnings.record.draft import Draft


def missing(book: Logbook, names: Sequence[str] = ()) -> Remembered:
    """All vanished entries, or those named."""
    gone: Remembered = {}
    with open_history(book) as history, forgiving(book):
        gone = vanished(history, book)
    wanted = {name.upper() for name in names}
    known = {name.upper() for entry in gone.values() for name in (entry.id or "", entry.ref)}
    if unknown := sorted(wanted - known):
        raise BadInput("not-found", f"{unknown[0]} has not vanished; see those that have with `recover --dry-run`")
    return {row: e for row, e in gone.items() if not names or wanted & {(e.id or "").upper(), e.ref.upper()}}


def recover(draft: Draft, names: Sequence[str] = ()) -> Remembered:
    gone = missing(draft.book, names)
    blocks = defaultdict(list)
    for entry in sorted(gone.values(), key=lambda entry: str(entry.logged or "")):
        # Under someone else's heading, a bullet or a minor heading would read as part of that entry.
        is_nested = not entry.id and not entry.first_line.startswith(("# ", "## "))
        above = f"## {entry.group_date or 'Entries'}\n\n" if is_nested else ""
        blocks[entry.file].append(f"{above}{entry.text.rstrip()}\n")
    for file, texts in blocks.items():
        draft.append(file, "\n".join(texts))
    return gone


@contextmanager
def _erasing() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        message = f"cannot erase the remembered text ({error}); check the disk, then run the command again"
        raise LearningsError("write-failed", message) from error


def forget_vanished(book: Logbook, gone: Remembered) -> None:
    """The journal and the index hold entries' text too."""
    with open_history(book) as history, _erasing():
        names = {name for entry in gone.values() for name in (entry.id, entry.ref) if name}
        forget(history, list(gone))
        history.db.executemany("DELETE FROM journal WHERE instr(change, ?)", [(name,) for name in names])
        history.db.commit()
        history.db.execute("VACUUM")
    if folder := state_folder(book.workspace.root):
        discard_index(folder)
        (folder / "history.damaged").unlink(missing_ok=True)
