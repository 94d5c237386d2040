"""The events of a session's active branch, one at a time, from each format that OpenClaw writes."""

import io
import json
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from learnings.base.errors import LearningsError
from learnings.observe.calls import Json
from learnings.observe.sources import first_bytes
from learnings.observe.turns import Counts, Session, UnknownFormat

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONGEST_EVENT = 16_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"
_BRANCH = """
SELECT a.active_position, e.event_json, e.event_zstd
FROM session_transcript_active_events a JOIN transcript_events e ON e.session_id = a.session_id AND e.seq = a.event_seq
WHERE a.session_id = ? AND a.active_position >= ? ORDER BY a.active_position
"""
_HEADER = "SELECT -1, event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1"

Events = Iterator[tuple[int, Json]]


class Branches(Exception):
    """The file is a tree, so it has to be read to its end before any event can be trusted."""


_decode = msgspec.json.Decoder().decode


def _parsed(text: str) -> Json | None:
    try:
        try:
            event = _decode(text)
        except (
            msgspec.DecodeError
        ):  # three times as fast, but it refuses the half of an emoji that a cut output ends in
            event = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


def _row(text: str | None, packed: bytes) -> Json | None:
    try:
        return _parsed(text or zstd.ZstdDecompressor().decompress(packed, LONGEST_EVENT).decode(errors="replace"))
    except (zstd.ZstdError, TypeError):
        return None


def database_events(database: sqlite3.Connection, session: str, start: int, counts: Counts) -> Events:
    for _, text, packed in database.execute(_HEADER, [session]).fetchall():
        if (header := _row(text, packed)) and header.get("type") == "session":
            yield -1, header
    for position, text, packed in database.execute(_BRANCH, [session, start]):
        counts.events += 1
        if isinstance(text, str) and text.startswith('{"type":"custom"'):  # OpenClaw's notes to itself: a third of all
            continue
        if (event := _row(text, packed)) is None:
            counts.torn += 1
        else:
            yield position, event


def event_at(database: sqlite3.Connection, session: str, position: int) -> str:
    row = database.execute(f"{_BRANCH} LIMIT 1", [session, position]).fetchone()
    return str((_row(*row[1:]) or {}).get("id")) if row else ""


def _lines(path: Path, counts: Counts) -> Iterator[str]:
    opener: Any = zstd.open if first_bytes(path).startswith(_ZSTD) else open
    with opener(path, "rb") as stream:
        try:
            encoding = "utf-16" if stream.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            text: IO[str] = io.TextIOWrapper(stream, encoding, "replace")
            is_whole = True
            while line := text.readline(LONGEST_EVENT):
                if is_whole and not line.isspace():  # the rest of an overlong line is no second torn one
                    yield line
                is_whole = line[-1] == "\n"
        except (EOFError, zstd.ZstdError):
            counts.torn += 1


def _file_events(path: Path, session: Session) -> Iterator[Json]:
    counts, known, lines = session.counts, 0, 0
    for line in _lines(path, counts):
        lines += 1
        if (event := _parsed(line)) is None:
            counts.torn += 1
            continue
        if "traceSchema" in event:
            known, event = known + 1, _from_export(event, session)
        elif "kind" in event and "type" not in event:
            event = _from_cold_storage(event, counts)
        if event:
            known += event.get("type") in ("session", "message")
            counts.events += 1
            yield event
    if lines and not known:
        raise LearningsError("unreadable", "it is no OpenClaw transcript; give a session's JSONL file, or an export")


def _from_export(record: Json, session: Session) -> Json | None:
    """An export holds the active branch only, and each tool call twice more beside its message."""
    if record.get("schemaVersion") != 1:
        raise UnknownFormat("trajectory format", record.get("schemaVersion"), 1)
    data = record.get("data")
    if record.get("source") != "transcript" or not isinstance(data, dict) or "message" not in data:
        return None
    session.id, session.key = str(record.get("sessionId", "")), str(record.get("sessionKey", ""))
    session.is_exported = True
    return {"id": record.get("entryId", ""), "timestamp": record.get("ts"), "message": data["message"]}


def _from_cold_storage(record: Json, counts: Counts) -> Json | None:
    if record["kind"] == "header" and record.get("version") != 1:
        raise UnknownFormat("cold storage format", record.get("version"), 1)
    if record["kind"] != "event":
        return None
    event = _parsed(row.get("event_json", "")) if isinstance(row := record.get("row"), dict) else None
    counts.torn += event is None
    return event


def straight_events(path: Path, session: Session) -> Events:
    """Raises Branches unless each event follows the one before it, as nearly all do."""
    previous = None
    for position, event in enumerate(_file_events(path, session)):
        if event.get("type") == "leaf" or (event.get("parentId") or previous) != previous:
            raise Branches
        previous = event.get("id")
        yield position, event


def branch_events(path: Path, session: Session) -> Events:
    active = _active_positions(path)
    return (each for each in enumerate(_file_events(path, session)) if each[0] in active)


def _active_positions(path: Path) -> set[int]:
    """Walk back from the last event. One whose parent was on a torn line follows the event before it."""
    positions: dict[str, int] = {}
    parents: list[int] = []
    headers, leaf = set(), -1
    for position, event in enumerate(_file_events(path, Session(Counts()))):
        if event.get("type") == "leaf":  # the owner went back to an earlier message
            parents.append(positions.get(str(event.get("targetId")), -1))
        else:
            parents.append(positions.get(str(event.get("parentId")), leaf))
        if "id" in event:
            positions[str(event["id"])] = position
        if event.get("type") == "session":
            headers.add(position)
        if event.get("appendMode") != "side" or event.get("type") == "leaf":
            leaf = position
    while leaf >= 0:
        headers.add(leaf)
        leaf = parents[leaf]
    return headers
