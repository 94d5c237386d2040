"""Two entries have the same ID, so a link or a command cannot say which it means.

Bad:   ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-001] digest
Good:  ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-K7Q] digest

`--fix` keeps the ID on the oldest entry and gives the others new ones. Until then, name each by its ref.
"""

from collections import defaultdict
from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.lint.renaming import id_for, relinking, renaming
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import LINK_FIELDS

SEVERITY = "warning"


def _holders(book: Logbook) -> Iterator[list[Entry]]:
    """The entries of each shared ID, oldest first."""
    for entries in book.by_id.values():
        if len(entries) > 1:
            yield sorted(entries, key=lambda entry: entry.logged.instant.timestamp() if entry.logged else 0)


def check(book: Logbook) -> Iterator[Finding]:
    for first, *others in _holders(book):
        for entry in others:
            problem = f"{entry.id} is also at {first.file}:{first.line}"
            yield Finding(entry.file, entry.line, problem, "give this entry a new ID", True)


def fix(book: Logbook) -> Edits:
    links: Edits = defaultdict(list)
    headings, taken = defaultdict(list), set[str]()
    citing = defaultdict(list)
    for entry in book.everything:
        for name in {name for key in LINK_FIELDS for name in entry.links(key)} | set(entry.evidence):
            citing[name].append(entry)
    for holders in _holders(book):
        new_ids = {entry: id_for(book, entry, taken) for entry in holders[1:]}
        for entry, identifier in new_ids.items():
            headings[entry.file].append(renaming(entry, identifier))
        shared = holders[0].id or ""
        for entry in citing[shared]:
            if (meant := _meant(entry, holders)) in new_ids:
                links[entry.file] += relinking(entry, {shared: new_ids[meant]})
    return {name: links[name] + headings[name] for name in [*links, *headings]}


def _meant(citing: Entry, holders: list[Entry]) -> Entry:
    """An entry does not link to itself. Any other link stays with the oldest, which was there first."""
    return next(entry for entry in holders if entry is not citing)
