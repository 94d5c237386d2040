"""Open the logs of the workspaces that a user names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.settings import load_settings
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_nearest_workspace, find_workspace, open_workspace
from learnings.record.session import read_and_remember, read_caught_up_book

NamedFiles = set[str] | None  # None stands for all the files of a workspace


class Targets(NamedTuple):
    books: dict[Logbook, NamedFiles]
    skipped: list[str]  # why, for each path that could not be opened
    sharers: Sequence[str] = ()  # the same for each workspace whose logs another has too, which is no failure


def read_book(workspace: Workspace, dry_run: bool = False) -> Logbook:
    """Refuses a workspace that has nothing to read."""
    book = read_and_remember(workspace) if dry_run and not workspace.only else read_caught_up_book(workspace)
    if not book.data and not book.skipped:
        from learnings.record.recover import find_vanished

        book.was_emptied = bool(find_vanished(book))
    book.require_readable()
    return book


def open_book(folder: Path | None, dry_run: bool = False) -> Logbook:
    return read_book(find_workspace(folder), dry_run)


def open_targets(paths: Sequence[Path], folder: Path | None, dry_run: bool = False) -> Targets:
    """Each path is a workspace, a folder of logs or one file. One without logs must not stop a review of twenty."""
    if not paths:
        return Targets({open_book(folder, dry_run): None}, [])
    chosen, failures = _group_by_workspace(paths, folder)
    books = {}
    for workspace, files in chosen.items():
        try:
            books[read_book(workspace, dry_run)] = files
        except BadInput as error:
            failures.append(error)
    if not books:
        raise failures[0]
    sharers = _find_sharers(books)
    kept = {book: files for book, files in books.items() if book not in sharers}
    notes = [
        f"{book.workspace.root} shares the logs of {other.workspace.root}; name it alone to check its boot files"
        for book, other in sharers.items()
    ]
    return Targets(kept, [failure.message for failure in failures], notes)


def _find_sharers(books: dict[Logbook, NamedFiles]) -> dict[Logbook, Logbook]:
    """Each book whose logs are all another's too, with that other. The one with the real folder stays."""
    whole = [book for book, files in books.items() if files is None and book.data]
    logs = {book: {os.path.realpath(book.workspace.root / name) for name in book.data} for book in whole}
    whole.sort(key=lambda book: (-len(logs[book]), _has_linked_logs(book.workspace)))
    sharers = {}
    for index, book in enumerate(whole):
        if other := next((other for other in whole[:index] if logs[book] <= logs[other]), None):
            sharers[book] = other
    return sharers


def _has_linked_logs(workspace: Workspace) -> bool:
    return not Path(os.path.realpath(workspace.log_folder)).is_relative_to(os.path.realpath(workspace.root))


def _group_by_workspace(
    paths: Sequence[Path], folder: Path | None
) -> tuple[dict[Workspace, NamedFiles], list[BadInput]]:
    chosen: dict[Workspace, NamedFiles] = {}
    failures = []
    for path in paths:
        if not os.path.lexists(path) and folder and os.path.lexists(folder / path):
            path = folder / path
        try:
            workspace, file = _locate_path(Path(os.path.abspath(path)))
        except BadInput as error:
            failures.append(error)
            continue
        known = chosen.get(workspace, set())
        chosen[workspace] = None if file is None or known is None else known | {file}
    return chosen, failures


def _locate_path(path: Path) -> tuple[Workspace, str | None]:
    """The path's workspace, and the file's name in it if the path is a file."""
    if not os.path.lexists(path):
        raise BadInput("no-workspace", f"{path} does not exist; give a workspace, a folder of logs or a log")
    if os.path.isdir(path):
        return open_workspace(path), None
    # Its neighbours are read too, so that its links resolve.
    if root := find_nearest_workspace(path.parent):
        workspace = open_workspace(root)
        if any(path.is_relative_to(root / folder) for folder in (*workspace.folders, "memory/knowledge")):
            return workspace, workspace.name_of(path)
    return Workspace(path.parent, (".",), load_settings(path.parent), only=path.name), path.name
