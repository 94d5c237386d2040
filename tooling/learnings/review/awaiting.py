"""How much awaits review, for the last line of `lint`."""

from collections.abc import Sequence
from typing import NamedTuple

from learnings.logs.logbook import Logbook
from learnings.promote.proposal import proposals_of
from learnings.recall.patterns import find_patterns
from learnings.review.problems import section_of, with_proposals


class Awaiting(NamedTuple):
    ready: int
    waiting: int

    def __str__(self) -> str:
        return f"{self.ready:,} ready, {self.waiting:,} waiting"


def awaiting(books: Sequence[Logbook]) -> Awaiting:
    ready = 0
    for book in books:
        patterns = find_patterns(book)
        decided = with_proposals(book, patterns)
        ready += sum(
            section_of(each) == "ready" and each not in decided
            for each in patterns.recurring
            if each.tally.state == "ready"
        )
    return Awaiting(ready, sum(len(proposals_of(book, "pending")) for book in books))
