"""Find transcripts, and tell which have changed. This is all that a pass with nothing new does."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.hosts import openclaw
from learnings.logs.workspace import Workspace

DATABASE = "openclaw-agent.sqlite"
SCHEMA = 23
_TRANSCRIPT = r"openclaw-agent.*\.sqlite|(?!.*\.trajectory\.).*\.jsonl(?:\.zst|\.(?:deleted|reset)\..*)?"
# The same file holds the agent's credentials.
_TABLES = ("session_windows", "transcript_events", "session_transcript_active_events", "sqlite_master")
_SESSIONS = """
SELECT session_id, coalesce(session_key, ''), (
    SELECT a.active_position || ' ' || a.event_seq || ' ' || (
        SELECT created_at FROM transcript_events e WHERE e.session_id = a.session_id AND e.seq = a.event_seq
    ) FROM session_transcript_active_events a WHERE a.session_id = w.session_id ORDER BY active_position DESC LIMIT 1
) FROM session_windows w
"""


def own_transcripts(workspace: Workspace) -> list[Path]:
    config = openclaw.read_config()
    if not (agent := openclaw.agent_of(config, workspace.root)):
        problem = f"no agent in {openclaw.config_path()} has the workspace {workspace.root}"
        raise BadInput("no-transcripts", f"{problem}; name its transcripts: `learnings observe PATH`")
    home = openclaw.state_folder() / "agents" / agent
    moved = openclaw.agents(config)[agent].get("agentDir")
    folders = [home / "agent", *([openclaw.expanded(str(moved))] if moved else [])]
    databases = [folder / DATABASE for folder in dict.fromkeys(folders) if os.path.exists(folder / DATABASE)]
    return [*databases, *_under(home / "sessions")]


def named_transcripts(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in (Path(os.path.abspath(each.expanduser())) for each in paths):
        if path.name in ("manifest.json", "session-branch.json"):  # of a trajectory export
            path = path.with_name("events.jsonl")
        if not (inside := list(_under(path)) if os.path.isdir(path) else [path] * os.path.exists(path)):
            problem = "holds no transcripts" if os.path.isdir(path) else "does not exist"
            raise BadInput("no-transcripts", f"{path} {problem}; give {DATABASE}, JSONL or .zst files, or an export")
        found += inside
    return list(dict.fromkeys(found))


def _under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in ("node_modules", ".git"))
        yield from (Path(parent, name) for name in sorted(names) if re.fullmatch(_TRANSCRIPT, name))


def first_bytes(path: Path) -> bytes:
    if not os.path.isfile(path):
        raise LearningsError("unreadable", "it is not a regular file; save it as one")
    with path.open("rb") as file:
        return file.read(16)


def file_mark(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def open_database(path: Path) -> sqlite3.Connection:
    """With no gateway there is no write-ahead log, and even a read-only connection would leave one behind."""
    path = Path(os.path.realpath(path))
    mode = "mode=ro" if any(os.path.exists(f"{path}-{end}") for end in ("wal", "journal")) else "immutable=1"
    database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=10)
    database.set_authorizer(_only_transcripts)
    return database


def _only_transcripts(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


def sessions_of(database: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """Each session's ID and key, and a mark that changes when its active branch does."""
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != SCHEMA:
        remedy = "upgrade learnings" if version > SCHEMA else "upgrade OpenClaw"
        raise LearningsError(
            "unknown-schema",
            f"its schema is version {version}, and this release reads {SCHEMA}; "
            f"{remedy}, or observe the output of `openclaw sessions export-trajectory`",
        )
    return [row for row in database.execute(_SESSIONS) if row[2]]
