"""Read and merge nested maps, as parsed from JSON or YAML, whatever shape they turn out to have."""

from typing import Any


def merge_config(base: Any, over: Any, joins_lists: bool = False) -> Any:
    """Merge nested maps. Where both have a value, `over` wins."""
    if joins_lists and isinstance(base, list) and isinstance(over, list):
        return base + over
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merge_config(base.get(key), value, joins_lists) for key, value in over.items()}


def get_setting(config: Any, *keys: str) -> Any:
    """The value under a path of keys, or None."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config


def get_section(config: Any, *keys: str) -> dict[str, Any]:
    """The map under a path of keys. Empty if it is missing or is not a map."""
    found = get_setting(config, *keys)
    return found if isinstance(found, dict) else {}


def as_strings(value: Any) -> list[str]:
    """A list's items as strings; empty for anything that is not a list."""
    return [str(each) for each in value] if isinstance(value, list) else []
