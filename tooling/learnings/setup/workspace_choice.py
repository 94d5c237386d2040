"""The workspace that `init` and `doctor` mean, which may have no logs yet."""

import os
from dataclasses import replace
from pathlib import Path

from learnings.base.errors import BadInput
from learnings.base.settings import Settings
from learnings.hosts.host import AGENTS_FILE
from learnings.hosts.registry import find_default_host, find_named_workspace
from learnings.logs.owners import require_own_default
from learnings.logs.workspace import LOG_FOLDER, Workspace, find_own_workspace, open_workspace


def choose_agent_workspace(folder: Path | None, agent: str | None, profile: str | None) -> Workspace:
    if folder and agent:
        raise BadInput("usage", "-w and --agent both name a workspace; give one")
    chosen = find_named_workspace(folder, agent, profile) or _find_implied_root()
    root = Path(os.path.abspath(chosen.expanduser()))
    if not os.path.lexists(root):
        return Workspace(root, (LOG_FOLDER,), Settings())
    workspace = open_workspace(root)
    if workspace.is_bare and not (root / AGENTS_FILE).exists():
        return workspace
    # The skill writes to our folder, whichever others are read.
    others = [name for name in workspace.folders if name not in (LOG_FOLDER, ".")]
    return replace(workspace, folders=(LOG_FOLDER, *others))


def _find_implied_root() -> Path:
    if named := os.environ.get("LEARNINGS_WORKSPACE"):
        return Path(named)
    host, here = find_default_host(), Path.cwd()
    if host(here).is_workspace:
        return here
    if own := find_own_workspace(here):
        return own
    default = host.find_default_workspace()
    require_own_default(default)
    return default
