"""The optional learnings.yaml of a workspace."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.encodings import validate_encoding
from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source

FILE_NAME = "learnings.yaml"
ENDLESS = 10**12  # a larger setting means the same, and would overflow a float or SQLite
_OVERLONG_NUMBER = r"[-+]?\d[\da-fA-Fx_:]{2000,}"  # Python cannot print the largest of these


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
    sources: tuple[str, ...] = ()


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
    encoding: str = ""  # of the lines in the logs that are not Unicode


def load_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not os.path.lexists(path):
        return Settings()
    try:
        # Editors indent with tabs, and web pages with no-break spaces. YAML allows neither.
        text = Source(read_bytes(path, 1_000_000)).text.replace("\xa0", " ").expandtabs(2)
        settings: Settings = _validate_setting(parse_yaml(text), Settings(), "")
    except LearningsError as error:
        raise BadInput("bad-settings", f"{path}: {error.message}") from error
    return settings


def parse_yaml(text: str) -> Any:
    import yaml

    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent):  # a few nested aliases can expand to gigabytes
                raise BadInput("bad-yaml", "YAML aliases (*name) are not supported; write the value out")
            if isinstance(event, yaml.ScalarEvent) and re.fullmatch(_OVERLONG_NUMBER, event.value) and not event.style:
                raise BadInput("bad-yaml", f"a number of {len(event.value):,} digits is too long; shorten it")
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise BadInput("bad-yaml", f"{line}not valid YAML ({error.problem})") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput("bad-yaml", f"not valid YAML ({error})") from error


def _validate_setting(value: Any, default: Any, name: str) -> Any:
    """Return the value as the type of its default, or raise an error that says what the setting takes."""
    if value is None:
        return default
    if name == "encoding":
        return validate_encoding(str(value))
    if hasattr(default, "_fields"):
        return _validate_section(value, default, name)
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
    return _validate_number(value, name)


def _validate_number(value: Any, name: str) -> int:
    if isinstance(value, bool) or not str(value).isdecimal() or float(str(value)) < 1:
        raise BadInput("bad-settings", f"{name} must be a whole number above 0, not {value!r}")
    return int(min(float(str(value)), ENDLESS))


def _validate_section(value: Any, default: Any, name: str) -> Any:
    known = ", ".join(default._fields)
    if not isinstance(value, dict):
        raise BadInput("bad-settings", f"{name or 'the file'} must hold `key: value` lines, with the keys {known}")
    changes = {}
    for written, item in value.items():
        key = str(written).replace("-", "_")
        full_name = f"{name}.{written}".lstrip(".")
        if key not in default._fields:
            raise BadInput("bad-settings", f"unknown setting {full_name}; the settings there are {known}")
        changes[key] = _validate_setting(item, getattr(default, key), full_name)
    return default._replace(**changes)
