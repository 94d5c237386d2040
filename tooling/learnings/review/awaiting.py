"""How much awaits review, for the last line of `lint`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import proposals_of
from learnings.recall.counting import newest_sighting, tally
from learnings.recall.patterns import Pattern, Patterns, find_patterns
from learnings.review.problems import section_of, with_proposals

EXACT_UP_TO = 1000  # entries; grouping more by their text would take ten times as long as linting them
_NEWEST_OF_A_LOG = 100
_SUMMARY, _NUMBER = re.compile(r"# Summary\n+(.{1,60})"), re.compile(r"\d+")


class Awaiting(NamedTuple):
    ready: int
    waiting: int
    is_estimate: bool

    def __str__(self) -> str:
        return f"{'roughly ' * self.is_estimate}{self.ready:,} ready, {self.waiting:,} waiting"


def awaiting(books: Sequence[Logbook]) -> Awaiting:
    large = [book for book in books if len(book.entries) > EXACT_UP_TO]
    ready = 0
    for book in books:
        patterns = _evident_patterns(book) if book in large else find_patterns(book)
        decided = with_proposals(book, patterns)
        ready += sum(each.tally.state == "ready" == section_of(each) and each not in decided for each in patterns.all)
    return Awaiting(ready, sum(len(proposals_of(book, "pending")) for book in books), bool(large))


def _evident_patterns(book: Logbook) -> Patterns:
    """Only entries that were seen again, or share a key or the start of a summary."""
    groups: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in book.entries:
        summary = _SUMMARY.search(entry.text)
        groups[entry.value("pattern_key") or (summary and _NUMBER.sub("", summary[1])) or entry].append(entry)
    newest = newest_sighting(entry for log in book.logs for entry in log.entries[-_NEWEST_OF_A_LOG:])
    found = [
        Pattern(tuple(entries), tally(entries, newest, book.workspace.settings.thresholds))
        for entries in groups.values()
        if len(entries) > 1
        or entries[0].text.count(" Seen:") > 1
        or entries[0].value("recurrence_count") not in (None, "1")
        if sum(entry.count for entry in entries) >= book.workspace.settings.thresholds.occurrences
    ]
    return Patterns(found, [], newest)
