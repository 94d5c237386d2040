"""Record the maintainer's word on which entries are one problem."""

from collections.abc import Sequence

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.recall.patterns import Pattern, find_patterns
from learnings.record.draft import Draft
from learnings.record.relate import mark_all_distinct, mark_distinct, mark_duplicates
from learnings.record.session import change_logs


def fold_entries(workspace: Workspace, keep: str, others: Sequence[str], dry_run: bool = False) -> Pattern:
    """Returns the pattern that they now make."""

    def plan(draft: Draft) -> Pattern:
        mark_duplicates(draft, draft.book.find(keep), _find_all(draft.book, others))
        kept = draft.book.find(keep)  # as it is after the change
        return find_patterns(draft.book).of[kept]

    return change_logs(workspace, plan, dry_run)


def separate_entries(workspace: Workspace, names: Sequence[str], dry_run: bool = False) -> list[Entry]:
    """No two of them are one problem."""

    def plan(draft: Draft) -> list[Entry]:
        mark_all_distinct(draft, _find_all(draft.book, names))
        return _find_all(draft.book, names)

    return change_logs(workspace, plan, dry_run)


def separate_entry_from(workspace: Workspace, name: str, others: Sequence[str]) -> None:
    """This entry is not their problem. They may still be one among themselves."""
    change_logs(workspace, lambda draft: mark_distinct(draft, _find_all(draft.book, others), draft.book.find(name)))


def _find_all(book: Logbook, names: Sequence[str]) -> list[Entry]:
    return [book.find(name) for name in names]
