"""Where OpenClaw keeps its configuration and workspaces."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.nested import get_section, get_setting, merge_config
from learnings.base.source import Source

Config = dict[str, Any]
_DEEPEST_INCLUDE = 10
_CONFIG_NAMES = ("openclaw.json", "clawdbot.json")
_DOTENV_LINE = r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*(?:=|: )[ \t]*(?:(["'`])([\s\S]*?)\2|([^#\n]*))"""


def _read_variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _find_home() -> Path:
    return Path(_read_variable("OPENCLAW_HOME") or "~").expanduser()


def _expand_home(path: str) -> Path:
    if path == "~" or path.startswith(("~/", "~\\")):
        return _find_home() / path[2:]
    return Path(path).absolute()


def expand_path(path: str) -> Path:
    """A path from the configuration, with `${NAME}` and `~` expanded as OpenClaw does. `$${NAME}` escapes a name."""

    def substitute(match: re.Match[str]) -> str:
        is_escaped, name = match.groups()
        return match[0][1:] if is_escaped else read_variables(read_config()).get(name) or match[0]

    return _expand_home(re.sub(r"(\$)?\$\{(\w+)\}", substitute, path).strip())


def read_variables(config: Config) -> dict[str, str]:
    """OpenClaw's environment: that of the process, over its .env file, over the configuration's `env` block."""
    block = get_section(config, "env", "vars") | get_section(config, "env")
    variables = {name: value for name, value in block.items() if isinstance(value, str)}
    with suppress(LearningsError):
        text = Source(read_bytes(find_openclaw_folder() / ".env")).text
        variables |= {name: quoted or bare.strip() for name, _, quoted, bare in re.findall(_DOTENV_LINE, text)}
    return variables | {name: value for name, value in os.environ.items() if value}


def list_state_folders() -> list[Path]:
    """Where OpenClaw looks for its state. It takes the first that exists."""
    if configured := _read_variable("OPENCLAW_STATE_DIR"):
        return [_expand_home(configured)]
    profile = _read_variable("OPENCLAW_PROFILE")
    if profile.lower() not in ("", "default"):
        return [_find_home() / f".openclaw-{profile}"]
    return [_find_home() / ".openclaw", _find_home() / ".clawdbot"]


def _choose_existing(paths: list[Path]) -> Path:
    return next(filter(os.path.exists, paths), paths[0])


def find_openclaw_folder() -> Path:
    return _choose_existing(list_state_folders())


def use_profile(name: str) -> None:
    """As `openclaw --profile` does, for this process and the OpenClaw commands that it starts."""
    if not re.fullmatch(r"[\w-]+", name):
        raise BadInput("usage", f"{name!r} is no profile's name; use letters, digits and dashes")
    os.environ["OPENCLAW_PROFILE"] = name
    os.environ["OPENCLAW_STATE_DIR"] = str(find_openclaw_folder())


def list_other_profiles() -> list[tuple[str, str]]:
    if any(map(_read_variable, ("OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"))):
        return []
    folders = sorted(path.parent for path in _find_home().glob(f".openclaw-*/{_CONFIG_NAMES[0]}"))
    return [("OPENCLAW_PROFILE", path.name.partition("-")[2]) for path in folders]


def find_config_path() -> Path:
    if configured := _read_variable("OPENCLAW_CONFIG_PATH"):
        return _expand_home(configured)
    folders = [find_openclaw_folder(), *list_state_folders()]
    return _choose_existing([folder / name for folder in folders for name in _CONFIG_NAMES])


def read_config() -> Config:
    return get_section(_read_config_file(find_config_path(), 0)) if os.path.exists(find_config_path()) else {}


def _read_config_file(path: Path, depth: int) -> Any:
    try:
        if depth > _DEEPEST_INCLUDE:
            raise ValueError("its $include files lead in a circle")
        text = Source(read_bytes(path, 5_000_000)).text
        parsed = _parse_json5(text) if text.strip() else {}
    except (ValueError, RecursionError, LearningsError) as error:
        raise BadInput("bad-config", f"cannot read OpenClaw's configuration {path}: {error}") from error
    return _resolve_includes(parsed, path.parent, depth)


def _parse_json5(text: str) -> Any:
    import json

    try:
        return json.loads(text)
    except ValueError:
        import json5  # far slower, so only for files that need it

        return json5.loads(text)


