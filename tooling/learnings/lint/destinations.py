"""Where entries say that their rules went."""

import re
from collections.abc import Iterator, Sequence

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook


def find_entries_targeting(book: Logbook, names: Sequence[str], unless: str = "") -> Iterator[tuple[Entry, int, str]]:
    """Yield each entry whose rule went, or would go, to one of these files, with the line that says so and the file.

    A field that also holds the text `unless` is passed over.
    """
    mentions = {name: re.compile(rf"(?i)(?<![A-Za-z0-9_-]){re.escape(name)}") for name in names}
    for entry in book.find_entries("targeting", _may_name_target):
        for field in filter(None, map(entry.field, _list_target_keys(entry))):
            files = [name for name, mention in mentions.items() if mention.search(field.value)]
            if files and not (unless and unless in field.value):
                yield entry, entry.line_of(field), files[0]
                break


def _may_name_target(entry: Entry) -> bool:
    return any(map(entry.field, _list_target_keys(entry)))


def _list_target_keys(entry: Entry) -> list[str]:
    """The keys of the fields that may name the file of the entry's rule."""
    if entry.kind == "proposal":
        return ["target"] if entry.status in ("pending", "applied") else []
    return ["promoted", "status"] if entry.status == "promoted" else ["promoted"]
