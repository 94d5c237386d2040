"""Set a workspace up for deciding in chat. The plugin serves every agent, and answers only for those that asked."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.base.state import find_state_root, locate_state_folder, make_state_folder
from learnings.gate.writer import Rewrite, write_files
from learnings.hosts.host import Check
from learnings.hosts.openclaw import OWNER_IN_PLUGINS, OpenClaw
from learnings.hosts.openclaw_owners import SET_OWNER, list_owners, require_owner
from learnings.hosts.openclaw_plugins import list_other_workspaces, require_agent
from learnings.logs.workspace import Workspace
from learnings.setup.manifest import read_if_present
from learnings.setup.own_plugin import OwnPlugin

PLUGIN = OwnPlugin("learnings-chat", Path(__file__).parent / "plugin", "setup.json")


def _locate_marker(root: Path) -> Path:
    """The file whose presence says that this workspace asked. The registry looks for it too."""
    return locate_state_folder(root) / "chat.json"


def require_installable(workspace: Workspace) -> None:
    host = workspace.host
    if not isinstance(host, OpenClaw):
        raise BadInput("unsupported-host", f"--chat is for OpenClaw, and this workspace's host is {host.name}")
    if not host.is_installed():
        raise BadInput("unsupported-host", "--chat is for OpenClaw, whose configuration was not found")
    require_agent(workspace.root)
    if not host.is_at_least(OWNER_IN_PLUGINS):
        oldest = ".".join(map(str, OWNER_IN_PLUGINS))
        raise BadInput("unsupported-host", f"--chat needs OpenClaw {oldest} or later, and this is {host.version}")
    require_owner()


def require_set_up(workspace: Workspace) -> None:
    if not _locate_marker(workspace.root).exists():
        problem = "this agent is not set up for deciding in chat"
        raise LearningsError("refused", f"{problem}; run `learnings init --chat` for it at a terminal")
    require_owner()


def install_chat(root: Path, dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield f"Would install the OpenClaw plugin {PLUGIN.name}"
        return
    if not make_state_folder(root):
        remedy = "set LEARNINGS_STATE_DIR to a folder of yours"
        raise LearningsError("write-failed", f"cannot write in {find_state_root()}; {remedy}")
    yield from _keep_additions(root)
    PLUGIN.build(PLUGIN.built, {"version": 1, "python": sys.executable, "state": str(find_state_root())})
    is_running = PLUGIN.install(root, {})
    _write_marker(root, b'{"version": 1}\n')
    when = "now" if is_running else "once the gateway has been restarted"
    yield f"Installed the OpenClaw plugin {PLUGIN.name}: {', '.join(list_owners())} can send /learnings {when}"


def uninstall_chat(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    """The plugin goes with the last workspace that uses it, even if the state folder was deleted."""
    root = workspace.root
    has_asked = _locate_marker(root).exists()
    has_plugin = isinstance(workspace.host, OpenClaw) and PLUGIN.installed.exists()
    if not has_asked and not (has_plugin and workspace.host.agent):
        return
    is_shared = any(_locate_marker(other).exists() for other in list_other_workspaces(root))
    if not dry_run:
        if not is_shared:
            yield from _keep_additions(root)
            PLUGIN.uninstall()
        _write_marker(root, None)
    if not is_shared:
        yield f"Removed the OpenClaw plugin {PLUGIN.name}"
    elif has_asked:
        yield "Switched off deciding in chat; the plugin stays for another agent"


def _write_marker(root: Path, content: bytes | None) -> None:
    path = _locate_marker(root)
    if (old := read_if_present(path)) != content:
        write_files([Rewrite(path, old, content)])


def _keep_additions(root: Path) -> Iterator[str]:
    if PLUGIN.find_foreign_files():
        yield f"OpenClaw's copy of {PLUGIN.name} was edited; it is kept in {PLUGIN.back_up(root)}"


def check_chat() -> Check:
    reinstall = "learnings init --chat"
    if not PLUGIN.is_enabled():
        return Check("chat", "problem", f"the plugin {PLUGIN.name} is missing or switched off", reinstall)
    if not (owners := list_owners()):
        return Check("chat", "problem", "OpenClaw has no owner, so nobody can decide in chat", SET_OWNER)
    if not _has_python():
        return Check("chat", "problem", f"the Python that the plugin {PLUGIN.name} runs is gone", reinstall)
    if any(read_if_present(PLUGIN.installed / path.name) != path.read_bytes() for path in PLUGIN.source.iterdir()):
        return Check("chat", "warning", f"the plugin {PLUGIN.name} was edited, or is another release's", reinstall)
    return Check("chat", "ok", f"{', '.join(owners)} can decide proposals in chat, with /learnings")


def _has_python() -> bool:
    try:
        return Path(json.loads((PLUGIN.installed / PLUGIN.data_file).read_bytes())["python"]).exists()
    except (OSError, ValueError, LookupError, TypeError):
        return False
