"""Resolve a workspace's conflicts together: a side's links and archiving reach across its files."""

from collections import defaultdict

from learnings.base.git import git
from learnings.base.source import Edit
from learnings.lint.findings import Edits
from learnings.lint.merging import line_edits, merged, partners_of
from learnings.lint.renaming import cited_by, id_for, relinking, renaming
from learnings.lint.uniting import is_same_entry, united_entry
from learnings.logs.conflicts import conflicts, one_side, unmerged_versions
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log, scan

Sides = dict[str, tuple[Log, Log]]  # by file: ours and theirs


def resolved(book: Logbook, logs: list[Log]) -> Edits:
    sides: Sides = {}
    for log in logs:
        if found := conflicts(log, book.workspace.root):
            ours, theirs = (scan(log.name, one_side(log.source.text, found, side).encode()) for side in (0, 1))
            sides[log.name] = ours, theirs
    edits = _separate_ids(book, sides)
    for log in (log for log in logs if log.name in sides):
        ours, theirs = (scan(log.name, side.source.spliced(edits.get(side, []))) for side in sides[log.name])
        texts = {}
        for entry, twin in _archived_twins(book, sides, ours, theirs):
            united = Entry(entry.file, entry.line, united_entry(twin, entry))
            # As with `log`, news of an archived entry brings it back.
            texts[entry] = "" if united.text == twin.text else united.text
            if texts[entry] and (archive := book.log(twin.file)):
                others = [each for each in edits[archive] if not twin.start <= each.start < twin.end]
                edits[archive] = [*others, Edit(twin.start, twin.end, "")]
        edits[log] = line_edits(log.source.text, merged(ours, theirs, texts))
    # An entry is written to its log before it leaves the archive.
    return {log.name: edits[log] for log in sorted(book.logs, key=lambda log: log.name not in sides) if edits[log]}


def _archived_twins(book: Logbook, sides: Sides, ours: Log, theirs: Log) -> list[tuple[Entry, Entry]]:
    """The entries that one side has archived, each with its version in the archive."""
    partners = partners_of(ours.entries, theirs.entries)
    shared = {*partners, *partners.values()}
    alone = [entry for entry in ours.entries + theirs.entries if entry not in shared and not entry.is_archived]
    archived = [entry for entry in book.everything if entry.is_archived and entry.file not in sides]
    return list(partners_of(archived, alone).items())


def _separate_ids(book: Logbook, sides: Sides) -> dict[Log, list[Edit]]:
    """Where both sides used one ID for different entries, theirs gets another, and their links follow it."""
    edits: dict[Log, list[Edit]] = defaultdict(list)
    names, taken = {}, set[str]()
    for ours, theirs in sides.values():
        partners = partners_of(ours.entries, theirs.entries)
        shared = {entry.id for entry in partners}
        rivals = {entry.id for entry in ours.entries} - shared
        for entry in theirs.entries:
            if entry.id and entry.id in rivals and entry.id not in names:
                names[entry.id] = id_for(book, entry, taken)
                edits[theirs] += renaming(entry, names[entry.id])
    root = book.workspace.root
    is_merging = bool(names) and any(unmerged_versions(root, name) for name in sides)
    for log in book.logs if names else ():
        ours, theirs = sides.get(log.name, (log, log))
        # Lines that git merged cleanly are in both sides; only our last commit tells whose they are.
        head = (
            scan(log.name, (git(root, "cat-file", "blob", f"HEAD:./{log.name}") or "").encode()) if is_merging else ours
        )
        for side in {ours, theirs} if is_merging else {theirs}:
            for entry in (each for each in side.entries if cited_by(each) & names.keys()):
                own = {name for each in head.entries if is_same_entry(each, entry) for name in cited_by(each)}
                edits[side] += relinking(entry, {old: new for old, new in names.items() if old not in own})
    return edits
