"""Read what is new in a transcript into the store."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from learnings.extras.observe.calls import Call
from learnings.extras.observe.corrections import is_correction
from learnings.extras.observe.events import (
    Branches,
    read_branch_events,
    read_database_events,
    read_event_id,
    read_straight_events,
)
from learnings.extras.observe.judging import Verdict, judge_turn
from learnings.extras.observe.store import DONE, NEW, Store
from learnings.extras.observe.turns import OWNER, STRANGER, Counts, Session, Turn

_EVENT_WEIGHT = 4  # one more call or message outweighs both tie-breakers in a turn's weight
_SKILL_IN_PATH = re.compile(r"skills[/\\]+([a-z0-9-]+)")


@dataclass
class ReadCounts:
    counts: Counts = field(default_factory=Counts)
    turns: int = 0  # new, or longer than before
    strangers: int = 0


@contextmanager
def _roll_back_on_error(store: Store) -> Iterator[None]:
    store.execute("SAVEPOINT source")
    try:
        yield
    except Exception:
        store.execute("ROLLBACK TO source")
        raise
    finally:
        store.execute("RELEASE source")


def read_file(store: Store, path: Path, name: str, mark: str) -> ReadCounts:
    try:
        return _read_file(store, path, name, mark, is_tree=False)
    except Branches:
        return _read_file(store, path, name, mark, is_tree=True)


def _read_file(store: Store, path: Path, name: str, mark: str, is_tree: bool) -> ReadCounts:
    read = ReadCounts()
    session = Session(read.counts)
    with _roll_back_on_error(store):
        events = read_branch_events(path, session) if is_tree else read_straight_events(path, session)
        _store_turns(store, session.fold_turns(events), read)
        store.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, 0, '')", [name, mark])
    return read


def read_session(store: Store, database: sqlite3.Connection, name: str, row: tuple[str, str, str]) -> ReadCounts:
    """Read from the start of the last turn, which may have grown, or from the top if the branch has lost that turn."""
    identifier, key, mark = row
    start, event = store.execute("SELECT position, event FROM sources WHERE name = ?", [name]).fetchone() or (0, "")
    if start and read_event_id(database, identifier, start) != event:
        start = 0
    read = ReadCounts()
    events = read_database_events(database, identifier, start, read.counts)
    turns = Session(read.counts, identifier, key).fold_turns(events)
    start = _store_turns(store, turns, read) or start
    event = read_event_id(database, identifier, start)
    store.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)", [name, mark, start, event])
    return read


def _store_turns(store: Store, turns: Iterable[Turn], read: ReadCounts) -> int:
    """Store the turns, count them in `read`, and return the position of the last."""
    position = 0
    for turn in turns:
        position = turn.position
        if _store_turn(store, turn):
            read.turns += 1
            if turn.origin == STRANGER:
                read.strangers += 1
    return position


def _store_turn(store: Store, turn: Turn) -> bool:
    """Store the turn unless a better copy is there. Returns whether it is new, or longer than before."""
    weight = _weigh_turn(turn)
    known = store.execute("SELECT weight FROM turns WHERE id = ?", [turn.id]).fetchone()
    if known and known[0] >= weight:
        return False
    verdict = judge_turn(turn)
    _write_turn(store, turn, verdict, weight)
    if known:
        store.execute("DELETE FROM failures WHERE turn = ? AND state != ?", [turn.id, DONE])
    if turn.origin != STRANGER:
        for failure in verdict.failures:
            row = [failure.key, turn.id, NEW, _encode_json(failure)]
            store.execute("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?)", row)
    return not known or known[0] // _EVENT_WEIGHT < weight // _EVENT_WEIGHT


def _weigh_turn(turn: Turn) -> int:
    """Rank copies of one turn: the longer wins, then one that has ended, then an original over an export."""
    weight = _EVENT_WEIGHT * (len(turn.calls) + turn.messages)
    if not turn.is_open:
        weight += 2
    if not turn.is_exported:
        weight += 1
    return weight


def _write_turn(store: Store, turn: Turn, verdict: Verdict, weight: int) -> None:
    """A stranger's goal, route and arguments are left out."""
    is_trusted = turn.origin != STRANGER
    steps = set(map(id, verdict.steps))
    calls = _encode_json([_pack_call(call, id(call) in steps, not turn.is_exported, is_trusted) for call in turn.calls])
    skills = " ".join(dict.fromkeys(_SKILL_IN_PATH.findall(calls))) if "skills" in calls else ""
    is_correcting = turn.origin == OWNER and not turn.logging and is_correction(turn.goal)
    row = (
        turn.id,
        weight,
        turn.started,
        turn.ended,
        turn.task,
        turn.origin,
        turn.goal if is_trusted else "",
        verdict.outcome,
        turn.is_open,
        verdict.route if is_trusted else "",
        skills,
        " ".join(turn.logged),
        is_correcting,
        len(turn.calls),
        calls,
    )
    store.execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _pack_call(call: Call, is_step: bool, is_original: bool, is_trusted: bool) -> tuple[object, ...]:
    arguments = call.arguments if is_trusted else {}
    return call.tool, arguments, call.outcome, call.exit_code, call.is_exact and is_original, is_step
