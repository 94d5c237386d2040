"""The contracts, each a JSON Schema in schemas/."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput
from learnings.base.text import shorten

Schema = dict[str, Any]
_FOLDER = Path(__file__).parent / "schemas"


def contract_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def contract_name(written: str) -> str:
    """`review` means `review.v1`."""
    names, name = contract_names(), written.strip().lower()
    if found := next((each for each in (name, f"{name}.v1") if each in names), None):
        return found
    close = get_close_matches(name, names, 1)
    advice = f"did you mean {close[0]}?" if close else f"the contracts are {', '.join(names)}"
    raise BadInput("unknown-contract", f"there is no contract {shorten(written, 60)!r}; {advice}")


def schema_of(contract: str) -> Schema:
    """Whole in itself: a contract that it refers to is written out."""
    schema: Schema = json.loads((_FOLDER / f"{contract_name(contract)}.json").read_bytes(), object_hook=_inlined)
    return schema


def outline(schema: Schema, indent: str = "") -> Iterator[str]:
    """A line for each field, at a fraction of the schema's tokens."""
    for name, field in schema.get("properties", {}).items():
        label = indent + name + ("" if name in schema.get("required", ()) else "?")
        yield f"{label:<22} {_shape(field)}"
        yield from outline(field.get("items", field), indent + "  ")


def _shape(field: Schema) -> str:
    if "type" not in field:
        return " | ".join(field["enum"]) if "enum" in field else json.dumps(field["const"])
    if "items" in field:
        return f"list of {_shape(field['items'])}" + (f", at least {field['minItems']}" if "minItems" in field else "")
    kinds = " or ".join([field["type"]] if isinstance(field["type"], str) else field["type"])
    limits = {"maxLength": "at most {} characters", "minimum": "from {}", "maximum": "to {}", "pattern": "matching {}"}
    details = " ".join(words.format(field[key]) for key, words in limits.items() if key in field)
    return ", ".join(filter(None, [kinds.replace("string", field.get("format", "string")), details]))


def _inlined(part: Schema) -> Schema:
    if "$ref" not in part:
        return part
    return {key: value for key, value in schema_of(part["$ref"].removesuffix(".json")).items() if key != "$schema"}