def _resolve_includes(value: Any, folder: Path, depth: int) -> Any:
    """Replace each `$include` by what its files hold. The keys beside it override theirs, and lists are joined."""
    if isinstance(value, list):
        return [_resolve_includes(item, folder, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolve_includes(item, folder, depth) for key, item in value.items() if key != "$include"}
    names = value.get("$include", [])
    if not isinstance(names, list):
        names = [names]
    included = None
    for name in names:
        included = merge_config(included, _read_config_file(folder / str(name), depth + 1), joins_lists=True)
    return merge_config(included, own, joins_lists=True) if own or included is None else included


def read_agents(config: Config) -> dict[str, Config]:
    """Each agent's own settings, by its name in lower case. If none is configured, there is only "main"."""
    by_name = get_section(config, "agents", "entries")
    older = get_setting(config, "agents", "list")  # older configurations have a list instead of the map
    if not by_name and isinstance(older, list):
        by_name = {str(get_section(agent).get("id", "main")): agent for agent in older}
    if not by_name:
        return {"main": {}}
    return {name.lower(): get_section(agent) for name, agent in by_name.items()}


def find_agent_workspaces(config: Config) -> dict[str, Path]:
    """Each agent's workspace, the default agent's first."""
    roster = read_agents(config)
    shared = str(get_setting(config, "agents", "defaults", "workspace") or "")
    marked = [name for name, agent in roster.items() if agent.get("default") or len(roster) == 1]
    if not marked and not get_section(config, "agents", "entries") and not get_setting(config, "agents", "ownership"):
        marked = list(roster)  # the first of a list is its default
    system_agent = str(get_setting(config, "agents", "defaults", "systemAgent", "agentId"))
    first = [name for name in (*marked, system_agent, "main") if name in roster]
    found = {}
    for name in dict.fromkeys([*first, *roster]):
        if written := roster[name].get("workspace"):
            found[name] = expand_path(str(written))
        elif name in marked[:1]:
            inherited = shared or read_variables(config).get("OPENCLAW_WORKSPACE_DIR", "").strip()
            found[name] = expand_path(inherited) if inherited else find_openclaw_folder() / "workspace"
        else:
            found[name] = expand_path(shared) / name if shared else find_openclaw_folder() / f"workspace-{name}"
    return found


def find_default_workspace() -> Path:
    return _require_expanded(next(iter(find_agent_workspaces(read_config()).values())))


def find_agent_workspace(agent: str) -> Path:
    known = find_agent_workspaces(read_config())
    if agent.lower() not in known:
        raise BadInput(
            "unknown-agent", f"{find_config_path()} has no agent {agent!r}; its agents are {', '.join(known)}"
        )
    return _require_expanded(known[agent.lower()])


def _require_expanded(workspace: Path) -> Path:
    """The gateway may have a variable that this shell lacks."""
    if (unset := re.search(r"\$\{(\w+)\}", str(workspace))) and not workspace.is_dir():
        problem = f"the workspace in {find_config_path()} depends on {unset[1]}, which is not set here"
        raise BadInput("no-workspace", f"{problem}; set it, or name the workspace with -w")
    return workspace


def find_workspace_agent(config: Config, workspace: Path) -> str | None:
    """The name of the first agent that works in this workspace, or None."""
    found = find_agent_workspaces(config).items()
    return next((name for name, folder in found if os.path.realpath(folder) == os.path.realpath(workspace)), None)


def read_agent_settings(config: Config, workspace: Path) -> Config:
    """The settings of this workspace's agent, merged over the defaults and the shared tool settings."""
    shared = get_section(config, "agents", "defaults") | {"tools": get_section(config, "tools")}
    own = read_agents(config).get(find_workspace_agent(config, workspace) or "", {})
    return get_section(merge_config(shared, own))


def read_installed_version() -> str | None:
    """From the package.json of the `openclaw` command. Starting the command would take seconds."""
    import shutil

    command = shutil.which(os.environ.get("OPENCLAW_BIN") or "openclaw")
    if not command:
        return None
    real = Path(os.path.realpath(command))
    # On Windows, npm puts a script beside node_modules in place of a link.
    for folder in (*real.parents[:2], real.parent / "node_modules/openclaw"):
        with suppress(LearningsError):
            package = get_section(_read_config_file(folder / "package.json", 0))
            if package.get("name") == "openclaw":
                return _as_version(package.get("version"))
    return None


def read_last_used_version() -> str | None:
    """The version that last wrote the configuration."""
    try:
        return _as_version(get_setting(read_config(), "meta", "lastTouchedVersion"))
    except LearningsError:
        return None


def _as_version(value: Any) -> str | None:
    return value if isinstance(value, str) and re.match(r"\d{4}\.\d", value) else None
