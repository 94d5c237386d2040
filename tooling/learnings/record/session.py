"""How every command opens the logs, and the one way in which they are written."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from learnings.base.errors import LearningsError
from learnings.base.git import is_showing_staged
from learnings.base.lock import lock_folders
from learnings.base.progress import show_progress
from learnings.base.state import find_state_root
from learnings.gate.writer import ChangedMeanwhile, make_folder, remove_spares, write_files
from learnings.logs.history import History, ignore_history_errors, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.vanished_entries import remember_entries
from learnings.logs.workspace import Workspace
from learnings.record.draft import Draft

Result = TypeVar("Result")
_PATIENCE_SECONDS = 20  # with an editor that keeps changing a file


def read_caught_up_book(workspace: Workspace, only_reads: bool = True) -> Logbook:
    """Read the logs, first finishing a write that a crash cut off, if that is needed and possible."""
    if workspace.only or not os.path.isdir(workspace.root):
        return Logbook.read(workspace)
    try:
        with show_progress("Reading the logs"):
            book, _ = _change_under_lock(workspace, lambda draft: None, lock_seconds=10, only_reads=only_reads)
            return book
    except (LearningsError, OSError):
        return Logbook.read(workspace)


def read_and_remember(workspace: Workspace) -> Logbook:
    """Read the logs and note their entries, but finish no earlier write."""
    with lock_folders(list_locked_folders(workspace)):
        book = Logbook.read(workspace)
        with open_history(book) as history, ignore_history_errors(book):
            remember_entries(history, book)
    return book


def change_logs(workspace: Workspace, plan: Callable[[Draft], Result], dry_run: bool = False) -> Result:
    """Run `plan` on the logs as they are under the lock, and write its draft. It may be run more than once."""
    if dry_run:
        return plan(Draft(Logbook.read(workspace)))
    if not os.path.isdir(workspace.log_folder):
        plan(Draft(Logbook.read(workspace)))  # a refusal must not leave a folder behind
        try:
            make_folder(workspace.log_folder)
        except OSError as error:
            message = f"cannot create {workspace.log_folder} ({error.strerror}); check the workspace's permissions"
            raise LearningsError("write-failed", message) from error
    with show_progress("Working on the logs"):
        _, result = _change_under_lock(workspace, plan, lock_seconds=60)
        return result


def _change_under_lock(
    workspace: Workspace, plan: Callable[[Draft], Result], lock_seconds: float, only_reads: bool = False
) -> tuple[Logbook, Result]:
    """Plan and write, starting again whenever an editor gets in between. Returns the new logs and the plan's result."""
    if os.path.isdir(locate_unfinished()):
        from learnings.record.joint_change import settle_unfinished_changes

        settle_unfinished_changes()
    folders = list_locked_folders(workspace)
    with lock_folders(folders, lock_seconds):
        inner = {(workspace.root / name).parent for name in workspace.files()}
        remove_spares({workspace.root, *inner, *folders, *(folder / "archive" for folder in folders)})
        deadline = time.monotonic() + min(lock_seconds, _PATIENCE_SECONDS)
        while time.monotonic() < deadline:
            with suppress(ChangedMeanwhile):
                return _attempt_change(workspace, plan, only_reads)
        return _attempt_change(workspace, plan, only_reads)


def locate_unfinished() -> Path:
    """The folder of the notes that joint_change.py keeps while it writes."""
    return find_state_root() / "unfinished"


def catch_up_under_lock(workspace: Workspace) -> Logbook:
    """The logs, once the journal has finished what they lack. The caller holds the lock."""
    book, _ = _attempt_change(workspace, lambda draft: None, only_reads=False)
    return book


def list_locked_folders(workspace: Workspace) -> list[Path]:
    """A log that is a link may be another workspace's too, so its real folder is locked as well."""
    folders = [workspace.root / folder for folder in workspace.folders]
    for name in workspace.files():
        path = workspace.root / name
        if os.path.islink(path) and os.path.isfile(path):
            folders.append(Path(os.path.realpath(path)).parent)
    return folders


def _attempt_change(workspace: Workspace, plan: Callable[[Draft], Result], only_reads: bool) -> tuple[Logbook, Result]:
    book = _read_between_writes(workspace)
    with open_history(book) as history:
        with ignore_history_errors(book):
            book = _redo_journal(history, book, only_reads)
            remember_entries(history, book)
            history.db.commit()
        draft = Draft(book)
        result = plan(draft)
        if draft.rewrites():
            _write_draft(history, draft)
            with ignore_history_errors(book):
                remember_entries(history, draft.book)
        with ignore_history_errors(book):
            for note in draft.notes:
                note(history)
        return draft.book, result


def _read_between_writes(workspace: Workspace) -> Logbook:
    """Read the logs, waiting up to a second if one was just emptied: an editor does that before it writes."""
    for _ in range(50):
        book = Logbook.read(workspace)
        empty = [workspace.root / name for name, data in book.data.items() if not data]
        if not any(abs(time.time() - _read_mtime(path)) < 1 for path in empty):
            break
        time.sleep(0.02)
    return book


def _redo_journal(history: History, book: Logbook, only_reads: bool = False) -> Logbook:
    """The logs with whatever the journal holds and they lack.

    A command that only reads is shown what an editor overwrote, but leaves it for the next one that writes.
    """
    if is_showing_staged() or not history.db.execute("SELECT 1 FROM journal").fetchone():
        return book
    from learnings.record import journal

    owed = journal.find_owed_changes(history, book)
    left = [change for change in owed if only_reads and change.state != journal.STARTED]
    due = [change for change in owed if change not in left]
    draft = journal.redo_changes(book, due)
    if draft.rewrites():
        _write_draft(history, draft)  # a redo is a change of its own
        book = Logbook.read(book.workspace) if draft.others else draft.book
    journal.retire_changes(history, [change.row for change in due])
    return journal.redo_changes(book, left).book


def _read_mtime(path: os.PathLike[str]) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _write_draft(history: History, draft: Draft) -> None:
    """Write the draft's files. Its steps go into the journal first."""
    from learnings.record import journal

    rows: list[int] = []

    def record() -> None:
        with ignore_history_errors(draft.book):
            if row := journal.record_change(history, draft):
                rows.append(row)

    rewrites = draft.rewrites()
    try:
        write_files(rewrites, record)
    except LearningsError as error:
        first = rewrites[0]
        has_begun = len(rewrites) > 1 and _read_mtime(first.path) and first.path.read_bytes() == first.new
        if not has_begun:  # a failure that was reported must not take effect later
            with ignore_history_errors(draft.book):
                journal.retire_changes(history, rows)
        elif isinstance(error, ChangedMeanwhile) and rows and draft.batches:
            _finish_change(history, draft.book.workspace)
            return
        raise
    with ignore_history_errors(draft.book):
        journal.set_state(history, rows, journal.WRITTEN)


def _finish_change(history: History, workspace: Workspace) -> None:
    """Complete from the journal a change that an editor interrupted. A new plan would do its first part twice."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ChangedMeanwhile):
            _redo_journal(history, _read_between_writes(workspace))
            return
