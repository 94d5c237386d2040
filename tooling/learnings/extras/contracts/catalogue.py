"""The contracts, each a JSON Schema in schemas/."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput
from learnings.base.text import shorten_text

Schema = dict[str, Any]
_FOLDER = Path(__file__).parent / "schemas"


def list_contracts() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def resolve_contract(written: str) -> str:
    """The contract's full name, as `review.v1` for `review`. Raises if there is no such contract."""
    names = list_contracts()
    name = written.strip().lower()
    if found := next((each for each in (name, f"{name}.v1") if each in names), None):
        return found
    close = get_close_matches(name, names, 1)
    advice = f"did you mean {close[0]}?" if close else f"the contracts are {', '.join(names)}"
    raise BadInput("unknown-contract", f"there is no contract {shorten_text(written, 60)!r}; {advice}")


def load_schema(contract: str) -> Schema:
    """The contract's JSON Schema, with any contract that it refers to written out."""
    schema: Schema = json.loads(
        (_FOLDER / f"{resolve_contract(contract)}.json").read_bytes(), object_hook=_inline_reference
    )
    return schema


def outline_schema(schema: Schema, indent: str = "") -> Iterator[str]:
    """A line for each field, at a fraction of the schema's tokens."""
    for name, field in schema.get("properties", {}).items():
        label = indent + name + ("" if name in schema.get("required", ()) else "?")
        yield f"{label:<22} {_describe_field(field)}"
        yield from outline_schema(field.get("items", field), indent + "  ")


def _describe_field(field: Schema) -> str:
    if "type" not in field:
        return " | ".join(field["enum"]) if "enum" in field else json.dumps(field["const"])
    if "items" in field:
        return f"list of {_describe_field(field['items'])}" + (
            f", at least {field['minItems']}" if "minItems" in field else ""
        )
    kinds = " or ".join([field["type"]] if isinstance(field["type"], str) else field["type"])
    limits = {"maxLength": "at most {} characters", "minimum": "from {}", "maximum": "to {}", "pattern": "matching {}"}
    details = " ".join(words.format(field[key]) for key, words in limits.items() if key in field)
    return ", ".join(filter(None, [kinds.replace("string", field.get("format", "string")), details]))


def _inline_reference(part: Schema) -> Schema:
    if "$ref" not in part:
        return part
    return {key: value for key, value in load_schema(part["$ref"].removesuffix(".json")).items() if key != "$schema"}
