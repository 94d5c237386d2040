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
    # A link may hold the ID already, if a fix was cut short. Only when IDs run short do mere mentions rule one out.
    empty, attempts = Logbook(book.workspace, {}), count()
    while True:
        if when:
            identifier = new_id(empty if next(attempts) < 20 else book, entry.prefix, when, lambda: next(seeds))
        else:  # an undated entry must not be given a date
            identifier = f"{entry.id}-{next(seeds).hex()[:3].upper()}"
        if identifier not in taken and not book.named(identifier):
            taken.add(identifier)
            return identifier


def renaming(entry: Entry, identifier: str) -> list[Edit]:
    assert entry.id
    starts = [entry.first_line.upper().index(entry.id.upper())]
    starts += [field.start for field in entry.fields if field.key == "id" and field.value == entry.id]
    return [Edit(entry.start + start, entry.start + start + len(entry.id), identifier) for start in starts]


def cited_by(entry: Entry) -> set[str]:
    return {name for key in LINK_FIELDS for name in entry.links(key)} | set(entry.evidence)


def relinking(entry: Entry, names: dict[str, str]) -> Iterator[Edit]:
    """Replace the names that the entry's links or evidence cite, in its prose too."""
    own = {field.start for field in entry.fields if field.key == "id"}
    for name in cited_by(entry) & names.keys():
        pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.ASCII)  # Chinese has no spaces around it
        for match in pattern.finditer(entry.prose, len(entry.first_line)):
            if match.start() not in own:
                yield Edit(entry.start + match.start(), entry.start + match.end(), names[name])
