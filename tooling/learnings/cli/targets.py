"""Read the PATH arguments of `lint` and `review`: workspaces, folders of logs, or single files."""

import os
from collections.abc import Sequence
from pathlib import Path

from learnings.base.errors import BadInput
from learnings.base.settings import load_settings
from learnings.cli.common import read_book
from learnings.cli.output import warn
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace, nearest_with_logs, open_workspace

Targets = dict[Logbook, set[str] | None]  # with the files that were named, or None for all


def open_targets(paths: Sequence[Path], folder: Path | None, dry_run: bool = False) -> tuple[Targets, bool]:
    """Also says whether a path was skipped: one folder without logs must not stop a review of twenty."""
    if not paths:
        return {read_book(find_workspace(folder), dry_run): None}, False
    chosen: dict[Workspace, set[str] | None] = {}
    failures: list[BadInput] = []
    for path in paths:
        if not os.path.lexists(path) and folder and os.path.lexists(folder / path):
            path = folder / path
        try:
            workspace, file = _located(Path(os.path.abspath(path)))
            known = chosen.get(workspace, set())
            chosen[workspace] = None if file is None or known is None else known | {file}
        except BadInput as error:
            failures.append(error)
    targets: Targets = {}
    for workspace, files in chosen.items():
        try:
            targets[read_book(workspace, dry_run)] = files
        except BadInput as error:
            failures.append(error)
    if not targets:
        raise failures[0]
    for failure in failures:
        warn(f"skipped: {failure.message}")
    return targets, bool(failures)


def _located(path: Path) -> tuple[Workspace, str | None]:
    if not os.path.lexists(path):
        raise BadInput("no-workspace", f"{path} does not exist; give a workspace, a folder of logs or a log")
    if os.path.isdir(path):
        return open_workspace(path), None
    # Its neighbours are read too, so that its links resolve.
    if root := nearest_with_logs(path.parent):
        workspace = open_workspace(root)
        if any(path.is_relative_to(root / folder) for folder in (*workspace.folders, "memory/knowledge")):
            return workspace, workspace.name_of(path)
    return Workspace(path.parent, (".",), load_settings(path.parent), only=path.name), path.name
