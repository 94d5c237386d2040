"""`fold` and `separate`: the maintainer's word on which entries are one problem."""

from collections.abc import Sequence

from learnings.base.errors import BadInput
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import read_field_key
from learnings.record.draft import Draft
from learnings.record.steps import make_amend

_SAME = ("Duplicate-Of", "Superseded-By")


def mark_duplicates(draft: Draft, keep: Entry, others: Sequence[Entry]) -> None:
    """Mark `others` as duplicates of `keep`."""
    _link_entries(draft, keep, others, "Duplicate-Of", ("Distinct-From",))


def mark_distinct(draft: Draft, others: Sequence[Entry], target: Entry) -> None:
    """Mark `others` as distinct from `target`."""
    _link_entries(draft, target, others, "Distinct-From", _SAME)


def mark_all_distinct(draft: Draft, entries: Sequence[Entry]) -> None:
    """Mark every two entries as distinct. Each step moves the text, so the entries are looked up afresh."""
    names = [draft.book.name_of(entry) for entry in entries]
    for index in range(1, len(names)):
        mark_distinct(draft, [draft.book.find(name) for name in names[:index]], draft.book.find(names[index]))


def _link_entries(draft: Draft, target: Entry, others: Sequence[Entry], label: str, contrary: Sequence[str]) -> None:
    """Give each of `others` a `label` link to `target`, and take out the `contrary` links between them."""
    book = draft.book
    if any(entry.kind == "proposal" for entry in [target, *others]):
        raise BadInput("usage", "proposals are in no pattern; name learnings, errors or feature requests")
    if target in others:
        raise BadInput("usage", f"{book.name_of(target)} is named twice; name different entries")

    def find_links(entry: Entry, labels: Sequence[str], targets: Sequence[Entry]) -> list[tuple[str, str]]:
        """The label and name of each such link from the entry to one of the targets."""
        names = [(link_label, name) for link_label in labels for name in entry.links(read_field_key(link_label))]
        return [(link_label, name) for link_label, name in names if set(book.named(name)) & set(targets)]

    # The kept entry must not point back at those folded into it.
    outdated = [*contrary, *_SAME] if label in _SAME else contrary
    steps = [make_amend(book, target, unlinks=find_links(target, outdated, others))]
    link = book.format_link(book.name_of(target))
    for entry in dict.fromkeys(others):
        lines = [] if target in book.linked(entry, read_field_key(label)) else [(label, link)]
        steps.append(make_amend(book, entry, lines=lines, unlinks=find_links(entry, contrary, [target])))
    draft.do(*steps)
