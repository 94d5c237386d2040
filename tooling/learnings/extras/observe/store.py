"""The observed turns of a workspace, in the state folder. Losing them loses no entry and repeats none."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from learnings.base.database import connect_database, is_locked
from learnings.base.errors import LearningsError
from learnings.base.state import make_state_folder
from learnings.logs.workspace import Workspace

FILE_NAME = "observed.sqlite"
VERSION = 1
NEW, WAITING, DONE = range(3)  # a failure: not yet considered, too rare so far, or accounted for in the logs
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, mark TEXT, position INTEGER, event TEXT);
CREATE TABLE IF NOT EXISTS turns (
    id TEXT PRIMARY KEY, weight INTEGER, started REAL, ended REAL, task TEXT, origin TEXT, goal TEXT, outcome TEXT,
    is_open INTEGER, route TEXT, skills TEXT, logged TEXT, is_correction INTEGER, call_count INTEGER, calls TEXT
);
CREATE INDEX IF NOT EXISTS turns_by_route ON turns (route, started, outcome);
CREATE TABLE IF NOT EXISTS failures (key TEXT, turn TEXT, state INTEGER, failure TEXT, PRIMARY KEY (key, turn));
CREATE INDEX IF NOT EXISTS failures_by_turn ON failures (turn);
PRAGMA user_version = {VERSION};
"""

Store = sqlite3.Connection


def locate_store(workspace: Workspace) -> Path | None:
    folder = make_state_folder(workspace.root)
    return folder / FILE_NAME if folder else None


@contextmanager
def open_store(workspace: Workspace, creates: bool = False) -> Iterator[Store]:
    """Nothing is kept unless it is committed. Where there is no store and none can be made, it is in memory."""
    path = locate_store(workspace)
    is_usable = path is not None and (os.access(path, os.W_OK) if os.path.exists(path) else creates)
    try:
        with closing(_connect_or_replace(path, creates) if path and is_usable else _connect(":memory:")) as store:
            yield store
    except sqlite3.Error as error:
        remedy = "try again later" if is_locked(error) else "check the disk, or delete the file to start afresh"
        raise LearningsError("store-failed", f"cannot use {path} ({error}); {remedy}") from error


def _connect_or_replace(path: Path, writes: bool) -> Store:
    """A damaged store is moved aside, and a new one is started. A pass goes on without a locked one."""
    try:
        return _connect(path, writes)
    except sqlite3.DatabaseError as error:
        if writes and is_locked(error):
            return _connect(":memory:")
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        os.replace(path, path.with_suffix(".damaged"))
        return _connect(path)


def _connect(path: Path | str, writes: bool = True) -> Store:
    store = connect_database(path, writes)
    try:
        (version,) = store.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise LearningsError("newer-store", f"a newer release wrote {path}; upgrade learnings, or delete that file")
        store.execute("PRAGMA secure_delete = ON")
        store.execute("PRAGMA synchronous = NORMAL")
        store.execute("PRAGMA temp_store = MEMORY")
        store.execute("PRAGMA cache_size = -8000")
        if version == 0:
            store.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
    except (sqlite3.Error, LearningsError):
        store.close()
        raise
    return store


def get_fact(store: Store, name: str) -> str:
    found = store.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return str(found[0]) if found else ""


def set_fact(store: Store, name: str, value: str) -> None:
    if get_fact(store, name) != value:
        store.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, value])
