"""How every command opens the logs, and the one way in which they are written."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from learnings.base.errors import LearningsError
from learnings.base.lock import locked
from learnings.base.progress import progress
from learnings.base.writer import ChangedMeanwhile, make_folder, remove_spares, write_files
from learnings.logs.history import History, forgiving, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.remembered import remember
from learnings.logs.workspace import Workspace
from learnings.record.draft import Draft

Result = TypeVar("Result")
_PATIENCE_SECONDS = 20  # with an editor that keeps changing a file


def caught_up(workspace: Workspace) -> Logbook:
    """Read the logs, first finishing an earlier command's write if that is needed and possible."""
    if workspace.only or not os.path.isdir(workspace.root):
        return Logbook.read(workspace)
    try:
        with progress("Reading the logs"):
            return _changed(workspace, lambda draft: None, lock_seconds=10)[0]
    except (LearningsError, OSError):
        return Logbook.read(workspace)


def remembering(workspace: Workspace) -> Logbook:
    """Read the logs and note their entries, but finish no earlier write."""
    with locked(_folders(workspace)):
        book = Logbook.read(workspace)
        with open_history(book) as history, forgiving(book):
            remember(history, book)
    return book


def change(workspace: Workspace, plan: Callable[[Draft], Result], dry_run: bool = False) -> Result:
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
    with progress("Working on the logs"):
        return _changed(workspace, plan, lock_seconds=60)[1]


def _changed(workspace: Workspace, plan: Callable[[Draft], Result], lock_seconds: float) -> tuple[Logbook, Result]:
    with locked(folders := _folders(workspace), lock_seconds):
        inner = {(workspace.root / name).parent for name in workspace.files()}
        remove_spares({workspace.root, *inner, *folders, *(folder / "archive" for folder in folders)})
        deadline = time.monotonic() + min(lock_seconds, _PATIENCE_SECONDS)
        while time.monotonic() < deadline:
            with suppress(ChangedMeanwhile):
                return _attempt(workspace, plan)
        return _attempt(workspace, plan)


def _folders(workspace: Workspace) -> list[Path]:
    """A log that is a link may be another workspace's too, so its real folder is locked as well."""
    links = [path for name in workspace.files() if os.path.islink(path := workspace.root / name)]
    return [workspace.root / folder for folder in workspace.folders] + [
        Path(os.path.realpath(link)).parent for link in links if os.path.isfile(link)
    ]


def _attempt(workspace: Workspace, plan: Callable[[Draft], Result]) -> tuple[Logbook, Result]:
    book = _read_between_writes(workspace)
    with open_history(book) as history:
        with forgiving(book):
            book = _after_redoing(history, book)
            remember(history, book)
            history.db.commit()
        draft = Draft(book)
        result = plan(draft)
        if draft.rewrites():
            _write(history, draft)
            with forgiving(book):
                remember(history, draft.book)
        with forgiving(book):
            for note in draft.notes:
                note(history)
        return draft.book, result


def _read_between_writes(workspace: Workspace) -> Logbook:
    """An editor empties a file just before it writes it."""
    for _ in range(50):
        book = Logbook.read(workspace)
        empty = [workspace.root / name for name, data in book.data.items() if not data]
        if not any(abs(time.time() - _touched(path)) < 1 for path in empty):
            break
        time.sleep(0.02)
    return book


def _after_redoing(history: History, book: Logbook) -> Logbook:
    if not history.db.execute("SELECT 1 FROM journal").fetchone():
        return book
    from learnings.record import journal

    draft = Draft(book)
    finished = journal.redo(draft, journal.pending(history))
    if draft.rewrites():
        # With no editor about, the redo needs no watching.
        _write(history, draft, watch=any(time.time() - _touched(each.path) < 2 for each in draft.rewrites()))
    journal.retire(history, finished)
    return draft.book


def _touched(path: os.PathLike[str]) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _write(history: History, draft: Draft, watch: bool = True) -> None:
    from learnings.record import journal

    rows: list[int] = []

    def record() -> None:
        with forgiving(draft.book):
            if watch and (row := journal.record(history, draft)):
                rows.append(row)

    rewrites = draft.rewrites()
    try:
        write_files(rewrites, record)
    except LearningsError as error:
        first = rewrites[0]
        has_begun = len(rewrites) > 1 and _touched(first.path) and first.path.read_bytes() == first.new
        if not has_begun:  # a failure that was reported must not take effect later
            with forgiving(draft.book):
                journal.retire(history, rows)
        elif isinstance(error, ChangedMeanwhile) and rows:
            _finish(history, draft.book.workspace)
            return
        raise


def _finish(history: History, workspace: Workspace) -> None:
    """An editor came between two of a change's files. Planning it anew would do the first part twice."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ChangedMeanwhile):
            _after_redoing(history, _read_between_writes(workspace))
            return
