"""A note has no ID. It is still read, searched and counted, under a ref that changes when its wording does.

Bad:   ## 2026-03-02: The digest had dead links
Good:  ## [ERR-20260302-K7Q] The digest had dead links

`--fix --assign-ids` gives an ID to each note that has a date.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from learnings.base.source import Edit
from learnings.lint.findings import Edits, Finding
from learnings.lint.renaming import id_for
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.outline import read_id
from learnings.logs.scanner import Log, scan

SEVERITY = "info"


def check(book: Logbook) -> Iterator[Finding]:
    for entry in book.everything:
        if not entry.id:
            yield Finding(entry.file, entry.line, "this note has no ID", "add one with --fix --assign-ids")


def fix(book: Logbook, logs: list[Log]) -> Edits:
    edits, taken = defaultdict(list), set[str]()
    for log in logs:
        notes = [entry for entry in log.entries if not entry.id and entry.logged]
        headed = [entry for entry in notes if entry.first_line.startswith("#")]
        # A heading over a bullet takes in the bullets after it, so those need headings as well.
        bullets = [entry for entry in log.entries if not entry.first_line.lstrip().startswith("#")]
        for chosen in (headed + bullets if set(bullets) <= set(notes) else headed, headed):
            trial = [edit for entry in chosen for edit in _naming(entry, id_for(book, entry, taken))]
            after = scan(log.name, log.source.spliced(trial)).entries if trial else []
            if list(map(_reading, after)) == list(map(_reading, log.entries)):
                edits[log.name] = trial
                break
    return edits


def _reading(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.logged, entry.status, entry.priority, entry.count


def _naming(entry: Entry, identifier: str) -> list[Edit]:
    """A bullet's or paragraph's first line becomes its heading. Logged only repeats the date that the note had."""
    marks = re.match(r"\s*(?:(#+)\s*|[-*+] |\d{1,3}\. )?", entry.first_line)
    assert marks
    start, end = entry.start + marks.end(), entry.start + len(entry.first_line)
    label = "" if read_id(entry.first_line[marks.end() :]) else f"[{identifier}] "  # a bullet may lead with its own
    named = Edit(start, start, label) if marks[1] else Edit(entry.start, start, f"## {label}")
    gap = "\n" * (not entry.text.startswith("\n\n", len(entry.first_line)))
    return [named] if entry.when("logged") else [named, Edit(end, end, f"\n\n**Logged**: {entry.logged}{gap}")]
