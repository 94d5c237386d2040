"""Create the logs that a workspace lacks."""

import os
from collections.abc import Iterator

from learnings.base.lock import locked
from learnings.base.skill import starter_log
from learnings.base.writer import Rewrite, write_files
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, Workspace


def create_logs(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    with locked([workspace.log_folder]):
        paths = [workspace.root / workspace.log_name(kind) for kind in LOG_FILES]
        missing = [Rewrite(path, None, starter_log(path.name)) for path in paths if not os.path.lexists(path)]
        if not dry_run:
            write_files(missing)
    if missing:
        yield f"Created {', '.join(each.path.name for each in missing)} in {LOG_FOLDER}/"
