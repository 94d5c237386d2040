"""How much awaits review, for the last line of `lint`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import filterfalse
from typing import NamedTuple

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import list_proposals
from learnings.recall.counting import find_newest_sighting
from learnings.recall.patterns import Pattern, Patterns, find_patterns
from learnings.review.advice import judge_want
from learnings.review.problems import find_decided, is_problem

EXACT_UP_TO = 1000  # entries; grouping more by their text would take ten times as long as linting them
_NEWEST_OF_A_LOG = 100
_SUMMARY_START = re.compile(r"# Summary\n+(.{1,60})")
_NUMBER = re.compile(r"\d+")


class Awaiting(NamedTuple):
    ready: int
    waiting: int
    is_estimate: bool

    def __str__(self) -> str:
        counts = f"{self.ready:,} ready, {self.waiting:,} waiting"
        return f"roughly {counts}" if self.is_estimate else counts


def count_awaiting(books: Sequence[Logbook]) -> Awaiting:
    """Count the patterns that are ready for a rule, and the proposals that wait."""
    ready = sum(map(_recall_ready_count, books))
    waiting = sum(len(list_proposals(book, "pending")) for book in books)
    return Awaiting(ready, waiting, is_estimate=any(map(_is_large, books)))


def _is_large(book: Logbook) -> bool:
    return len(book.ids) - len(book.proposals) > EXACT_UP_TO


def _recall_ready_count(book: Logbook) -> int:
    def count_ready() -> int:
        patterns = _estimate_patterns(book) if _is_large(book) else find_patterns(book)
        decided = find_decided(book, patterns)
        return sum(pattern not in decided and _is_ready(book, pattern) for pattern in patterns.found)

    return book.memo.recall("ready", repr((book.digests, book.workspace.settings, date.today())), count_ready)


def _is_ready(book: Logbook, pattern: Pattern) -> bool:
    is_unsettled = pattern.tally.state != "settled"
    return is_unsettled and is_problem(book, pattern) and judge_want(pattern.entries, pattern.tally) == "rule"


def _estimate_patterns(book: Logbook) -> Patterns:
    """Find only the obvious patterns: entries that were seen again, or share a key or the start of a summary."""
    marked = set(book.find_entries("marked", _is_marked_as_recurring))
    groups: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in filterfalse(book.is_muted, book.entries):
        key = entry.value("pattern_key") if entry in marked else None
        groups[key or _read_summary_start(entry) or entry].append(entry)
    newest = find_newest_sighting(entry for log in book.logs for entry in log.entries[-_NEWEST_OF_A_LOG:])
    thresholds = book.workspace.settings.thresholds
    found = [
        Pattern(tuple(entries), newest, thresholds)
        for entries in groups.values()
        if (len(entries) > 1 or entries[0] in marked)
        and sum(entry.count for entry in entries) >= thresholds.occurrences
    ]
    return Patterns(found, [], newest)


def _read_summary_start(entry: Entry) -> str:
    """Numbers are left out, since they often differ between entries about one problem."""
    match = _SUMMARY_START.search(entry.text)
    return _NUMBER.sub("", match[1]) if match else ""


def _is_marked_as_recurring(entry: Entry) -> bool:
    """Most entries are not, which spares them the reading of their fields."""
    is_counted = entry.text.count(" Seen:") > 1 or entry.value("recurrence_count") not in (None, "1")
    return is_counted or bool(entry.value("pattern_key"))
