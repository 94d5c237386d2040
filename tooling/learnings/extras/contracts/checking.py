"""Read a JSON document, and say which of its fields break a contract."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path, read_bytes
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import format_count, shorten_text
from learnings.extras.contracts.catalogue import list_contracts, load_schema, resolve_contract

if TYPE_CHECKING:
    from jsonschema import ValidationError

MOST_BYTES = 2_000_000
MOST_DEPTH = 40
WHOLE = "(document)"
DATE_SHAPES = {"date": r"\d{4}-\d\d-\d\d", "date-time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)"}
_TYPES = {"string": "text", "array": "a list", "object": "an object", "integer": "a whole number", "number": "a number"}
_TYPES |= {"boolean": "true or false", "null": "null"}


class Violation(NamedTuple):
    field: str  # such as findings[0].severity
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


def find_violations(data: Any, contract: str | None = None) -> list[Violation]:
    """How the document, or each in a list of them, breaks the contract: by default, the one that it names."""
    name = resolve_contract(contract) if contract else None
    if data == []:
        return [Violation(WHOLE, "is an empty list; give at least one document")]
    if isinstance(data, list):
        found = [fault for index, document in enumerate(data) for fault in _check_document(document, name, [index])]
    else:
        found = list(_check_document(data, name, []))
    return list(dict.fromkeys(found))


def find_schema_violations(data: Any, schema: dict[str, Any]) -> list[Violation]:
    """How the data breaks any JSON Schema, in the words that are used for contracts."""
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(schema).iter_errors(data)
    return list(dict.fromkeys(found for error in errors for found in _explain_error(error, [*error.absolute_path])))


def format_violations(found: list[Violation], most: int = 10) -> str:
    texts = [str(violation) for violation in found[:most]]
    if len(found) > most:
        texts.append(f"and {len(found) - most} more")
    return "; ".join(texts)


def read_document(path: Path) -> Any:
    try:
        data = read_bytes(path, MOST_BYTES)
    except LearningsError as error:
        cause = _TOO_LARGE if error.code == "over-limit" else error.message
        raise BadInput(error.code, f"{format_path(path)}: {cause if path.exists() else 'no such file'}") from error
    return parse_document(data, format_path(path))


_TOO_LARGE = f"it is over {MOST_BYTES:,} bytes; keep long material in files of its own, and name those"


def parse_document(data: bytes, origin: str) -> Any:
    if len(data) > MOST_BYTES:
        raise BadInput("over-limit", f"{origin}: {_TOO_LARGE}")
    text = Source(data).text
    if not text.strip():
        raise BadInput("bad-json", f"{origin}: it is empty; give one JSON object, or a list of them")
    try:
        parsed = json.loads(text, object_pairs_hook=_refuse_repeated_keys)
    except json.JSONDecodeError as error:
        raise BadInput("bad-json", f"{origin}:{error.lineno}:{error.colno}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-json", f"{origin}: not valid JSON ({shorten_text(str(error), 80)})") from error
    require_plain(parsed, origin)
    return parsed


def require_plain(value: Any, origin: str, depth: int = 0) -> None:
    """Refuse NaN, infinity and very deep nesting, all of which Python's JSON reader accepts."""
    if depth > MOST_DEPTH:
        raise BadInput("bad-json", f"{origin}: it is nested over {MOST_DEPTH} deep; flatten it")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput("bad-json", f"{origin}: {value} is not a JSON number; give a finite one")
    if isinstance(value, dict | list):
        children = value.values() if isinstance(value, dict) else value
        for child in children:
            require_plain(child, origin, depth + 1)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {_format_value(key)} is given twice")
        found[key] = value
    return found


def _check_document(data: Any, contract: str | None, place: list[int]) -> Iterator[Violation]:
    from jsonschema import Draft202012Validator, FormatChecker

    if not isinstance(data, dict):
        yield Violation(_format_place(place), f"must be an object, not {_format_value(data)}")
    elif not contract and data.get("schema") not in list_contracts():
        yield Violation(_format_place([*place, "schema"]), f"must name a contract: {', '.join(list_contracts())}")
    else:
        dates = FormatChecker([])
        dates.checks("date")(lambda value: _is_date(value, "date"))
        dates.checks("date-time")(lambda value: _is_date(value, "date-time"))
        validator = Draft202012Validator(load_schema(contract or data["schema"]), format_checker=dates)
        for error in validator.iter_errors(data):
            yield from _explain_error(error, [*place, *error.absolute_path])


def _is_date(value: object, form: str) -> bool:
    if not isinstance(value, str):
        return True
    try:
        return bool(re.fullmatch(DATE_SHAPES[form], value) and datetime.fromisoformat(value))
    except ValueError:
        return False


def _explain_error(error: "ValidationError", place: list[str | int]) -> Iterator[Violation]:
    value: Any = error.instance
    schema: Any = error.schema
    if error.validator == "required":
        yield from (
            Violation(_format_place([*place, key]), "is missing") for key in schema["required"] if key not in value
        )
    elif error.validator == "additionalProperties":
        unused = [key for key in schema.get("properties", {}) if key not in value]
        for key in (key for key in value if key not in schema.get("properties", {})):
            close = get_close_matches(key[:100], unused, 1)
            advice = f"did you mean {close[0]}?" if close else "remove it"
            yield Violation(_format_place([*place, key]), f"is not in the contract ({advice})")
    else:
        yield Violation(_format_place(place), _describe_demand(str(error.validator), error.validator_value, value))


def _describe_demand(keyword: str, wanted: Any, value: Any) -> str:
    match keyword:
        case "minLength":
            return "must not be empty"
        case "maxLength":
            return f"has {len(value):,} characters, over the limit of {wanted:,}"
        case "minItems":
            return f"needs at least {format_count(wanted, 'item')}"
        case "type":
            demand = " or ".join(_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted))
        case "enum":
            demand = f"one of {', '.join(map(str, wanted))}"
        case "format":
            demand = "a date such as 2026-03-02" if wanted == "date" else "a time such as 2026-03-02T08:15:00Z"
        case _:
            words = {"minimum": "at least ", "maximum": "at most ", "pattern": "of the form "}
            demand = words.get(keyword, "") + json.dumps(wanted)
    return f"must be {demand}, not {_format_value(value)}"


def _format_place(place: Iterable[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{shorten_text(redact(step), 60)}" for step in place)
    return "".join(steps).removeprefix(".") or WHOLE


def _format_value(value: Any) -> str:
    return shorten_text(redact(json.dumps(value, ensure_ascii=False)), 50)
