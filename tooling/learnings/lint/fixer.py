"""`lint --fix`: apply each rule's `fix` to a draft, one after another.

A `fix` takes the logbook and the logs to mend. It keeps links right in the other logs too.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.lint.findings import Edits
from learnings.lint.linter import load_rule
from learnings.lint.rename_ids import collect_cited_names, make_relink_edits
from learnings.lint.resolve_conflicts import merge_copies
from learnings.lint.rules.conflict_copy import find_obstacle
from learnings.lint.tidy_fields import tidy_fields
from learnings.logs.conflicts import find_conflicts
from learnings.logs.copies import ConflictCopy
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vanished_entries import find_vanished_rows, forget_rows
from learnings.logs.vocabulary import is_ref
from learnings.record.draft import Draft

Fix = Callable[[Logbook, list[Log]], Edits]


def apply_fixes(draft: Draft, rules: Sequence[str], files: set[str] | None, tidies: bool) -> Draft:
    """Mend the draft with the fixes of these rules, and return it. `files` limits which logs are mended."""

    # What a named copy brings into its log is mended there.
    files = files and files | {copy.original for copy in draft.book.copies.values() if copy.name in files}

    def list_chosen_logs() -> list[Log]:
        return [log for log in draft.book.logs if files is None or log.name in files]

    def load_fixes(*names: str) -> list[Fix]:
        return [load_rule(name).fix for name in names if name in rules]

    for mend in load_fixes("merge-conflict"):
        while edits := mend(draft.book, list_chosen_logs()):  # a side may hold an earlier conflict
            draft.edit(edits)
    if "conflict-copy" in rules:
        _merge_copies(draft, files)
    for mend in load_fixes("encoding", "secret"):
        _apply_fix(draft, mend, list_chosen_logs())

    # The other fixes skip a log that still has a conflict, since its entries cannot be read reliably.
    conflicted = {log.name for log in list_chosen_logs() if find_conflicts(log, draft.book.workspace.root)}
    entry_fixes = load_fixes("missing-id", "duplicate-id")
    if tidies:
        entry_fixes += [tidy_fields, _complete_links]
    for mend in entry_fixes:
        _apply_fix(draft, mend, [log for log in list_chosen_logs() if log.name not in conflicted])
    if draft.rewrites():
        draft.notes.append(partial(_forget_old_versions, draft))
    return draft


def _choose_copies(book: Logbook, files: set[str] | None) -> list[ConflictCopy]:
    """One conflict copy for each log that can take one. They are merged together, since links reach across files."""
    chosen: dict[str, ConflictCopy] = {}
    for copy in book.copies.values():
        log = book.log(copy.original)
        is_conflicted = log and find_conflicts(log, book.workspace.root)
        if (files is None or copy.original in files) and not is_conflicted and not find_obstacle(book, copy):
            chosen.setdefault(copy.original, copy)
    return list(chosen.values())


def _merge_copies(draft: Draft, files: set[str] | None) -> None:
    while copies := _choose_copies(draft.book, files):
        draft.edit(merge_copies(draft.book, copies))
        for copy in copies:
            if copy.original not in draft.book.data:
                draft.put(copy.original, copy.source.data)
            draft.remove_copy(copy.name)


def _apply_fix(draft: Draft, mend: Fix, logs: list[Log]) -> None:
    before = draft.book
    draft.edit(mend(before, logs))
    if draft.book is not before:
        draft.edit(_relink_changed_refs(before, draft.book))


def _relink_changed_refs(before: Logbook, after: Logbook) -> Edits:
    """The edits that keep links right after a fix. A ref is a hash of wording, which a fix can change."""
    if len(before.everything) != len(after.everything):
        message = "a fix would change which entries the logs hold, so nothing was written; try one rule with --select"
        raise LearningsError("damaged", message)
    pairs = zip(before.everything, after.everything, strict=True)
    changed = [(old, new) for old, new in pairs if (old.text, old.ref_tail) != (new.text, new.ref_tail)]
    renamed = {old.ref: new for old, new in changed if old.ref != new.ref}
    edits: Edits = defaultdict(list)
    for entry in after.everything if renamed else ():
        targets = {name: renamed.get(before.update_name(name)) for name in collect_cited_names(entry)}
        links = {name: after.format_link(after.name_of(new)) for name, new in targets.items() if new}
        edits[entry.file] += make_relink_edits(entry, links)
    return edits


def _complete_links(book: Logbook, logs: list[Log]) -> Edits:
    """Give each bare ref its second hash, so that the link outlasts a formatter."""
    edits: Edits = defaultdict(list)
    for log in logs:
        for entry in log.entries:
            bare = (name for name in collect_cited_names(entry) if is_ref(name) and f"{name}/" not in entry.text)
            links = {name: book.format_link(name) for name in bare if book.named(name)}
            edits[log.name] += make_relink_edits(entry, links) if links else ()
    return edits


def _forget_old_versions(draft: Draft, history: History) -> None:
    """Drop the old text of mended entries from the history, which would otherwise report them as vanished."""
    if gone := find_vanished_rows(history, draft.book):
        copied = [entry for copy in draft.original.copies.values() for entry in copy.scan().entries]
        mended = {redact(entry.text).strip() for entry in draft.original.everything + copied}
        forget_rows(history, [row for row, entry in gone.items() if entry.text.strip() in mended])
