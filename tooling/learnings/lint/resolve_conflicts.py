"""Resolve a workspace's conflicts together: a side's links and archiving reach across its files."""

from collections import defaultdict
from collections.abc import Iterator

from learnings.base.git import run_git
from learnings.base.source import Edit
from learnings.lint.findings import Edits
from learnings.lint.merge_entries import is_same_entry, merge_entry
from learnings.lint.merge_logs import make_line_edits, merge_logs, pair_entries
from learnings.lint.rename_ids import choose_new_id, collect_cited_names, make_relink_edits, make_rename_edits
from learnings.logs.conflicts import find_conflicts, keep_one_side, read_unmerged_versions
from learnings.logs.copies import ConflictCopy
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log, scan_log

Sides = dict[str, tuple[Log, Log]]  # by file: ours and theirs


def resolve_conflicts(book: Logbook, logs: list[Log]) -> Edits:
    """The edits that replace each conflict in these logs by the entries of both sides."""
    edits = _merge_sides(book, _read_sides(book, logs))
    safe = [log for log in logs if all(log.source.guessed.isdisjoint(edit.new) for edit in edits.get(log.name, []))]
    return edits if safe == logs else resolve_conflicts(book, safe)


def merge_copies(book: Logbook, copies: list[ConflictCopy]) -> Edits:
    """The edits that bring the entries of conflict copies into their logs. Each must be of another log."""
    sides: Sides = {}
    for copy in copies:
        if log := book.log(copy.original):
            sides[log.name] = (
                scan_log(log.name, log.source.text.encode()),
                scan_log(log.name, copy.source.text.encode()),
            )
    return _merge_sides(book, sides)


def _merge_sides(book: Logbook, sides: Sides) -> Edits:
    edits = _separate_ids(book, sides)
    for log in book.logs:
        if log.name not in sides:
            continue
        ours, theirs = (scan_log(log.name, side.source.spliced(edits.get(side, []))) for side in sides[log.name])
        texts = {}
        for entry, twin in _find_archived_twins(book, sides, ours, theirs):
            united = Entry(entry.file, entry.line, merge_entry(twin, entry))
            # As with `log`, an archived entry comes back only if the other side has added to it.
            texts[entry] = "" if united.text == twin.text else united.text
            if texts[entry] and (archive := book.log(twin.file)):
                outside_twin = [edit for edit in edits[archive] if not twin.start <= edit.start < twin.end]
                edits[archive] = [*outside_twin, Edit(twin.start, twin.end, "")]
        edits[log] = make_line_edits(log.source.text, merge_logs(ours, theirs, texts))
    # An entry is written to its log before it leaves the archive.
    conflicted_first = sorted(book.logs, key=lambda log: log.name not in sides)
    return {log.name: edits[log] for log in conflicted_first if edits[log]}


def _read_sides(book: Logbook, logs: list[Log]) -> Sides:
    """Our version and theirs of each log that has a conflict."""
    sides: Sides = {}
    for log in logs:
        if found := find_conflicts(log, book.workspace.root):
            ours, theirs = (scan_log(log.name, keep_one_side(log.source.text, found, side).encode()) for side in (0, 1))
            sides[log.name] = ours, theirs
    return sides


def _find_archived_twins(book: Logbook, sides: Sides, ours: Log, theirs: Log) -> list[tuple[Entry, Entry]]:
    """The entries that one side has archived, each with its version in the archive."""
    partners = pair_entries(ours.entries, theirs.entries)
    shared = {*partners, *partners.values()}
    alone = [entry for entry in ours.entries + theirs.entries if entry not in shared and not entry.is_archived]
    archived = [entry for entry in book.everything if entry.is_archived and entry.file not in sides]
    return list(pair_entries(archived, alone).items())


def _separate_ids(book: Logbook, sides: Sides) -> dict[Log, list[Edit]]:
    """Where both sides used one ID for different entries, the edits that give theirs another and mend their links."""
    edits: dict[Log, list[Edit]] = defaultdict(list)
    new_ids: dict[str, str] = {}
    taken: set[str] = set()
    for ours, theirs in sides.values():
        shared_ids = {entry.id for entry in pair_entries(ours.entries, theirs.entries)}
        our_own_ids = {entry.id for entry in ours.entries} - shared_ids
        for entry in theirs.entries:
            if entry.id and entry.id in our_own_ids and entry.id not in new_ids:
                new_ids[entry.id] = _find_given_id(ours, entry) or choose_new_id(book, entry, taken)
                edits[theirs] += make_rename_edits(entry, new_ids[entry.id])
    if new_ids:
        for side, edit in _relink_their_entries(book, sides, new_ids):
            edits[side].append(edit)
    return edits


def _find_given_id(ours: Log, entry: Entry) -> str | None:
    """The ID that an earlier merge gave their entry. A crash, or the service, may have left the copy there."""
    twins = (other for other in ours.entries if other.logged == entry.logged and other.wording == entry.wording)
    return next((twin.id for twin in twins if twin.id != entry.id), None)


def _relink_their_entries(book: Logbook, sides: Sides, new_ids: dict[str, str]) -> Iterator[tuple[Log, Edit]]:
    """Yield the edits that point the links which they wrote to the new IDs. Links that we wrote stay."""
    root = book.workspace.root
    is_merging = any(read_unmerged_versions(root, name) for name in sides)
    for log in book.logs:
        ours, theirs = sides.get(log.name, (log, log))
        if is_merging:
            # Lines that git merged cleanly are in both sides; only our last commit tells whose they are.
            committed = run_git(root, "cat-file", "blob", f"HEAD:./{log.name}") or ""
            our_entries = scan_log(log.name, committed.encode()).entries
        else:
            our_entries = ours.entries
        for side in {ours, theirs} if is_merging else {theirs}:
            citing = [entry for entry in side.entries if collect_cited_names(entry) & new_ids.keys()]
            for entry in citing:
                our_versions = [other for other in our_entries if is_same_entry(other, entry)]
                our_links = {name for version in our_versions for name in collect_cited_names(version)}
                their_links = {old: new for old, new in new_ids.items() if old not in our_links}
                for edit in make_relink_edits(entry, their_links):
                    yield side, edit
