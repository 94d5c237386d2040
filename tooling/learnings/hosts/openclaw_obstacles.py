"""What keeps a boot file out of OpenClaw's prompt, and the commands that change its settings."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from learnings.base.nested import get_section, get_setting
from learnings.base.screen import quote_word
from learnings.hosts.host import Obstacle
from learnings.hosts.openclaw import OpenClaw
from learnings.hosts.openclaw_config import read_agents

_REJECTS_EVERY_LINK = (2026, 9)  # of earlier versions we assume only that a link may not leave the workspace


def list_link_obstacles(host: OpenClaw, name: str) -> Iterator[Obstacle]:
    path = host.root / name
    fix = f"replace {name} with a plain copy of its text"
    if os.path.islink(path):
        is_inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(host.root))
        if not is_inside or host.is_at_least(_REJECTS_EVERY_LINK):
            yield Obstacle("which OpenClaw does not load, because it is a symbolic link", fix)
    elif os.path.isfile(path) and path.stat().st_nlink > 1:
        yield Obstacle("which OpenClaw does not load, because it has a second name (a hard link)", fix)


def list_setting_obstacles(host: OpenClaw, name: str) -> Iterator[Obstacle]:
    if host.settings.get("contextInjection") == "never":
        fix = format_agent_change(host, "contextInjection", "always")
        yield Obstacle('which OpenClaw does not load, because contextInjection is "never"', fix)
    if name != "HEARTBEAT.md" and _has_light_heartbeats(host):
        fix = format_agent_change(host, "heartbeat.lightContext", False)
        yield Obstacle("which is not loaded in heartbeats, because heartbeat.lightContext is on", fix, ("heartbeats",))


def _has_light_heartbeats(host: OpenClaw) -> bool:
    heartbeat = get_section(host.settings, "heartbeat")
    if not heartbeat.get("lightContext") or re.fullmatch(r"0+[a-z]*", str(heartbeat.get("every"))):
        return False
    # Once some agents have a heartbeat block of their own, only those run heartbeats.
    chosen = [name for name, agent in read_agents(host.config).items() if "heartbeat" in agent]
    if not chosen and heartbeat.get("agentId"):
        chosen = [str(heartbeat["agentId"]).lower()]
    return not chosen or host.agent in chosen


def format_change(key: str, value: object) -> str:
    """The command that sets a key in the configuration of the profile in use."""
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    start = ["openclaw", "--profile", profile] if profile else ["openclaw"]
    written = value if isinstance(value, str) else json.dumps(value)
    return " ".join(map(quote_word, [*start, "config", "set", key, written]))


def format_agent_change(host: OpenClaw, key: str, value: object, shared_under: str = "agents.defaults.") -> str:
    """Set the key where this agent takes it from: a change of the shared value would not override its own."""
    agents = read_agents(host.config)
    name = host.agent or ""
    if get_setting(agents.get(name), *key.split(".")) is None:
        return format_change(shared_under + key, value)
    for written in get_section(host.config, "agents", "entries"):
        if written.lower() == name:
            return format_change(f"agents.entries.{written}.{key}", value)
    return format_change(f"agents.list[{list(agents).index(name)}].{key}", value)
