"""Change several boot files, of one workspace or of many, so that all change or none does.

The boot files are written first, and the last of them decides. If a crash comes before it, the next command puts the
others back from a note in the state folder. If it comes later, each workspace's journal finishes its logs.
"""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.lock import lock_folders
from learnings.base.source import Source, count_common_start
from learnings.gate.writer import ChangedMeanwhile, Rewrite, remove_spares, write_files
from learnings.logs.history import ignore_history_errors, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, open_workspace
from learnings.record import journal
from learnings.record.draft import Condition, Draft
from learnings.record.session import catch_up_under_lock, list_locked_folders, locate_unfinished

VERSION = 1
Plans = Sequence[tuple[Workspace, Callable[[Draft], None]]]


class _Note(NamedTuple):
    roots: list[Path]
    boot_files: list[Rewrite]

    @property
    def condition(self) -> Condition | None:
        """True once the last boot file is written."""
        return _make_condition(self.boot_files[-1]) if self.boot_files else None


def change_together(plans: Plans) -> None:
    """Run each plan on its workspace's logs, under all their locks, and write the drafts as one change."""
    workspaces = [workspace for workspace, _ in plans]
    with _lock_workspaces(workspaces, seconds=60):
        drafts, logs = _make_drafts(plans)
        note = _Note([workspace.root for workspace in workspaces], [each for draft in drafts for each in draft.others])
        path = locate_unfinished() / f"{os.urandom(8).hex()}.json"
        rows: dict[Draft, int | None] = {}

        def record() -> None:
            _write_note(path, note)
            for draft in drafts:
                draft.condition = note.condition
                with open_history(draft.book) as history, ignore_history_errors(draft.book):
                    rows[draft] = journal.record_change(history, draft)

        try:
            write_files([*note.boot_files, *logs], record)
        except LearningsError as error:
            # An editor that got into a log at the last moment does not stop the journal from finishing it.
            if not (rows and _settle_change(path, note) and isinstance(error, ChangedMeanwhile)):
                raise
            return
        for draft, row in rows.items():
            with open_history(draft.book) as history, ignore_history_errors(draft.book):
                journal.set_state(history, [row] if row else [], journal.WRITTEN)
        _settle_change(path, note._replace(boot_files=[]))


def _lock_workspaces(workspaces: Iterable[Workspace], seconds: float) -> AbstractContextManager[None]:
    return lock_folders([folder for workspace in workspaces for folder in list_locked_folders(workspace)], seconds)


def _make_drafts(plans: Plans) -> tuple[list[Draft], list[Rewrite]]:
    """The drafts, and one rewrite for each log. Where agents share a log, each draft builds on the one before."""
    drafts = []
    logs: dict[str, Rewrite] = {}
    for workspace, plan in plans:
        book = catch_up_under_lock(workspace)
        draft = Draft(_overlay_logs(book, logs))
        plan(draft)
        for rewrite in draft.rewrites()[len(draft.others) :]:
            real = os.path.realpath(rewrite.path)
            logs[real] = logs.get(real, rewrite)._replace(new=rewrite.new)
        drafts.append(draft)
    return drafts, list(logs.values())


def _overlay_logs(book: Logbook, logs: Mapping[str, Rewrite]) -> Logbook:
    workspace = book.workspace
    paths = {name: os.path.realpath(workspace.root / name) for name in (*book.data, workspace.log_name("proposal"))}
    return book.changed({name: logs[real].new or b"" for name, real in paths.items() if real in logs})


def _make_condition(rewrite: Rewrite) -> Condition:
    """The first line that changes, with as much around it as it takes to tell the two versions apart."""
    old, new = (Source(data or b"").text for data in (rewrite.old, rewrite.new))
    is_present = len(new) >= len(old)
    holder, other = (new, old) if is_present else (old, new)
    start = count_common_start(old, new)
    line = re.compile(r"\s*.*").match(holder, start)
    end, step = line.end() if line else start, 4
    while holder[start:end] in other and end - start < len(holder):
        start, end, step = max(start - step, 0), min(end + step, len(holder)), 2 * step
    return Condition(str(rewrite.path), holder[start:end], is_present)


def _settle_change(path: Path, note: _Note) -> bool:
    """Finish the change or take it back, and delete its note. True if it was finished. A later edit stays."""
    condition = note.condition
    is_decided = not condition or condition.holds_in(Path())
    if not is_decided:
        written = [each for each in note.boot_files if _read_if_there(each.path) == each.new]
        write_files([Rewrite(each.path, each.new, each.old) for each in reversed(written)])
    for workspace in _open_workspaces(note):
        remove_spares([workspace.root, *list_locked_folders(workspace)])
        catch_up_under_lock(workspace)
    with suppress(OSError):
        path.unlink()
        path.parent.rmdir()
    return is_decided


def settle_unfinished_changes() -> None:
    """One that cannot be settled now, as in an agent's shell, waits for a later command."""
    for path in locate_unfinished().glob("*.json"):
        with suppress(LearningsError, OSError, ValueError, LookupError, TypeError):
            note = _read_note(path)
            with _lock_workspaces(_open_workspaces(note), seconds=10):
                if path.exists():  # else its own command was still at work, and has finished
                    _settle_change(path, note)


def _open_workspaces(note: _Note) -> list[Workspace]:
    return [open_workspace(root) for root in note.roots if os.path.isdir(root)]


def _read_if_there(path: Path) -> bytes | None:
    return path.read_bytes() if os.path.exists(path) else None


def _write_note(path: Path, note: _Note) -> None:
    files = [[str(each.path), _encode_bytes(each.old), _encode_bytes(each.new)] for each in note.boot_files]
    text = json.dumps({"version": VERSION, "roots": list(map(str, note.roots)), "files": files})
    with suppress(OSError, LearningsError):  # every command works without the state folder
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_files([Rewrite(path, None, text.encode())])


def _read_note(path: Path) -> _Note:
    stored = json.loads(path.read_bytes())
    if stored["version"] != VERSION:
        raise LearningsError("newer-history", "a newer release began this change, so it is left as it is")
    files = [Rewrite(Path(name), _decode_bytes(old), _decode_bytes(new)) for name, old, new in stored["files"]]
    return _Note(list(map(Path, stored["roots"])), files)


def _encode_bytes(data: bytes | None) -> str | None:
    return None if data is None else b64encode(data).decode()


def _decode_bytes(text: str | None) -> bytes | None:
    return None if text is None else b64decode(text)
