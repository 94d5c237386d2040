"""Create the logs that a workspace lacks."""

import os
from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.lock import locked
from learnings.base.skill import starter_log
from learnings.base.writer import Rewrite, write_files
from learnings.hosts.openclaw import agent_of, read_config
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, Workspace


def create_logs(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    if _forestalls_first_chat(workspace):
        yield (
            "OpenClaw takes a workspace with logs or skills for one that is set up, so it will skip the first chat "
            "in which the agent gets its name. Fill in IDENTITY.md and USER.md yourself."
        )
    with locked([workspace.log_folder]):
        paths = [workspace.root / workspace.log_name(kind) for kind in LOG_FILES]
        missing = [Rewrite(path, None, starter_log(path.name)) for path in paths if not os.path.lexists(path)]
        if not dry_run:
            write_files(missing)
    if missing:
        yield f"Created {', '.join(each.path.name for each in missing)} in {LOG_FOLDER}/"


def _forestalls_first_chat(workspace: Workspace) -> bool:
    root = workspace.root
    if (root / "memory").exists() or ((root / "AGENTS.md").exists() and not (root / "BOOTSTRAP.md").exists()):
        return False
    try:
        return agent_of(read_config(), root) is not None
    except LearningsError:  # `doctor` reports a broken configuration
        return False
