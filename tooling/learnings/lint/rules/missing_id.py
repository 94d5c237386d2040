"""A note has no ID. It is still read, searched and counted, under a ref that changes when its wording does.

Bad:   ## 2026-03-02: The digest had dead links
Good:  ## [ERR-20260302-K7Q] The digest had dead links

`--fix --assign-ids` gives an ID to each note that has a date, unless it is a row of a table.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from learnings.base.source import Edit
from learnings.lint.findings import Edits, Finding
from learnings.lint.rename_ids import choose_new_id
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.outline import read_id
from learnings.logs.row import Row
from learnings.logs.scanner import Log, scan_log

SEVERITY = "info"
_LEADING_MARKS = re.compile(r"\s*(?:(?P<hashes>#+)\s*|[-*+] |\d{1,3}\. )?")  # "## ", "- ", "1. " or nothing


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        if not entry.id:
            remedy = "name it by its ref" if isinstance(entry, Row) else "add one with --fix --assign-ids"
            yield Finding(entry.file, entry.line, "this note has no ID", remedy)


def fix(book: Logbook, logs: list[Log]) -> Edits:
    """Name all of a log's dated notes, or else those with a heading, provided that every entry reads as before."""
    edits: Edits = defaultdict(list)
    taken: set[str] = set()
    for log in logs:
        notes = [entry for entry in log.entries if not entry.id and entry.logged and not isinstance(entry, Row)]
        headed = [entry for entry in notes if _has_heading(entry)]
        for chosen in (notes, headed):
            trial = [edit for entry in chosen for edit in _insert_id(log, entry, choose_new_id(book, entry, taken))]
            trial += _add_separating_headings(log, set(chosen))
            after = scan_log(log.name, log.source.spliced(trial), encoding=log.source.named).entries if trial else []
            if _read_facts(after) == _read_facts(log.entries):
                edits[log.name] = trial
                break
    return edits


def _has_heading(entry: Entry) -> bool:
    return entry.first_line.lstrip().startswith("#")


def _add_separating_headings(log: Log, named: set[Entry]) -> Iterator[Edit]:
    """A bullet's new heading would take in the bullets or the table after it, so those get a heading too."""
    for above, entry in pairwise(log.entries):
        if above in named and not _has_heading(above) and entry not in named and not _has_heading(entry):
            yield Edit(above.end, above.end, "\n## Entries\n\n")


def _read_facts(entries: list[Entry]) -> list[tuple[object, ...]]:
    """What must be the same after the entries get IDs."""
    return [(entry.kind, entry.logged, entry.status, entry.priority, entry.count) for entry in entries]


def _insert_id(log: Log, entry: Entry, identifier: str) -> list[Edit]:
    """The edits that make the note's opening a heading with this ID, and add its date as Logged if it has none."""
    marks = _LEADING_MARKS.match(entry.opening)
    assert marks
    title = entry.opening[marks.end() :]
    label = "" if read_id(title) else f"[{identifier}] "  # a bullet may lead with its own
    lead = marks[0] if marks["hashes"] else "## "
    if entry.start and log.source.text[entry.start - 1] != "\n":  # a formatter has joined it to the note before
        lead = f"\n\n{lead}"
    start, end = entry.start, entry.start + entry.opening_end
    edits = [Edit(start, start + marks.end(), lead + label)]
    if entry.opening != entry.first_line:
        edits.append(Edit(start + marks.end(), end, title))
    if not entry.when("logged"):
        gap = "" if entry.text.startswith("\n\n", entry.opening_end) else "\n"
        edits.append(Edit(end, end, f"\n\n**Logged**: {entry.logged}{gap}"))
    return edits
