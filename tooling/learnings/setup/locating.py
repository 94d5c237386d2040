"""The workspace that `init` and `doctor` mean, which may have no logs yet."""

import os
from dataclasses import replace
from pathlib import Path

from learnings.base.errors import BadInput
from learnings.base.settings import Settings
from learnings.hosts.openclaw import default_workspace, use_profile, workspace_of
from learnings.logs.workspace import LOG_FOLDER, Workspace, nearest_with_logs, open_workspace


def agent_workspace(folder: Path | None, agent: str | None, profile: str | None) -> Workspace:
    if folder and agent:
        raise BadInput("usage", "-w and --agent both name a workspace; give one")
    if profile:
        use_profile(profile)
    chosen = folder or (workspace_of(agent) if agent else default_workspace() if profile else _implied())
    root = Path(os.path.abspath(chosen.expanduser()))
    if not os.path.lexists(root):
        return Workspace(root, (LOG_FOLDER,), Settings())
    workspace = open_workspace(root)
    if workspace.is_bare and not (root / "AGENTS.md").exists():
        return workspace
    # The skill writes to our folder, whichever others are read.
    return replace(
        workspace, folders=(LOG_FOLDER, *(name for name in workspace.folders if name not in (LOG_FOLDER, ".")))
    )


def _implied() -> Path:
    here = Path.cwd()
    is_workspace = (here / "AGENTS.md").is_file() and (here / "SOUL.md").is_file()
    chosen = os.environ.get("LEARNINGS_WORKSPACE") or (here if is_workspace else nearest_with_logs(here))
    return Path(chosen) if chosen else default_workspace()
