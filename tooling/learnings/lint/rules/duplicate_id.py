"""Two entries have the same ID, so a link or a command cannot say which it means.

Bad:   ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-001] digest
Good:  ## [ERR-20260302-001] backup    and later    ## [ERR-20260302-K7Q] digest

`--fix` keeps the ID on the oldest entry and gives the others new ones. A link to the ID follows the entry on its
subject. Until then, name each by its ref.
"""

from collections import defaultdict
from collections.abc import Iterator

from learnings.lint.findings import Edits, Finding
from learnings.lint.rename_ids import choose_new_id, collect_cited_names, make_relink_edits, make_rename_edits
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import CATEGORIES
from learnings.recall.term_weights import extract_content_terms

SEVERITY = "warning"


def _group_id_holders(book: Logbook) -> Iterator[list[Entry]]:
    """The entries of each shared ID, oldest first. An applied proposal leads: its rule's marker holds the ID."""
    for entries in book.by_id.values():
        if len(entries) > 1:
            yield sorted(_sort_by_age(entries), key=lambda entry: entry.status != "applied")


def _sort_by_age(entries: list[Entry]) -> list[Entry]:
    """Logs grow downwards, so an entry that does not say when it was written is no older than the one above it."""
    ages: dict[Entry, float] = {}
    above: Entry | None = None
    for entry in entries:
        ages[entry] = entry.logged.instant.timestamp() if entry.logged else 0
        if above and not _can_tell_order(above.logged, entry.logged):
            ages[entry] = ages[above]
        above = entry
    return sorted(entries, key=ages.__getitem__)


def _can_tell_order(above: When | None, below: When | None) -> bool:
    if not (above and below):
        return below is not None
    return above.day != below.day or below.is_timed


def check(book: Logbook) -> Iterator[Finding]:
    ids = [identifier.upper() for identifier in book.ids if identifier]
    if len(set(ids)) == len(ids):
        return
    for first, *others in _group_id_holders(book):
        for entry in others:
            problem = f"{entry.id} is also at {first.file}:{first.line}"
            yield Finding(entry.file, entry.line, problem, "give this entry a new ID", fixable=True)


def fix(book: Logbook, logs: list[Log]) -> Edits:
    links: Edits = defaultdict(list)
    headings: Edits = defaultdict(list)
    files = {log.name for log in logs}
    taken: set[str] = set()
    citing = defaultdict(list)
    for entry in book.everything:
        for name in collect_cited_names(entry):
            citing[name.upper()].append((entry, name))
    for holders in _group_id_holders(book):
        new_ids = {entry: choose_new_id(book, entry, taken) for entry in holders[1:] if entry.file in files}
        for entry, identifier in new_ids.items():
            headings[entry.file] += make_rename_edits(entry, identifier)
        shared_id = (holders[0].id or "").upper()
        for entry, name in citing[shared_id]:
            meant = _guess_link_target(book, entry, holders)
            if meant in new_ids:
                links[entry.file] += make_relink_edits(entry, {name: new_ids[meant]})
    # Links are written first: after a crash, the next run draws the same IDs and finishes.
    links_first = sorted({*links, *headings}, key=lambda file: file in headings)
    return {file: links[file] + headings[file] for file in links_first}


def _guess_link_target(book: Logbook, citing: Entry, holders: list[Entry]) -> Entry:
    """The holder that a link means: the one on its subject, else one that existed by then, the nearest, the oldest."""
    on_subject = _find_same_subject(citing, [entry for entry in holders if entry is not citing])

    def rank_holder(entry: Entry) -> tuple[bool, ...]:
        is_later = bool(entry.logged and citing.logged and entry.logged.follows(citing.logged))
        is_far = book.workspace.folder_of(entry.file) != book.workspace.folder_of(citing.file)
        return entry is citing, entry is not on_subject, is_later, is_far, entry.file != citing.file

    return min(holders, key=rank_holder)


def _find_same_subject(citing: Entry, holders: list[Entry]) -> Entry | None:
    """The entry that shares clearly more words with the citing one than any other does."""
    if len(holders) < 2:
        return None
    cited = _collect_subject_terms(citing)
    shared = {entry: cited & _collect_subject_terms(entry) for entry in holders}
    common = set.intersection(*shared.values())
    best, second, *_ = sorted(holders, key=lambda entry: -len(shared[entry]))
    return best if len(shared[best] - common) >= max(2, 2 * len(shared[second] - common)) else None


def _collect_subject_terms(entry: Entry) -> set[str]:
    title = "" if entry.title in CATEGORIES else entry.title or ""
    told = [passage.text[:2000] for passage in entry.passages if passage.part != "metadata"]
    return set(extract_content_terms("\n".join([title, entry.value("pattern_key") or "", *told])))
