"""Read what is new in a transcript into the store."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from learnings.observe.calls import Call
from learnings.observe.corrections import is_correction
from learnings.observe.events import Branches, branch_events, database_events, event_at, straight_events
from learnings.observe.judging import judge
from learnings.observe.store import DONE, NEW, Store
from learnings.observe.turns import OWNER, STRANGER, Counts, Session, Turn

_SKILL_IN_PATH = re.compile(r"skills[/\\]+([a-z0-9-]+)")


@dataclass
class Read:
    counts: Counts = field(default_factory=Counts)
    turns: int = 0  # new, or longer than before
    strangers: int = 0


@contextmanager
def _whole_or_not(store: Store) -> Iterator[None]:
    store.execute("SAVEPOINT source")
    try:
        yield
    except Exception:
        store.execute("ROLLBACK TO source")
        raise
    finally:
        store.execute("RELEASE source")


def read_file(store: Store, path: Path, name: str, mark: str) -> Read:
    try:
        return _read_file(store, path, name, mark, is_tree=False)
    except Branches:
        return _read_file(store, path, name, mark, is_tree=True)


def _read_file(store: Store, path: Path, name: str, mark: str, is_tree: bool) -> Read:
    read = Read()
    session = Session(read.counts)
    with _whole_or_not(store):
        _keep_all(store, session.turns((branch_events if is_tree else straight_events)(path, session)), read)
        store.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, 0, '')", [name, mark])
    return read


def read_session(store: Store, database: sqlite3.Connection, name: str, row: tuple[str, str, str]) -> Read:
    """From the start of the last turn, which may have grown; from the top if the branch no longer holds that turn."""
    identifier, key, mark = row
    start, event = store.execute("SELECT position, event FROM sources WHERE name = ?", [name]).fetchone() or (0, "")
    if start and event_at(database, identifier, start) != event:
        start = 0
    read = Read()
    events = database_events(database, identifier, start, read.counts)
    start = _keep_all(store, Session(read.counts, identifier, key).turns(events), read) or start
    event = event_at(database, identifier, start)
    store.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)", [name, mark, start, event])
    return read


def _keep_all(store: Store, turns: Iterable[Turn], read: Read) -> int:
    """Returns the position of the last."""
    position = 0
    for turn in turns:
        position = turn.position
        if _keep(store, turn):
            read.turns += 1
            read.strangers += turn.origin == STRANGER
    return position


def _keep(store: Store, turn: Turn) -> bool:
    """Of two copies of a turn, the fuller one counts, and an original before an export."""
    is_open = turn.is_last and not turn.stop
    weight = 4 * (len(turn.calls) + turn.messages) + 2 * (not is_open) + (not turn.is_exported)
    known = store.execute("SELECT weight FROM turns WHERE id = ?", [turn.id]).fetchone()
    if known and known[0] >= weight:
        return False
    verdict, is_trusted = judge(turn), turn.origin != STRANGER
    steps = set(map(id, verdict.steps))
    calls = _encode([_stored(call, id(call) in steps, not turn.is_exported, is_trusted) for call in turn.calls])
    skills = " ".join(dict.fromkeys(_SKILL_IN_PATH.findall(calls))) if "skills" in calls else ""
    corrects = turn.origin == OWNER and not turn.logging and is_correction(turn.goal)
    head = (turn.id, weight, turn.started, turn.ended, turn.task, turn.origin, turn.goal * is_trusted, verdict.outcome)
    rest = (is_open, verdict.route * is_trusted, skills, " ".join(turn.logged), corrects, len(turn.calls), calls)
    store.execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", head + rest)
    if known:
        store.execute("DELETE FROM failures WHERE turn = ? AND state != ?", [turn.id, DONE])
    for failure in verdict.failures if is_trusted else ():
        store.execute(
            "INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?)", [failure.key, turn.id, NEW, _encode(failure)]
        )
    return not known or known[0] // 4 < weight // 4


def _encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _stored(call: Call, is_step: bool, is_original: bool, is_trusted: bool) -> tuple[object, ...]:
    arguments = call.arguments if is_trusted else {}
    return call.tool, arguments, call.outcome, call.exit_code, call.is_exact and is_original, is_step
