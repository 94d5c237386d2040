"""`lint --fix`: apply each rule's `fix` to a draft, one after another."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from learnings.base.errors import LearningsError
from learnings.lint.findings import Edits
from learnings.lint.linter import rule_module
from learnings.lint.renaming import relinking
from learnings.lint.tidying import tidy
from learnings.logs.conflicts import conflicts
from learnings.logs.logbook import Logbook
from learnings.record.draft import Draft

_ORDER = ("encoding", "merge-conflict", "secret", "duplicate-id", "missing-id")


def fix(draft: Draft, rules: Sequence[str], files: set[str] | None, tidies: bool) -> Draft:
    """`files` limits what is mended; links to it are kept right everywhere."""
    fixes: list[Callable[[Logbook], Edits]] = [rule_module(name).fix for name in _ORDER if name in rules]
    for each in [*fixes, *[tidy] * tidies]:
        before = draft.book
        edits = {name: some for name, some in each(before).items() if some}
        merges = each is rule_module("merge-conflict").fix
        if each is tidy:  # half of an entry in a conflict is no place to count
            edits = {name: some for name, some in edits.items() if not conflicts(draft.log(name))}
        if files is not None and (each is not rule_module("duplicate-id").fix or not files & edits.keys()):
            edits = {name: some for name, some in edits.items() if name in files}
        draft.edit(edits)
        if edits and not merges:
            draft.edit(_following_refs(before, draft.book))
    return draft


def _following_refs(before: Logbook, after: Logbook) -> Edits:
    """A ref is a hash of wording, which a fix can change."""
    if len(before.everything) != len(after.everything):
        raise LearningsError("damaged", "a fix would change which entries the logs hold, so nothing was written")
    pairs = zip(before.everything, after.everything, strict=True)
    names = {old.ref: after.name_of(new) for old, new in pairs if old.text != new.text and old.ref != new.ref}
    edits: Edits = defaultdict(list)
    for entry in after.everything if names else ():
        edits[entry.file] += relinking(entry, names)
    return edits
