"""Where Hermes keeps its configuration, and which version is installed."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.nested import get_section, get_setting
from learnings.base.screen import quote_word
from learnings.base.source import Source
from learnings.hosts.openclaw_config import Config

MOUNT_SETTING = "docker_mount_cwd_to_workspace"


def _find_usual_home() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "hermes"
    return Path.home() / ".hermes"


def find_hermes_home() -> Path:
    """The folder of the profile in use, which `hermes profile use` may have changed."""
    home = expand_path(os.environ.get("HERMES_HOME", "").strip() or str(_find_usual_home())).absolute()
    profile = read_text_or_nothing(home / "active_profile").strip()
    return home if profile in ("", "default") else home / "profiles" / profile


def list_other_profiles() -> list[tuple[str, str]]:
    if os.environ.get("HERMES_HOME", "").strip():
        return []
    return [("HERMES_HOME", str(path.parent)) for path in sorted(_find_usual_home().glob("profiles/*/config.yaml"))]


def format_change(key: str, value: str) -> str:
    """The command that sets a key in the configuration of the profile in use."""
    home = find_hermes_home()
    profile = ["--profile", home.name] if home.parent.name == "profiles" else []
    return " ".join(map(quote_word, ["hermes", *profile, "config", "set", key, value]))


def expand_path(path: str) -> Path:
    return Path(os.path.expanduser(os.path.expandvars(path)))


def read_text_or_nothing(path: Path) -> str:
    try:
        return Source(read_bytes(path, 5_000_000)).text
    except LearningsError:
        return ""


def read_config() -> Config:
    path = find_hermes_home() / "config.yaml"
    if not os.path.exists(path):
        return {}
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # the stock file is long
    try:
        return get_section(yaml.load(Source(read_bytes(path, 5_000_000)).text, loader))
    except (yaml.YAMLError, ValueError, LearningsError) as error:
        cause = " ".join(str(error).split())
        raise BadInput("bad-config", f"cannot read Hermes's configuration {path}: {cause}") from error


def get_names(config: Config, *keys: str) -> list[str]:
    """A setting that is a list of texts, or a single one."""
    found = get_setting(config, *keys) or []
    return [str(name).strip() for name in (found if isinstance(found, list) else [found]) if name]


def find_configured_workspace(config: Config) -> Path | None:
    """The folder of this machine that the gateway is told to work in."""
    terminal = get_section(config, "terminal")
    folder = expand_path(str(terminal.get("cwd") or "."))  # ".", "auto" and "cwd" all mean unset
    return folder if folder.is_absolute() and works_on_this_machine(config) else None


def works_on_this_machine(config: Config) -> bool:
    """Whether the agent's commands start in a folder of this machine."""
    is_mounted = str(get_setting(config, "terminal", MOUNT_SETTING)).lower() in ("true", "1", "yes")
    return get_backend(config) == "local" or (get_backend(config) == "docker" and is_mounted)


def get_backend(config: Config) -> str:
    return str(get_setting(config, "terminal", "backend") or "local")


def read_version() -> str | None:
    """That of the package behind the `hermes` command, else the one that last looked for an update."""
    import json
    import shutil

    if command := shutil.which("hermes"):
        environment = Path(os.path.realpath(command)).parent.parent
        for packages in ("lib/python*/site-packages", "Lib/site-packages"):
            for found in environment.glob(f"{packages}/hermes_agent-*.dist-info"):
                return found.stem.removeprefix("hermes_agent-")
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(read_text_or_nothing(find_hermes_home() / ".update_check"))["ver"])
    return None
