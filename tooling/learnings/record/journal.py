"""Keep each change until it has been seen to last, and redo it if a crash or an editor's stale copy undid it.

A stale copy lands within moments of our write. Whatever happens to a file later is a person's edit, and stands.
"""

import json
import os
import time
from collections import defaultdict
from itertools import chain
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.git import measure_reflog, was_reset_since
from learnings.base.source import Edit
from learnings.gate.writer import Rewrite
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.record.draft import Condition, Draft
from learnings.record.steps import Add, Amend, Move, Step, find_amended_entry
from learnings.record.transfers import Transfer, describe_transfer, find_doubles

SETTLING_SECONDS = 2.0
# The states of a change. One that the next command finds STARTED was cut off by a crash.
STARTED, WRITTEN, OVERWRITTEN = "started", "written", "overwritten"
_STEPS: dict[str, Any] = {kind.__name__: kind for kind in (Add, Amend, Move)}


class Trace(NamedTuple):
    """Hashes of one file around a change."""

    before: str
    after: str


class Change(NamedTuple):
    row: int
    written: float
    batches: list[list[Step]]
    traces: dict[str, Trace]
    condition: Condition | None
    reflog: int  # the size of git's reflog when it was written
    state: str
    transfers: list[Transfer]

    @property
    def steps(self) -> list[Step]:
        return list(chain.from_iterable(self.batches))


def record_change(history: History, draft: Draft) -> int | None:
    """Put the draft's steps in the journal. Returns their row, or None if there are none."""
    if not draft.batches and not draft.transfers:
        return None
    traces = {}
    for name, data in draft.book.data.items():
        old = draft.original.data.get(name, b"")
        if old != data:
            traces[name] = Trace(hash_content(old.strip()), draft.book.digests[name])
    batches = []
    for batch in _merge_batches(draft.batches):
        batches.append([[type(step).__name__, *step] for step in batch])
    moves = {(step.file, step.target) for step in chain.from_iterable(draft.batches) if isinstance(step, Move)}
    transfers = [describe_transfer(draft.original, draft.book, *files) for files in moves if files[0] in traces]
    reflog = measure_reflog(draft.book.workspace.root)
    change = json.dumps([batches, traces, draft.condition, reflog, STARTED, draft.transfers + transfers])
    row = history.db.execute("INSERT INTO journal VALUES (NULL, ?, ?)", [time.time(), change]).lastrowid
    history.db.commit()
    return row


def set_state(history: History, rows: list[int], state: str) -> None:
    statement = "UPDATE journal SET written = ?, change = json_set(change, '$[4]', ?) WHERE row = ?"
    history.db.executemany(statement, [(time.time(), state, row) for row in rows])


def _merge_batches(batches: list[list[Step]]) -> list[list[Step]]:
    """Two batches in place of many, where order does not matter. Each costs a scan, which a busy editor outruns."""
    adds: list[Step] = []
    amends: dict[tuple[str, str, int], Amend] = {}
    for step in chain.from_iterable(batches):
        if isinstance(step, Add):
            adds.append(step)
        elif isinstance(step, Move) or step.values or step.unlinks or step.resolution:
            return batches  # their order matters
        else:
            key = (step.file, step.ref, step.copy)
            first = amends.get(key)
            amends[key] = first._replace(lines=first.lines + step.lines) if first else step
    return [adds, list(amends.values())]


def retire_changes(history: History, rows: list[int]) -> None:
    history.db.executemany("DELETE FROM journal WHERE row = ?", [(row,) for row in rows])
    history.db.commit()


def read_pending_changes(history: History) -> list[Change]:
    """The changes in the journal, oldest first. A damaged row is deleted."""
    changes = []
    for row, written, text in history.db.execute("SELECT row, written, change FROM journal ORDER BY row").fetchall():
        try:
            changes.append(_restore_change(row, written, *json.loads(text)))
        except (ValueError, TypeError, LookupError):  # damaged
            retire_changes(history, [row])
    return changes


def _restore_change(row: int, written: float, *stored: Any) -> Change:
    batches, traces, condition, reflog, *more = stored
    state, transfers = more or (STARTED, [])  # release 0.1.0 stored neither
    return Change(
        row,
        written,
        [[_STEPS[kind](*fields) for kind, *fields in batch] for batch in batches],
        {name: Trace(*trace[:2]) for name, trace in traces.items()},
        condition and Condition(*condition),
        reflog,
        state,
        [Transfer(*transfer) for transfer in transfers],
    )


