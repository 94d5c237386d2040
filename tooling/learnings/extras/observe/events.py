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
from learnings.extras.observe.calls import Json
from learnings.extras.observe.sources import read_first_bytes
from learnings.extras.observe.turns import Counts, Session, UnknownFormat
from learnings.hosts.openclaw_transcripts import select_branch, select_header, select_resets

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONGEST_EVENT = 16_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"

Events = Iterator[tuple[int, Json]]


class Branches(Exception):
    """The file is a tree, so it has to be read to its end before any event can be trusted."""


_decode = msgspec.json.Decoder().decode


def _parse_event(text: str) -> Json | None:
    try:
        try:
            event = _decode(text)
        except msgspec.DecodeError:
            # msgspec is three times as fast, but it refuses the half of an emoji that a cut output may end in.
            event = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


def _parse_row(text: str | None, packed: bytes) -> Json | None:
    try:
        return _parse_event(text or zstd.ZstdDecompressor().decompress(packed, LONGEST_EVENT).decode(errors="replace"))
    except (zstd.ZstdError, TypeError):
        return None


def read_database_events(database: sqlite3.Connection, session: str, start: int, counts: Counts) -> Events:
    for _, text, packed in select_header(database, session):
        header = _parse_row(text, packed)
        if header and header.get("type") == "session":
            yield -1, header
    if reset := _find_last_reset(database, session, start):
        yield -1, reset
    for position, text, packed in select_branch(database, session, start):
        counts.events += 1
        if isinstance(text, str) and text.startswith('{"type":"custom"'):  # OpenClaw's notes to itself: a third of all
            continue
        event = _parse_row(text, packed)
        if event is None:
            counts.torn += 1
        else:
            yield position, event


def _find_last_reset(database: sqlite3.Connection, session: str, before: int) -> Json | None:
    """A reset is too short to be compressed."""
    for (text,) in select_resets(database, session, before):
        event = _parse_event(text)
        if event and event.get("type") == "reset":
            return event
    return None


def read_event_id(database: sqlite3.Connection, session: str, position: int) -> str:
    """The ID of the first event at or after that position of the active branch, or ""."""
    row = select_branch(database, session, position, most=1).fetchone()
    if not row:
        return ""
    _, text, packed = row
    event = _parse_row(text, packed) or {}
    return str(event.get("id"))


def _read_lines(path: Path, counts: Counts) -> Iterator[str]:
    opener: Any = zstd.open if read_first_bytes(path).startswith(_ZSTD) else open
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


def _read_file_events(path: Path, session: Session) -> Iterator[Json]:
    counts = session.counts
    has_lines = False
    is_transcript = False
    for line in _read_lines(path, counts):
        has_lines = True
        event = _parse_event(line)
        if event is None:
            counts.torn += 1
            continue
        if "traceSchema" in event:
            is_transcript = True
            event = _unwrap_export(event, session)
        elif "kind" in event and "type" not in event:
            event = _unwrap_cold_storage(event, counts)
        if event:
            if event.get("type") in ("session", "message"):
                is_transcript = True
            counts.events += 1
            yield event
    if has_lines and not is_transcript:
        raise LearningsError("unreadable", "it is no OpenClaw transcript; give a session's JSONL file, or an export")


def _unwrap_export(record: Json, session: Session) -> Json | None:
    """The record's message or reset as an event, or None. An export's other records only repeat the tool calls."""
    if record.get("schemaVersion") != 1:
        raise UnknownFormat("trajectory format", record.get("schemaVersion"), 1)
    if record.get("type") == "session.reset":
        return {"type": "reset", "id": record.get("entryId", "")}
    data = record.get("data")
    if record.get("source") != "transcript" or not isinstance(data, dict) or "message" not in data:
        return None
    session.id = str(record.get("sessionId", ""))
    session.key = str(record.get("sessionKey", ""))
    session.is_exported = True
    return {"id": record.get("entryId", ""), "timestamp": record.get("ts"), "message": data["message"]}


def _unwrap_cold_storage(record: Json, counts: Counts) -> Json | None:
    if record["kind"] == "header" and record.get("version") != 1:
        raise UnknownFormat("cold storage format", record.get("version"), 1)
    if record["kind"] != "event":
        return None
    row = record.get("row")
    event = _parse_event(row.get("event_json", "")) if isinstance(row, dict) else None
    if event is None:
        counts.torn += 1
    return event


def read_straight_events(path: Path, session: Session) -> Events:
    """Raises Branches unless each event follows the one before it, as nearly all do."""
    previous = None
    for position, event in enumerate(_read_file_events(path, session)):
        if event.get("type") == "leaf" or (event.get("parentId") or previous) != previous:
            raise Branches
        previous = event.get("id")
        yield position, event


def read_branch_events(path: Path, session: Session) -> Events:
    active = _find_active_positions(path)
    return ((position, event) for position, event in enumerate(_read_file_events(path, session)) if position in active)


def _find_active_positions(path: Path) -> set[int]:
    """Walk back from the last event. One whose parent was on a torn line follows the event before it."""
    positions: dict[str, int] = {}
    parents: list[int] = []
    active = set()
    leaf = -1
    for position, event in enumerate(_read_file_events(path, Session(Counts()))):
        if event.get("type") == "leaf":  # the owner went back to an earlier message
            parents.append(positions.get(str(event.get("targetId")), -1))
        else:
            parents.append(positions.get(str(event.get("parentId")), leaf))
        if "id" in event:
            positions[str(event["id"])] = position
        if event.get("type") == "session":
            active.add(position)
        if event.get("appendMode") != "side" or event.get("type") == "leaf":
            leaf = position
    while leaf >= 0:
        active.add(leaf)
        leaf = parents[leaf]
    return active
