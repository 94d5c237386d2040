"""How much awaits review, for the last line of `lint`."""

from collections.abc import Sequence
from typing import NamedTuple

from learnings.logs.logbook import Logbook
from learnings.recall.patterns import find_patterns
from learnings.review.problems import section_of


class Awaiting(NamedTuple):
    ready: int
    waiting: int

    def __str__(self) -> str:
        return f"{self.ready:,} ready, {self.waiting:,} waiting"


def awaiting(books: Sequence[Logbook]) -> Awaiting:
    ready = sum(section_of(pattern) == "ready" for book in books for pattern in find_patterns(book).recurring)
    return Awaiting(ready, sum(entry.status == "pending" for book in books for entry in book.proposals))
