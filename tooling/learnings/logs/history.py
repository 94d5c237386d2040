"""What this user's commands remember about a workspace, outside it. Every command works without it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.secrets import redact
from learnings.base.state import state_folder, state_root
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
    with closing(_on_disk(book) or _ready(sqlite3.connect(":memory:"))) as db:
        yield History(db)
        with suppress(sqlite3.Error):
            db.commit()


def is_kept(book: Logbook) -> bool:
    if db := _on_disk(book):
        db.close()
    return db is not None


def _on_disk(book: Logbook) -> sqlite3.Connection | None:
    if not (folder := state_folder(book.workspace.root)):
        return None
    path = folder / FILE_NAME
    try:
        if not path.exists():
            _adopt_moved(book, path)
            (folder / "workspace").write_bytes(os.fsencode(os.path.realpath(book.workspace.root)))
        elif not os.access(path, os.W_OK):
            return None
        try:
            return _ready(sqlite3.connect(path, timeout=10))
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            _set_aside(book)
            return _ready(sqlite3.connect(path, timeout=10))
    except (OSError, sqlite3.Error, LearningsError):
        return None


@contextmanager
def forgiving(book: Logbook) -> Iterator[None]:
    """A full or damaged history must not stop the work."""
    try:
        yield
    except sqlite3.Error as error:
        if _is_damage(error):
            _set_aside(book)


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _set_aside(book: Logbook) -> None:
    """Keep a damaged store beside its successor: text can often still be read out of it."""
    if folder := state_folder(book.workspace.root):
        with suppress(OSError):
            os.replace(folder / FILE_NAME, folder / "history.damaged")


def _ready(db: sqlite3.Connection) -> sqlite3.Connection:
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


def _adopt_moved(book: Logbook, path: Path) -> None:
    """Take over the history of a workspace that is no longer in its place and held mostly these entries."""
    for note in state_root().glob("*/workspace"):
        with suppress(OSError, sqlite3.Error):
            place, old = note.read_bytes(), note.with_name(FILE_NAME)
            if (os.path.exists(place) and os.path.realpath(place) == place) or not old.exists():
                continue
            with closing(sqlite3.connect(old)) as db:
                known = {digest(text.strip()) for (text,) in db.execute("SELECT text FROM entries WHERE NOT gone")}
            present = {digest(redact(entry.text).strip()) for entry in book.everything}
            if 2 * len(known & present) >= min(len(known), len(present)) > 0:
                os.replace(old, path)
                if (turns := note.with_name("observed.sqlite")).exists() and not path.with_name(turns.name).exists():
                    os.replace(turns, path.with_name(turns.name))
                import shutil

                shutil.rmtree(note.parent)  # its index holds text that `recover --forget` would miss
                return
