"""All that the agent did and said, session by session, for trying a check on. It is not redacted, and never stored."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.extras.observe.calls import UNKNOWN, Call, Json, extract_text, unwrap_call
from learnings.extras.observe.events import Events, read_branch_events, read_database_events
from learnings.extras.observe.sources import find_own_transcripts, read_first_bytes
from learnings.extras.observe.store import open_store
from learnings.extras.observe.turns import Counts, Session, Turn
from learnings.hosts.openclaw_transcripts import list_sessions, open_database
from learnings.logs.workspace import Workspace
from learnings.promote.checks import REPLY


@dataclass(slots=True)
class PastCall:
    session: str  # `/new` and `/reset` start another
    turn: str
    arguments: Json  # whole, where the host still has them
    call: Call  # as `observe` keeps it: cut and redacted, with its time and outcome


class _ReplayedSession(Session):
    """Also keeps the replies, and each call's whole arguments."""

    def replay(self, events: Events) -> list[PastCall]:
        self._past: list[PastCall] = []
        for _ in self.fold_turns(events):
            pass
        return self._past

    def _read_reply(self, turn: Turn, message: Json, time: float) -> None:
        known = len(turn.calls)
        super()._read_reply(turn, message, time)
        session, content = f"{self.id} {self._reset}", message.get("content")
        blocks = [block for block in content if block.get("type") == "toolCall"] if isinstance(content, list) else []
        for block, call in zip(blocks, turn.calls[known:], strict=False):
            self._past.append(PastCall(session, turn.id, unwrap_call(block)[1], call))
        if not blocks and (text := extract_text(content)).strip():
            self._past.append(PastCall(session, turn.id, {"text": text}, Call(REPLY, {}, time, UNKNOWN)))


def replay_sessions(workspace: Workspace, problems: list[str]) -> Iterator[list[PastCall]]:
    """The host's transcripts, then the turns that only `observe` still has. Adds to `problems` what it cannot read."""
    seen: set[str] = set()
    for calls in _read_sessions(workspace, problems):
        unseen = [past for past in calls if past.turn not in seen]
        seen.update(past.turn for past in unseen)
        yield from (list(part) for _, part in groupby(unseen, key=lambda past: past.session))


def _read_sessions(workspace: Workspace, problems: list[str]) -> Iterator[list[PastCall]]:
    paths = []
    with suppress(LearningsError):  # the host keeps none that we can read
        paths = find_own_transcripts(workspace)
    for path in paths:
        try:
            yield from _read_transcript(path)
        except (LearningsError, OSError, sqlite3.Error) as error:
            problems.append(f"{path.name}: {error}")
    try:
        yield from _read_observed(workspace)
    except LearningsError as error:
        problems.append(error.message)


def _read_transcript(path: Path) -> Iterator[list[PastCall]]:
    if not read_first_bytes(path).startswith(b"SQLite format"):
        session = _ReplayedSession(Counts())
        yield session.replay(read_branch_events(path, session))
        return
    with closing(open_database(path)) as database:
        for identifier, key, _ in list_sessions(database):
            session = _ReplayedSession(Counts(), identifier, key)
            yield session.replay(read_database_events(database, identifier, 0, session.counts))


def _read_observed(workspace: Workspace) -> Iterator[list[PastCall]]:
    """The store has no replies and no sessions. A chat's day stands for a session, and so does any other turn."""
    sessions: dict[str, list[PastCall]] = {}
    with open_store(workspace) as store:
        for turn, started, task, calls in store.execute("SELECT id, started, task, calls FROM turns ORDER BY started"):
            session = task if task.startswith("chat ") else turn
            for tool, arguments, outcome, *_ in json.loads(calls):
                past = PastCall(session, turn, arguments, Call(tool, arguments, started, outcome))
                sessions.setdefault(session, []).append(past)
    yield from sessions.values()
