"""What this user's commands remember about a workspace, outside it. Every command works without it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from learnings.base.database import connect_database
from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.secrets import redact
from learnings.base.state import find_state_root, make_state_folder
from learnings.logs.logbook import Logbook

FILE_NAME = "history.sqlite"
VERSION = 1  # released stores must keep opening: a change of the schema needs a migration here
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, digest TEXT);
CREATE TABLE IF NOT EXISTS entries (
    row INTEGER PRIMARY KEY, file TEXT, hash TEXT, gone INTEGER, visiting INTEGER, day TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS entries_by_file ON entries (gone, file, hash);
CREATE TABLE IF NOT EXISTS journal (row INTEGER PRIMARY KEY, written REAL, change TEXT);
CREATE TABLE IF NOT EXISTS receipts (proposal TEXT PRIMARY KEY, hash TEXT);
CREATE TABLE IF NOT EXISTS baselines (file TEXT PRIMARY KEY, text TEXT);
PRAGMA user_version = {VERSION};
"""
# Windows cannot move an open file, so the stores of these workspaces are set aside once they are closed.
_still_damaged: set[Path] = set()


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def fact(self, name: str) -> str | None:
        found = self.db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return found[0] if found else None

    def set_fact(self, name: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, value])


@contextmanager
def open_history(book: Logbook) -> Iterator[History]:
    """Changes are committed at the end. Where the store cannot be used, they go to one in memory."""
    db = _open_store(book) or _prepare_store(sqlite3.connect(":memory:"))
    with closing(db):
        yield History(db)
        with suppress(sqlite3.Error):
            db.commit()
    if book.workspace.root in _still_damaged:
        _set_store_aside(book)


def is_history_kept(book: Logbook) -> bool:
    """Whether the history can be stored on disk."""
    if db := _open_store(book):
        db.close()
    return db is not None


def _open_store(book: Logbook) -> sqlite3.Connection | None:
    """Open the workspace's store, replacing a damaged one. None if it cannot be used."""
    if not (folder := make_state_folder(book.workspace.root)):
        return None
    path = folder / FILE_NAME
    try:
        if not path.exists():
            _adopt_moved_history(book, path)
            (folder / "workspace").write_bytes(os.fsencode(os.path.realpath(book.workspace.root)))
        elif not os.access(path, os.W_OK):
            return None
        try:
            return _prepare_store(connect_database(path))
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            _set_store_aside(book)
            return _prepare_store(connect_database(path))
    except (OSError, sqlite3.Error, LearningsError):
        return None


@contextmanager
def ignore_history_errors(book: Logbook) -> Iterator[None]:
    """Swallow SQLite's errors, since a full or damaged history must not stop the work."""
    try:
        yield
    except sqlite3.Error as error:
        if _is_damage(error):
            _set_store_aside(book)


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _set_store_aside(book: Logbook) -> None:
    """Keep a damaged store beside its successor: text can often still be read out of it."""
    if folder := make_state_folder(book.workspace.root):
        _still_damaged.discard(book.workspace.root)
        try:
            os.replace(folder / FILE_NAME, folder / "history.damaged")
        except OSError:
            _still_damaged.add(book.workspace.root)


def _prepare_store(db: sqlite3.Connection) -> sqlite3.Connection:
    """Set the connection up, and create the tables if they are missing. On an error, close it."""
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise LearningsError("newer-history", "a newer release wrote this history, so it is left as it is")
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA synchronous = NORMAL")
        if version == 0:
            db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
    except (sqlite3.Error, LearningsError):
        db.close()
        raise
    return db


def _adopt_moved_history(book: Logbook, path: Path) -> None:
    """Take over the history of a workspace that is no longer in its place and held mostly these entries."""
    for note in find_state_root().glob("*/workspace"):
        with suppress(OSError, sqlite3.Error):
            place = note.read_bytes()
            is_still_there = os.path.exists(place) and os.path.realpath(place) == place
            old_store = note.with_name(FILE_NAME)
            if not is_still_there and old_store.exists() and _has_same_entries(old_store, book):
                _move_state(note.parent, path.parent)
                return


def _has_same_entries(store: Path, book: Logbook) -> bool:
    """Whether the store and the logs share at least half of the entries of the smaller."""
    with closing(connect_database(store, writes=False)) as db:
        known = {hash_content(text.strip()) for (text,) in db.execute("SELECT text FROM entries WHERE NOT gone")}
    present = {hash_content(redact(entry.standalone_text).strip()) for entry in book.everything}
    smaller = min(len(known), len(present))
    return smaller > 0 and 2 * len(known & present) >= smaller


def _move_state(old_folder: Path, new_folder: Path) -> None:
    """Move the history and the observed turns, and delete the rest."""
    import shutil

    os.replace(old_folder / FILE_NAME, new_folder / FILE_NAME)
    turns = "observed.sqlite"
    if (old_folder / turns).exists() and not (new_folder / turns).exists():
        os.replace(old_folder / turns, new_folder / turns)
    shutil.rmtree(old_folder)  # its index holds text that `recover --forget` would miss
