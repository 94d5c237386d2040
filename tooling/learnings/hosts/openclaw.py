"""Where OpenClaw keeps its configuration and workspaces."""

import os
import re
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source

Config = dict[str, Any]
_DEEPEST_INCLUDE = 10


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _home() -> Path:
    return Path(_variable("OPENCLAW_HOME") or "~").expanduser()


def expanded(path: str) -> Path:
    path = re.sub(r"\$\{(\w+)\}", lambda match: os.environ.get(match[1], match[0]), path.strip())
    return _home() / path[2:] if path == "~" or path.startswith(("~/", "~\\")) else Path(path).absolute()


def state_folder() -> Path:
    if configured := _variable("OPENCLAW_STATE_DIR"):
        return expanded(configured)
    profile = _variable("OPENCLAW_PROFILE")
    return _home() / (".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}")


def use_profile(name: str) -> None:
    """As `openclaw --profile` does, for this process and the OpenClaw commands that it starts."""
    if not re.fullmatch(r"[\w-]+", name):
        raise BadInput("usage", f"{name!r} is no profile's name; use letters, digits and dashes")
    os.environ["OPENCLAW_PROFILE"] = name
    os.environ["OPENCLAW_STATE_DIR"] = str(state_folder())


def config_path() -> Path:
    configured = _variable("OPENCLAW_CONFIG_PATH")
    return expanded(configured) if configured else state_folder() / "openclaw.json"


def read_config() -> Config:
    return section(_read(config_path(), 0)) if os.path.exists(config_path()) else {}


def _read(path: Path, depth: int) -> Any:
    try:
        if depth > _DEEPEST_INCLUDE:
            raise ValueError("its $include files lead in a circle")
        text = Source(read_bytes(path, 5_000_000)).text
        parsed = _parsed(text) if text.strip() else {}
    except (ValueError, RecursionError, LearningsError) as error:
        raise BadInput("bad-config", f"cannot read OpenClaw's configuration {path}: {error}") from error
    return _with_includes(parsed, path.parent, depth)


def _parsed(text: str) -> Any:
    import json

    try:
        return json.loads(text)
    except ValueError:
        import json5  # far slower, so only for files that need it

        return json5.loads(text)


def _with_includes(value: Any, folder: Path, depth: int) -> Any:
    if not isinstance(value, dict):
        return value
    own = {key: _with_includes(each, folder, depth) for key, each in value.items() if key != "$include"}
    names, result = value.get("$include", []), None
    for name in names if isinstance(names, list) else [names]:
        result = merged(result, _read(folder / str(name), depth + 1))
    return merged(result, own) if own or result is None else result


def merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merged(base.get(key), value) for key, value in over.items()}


def setting(config: Any, *keys: str) -> Any:
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config


def section(config: Any, *keys: str) -> Config:
    return found if isinstance(found := setting(config, *keys), dict) else {}


def agents(config: Config) -> dict[str, Config]:
    """Older configurations have a list where newer ones have a map."""
    older = setting(config, "agents", "list")
    listed = {str(section(each).get("id", "main")): each for each in older} if isinstance(older, list) else {}
    return {name.lower(): section(each) for name, each in (section(config, "agents", "entries") or listed).items()} or {
        "main": {}
    }


def agent_workspaces(config: Config) -> dict[str, Path]:
    """Each agent's workspace, the default agent's first."""
    roster, shared = agents(config), str(setting(config, "agents", "defaults", "workspace") or "")
    marked = [name for name, agent in roster.items() if agent.get("default") or len(roster) == 1]
    first = [*marked, str(setting(config, "agents", "defaults", "systemAgent", "agentId")), "main"]
    found = {}
    for name in dict.fromkeys([*(name for name in first if name in roster), *roster]):
        if written := roster[name].get("workspace"):
            found[name] = expanded(str(written))
        elif name in marked[:1]:
            inherited = shared or _variable("OPENCLAW_WORKSPACE_DIR")
            found[name] = expanded(inherited) if inherited else state_folder() / "workspace"
        else:
            found[name] = expanded(shared) / name if shared else state_folder() / f"workspace-{name}"
    return found


def default_workspace() -> Path:
    return next(iter(agent_workspaces(read_config()).values()))


def workspace_of(agent: str) -> Path:
    known = agent_workspaces(read_config())
    if agent.lower() not in known:
        raise BadInput("unknown-agent", f"{config_path()} has no agent {agent!r}; its agents are {', '.join(known)}")
    return known[agent.lower()]


def agent_of(config: Config, workspace: Path) -> str | None:
    found = agent_workspaces(config).items()
    return next((name for name, folder in found if os.path.realpath(folder) == os.path.realpath(workspace)), None)


def agent_settings(config: Config, workspace: Path) -> Config:
    """The defaults and the shared tool settings, under those of this workspace's agent."""
    shared = section(config, "agents", "defaults") | {"tools": section(config, "tools")}
    return section(merged(shared, agents(config).get(agent_of(config, workspace) or "", {})))
