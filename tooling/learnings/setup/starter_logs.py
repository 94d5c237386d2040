"""Create the logs that a workspace lacks."""

import os
from collections.abc import Iterator

from learnings.base.lock import lock_folders
from learnings.base.skill import read_starter_log
from learnings.gate.writer import Rewrite, write_files
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, Workspace


def create_logs(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    """Write a starter for each missing log, and yield the lines to tell the maintainer."""
    yield from workspace.host.warn_before_setup()
    with lock_folders([workspace.log_folder]):
        paths = [workspace.root / workspace.log_name(kind) for kind in LOG_FILES]
        missing = [Rewrite(path, None, read_starter_log(path.name)) for path in paths if not os.path.lexists(path)]
        if not dry_run:
            write_files(missing)
    if missing:
        yield f"Created {', '.join(rewrite.path.name for rewrite in missing)} in {LOG_FOLDER}/"
