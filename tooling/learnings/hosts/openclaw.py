"""Where OpenClaw keeps its configuration and workspaces."""

import os
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source


def _home() -> Path:
    return Path(os.environ.get("OPENCLAW_HOME") or "~").expanduser()


def _expanded(path: str) -> Path:
    path = os.path.expandvars(path)
    return _home() / path[2:] if path.startswith(("~/", "~\\")) else Path(path)


def state_folder() -> Path:
    if configured := os.environ.get("OPENCLAW_STATE_DIR"):
        return _expanded(configured)
    profile = os.environ.get("OPENCLAW_PROFILE", "")
    return _home() / (".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}")


def read_config() -> dict[str, Any]:
    configured = os.environ.get("OPENCLAW_CONFIG_PATH")
    path = _expanded(configured) if configured else state_folder() / "openclaw.json"
    if not os.path.exists(path):
        return {}
    try:
        config = _parsed(Source(read_bytes(path, 5_000_000)).text)
    except (ValueError, LearningsError) as error:
        raise BadInput("bad-config", f"cannot read OpenClaw's configuration {path}: {error}") from error
    return config if isinstance(config, dict) else {}


def _parsed(text: str) -> Any:
    import json

    try:
        return json.loads(text)
    except ValueError:
        import json5  # far slower, so only for files that need it

        return json5.loads(text)


def section(config: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config if isinstance(config, dict) else {}


def agent_workspaces(config: dict[str, Any]) -> dict[str, Path]:
    """Each agent's workspace, the default agent's first."""
    agents = {name: section(agent) for name, agent in section(config, "agents", "entries").items()} or {"main": {}}
    default = next((name for name, agent in agents.items() if agent.get("default")), next(iter(agents)))
    shared = section(config, "agents", "defaults").get("workspace") or os.environ.get("OPENCLAW_WORKSPACE_DIR")
    found = {}
    for name in sorted(agents, key=lambda name: name != default):
        if written := agents[name].get("workspace") or (shared if name == default else None):
            found[name] = _expanded(str(written))
        else:
            found[name] = state_folder() / ("workspace" if name == default else f"workspace-{name}")
    return found


def default_workspace() -> Path:
    return next(iter(agent_workspaces(read_config()).values()))
