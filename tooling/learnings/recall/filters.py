"""Narrow entries by a field, as `--status pending` and `status:pending` both do."""

from collections.abc import Iterable
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.logs import vocabulary
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import simplify_name

DOCUMENT_KINDS = ("fact", "runbook")
FIELDS = ("kind", "status", "priority", "area", "key", "since")
_EXPECTED = {
    "kind": ", ".join([*vocabulary.LOG_FILES, *DOCUMENT_KINDS]),
    "status": ", ".join(dict.fromkeys(vocabulary.STATUSES + vocabulary.PROPOSAL_STATUSES)),
    "priority": ", ".join(vocabulary.PRIORITIES),
    "since": "a date such as 2026-03-02",
}


class Filter(NamedTuple):
    field: str
    value: str

    def accepts(self, entry: Entry) -> bool:
        if self.field == "since":
            return any(str(when.day) >= self.value for when in entry.times)
        if self.field in ("area", "key"):
            return simplify_name(entry.value("area" if self.field == "area" else "pattern_key") or "") == self.value
        return bool(getattr(entry, self.field) == self.value)

    @property
    def sql(self) -> str:
        return "last_day >= ?" if self.field == "since" else f"{self.field} = ?"


def read_filter(field: str, text: str) -> Filter | None:
    """None if the field is unknown, or cannot have this value."""
    value: str | None
    if field == "kind":
        kinds = (*vocabulary.LOG_FILES, *DOCUMENT_KINDS)
        value = next((kind for kind in kinds if text.lower() in (kind, kind + "s")), None)
    elif field == "status":
        value = vocabulary.read_status(text) or vocabulary.read_status(text, proposal=True)
    elif field == "priority":
        value = vocabulary.read_priority(text)
    elif field == "since":
        when = parse_when(text)
        value = str(when.day) if when else None
    else:
        value = simplify_name(text)
    return Filter(field, value) if value and field in FIELDS else None


def make_filters(**flags: str | None) -> list[Filter]:
    filters = []
    for field, value in flags.items():
        if value is not None:
            if not (found := read_filter(field, value)):
                raise BadInput("bad-filter", f"--{field} cannot be {value!r}; use {_EXPECTED.get(field, 'a word')}")
            filters.append(found)
    return filters


def select_entries(entries: Iterable[Entry], filters: list[Filter]) -> list[Entry]:
    """Proposals are left out unless a filter asks for them."""
    for kind in DOCUMENT_KINDS:
        if Filter("kind", kind) in filters:
            raise BadInput("bad-filter", f"a {kind} is no entry of a log; use `learnings {kind} list`")
    if Filter("kind", "proposal") not in filters:
        entries = (entry for entry in entries if entry.kind != "proposal")
    return [entry for entry in entries if all(condition.accepts(entry) for condition in filters)]
