"""Open a database of the state folder. No command needs one, so none waits long for one that is locked."""

import sqlite3
import time
from pathlib import Path

_PATIENCE_SECONDS = 1.0
_LAST_CHANCE_SECONDS = 0.02
_IMPATIENT_SECONDS = 30  # outlasts a command; a server then waits again
_impatient_until = 0.0


def connect_database(path: Path | str, writes: bool = True) -> sqlite3.Connection:
    """Raises SQLITE_BUSY if it stays locked. A command opens several, so it waits in vain only once."""
    global _impatient_until
    seconds = _LAST_CHANCE_SECONDS if time.monotonic() < _impatient_until else _PATIENCE_SECONDS
    db = sqlite3.connect(path, timeout=seconds, check_same_thread=False)
    try:
        # Meet any lock now, or each later statement would wait for it anew.
        db.executescript("BEGIN EXCLUSIVE; ROLLBACK" if writes else "PRAGMA user_version")
    except sqlite3.Error as error:
        db.close()
        if is_locked(error):
            _impatient_until = time.monotonic() + _IMPATIENT_SECONDS
        raise
    return db


def is_locked(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
