"""`fold` and `separate`: the maintainer's word on which entries are one problem."""

from collections.abc import Sequence

from learnings.base.errors import BadInput
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import field_key
from learnings.record.draft import Draft
from learnings.record.steps import amend

_SAME = ("Duplicate-Of", "Superseded-By")


def fold(draft: Draft, keep: Entry, others: Sequence[Entry]) -> None:
    _relate(draft, keep, others, "Duplicate-Of", ("Distinct-From",))


def separate(draft: Draft, a: Entry, b: Entry) -> None:
    _relate(draft, b, [a], "Distinct-From", _SAME)


def _relate(draft: Draft, target: Entry, others: Sequence[Entry], label: str, contrary: Sequence[str]) -> None:
    book = draft.book
    if any(entry.kind == "proposal" for entry in [target, *others]):
        raise BadInput("usage", "proposals are in no pattern; name learnings, errors or feature requests")
    if target in others:
        raise BadInput("usage", f"{book.name_of(target)} is named twice; name different entries")

    def unlinks(entry: Entry, labels: Sequence[str], targets: Sequence[Entry]) -> list[tuple[str, str]]:
        names = [(each, name) for each in labels for name in entry.links(field_key(each))]
        return [(each, name) for each, name in names if set(book.named(name)) & set(targets)]

    # The kept entry must not point back at those folded into it.
    outdated = [*contrary, *_SAME] if label in _SAME else contrary
    steps = [amend(book, target, unlinks=unlinks(target, outdated, others))]
    for entry in dict.fromkeys(others):
        lines = [] if target in book.linked(entry, field_key(label)) else [(label, book.name_of(target))]
        steps.append(amend(book, entry, lines=lines, unlinks=unlinks(entry, contrary, [target])))
    draft.do(*steps)