def find_owed_changes(history: History, book: Logbook) -> list[Change]:
    """The changes that a crash cut off or a stale copy undid. Those that need no more watching are retired."""
    changes = read_pending_changes(history)
    latest = {name: trace.after for change in changes for name, trace in change.traces.items()}
    disturbed = {name for name, after in latest.items() if book.digests.get(name) != after}
    owed, finished = [], []
    mended = book  # a change may amend an entry that an earlier one adds
    for index, change in enumerate(changes):
        if any(skipped.file in change.traces for skipped in book.skipped):
            continue  # kept for a command that can read the file
        is_missing = bool(disturbed & change.traces.keys()) and _is_missing(mended, change)
        if is_missing and not _was_undone_on_purpose(book, change, changes[index + 1 :]):
            if change.state == WRITTEN:  # noted now, since the next edit of the file would hide when it happened
                set_state(history, [change.row], OVERWRITTEN)
            owed.append(change)
            mended = redo_changes(mended, [change]).book
        elif change.state == STARTED and any(find_doubles(book, transfer) for transfer in change.transfers):
            owed.append(change._replace(batches=[]))
        elif is_missing or time.time() - change.written >= SETTLING_SECONDS:
            finished.append(change.row)
    retire_changes(history, finished)
    return owed


def redo_changes(book: Logbook, changes: list[Change]) -> Draft:
    """A draft that does what the logs lack of these changes."""
    draft = Draft(book)
    for change in changes:
        for transfer in change.transfers:
            _remove_doubles(draft, transfer)
        for batch in change.batches:
            draft.do(*batch)
    return draft


def _remove_doubles(draft: Draft, transfer: Transfer) -> None:
    book, source = draft.book, transfer.source
    doubles = find_doubles(book, transfer)
    if doubles and book.digests[source] == transfer.emptied and len(doubles) == len(draft.log(source).entries):
        draft.others.append(Rewrite(book.workspace.root / source, book.data[source], None))
        return
    cuts = defaultdict(list)
    for entry in doubles:
        cuts[entry.file].append(Edit(entry.start, entry.end, ""))
    draft.edit(cuts)


def _measure_delays(book: Logbook, change: Change) -> dict[str, float]:
    """How long after the change each file was last written. Below zero, nobody else has written it since."""
    delays = {}
    for name, trace in change.traces.items():
        path = book.workspace.root / name
        if os.path.exists(path):
            status = path.stat()
            touched = status.st_mtime if change.state == STARTED else _find_last_touch(status, change)
            delays[name] = touched - change.written
        elif change.state != STARTED or trace.before != hash_content(""):  # a crash can leave a file yet to be made
            delays[name] = time.time() - change.written
    return delays or dict.fromkeys(change.traces, time.time() - change.written)


def _find_last_touch(status: os.stat_result, change: Change) -> float:
    """A backup that is put back keeps its old mtime. Windows does not say when that was, so it counts as now."""
    if os.name == "nt" and status.st_mtime < change.written - 2:  # our own copy is written just before the journal
        return time.time()
    return max(status.st_mtime, status.st_ctime)


def _is_missing(book: Logbook, change: Change) -> bool:
    """Whether doing the change again would alter any file."""
    trial = Draft(book)
    try:
        for batch in change.batches:
            trial.do(*batch)
    except LearningsError:
        return False  # its file is damaged now; the history still has its entries
    return bool(trial.rewrites())


def _is_present(book: Logbook, change: Change) -> bool:
    """Whether the change is in the logs. It is not if its entry is gone, though nothing can then be redone."""
    amends = (step for step in change.steps if isinstance(step, Amend))
    return all(find_amended_entry(book, step) for step in amends) and not _is_missing(book, change)


def _was_undone_on_purpose(book: Logbook, change: Change, later: list[Change]) -> bool:
    root = book.workspace.root
    if change.condition and not change.condition.holds_in(root):
        return True
    # A later command of ours changed the same entries again, as `revert` does after `apply`.
    if any(
        _collect_refs(change) & _collect_refs(other) and _is_present(book, other) for other in later if _may_undo(other)
    ):
        return True
    delays = _measure_delays(book, change)
    if any(delay > 0 and was_reset_since(root, name, change.reflog) for name, delay in delays.items()):
        return True
    if change.state == OVERWRITTEN or _may_be_half_done(book, change):
        return False
    return max(delays.values()) > SETTLING_SECONDS


def _may_be_half_done(book: Logbook, change: Change) -> bool:
    """Whether a crash may have come between two of its files. Transfers are mended without doing them again."""
    if change.state != STARTED or change.transfers:
        return False
    for step in change.steps:
        if isinstance(step, Move):
            target = book.log(step.target)
            return target is not None and any(entry.ref in step.refs for entry in target.entries)
    return change.condition is not None or len(change.traces) > 1


def _may_undo(change: Change) -> bool:
    """Whether it does more than add text: it moves an entry, sets a value or takes out a link."""
    return any(
        isinstance(step, Move) or (isinstance(step, Amend) and (step.values or step.unlinks)) for step in change.steps
    )


def _collect_refs(change: Change) -> set[str]:
    """The refs of the entries that it amends or moves."""
    refs: set[str] = set()
    for step in change.steps:
        if isinstance(step, Move):
            refs.update(step.refs)
        elif isinstance(step, Amend):
            refs.add(step.ref)
    return refs
