"""One entry's pattern, without grouping a whole large log."""

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.patterns import Pattern, find_patterns


def pattern_around(book: Logbook, entry: Entry) -> Pattern:
    return find_patterns(book).of[entry]
