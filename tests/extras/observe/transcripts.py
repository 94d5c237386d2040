"""Transcripts in each of OpenClaw's formats. tests/openclaw/ checks the readers against the real thing."""

import hashlib
import json
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

from learnings.extras.observe.events import zstd

HOUR, DAY = 3600, 86_400
NOON = datetime.now().replace(hour=12, minute=0, second=0, microsecond=0).timestamp()
OWNER = {"__openclaw": {"senderIsOwner": True}}
STRANGER = {"__openclaw": {"senderIsOwner": False, "senderId": "42"}}
CRON = {"provenance": {"kind": "internal_system", "sourceTool": "cron"}}
_USAGE = {"input": 100, "output": 10, "totalTokens": 110, "cost": {"input": 0, "output": 0, "total": 0}}
_TABLES = """
PRAGMA journal_mode = WAL; PRAGMA user_version = 23;
CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT PRIMARY KEY, session_key TEXT);
CREATE TABLE IF NOT EXISTS transcript_events (
    session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB, PRIMARY KEY (session_id, seq));
CREATE TABLE IF NOT EXISTS session_transcript_active_events (
    session_id TEXT, active_position INTEGER, event_seq INTEGER, PRIMARY KEY (session_id, active_position));
"""


def sh(command, code=0, output="", **arguments):
    text = f"{output}\n\n(Command exited with code {code})" if code else output
    details = {"status": "completed", "exitCode": code, "durationMs": 20, "aggregated": text}
    return tool("exec", {"command": command, **arguments}, text, details)


def tool(name, arguments, text="ok", details=None, is_error=False):
    result = {"content": [{"type": "text", "text": text}], "details": details or {}, "isError": is_error}
    return name, arguments, result


class Chat:
    """One session. `active` leaves out what `rewind` abandoned."""

    def __init__(self, name="chat", is_verbose=False):
        self.is_verbose = is_verbose  # with the note on its cache that OpenClaw adds after each result
        self.name, self.events, self.active, self.clock = name, [], [], NOON - 3 * DAY
        self.id = self._id()
        self.events.append({"type": "session", "version": 4, "id": self.id})

    def _id(self):
        return str(uuid.UUID(bytes=hashlib.sha256(f"{self.name} {len(self.events)}".encode()).digest()[:16]))

    def add(self, **event):
        self.clock += 1
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        parent = self.events[self.active[-1]]["id"] if self.active else None
        self.events.append({"type": "message", "id": self._id(), "parentId": parent, "timestamp": stamp} | event)
        self.active.append(len(self.events) - 1)

    def turn(self, goal, *calls, sender=OWNER, ago=None, stop="stop"):
        """`ago` is in days before noon today, or "now"."""
        self.clock = self.clock + 60 if ago is None else time.time() if ago == "now" else NOON - ago * DAY
        self.add(message={"role": "user", "content": goal, **sender})
        return self.go_on(*calls, stop=stop)

    def go_on(self, *calls, stop="stop"):
        for name, arguments, result in calls:
            block = {"type": "toolCall", "id": f"call_{len(self.events)}", "name": name, "arguments": arguments}
            self.add(message={"role": "assistant", "content": [block], "usage": _USAGE, "stopReason": "toolUse"})
            self.add(message={"role": "toolResult", "toolCallId": block["id"], "toolName": name, **result})
            if self.is_verbose:
                frozen = [{"key": f"tool:{block['id']}:{self.clock}", "sourceHash": self._id()}] * 3
                self.add(type="custom", customType="openclaw.cache-ttl", data={"frozenToolResults": frozen})
        if stop:
            error = {"errorMessage": "400 quota exceeded"} if stop == "error" else {}
            reply = [{"type": "text", "text": "Done."}]
            self.add(message={"role": "assistant", "content": reply, "usage": _USAGE, "stopReason": stop, **error})
        return self

    def reset(self):
        """What `/new` and `/reset` write."""
        self.add(type="reset", id=self._id()[:8], reason="new")
        return self

    def rewind(self, events):
        del self.active[-events:]
        self.add(type="leaf", targetId=self.events[self.active[-1]]["id"])
        self.active.pop()
        return self

    def lines(self):
        return [json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n" for event in self.events]


def write(folder, form, *chats):
    """Returns the path to observe."""
    folder.mkdir(parents=True, exist_ok=True)
    if form == "sqlite":
        with closing(sqlite3.connect(folder / "openclaw-agent.sqlite")) as database:
            fill(database, *chats)
        return folder / "openclaw-agent.sqlite"
    for chat in chats:
        lines, name = chat.lines(), f"{chat.id}.jsonl"
        if form == "export":
            lines, name = [json.dumps(each) + "\n" for each in _exported(chat)], f"{chat.name}/events.jsonl"
        elif form == "cold":
            rows = [{"kind": "event", "row": {"event_json": line}} for line in lines]
            lines = [json.dumps(each) + "\n" for each in [{"kind": "header", "version": 1}, *rows]]
        ending = {"zst": ".deleted.2026-03-02T08-00-00.000Z.zst", "cold": ".zst"}.get(form, "")
        (path := folder / f"{name}{ending}").parent.mkdir(exist_ok=True)
        path.write_bytes((zstd.compress if ending else bytes)("".join(lines).encode()))
    return folder


def fill(database, *chats):
    database.executescript(_TABLES)
    for chat in chats:
        database.execute("INSERT OR IGNORE INTO session_windows VALUES (?, ?)", [chat.id, f"agent:main:{chat.name}"])
        for seq, line in enumerate(chat.lines()):
            text, packed = (line, None) if len(line) < 1024 else (None, zstd.compress(line.encode()))
            database.execute(
                "INSERT OR IGNORE INTO transcript_events VALUES (?, ?, ?, 1, ?)", [chat.id, seq, text, packed]
            )
        database.execute("DELETE FROM session_transcript_active_events WHERE session_id = ?", [chat.id])
        rows = [(chat.id, *each) for each in enumerate(chat.active)]
        database.executemany("INSERT INTO session_transcript_active_events VALUES (?, ?, ?)", rows)
    database.commit()


def _exported(chat):
    for event in (chat.events[seq] for seq in chat.active):
        head = {
            "traceSchema": "openclaw-trajectory",
            "schemaVersion": 1,
            "sessionId": chat.id,
            "ts": event["timestamp"],
        }
        if event["type"] == "reset":
            yield head | {"source": "transcript", "type": "session.reset", "entryId": event["id"], "data": {}}
            continue
        yield head | {"source": "transcript", "entryId": event["id"], "data": {"message": event["message"]}}
        yield head | {"source": "runtime", "type": "tool.result", "data": {"message": event["message"]}}
