"""Two entries have the same ID, so a link or a command cannot say which it means.

Bad:   ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-001] digest
Good:  ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-K7Q] digest

`--fix` keeps the ID on the oldest entry and gives the others new ones. Until then, name each by its ref.
"""

from collections import defaultdict
from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.lint.renaming import cited_by, id_for, relinking, renaming
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "warning"


def _holders(book: Logbook) -> Iterator[list[Entry]]:
    """The entries of each shared ID, oldest first. An applied proposal leads: its rule's marker holds the ID."""
    for entries in book.by_id.values():
        if len(entries) > 1:
            by_age = sorted(entries, key=lambda entry: entry.logged.instant.timestamp() if entry.logged else 0)
            yield sorted(by_age, key=lambda entry: entry.status != "applied")


def check(book: Logbook) -> Iterator[Finding]:
    for first, *others in _holders(book):
        for entry in others:
            problem = f"{entry.id} is also at {first.file}:{first.line}"
            yield Finding(entry.file, entry.line, problem, "give this entry a new ID", True)


def fix(book: Logbook, logs: list[Log]) -> Edits:
    links: Edits = defaultdict(list)
    headings: Edits = defaultdict(list)
    files, taken, citing = {log.name for log in logs}, set[str](), defaultdict(list)
    for entry in book.everything:
        for name in cited_by(entry):
            citing[name.upper()].append((entry, name))
    for holders in _holders(book):
        new_ids = {entry: id_for(book, entry, taken) for entry in holders[1:] if entry.file in files}
        for entry, identifier in new_ids.items():
            headings[entry.file] += renaming(entry, identifier)
        for entry, name in citing[(holders[0].id or "").upper()]:
            if (meant := _meant(book, entry, holders)) in new_ids:
                links[entry.file] += relinking(entry, {name: new_ids[meant]})
    # Links are written first: after a crash, the next run draws the same IDs and finishes.
    return {name: links[name] + headings[name] for name in sorted({*links, *headings}, key=headings.__contains__)}


def _meant(book: Logbook, citing: Entry, holders: list[Entry]) -> Entry:
    """A link means another entry, one that was already there, and then the nearest. A tie goes to the oldest."""

    def unlikeliness(entry: Entry) -> tuple[bool, ...]:
        is_later = bool(entry.logged and citing.logged and entry.logged.follows(citing.logged))
        is_far = book.workspace.folder_of(entry.file) != book.workspace.folder_of(citing.file)
        return entry is citing, is_later, is_far, entry.file != citing.file

    return min(holders, key=unlikeliness)
