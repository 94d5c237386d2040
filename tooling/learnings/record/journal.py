"""Keep each change until it has been seen to last, and redo it if a crash or an editor's stale copy undid it."""

import json
import os
import time
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.git import was_reset_since
from learnings.base.source import Source
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.record.draft import Condition, Draft
from learnings.record.steps import Add, Amend, Move, Step

SETTLING_SECONDS = 2.0
_STEPS: dict[str, Any] = {kind.__name__: kind for kind in (Add, Amend, Move)}


class Trace(NamedTuple):
    """Hashes of one file around a change."""

    before: str
    after: str
    opening: str  # of the first lines; whoever drops those has overwritten the file, not raced us


class Change(NamedTuple):
    row: int
    written: float
    batches: list[list[Step]]
    traces: dict[str, Trace]
    condition: Condition | None


def record(history: History, draft: Draft) -> int | None:
    if not draft.batches:
        return None
    traces = {
        name: Trace(digest(old.strip()), draft.book.digests[name], _opening(old or data))
        for name, data in draft.book.data.items()
        if (old := draft.original.data.get(name, b"")) is not data and old != data
    }
    batches = [[[type(step).__name__, *step] for step in batch] for batch in draft.batches]
    change = json.dumps({"batches": batches, "traces": traces, "condition": draft.condition})
    row = history.db.execute("INSERT INTO journal VALUES (NULL, ?, ?)", [time.time(), change]).lastrowid
    history.db.commit()
    return row


def retire(history: History, rows: list[int]) -> None:
    history.db.executemany("DELETE FROM journal WHERE row = ?", [(row,) for row in rows])
    history.db.commit()


def _opening(data: bytes) -> str:
    return digest(b" ".join(data[:2000].split()[:6]))


def pending(history: History) -> list[Change]:
    changes = []
    for row, written, text in history.db.execute("SELECT row, written, change FROM journal ORDER BY row").fetchall():
        stored = json.loads(text)
        batches = [[_STEPS[kind](*rest) for kind, *rest in batch] for batch in stored["batches"]]
        traces = {name: Trace(*trace) for name, trace in stored["traces"].items()}
        changes.append(Change(row, written, batches, traces, stored["condition"] and Condition(*stored["condition"])))
    return changes


def redo(draft: Draft, changes: list[Change]) -> list[int]:
    """Apply what is missing to the draft. Returns the rows that need no more watching."""
    book, now = draft.book, time.time()
    latest = {name: trace.after for change in changes for name, trace in change.traces.items()}
    disturbed = {name for name, after in latest.items() if book.digests.get(name) != after}
    finished = []
    for index, change in enumerate(changes):
        is_watched = now - change.written < SETTLING_SECONDS
        if disturbed & change.traces.keys() and _is_missing(draft.book, change):
            if _was_undone_on_purpose(book, change, changes[index + 1 :]):
                finished.append(change.row)
                continue
            for batch in change.batches:
                draft.do(*batch)
            finished.append(change.row)  # the redo is a change of its own
        elif not is_watched:
            finished.append(change.row)
    return finished


def _is_missing(book: Logbook, change: Change) -> bool:
    trial = Draft(book)
    try:
        for batch in change.batches:
            trial.do(*batch)
    except LearningsError:
        return False  # its file is damaged now; the history still has its entries
    return bool(trial.rewrites())


def _was_undone_on_purpose(book: Logbook, change: Change, later: list[Change]) -> bool:
    root = book.workspace.root
    if change.condition:
        file, text, is_present = change.condition
        if (os.path.isfile(root / file) and text in Source((root / file).read_bytes()).text) != is_present:
            return True
    # A later command of ours changed the same entries again, as `revert` does after `apply`.
    if any(_subjects(change) & _subjects(each) and not _is_missing(book, each) for each in later if _undoes(each)):
        return True
    for name, trace in change.traces.items():
        if was_reset_since(root, name, change.written):
            return True
        # An editor's stale copy lands within moments, holds what was there before, and lacks all that came after.
        touched = os.path.getmtime(root / name) if name in book.data else time.time()
        if touched - change.written > SETTLING_SECONDS:
            data = book.data.get(name, b"")
            if digest(data.strip()) == trace.before or _opening(data) != trace.opening:
                return True
            if any(name in each.traces and not _is_missing(book, each) for each in later):
                return True
    return False


def _undoes(change: Change) -> bool:
    steps = [step for batch in change.batches for step in batch]
    return any(isinstance(step, Move) or (isinstance(step, Amend) and (step.values or step.unlinks)) for step in steps)


def _subjects(change: Change) -> set[str]:
    steps = [step for batch in change.batches for step in batch if not isinstance(step, Add)]
    return {ref for step in steps for ref in (step.refs if isinstance(step, Move) else [step.ref])}
