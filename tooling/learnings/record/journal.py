"""Keep each change until it has been seen to last, and redo it if a crash or an editor's stale copy undid it."""

import json
import os
import time
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.git import reflog_size, was_reset_since
from learnings.base.source import Source
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.record.draft import Condition, Draft
from learnings.record.steps import Add, Amend, Move, Step, subject

SETTLING_SECONDS = 2.0
_SLOWEST_EDITOR_SECONDS = 60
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
    reflog: int


def record(history: History, draft: Draft) -> int | None:
    if not draft.batches:
        return None
    traces = {
        name: Trace(digest(old.strip()), draft.book.digests[name], _opening(old or data))
        for name, data in draft.book.data.items()
        if (old := draft.original.data.get(name, b"")) is not data and old != data
    }
    batches = [[[type(step).__name__, *step] for step in batch] for batch in _merged(draft.batches)]
    change = json.dumps([batches, traces, draft.condition, reflog_size(draft.book.workspace.root)])
    row = history.db.execute("INSERT INTO journal VALUES (NULL, ?, ?)", [time.time(), change]).lastrowid
    history.db.commit()
    return row


def _merged(batches: list[list[Step]]) -> list[list[Step]]:
    """Each batch costs a scan. Beside a busy editor, redone entries and sightings would pile up faster than that."""
    adds: list[Step] = []
    amends: dict[tuple[str, str, int], Amend] = {}
    for step in (step for batch in batches for step in batch):
        if isinstance(step, Add):
            adds.append(step)
        elif isinstance(step, Move) or step.values or step.unlinks or step.resolution:
            return batches  # their order matters
        elif first := amends.get(key := (step.file, step.ref, step.copy)):
            amends[key] = first._replace(lines=first.lines + step.lines)
        else:
            amends[key] = step
    return [adds, list(amends.values())]


def retire(history: History, rows: list[int]) -> None:
    history.db.executemany("DELETE FROM journal WHERE row = ?", [(row,) for row in rows])
    history.db.commit()


def _opening(data: bytes) -> str:
    return digest(b" ".join(data[:2000].split()[:6]))


def pending(history: History) -> list[Change]:
    changes = []
    for row, written, text in history.db.execute("SELECT row, written, change FROM journal ORDER BY row").fetchall():
        try:
            batches, traces, condition, reflog = json.loads(text)
            batches = [[_STEPS[kind](*rest) for kind, *rest in batch] for batch in batches]
            traces = {name: Trace(*trace) for name, trace in traces.items()}
            changes.append(Change(row, written, batches, traces, condition and Condition(*condition), reflog))
        except (ValueError, TypeError, LookupError):  # damaged
            retire(history, [row])
    return changes


def redo(draft: Draft, changes: list[Change]) -> list[int]:
    """Apply what is missing to the draft. Returns the rows that need no more watching."""
    book, now = draft.book, time.time()
    latest = {name: trace.after for change in changes for name, trace in change.traces.items()}
    disturbed = {name for name, after in latest.items() if book.digests.get(name) != after}
    finished = []
    for index, change in enumerate(changes):
        if any(skipped.file in change.traces for skipped in book.skipped):
            continue  # kept for a command that can read the file
        if disturbed & change.traces.keys() and _is_missing(draft.book, change):
            if not _was_undone_on_purpose(book, change, changes[index + 1 :]):
                delay = max(_delays(book, change).values())
                for batch in change.batches:
                    draft.do(*(step for step in batch if not _was_edited(draft.book, step, delay)))
            finished.append(change.row)  # a redo is a change of its own
        elif now - change.written >= SETTLING_SECONDS:
            finished.append(change.row)
    return finished


def _delays(book: Logbook, change: Change) -> dict[str, float]:
    """How long after the change each file was last written. Below zero, nobody else has written it since.

    A crash can leave a file yet to be made, so missing files tell something only if all are missing.
    """
    paths = {name: book.workspace.root / name for name in change.traces}
    delays = {name: os.path.getmtime(path) - change.written for name, path in paths.items() if os.path.exists(path)}
    return delays or dict.fromkeys(paths, time.time() - change.written)


def _was_edited(book: Logbook, step: Step, delay: float) -> bool:
    """Whether a person, not a stale copy, is why the step is missing."""
    if isinstance(step, Amend) and delay > SETTLING_SECONDS and (entry := subject(book, step)):
        return digest(entry.text.strip()) != step.before
    return isinstance(step, Add) and delay > _SLOWEST_EDITOR_SECONDS  # if not, `lint` says that it has vanished


def _is_missing(book: Logbook, change: Change) -> bool:
    trial = Draft(book)
    try:
        for batch in change.batches:
            trial.do(*batch)
    except LearningsError:
        return False  # its file is damaged now; the history still has its entries
    return bool(trial.rewrites())


def _is_present(book: Logbook, change: Change) -> bool:
    """Nothing can be redone on an entry that is gone, but that does not make the change present."""
    amends = (step for batch in change.batches for step in batch if isinstance(step, Amend))
    return all(subject(book, step) for step in amends) and not _is_missing(book, change)


def _was_undone_on_purpose(book: Logbook, change: Change, later: list[Change]) -> bool:
    root = book.workspace.root
    if change.condition:
        file, text, is_present = change.condition
        if (os.path.isfile(root / file) and text in Source((root / file).read_bytes()).text) != is_present:
            return True
    # A later command of ours changed the same entries again, as `revert` does after `apply`.
    if any(_subjects(change) & _subjects(each) and _is_present(book, each) for each in later if _undoes(each)):
        return True
    for name, delay in _delays(book, change).items():
        if delay > 0 and was_reset_since(root, name, change.reflog):
            return True
        # An editor's stale copy lands within moments, holds what was there before, and lacks all that came after.
        if delay > SETTLING_SECONDS:
            data, trace = book.data.get(name, b""), change.traces[name]
            if digest(data.strip()) == trace.before or _opening(data) != trace.opening:
                return True
            if any(name in each.traces and _is_present(book, each) for each in later):
                return True
    return False


def _undoes(change: Change) -> bool:
    steps = [step for batch in change.batches for step in batch]
    return any(isinstance(step, Move) or (isinstance(step, Amend) and (step.values or step.unlinks)) for step in steps)


def _subjects(change: Change) -> set[str]:
    steps = [step for batch in change.batches for step in batch if not isinstance(step, Add)]
    return {ref for step in steps for ref in (step.refs if isinstance(step, Move) else [step.ref])}
