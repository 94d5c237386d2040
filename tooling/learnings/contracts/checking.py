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
from learnings.base.files import read_bytes, shown_path
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import plural, shorten
from learnings.contracts.catalogue import contract_name, contract_names, schema_of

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


def violations(data: Any, contract: str | None = None) -> list[Violation]:
    """None if the document, or each in a list of them, meets the contract: by default, the one that it names."""
    name = contract_name(contract) if contract else None
    if data == []:
        return [Violation(WHOLE, "is an empty list; give at least one document")]
    placed = [([index], each) for index, each in enumerate(data)] if isinstance(data, list) else [([], data)]
    return list(dict.fromkeys(found for place, each in placed for found in _violations(each, name, place)))


def schema_violations(data: Any, schema: dict[str, Any]) -> list[Violation]:
    """The same words, for any JSON Schema."""
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(schema).iter_errors(data)
    return list(dict.fromkeys(found for error in errors for found in _explained(error, [*error.absolute_path])))


def listed(found: list[Violation], most: int = 10) -> str:
    return "; ".join([*map(str, found[:most]), *([f"and {len(found) - most} more"] if found[most:] else [])])


def read_document(path: Path) -> Any:
    try:
        data = read_bytes(path, MOST_BYTES)
    except LearningsError as error:
        cause = _TOO_LARGE if error.code == "over-limit" else error.message
        raise BadInput(error.code, f"{shown_path(path)}: {cause if path.exists() else 'no such file'}") from error
    return parse_document(data, shown_path(path))


_TOO_LARGE = f"it is over {MOST_BYTES:,} bytes; keep long material in files of its own, and name those"


def parse_document(data: bytes, origin: str) -> Any:
    if len(data) > MOST_BYTES:
        raise BadInput("over-limit", f"{origin}: {_TOO_LARGE}")
    if not (text := Source(data).text).strip():
        raise BadInput("bad-json", f"{origin}: it is empty; give one JSON object, or a list of them")
    try:
        parsed = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise BadInput("bad-json", f"{origin}:{error.lineno}:{error.colno}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-json", f"{origin}: not valid JSON ({shorten(str(error), 80)})") from error
    require_plain(parsed, origin)
    return parsed


def require_plain(value: Any, origin: str, depth: int = 0) -> None:
    """Python's reader accepts more than JSON has."""
    if depth > MOST_DEPTH:
        raise BadInput("bad-json", f"{origin}: it is nested over {MOST_DEPTH} deep; flatten it")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput("bad-json", f"{origin}: {value} is not a JSON number; give a finite one")
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        require_plain(each, origin, depth + 1)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {_shown(key)} is given twice")
        found[key] = value
    return found


def _violations(data: Any, contract: str | None, place: list[int]) -> Iterator[Violation]:
    from jsonschema import Draft202012Validator, FormatChecker

    if not isinstance(data, dict):
        yield Violation(_field(place), f"must be an object, not {_shown(data)}")
    elif not contract and data.get("schema") not in contract_names():
        yield Violation(_field([*place, "schema"]), f"must name a contract: {', '.join(contract_names())}")
    else:
        dates = FormatChecker([])
        dates.checks("date")(lambda value: _is_date(value, "date"))
        dates.checks("date-time")(lambda value: _is_date(value, "date-time"))
        for error in Draft202012Validator(schema_of(contract or data["schema"]), format_checker=dates).iter_errors(
            data
        ):
            yield from _explained(error, [*place, *error.absolute_path])


def _is_date(value: object, form: str) -> bool:
    if not isinstance(value, str):
        return True
    try:
        return bool(re.fullmatch(DATE_SHAPES[form], value) and datetime.fromisoformat(value))
    except ValueError:
        return False


def _explained(error: "ValidationError", place: list[str | int]) -> Iterator[Violation]:
    value: Any = error.instance
    schema: Any = error.schema
    if error.validator == "required":
        yield from (Violation(_field([*place, key]), "is missing") for key in schema["required"] if key not in value)
    elif error.validator == "additionalProperties":
        unused = [key for key in schema.get("properties", {}) if key not in value]
        for key in (key for key in value if key not in schema.get("properties", {})):
            close = get_close_matches(key[:100], unused, 1)
            advice = f"did you mean {close[0]}?" if close else "remove it"
            yield Violation(_field([*place, key]), f"is not in the contract ({advice})")
    else:
        yield Violation(_field(place), _demand(str(error.validator), error.validator_value, value))


def _demand(keyword: str, wanted: Any, value: Any) -> str:
    match keyword:
        case "minLength":
            return "must not be empty"
        case "maxLength":
            return f"has {len(value):,} characters, over the limit of {wanted:,}"
        case "minItems":
            return f"needs at least {plural(wanted, 'item')}"
        case "type":
            demand = " or ".join(_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted))
        case "enum":
            demand = f"one of {', '.join(map(str, wanted))}"
        case "format":
            demand = "a date such as 2026-03-02" if wanted == "date" else "a time such as 2026-03-02T08:15:00Z"
        case _:
            words = {"minimum": "at least ", "maximum": "at most ", "pattern": "of the form "}
            demand = words.get(keyword, "") + json.dumps(wanted)
    return f"must be {demand}, not {_shown(value)}"


def _field(place: Iterable[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{shorten(redact(step), 60)}" for step in place)
    return "".join(steps).removeprefix(".") or WHOLE


def _shown(value: Any) -> str:
    return shorten(redact(json.dumps(value, ensure_ascii=False)), 50)
