"""Give entries new IDs, and keep the links to them right."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count

from learnings.base.source import Edit
from learnings.logs.dates import date_in_id
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import LINK_FIELDS
from learnings.record.compose import new_id


def id_for(book: Logbook, entry: Entry, taken: set[str]) -> str:
    """Drawn from the entry's text: a dry run shows the real ID, and two machines choose the same one."""
    when = date_in_id(entry.id or "") or entry.logged
    seeds = (hashlib.sha256(f"{entry.ref}{attempt}".encode()).digest() for attempt in count())
    while True:
        if when:
            identifier = new_id(book, entry.prefix, when, lambda: next(seeds))
        else:  # an undated entry must not be given a date
            identifier = f"{entry.id}-{next(seeds).hex()[:3].upper()}"
        if identifier not in taken and not book.named(identifier):
            taken.add(identifier)
            return identifier


def renaming(entry: Entry, identifier: str) -> Edit:
    assert entry.id
    start = entry.start + entry.first_line.upper().index(entry.id.upper())
    return Edit(start, start + len(entry.id), identifier)


def relinking(entry: Entry, names: dict[str, str]) -> Iterator[Edit]:
    """Replace names in the entry's link fields and evidence."""
    cited = {name for key in LINK_FIELDS for name in entry.links(key)} | set(entry.evidence)
    for name in cited & names.keys():
        for match in re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])").finditer(entry.prose, len(entry.first_line)):
            yield Edit(entry.start + match.start(), entry.start + match.end(), names[name])
