"""The files in which OpenClaw keeps transcripts, and the sessions in its database."""

import os
import sqlite3
from pathlib import Path

from learnings.base.errors import LearningsError

OLDEST_SCHEMA, NEWEST_SCHEMA = 19, 23
_FIRST_WITH_TRANSCRIPTS = 4  # before it, they are JSONL files beside the database
_OLDEST_SQLITE = (3, 37)  # the first that opens STRICT tables
# Such as openclaw-agent.sqlite, a.jsonl, a.jsonl.zst or a.jsonl.reset.2026, but not a.trajectory.jsonl.
TRANSCRIPT_NAME = r"openclaw-agent.*\.sqlite|(?!.*\.trajectory\.).*\.jsonl(?:\.zst|\.(?:deleted|reset)\..*)?"
# Only these tables may be read, because the same file holds the agent's credentials.
_TABLES = ("session_windows", "transcript_events", "session_transcript_active_events", "sqlite_master")
_SESSIONS = """
SELECT session_id, coalesce(session_key, ''), (
    SELECT a.active_position || ' ' || a.event_seq || ' ' || (
        SELECT created_at FROM transcript_events e WHERE e.session_id = a.session_id AND e.seq = a.event_seq
    ) FROM session_transcript_active_events a WHERE a.session_id = w.session_id ORDER BY active_position DESC LIMIT 1
) FROM session_windows w
"""
_FIRST_COMPRESSED_SCHEMA = 23
_BRANCH = """
SELECT a.active_position, e.event_json, {packed}
FROM session_transcript_active_events a JOIN transcript_events e ON e.session_id = a.session_id AND e.seq = a.event_seq
WHERE a.session_id = ? AND a.active_position >= ? ORDER BY a.active_position LIMIT ?
"""
_RESETS = """
SELECT e.event_json
FROM session_transcript_active_events a JOIN transcript_events e ON e.session_id = a.session_id AND e.seq = a.event_seq
WHERE a.session_id = ? AND a.active_position < ? AND instr(e.event_json, '"reset"') ORDER BY a.active_position DESC
"""
_HEADER = "SELECT -1, event_json, {packed} FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1"


def find_exported_events(path: Path) -> Path:
    """The transcript that another file of a trajectory export stands for. Any other path is returned as it is."""
    return path.with_name("events.jsonl") if path.name in ("manifest.json", "session-branch.json") else path


def open_database(path: Path) -> sqlite3.Connection:
    """Open it read-only. If it has no write-ahead log, open it as immutable, or SQLite would leave one behind."""
    path = Path(os.path.realpath(path))
    has_log = any(os.path.exists(f"{path}-{end}") for end in ("wal", "journal"))
    mode = "mode=ro" if has_log else "immutable=1"
    database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=10)
    database.set_authorizer(_authorize_read)
    return database


def _authorize_read(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


def read_schema(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def list_sessions(database: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """Each session's ID and key, and a mark that changes when its active branch does."""
    version = read_schema(database)
    if 0 < version < _FIRST_WITH_TRANSCRIPTS:
        return []
    otherwise = "or observe the output of `openclaw sessions export-trajectory`"
    if not OLDEST_SCHEMA <= version <= NEWEST_SCHEMA:
        problem = f"its schema is version {version}, and this release reads {OLDEST_SCHEMA} to {NEWEST_SCHEMA}"
        remedy = "upgrade learnings" if version > NEWEST_SCHEMA else "upgrade OpenClaw"
        raise LearningsError("unknown-schema", f"{problem}; {remedy}, {otherwise}")
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        problem = f"it needs SQLite 3.37 or later, and this Python has {sqlite3.sqlite_version}"
        raise LearningsError("unreadable", f"{problem}; install learnings with a newer Python, {otherwise}")
    return [(identifier, key, mark) for identifier, key, mark in database.execute(_SESSIONS) if mark]


def select_header(database: sqlite3.Connection, session: str) -> list[tuple[int, str | None, bytes]]:
    return _select_rows(database, _HEADER, session).fetchall()


def select_branch(database: sqlite3.Connection, session: str, start: int, most: int = -1) -> sqlite3.Cursor:
    """The position, the JSON and the compressed JSON of each event of the active branch. One of the two is NULL."""
    return _select_rows(database, _BRANCH, session, start, most)


def select_resets(database: sqlite3.Connection, session: str, before: int) -> sqlite3.Cursor:
    """The JSON of each earlier event that may be a reset, the last first."""
    return database.execute(_RESETS, [session, before])


def _select_rows(database: sqlite3.Connection, query: str, *values: object) -> sqlite3.Cursor:
    packed = "event_zstd" if read_schema(database) >= _FIRST_COMPRESSED_SCHEMA else "NULL"
    return database.execute(query.format(packed=packed), values)
