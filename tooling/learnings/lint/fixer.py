"""`lint --fix`: apply each rule's `fix` to a draft, one after another.

A `fix` takes the logbook and the logs to mend. It keeps links right in the other logs too.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.lint.findings import Edits
from learnings.lint.linter import rule_module
from learnings.lint.renaming import relinking
from learnings.lint.tidying import tidy
from learnings.logs.conflicts import conflicts
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.logs.remembered import forget, vanished
from learnings.logs.scanner import Log
from learnings.record.draft import Draft

Fix = Callable[[Logbook, list[Log]], Edits]


def fix(draft: Draft, rules: Sequence[str], files: set[str] | None, tidies: bool) -> Draft:
    """`files` limits what is mended."""

    def chosen() -> list[Log]:
        return [log for log in draft.book.logs if files is None or log.name in files]

    def fixes(*names: str) -> list[Fix]:
        return [rule_module(name).fix for name in names if name in rules]

    for each in fixes("merge-conflict"):
        while edits := each(draft.book, chosen()):  # a side may hold an earlier conflict
            draft.edit(edits)
    for each in fixes("encoding", "secret"):
        _apply(draft, each, chosen())
    # In a conflict that is left, one entry looks like two and half of one like a whole.
    conflicted = {log.name for log in chosen() if conflicts(log, draft.book.workspace.root)}
    for each in fixes("missing-id", "duplicate-id") + [tidy] * tidies:
        _apply(draft, each, [log for log in chosen() if log.name not in conflicted])
    if draft.rewrites():
        draft.notes.append(partial(_forget_old_versions, draft))
    return draft


def _apply(draft: Draft, each: Fix, logs: list[Log]) -> None:
    before = draft.book
    draft.edit(each(before, logs))
    if draft.book is not before:
        draft.edit(_following_refs(before, draft.book))


def _following_refs(before: Logbook, after: Logbook) -> Edits:
    """A ref is a hash of wording, which a fix can change."""
    if len(before.everything) != len(after.everything):
        message = "a fix would change which entries the logs hold, so nothing was written; try one rule with --select"
        raise LearningsError("damaged", message)
    pairs = zip(before.everything, after.everything, strict=True)
    names = {old.ref: after.name_of(new) for old, new in pairs if old.text != new.text and not after.named(old.ref)}
    edits: Edits = defaultdict(list)
    for entry in after.everything if names else ():
        edits[entry.file] += relinking(entry, names)
    return edits


def _forget_old_versions(draft: Draft, history: History) -> None:
    """What a fix has mended did not vanish, however different it looks."""
    if gone := vanished(history, draft.book):
        mended = {redact(entry.text).strip() for entry in draft.original.everything}
        forget(history, [row for row, entry in gone.items() if entry.text.strip() in mended])
