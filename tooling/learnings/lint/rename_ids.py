"""Give entries new IDs, and keep the links to them right."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count

from learnings.base.source import Edit
from learnings.logs.dates import read_id_date
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.row import Row
from learnings.logs.vocabulary import LINK_END, LINK_FIELDS
from learnings.record.compose import make_id

_ATTEMPTS_IGNORING_MENTIONS = 20


def choose_new_id(book: Logbook, entry: Entry, taken: set[str]) -> str:
    """Choose an unused ID, and add it to `taken`.

    It is drawn from the entry's text, so a dry run shows the real ID, and two machines choose the same one.
    """
    when = read_id_date(entry.id or "") or entry.logged
    seeds = (hashlib.sha256(f"{entry.ref}{attempt}".encode()).digest() for attempt in count())
    empty_book = Logbook(book.workspace, {})
    attempts = count()
    while True:
        if when:
            # If a fix was cut short, a link may hold the ID already. So at first, a mention does not rule an ID out.
            avoided = empty_book if next(attempts) < _ATTEMPTS_IGNORING_MENTIONS else book
            identifier = make_id(avoided, entry.prefix, when, lambda: next(seeds))
        else:  # an undated entry must not be given a date
            identifier = f"{entry.id}-{next(seeds).hex()[:3].upper()}"
        if identifier not in taken and not book.named(identifier):
            taken.add(identifier)
            return identifier


def make_rename_edits(entry: Entry, identifier: str) -> list[Edit]:
    """The edits that give the entry this ID, in its heading and in its ID field."""
    assert entry.id
    starts = [entry.first_line.upper().index(entry.id.upper())]
    starts += [field.start for field in entry.fields if field.key == "id" and field.value == entry.id]
    return [Edit(entry.start + start, entry.start + start + len(entry.id), identifier) for start in starts]


def collect_cited_names(entry: Entry) -> set[str]:
    """The names in the entry's links and evidence."""
    return {name for key in LINK_FIELDS for name in entry.links(key)} | set(entry.evidence)


def make_relink_edits(entry: Entry, names: dict[str, str]) -> Iterator[Edit]:
    """The edits that replace each old name that the entry cites by its new one in `names`, in its prose too."""
    own_id_starts = {field.start for field in entry.fields if field.key == "id"}
    body_start = 0 if isinstance(entry, Row) else len(entry.first_line)
    for name in collect_cited_names(entry) & names.keys():
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}{LINK_END}", re.ASCII)  # Chinese has no spaces around it
        for match in mention.finditer(entry.prose, body_start):
            if match.start() not in own_id_starts:
                yield Edit(entry.start + match.start(), entry.start + match.end(), names[name])
