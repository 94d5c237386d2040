"""The optional learnings.yaml of a workspace."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source

FILE_NAME = "learnings.yaml"


class Thresholds(NamedTuple):
    occurrences: int = 3
    tasks: int = 2
    stale_days: int = 30
    archive_days: int = 30


class Limits(NamedTuple):
    file_bytes: int = 32_000_000
    line_length: int = 200_000
    entries: int = 50_000


class Ignore(NamedTuple):
    files: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()


class Handoffs(NamedTuple):
    summary_tokens: int = 300


class Guard(NamedTuple):
    protected: tuple[str, ...] = (".github/workflows/", "**/*.lock", "**/package-lock.json", "db/migrations/")


class Runner(NamedTuple):
    executors: Mapping[str, Any] = {}
    aliases: Mapping[str, Any] = {}
    agents: Mapping[str, Any] = {}
    gates: Mapping[str, Any] = {}
    environment: tuple[str, ...] = ()


class Knowledge(NamedTuple):
    index_tokens: int = 4_000


class Observe(NamedTuple):
    enabled: bool = False
    failures: int = 2
    uses: int = 5
    success_percent: int = 70
    expire_days: int = 30


class Forge(NamedTuple):
    trial_seconds: int = 10


class Settings(NamedTuple):
    thresholds: Thresholds = Thresholds()
    limits: Limits = Limits()
    ignore: Ignore = Ignore()
    targets: tuple[str, ...] = ()
    observe: Observe = Observe()
    knowledge: Knowledge = Knowledge()
    handoffs: Handoffs = Handoffs()
    runner: Runner = Runner()
    guard: Guard = Guard()
    forge: Forge = Forge()


def load_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not os.path.lexists(path):
        return Settings()
    try:
        # Editors indent with tabs, and web pages with no-break spaces. YAML allows neither.
        text = Source(read_bytes(path, 1_000_000)).text.replace("\xa0", " ").expandtabs(2)
        settings: Settings = _checked(parse_yaml(text), Settings(), "")
    except LearningsError as error:
        raise BadInput("bad-settings", f"{path}: {error.message}") from error
    return settings


def parse_yaml(text: str) -> Any:
    import yaml

    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent):  # a few nested aliases can expand to gigabytes
                raise BadInput("bad-yaml", "YAML aliases (*name) are not supported; write the value out")
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise BadInput("bad-yaml", f"{line}not valid YAML ({error.problem})") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput("bad-yaml", f"not valid YAML ({error})") from error


def _checked(value: Any, default: Any, name: str) -> Any:
    """Give the value the shape of its default, or say how it differs."""
    if value is None:
        return default
    if hasattr(default, "_fields"):
        return _checked_section(value, default, name)
    if isinstance(default, dict):  # the user chooses its keys, and the part that reads it checks its values
        if isinstance(value, dict):
            return {str(key): item for key, item in value.items()}
        raise BadInput("bad-settings", f"{name} must hold `name: value` lines")
    if isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(items)
        raise BadInput("bad-settings", f"{name} must be a list of names")
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        raise BadInput("bad-settings", f"{name} must be true or false, not {value!r}")
    if isinstance(value, bool) or not str(value).isdecimal() or int(value) < 1:
        raise BadInput("bad-settings", f"{name} must be a whole number above 0, not {value!r}")
    return int(value)


def _checked_section(value: Any, default: Any, name: str) -> Any:
    known = ", ".join(default._fields)
    if not isinstance(value, dict):
        raise BadInput("bad-settings", f"{name or 'the file'} must hold `key: value` lines, with the keys {known}")
    changes = {}
    for written, item in value.items():
        key, full_name = str(written).replace("-", "_"), f"{name}.{written}".lstrip(".")
        if key not in default._fields:
            raise BadInput("bad-settings", f"unknown setting {full_name}; the settings there are {known}")
        changes[key] = _checked(item, getattr(default, key), full_name)
    return default._replace(**changes)
