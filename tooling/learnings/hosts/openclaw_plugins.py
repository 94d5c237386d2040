"""Switch a plugin on and off in OpenClaw. One copy serves all the agents of a gateway."""

import json
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.nested import merge_config
from learnings.hosts import openclaw_config as configuration
from learnings.hosts.openclaw import PLUGIN_CONSENT, OpenClaw
from learnings.hosts.openclaw_cli import ask_openclaw, get_objects, run_openclaw
from learnings.hosts.openclaw_switches import read_config_entry

READS_CONVERSATIONS = {"hooks": {"allowConversationAccess": True}}  # the settings with which a plugin sees prompts


def locate_plugin(name: str) -> Path:
    return configuration.find_openclaw_folder() / "extensions" / name


def is_plugin_enabled(name: str) -> bool:
    return locate_plugin(name).exists() and bool(read_config_entry("plugin", name).get("enabled"))


def install_plugin(folder: Path, root: Path) -> bool:
    """Returns whether a running gateway took it."""
    consent = ["--accept-capabilities"] if OpenClaw(root).is_at_least(PLUGIN_CONSENT) else []
    return "next Gateway start" not in run_openclaw("plugins", "install", str(folder), "--force", *consent, seconds=300)


def enable_plugin(name: str, folder: Path, root: Path, settings: dict[str, Any]) -> bool:
    """Install the folder, with these settings in its entry. Returns whether a running gateway took it."""
    is_running = install_plugin(folder, root)
    present = read_config_entry("plugin", name)
    wanted = merge_config(present, {"enabled": True, **settings})
    if wanted != present:
        run_openclaw("config", "set", f"plugins.entries.{name}", json.dumps(wanted), "--strict-json")
    answer = ask_openclaw("plugins", "inspect", name, "--runtime")
    if not any(hook.get("name") == "before_tool_call" for hook in get_objects(answer, "typedHooks")):
        remedy = f"see `openclaw plugins inspect {name} --runtime`, and plugins.allow in its configuration"
        raise LearningsError("openclaw-failed", f"OpenClaw took the plugin but does not load it; {remedy}")
    return is_running


def remove_plugin(name: str) -> None:
    if locate_plugin(name).exists():
        run_openclaw("plugins", "uninstall", name, "--force", seconds=300)
    if read_config_entry("plugin", name):
        run_openclaw("config", "unset", f"plugins.entries.{name}")


def require_agent(root: Path) -> None:
    if not configuration.find_workspace_agent(configuration.read_config(), root):
        message = f"no agent in {configuration.find_config_path()} works in {root}; name an agent's workspace with -w"
        raise BadInput("no-agent", message)


def list_other_workspaces(root: Path) -> list[Path]:
    """Those of the gateway's other agents, which may still use a plugin."""
    workspaces = configuration.find_agent_workspaces(configuration.read_config()).values()
    return [other for other in workspaces if other.resolve() != root.resolve()]
