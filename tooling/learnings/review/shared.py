"""Problems that several agents have."""

from collections.abc import Sequence

from learnings.base.text import plural
from learnings.logs.logbook import Logbook
from learnings.recall.grouping import group_entries
from learnings.recall.patterns import Patterns
from learnings.review.items import Item


def shared_items(found: Sequence[tuple[Logbook, Patterns]], names: dict[Logbook, str]) -> list[Item]:
    """Each pattern is compared through its lead entry."""
    owners = {
        pattern.lead: (book, pattern)
        for book, patterns in found
        for pattern in patterns.all
        if not pattern.lead.is_untrusted
    }
    items = []
    for group in group_entries(list(owners), lambda entry, field: []).groups if len(found) > 1 else ():
        members = [owners[entry] for entry in group.entries]
        books = list(dict.fromkeys(book for book, _ in members))
        live = [
            (book, pattern)
            for book, pattern in members
            if pattern.tally.state not in ("settled", "stale") and any(entry.is_open for entry in pattern.entries)
        ]
        if len(books) < 2 or not live:
            continue
        book, pattern = max(live, key=lambda member: member[1].tally.occurrences)
        total = sum(each.tally.occurrences for _, each in members)
        listed = ", ".join(names[each] for each in books[:4]) + ", …" * (len(books) > 4)
        extra = {
            "occurrences": total,
            "workspaces": [str(each.workspace.root) for each in books],
            "entries": [
                {**entry.pointer(), "workspace": str(owner.workspace.root)}
                for owner, each in members
                for entry in each.entries
            ],
        }
        facts = f"{plural(total, 'time')} in {len(books)} workspaces: {listed}"
        command = ("show", book.name_of(pattern.lead))
        items.append(Item("shared", book, pattern.lead.headline, facts, command, pattern.entries, extra=extra))
    return sorted(items, key=lambda item: (-len(item.extra["workspaces"]), -item.extra["occurrences"]))
