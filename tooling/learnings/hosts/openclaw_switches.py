"""The keys of OpenClaw's configuration that let a hook or a plugin run."""

import json
from collections.abc import Mapping

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section, get_setting
from learnings.hosts.openclaw_cli import run_openclaw
from learnings.hosts.openclaw_config import read_config

ACCESS = "hooks.allowConversationAccess"
SWITCHES = {"enabled", ACCESS}
RESTART = "A restart is due: run `openclaw gateway restart`."
Switches = Mapping[str, bool | None]  # by key in its entry of OpenClaw's configuration; None for unset
_ENTRIES = {"hook": ("hooks", "internal", "entries"), "plugin": ("plugins", "entries")}


def read_config_entry(kind: str, name: str) -> dict[str, object]:
    """The hook's or plugin's entry in OpenClaw's configuration. A skill has none."""
    return get_section(read_config(), *_ENTRIES[kind], name) if kind in _ENTRIES else {}


def read_switches(kind: str, name: str, keys: Switches) -> Switches:
    return {key: get_setting(read_config_entry(kind, name), *key.split(".")) for key in keys}


def set_switches(kind: str, name: str, switches: Switches) -> bool:
    """Whether any changed."""
    present = read_switches(kind, name, switches)
    changed = {key: value for key, value in switches.items() if value != present[key]}
    for key, value in changed.items():
        path = ".".join([*_ENTRIES[kind], name])
        if value is not None:
            run_openclaw("config", "set", f"{path}.{key}", json.dumps(value), "--strict-json")
        else:
            run_openclaw("config", "unset", path if list(read_config_entry(kind, name)) == [key] else f"{path}.{key}")
    return bool(changed)


def is_reload_automatic() -> bool:
    return bool(get_setting(read_config(), "gateway", "reload", "mode") != "off")


def require_hooks_by_name() -> None:
    """Installing a hook switches hooks on, and makes OpenClaw load only those that are named."""
    hooks = get_section(read_config(), "hooks", "internal")
    if hooks.get("enabled") is False:
        remedy = "run `openclaw config unset hooks.internal.enabled` first"
        raise LearningsError("refused", f"OpenClaw's configuration switches all hooks off; {remedy}")
    if hooks.get("enabled") and not (hooks.get("entries") or has_extra_hook_folders()):
        problem = "OpenClaw's configuration loads every hook, and installing one would switch the others off"
        remedy = "first run `openclaw hooks enable NAME` for each that you want from `openclaw hooks list`"
        raise LearningsError("refused", f"{problem}; {remedy}")


def has_extra_hook_folders() -> bool:
    return bool(get_setting(read_config(), "hooks", "internal", "load", "extraDirs"))
