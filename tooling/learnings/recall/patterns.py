"""The problems of a workspace: groups of entries, counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from learnings.base.progress import progress
from learnings.base.secrets import redact
from learnings.base.settings import Thresholds
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PRIORITIES
from learnings.recall.counting import STATES, Tally, newest_sighting, tally
from learnings.recall.grouping import Resolver, group_entries
from learnings.recall.profile import error_signature, summary_key
from learnings.recall.tokens import placed_terms


@dataclass(frozen=True, eq=False)
class Pattern:
    entries: tuple[Entry, ...]
    tally: Tally
    shared_terms: tuple[str, ...] = ()

    @property
    def recurs(self) -> bool:
        return len(self.entries) > 1 or self.tally.occurrences > 1

    @cached_property
    def lead(self) -> Entry:
        """The entry that speaks for the pattern: trusted, most often seen, a lesson rather than an error, newest."""
        return max(
            self.entries,
            key=lambda entry: (entry.count, entry.kind == "learning", entry.times[-1].day if entry.times else date.min),
        )

    @property
    def urgency(self) -> int:
        return max((PRIORITIES.index(entry.priority) for entry in self.entries if entry.priority), default=1)

    @cached_property
    def why(self) -> list[str]:
        if len(self.entries) == 1:
            return ["one entry, seen again"]
        reasons = []
        if any(entry.links("duplicate_of") or entry.links("superseded_by") for entry in self.entries):
            reasons.append("marked as duplicates")
        if key := _repeated([entry.value("pattern_key") or "" for entry in self.entries]):
            reasons.append(f"same Pattern-Key {redact(key)}")
        if _repeated([summary_key(entry.summary or "") for entry in self.entries]):
            reasons.append("same summary")
        if _repeated([error_signature(entry) for entry in self.entries[:50]]):
            reasons.append("same error message")
        ids = {entry.id for entry in self.entries}
        if any(link in ids for entry in self.entries for link in entry.links("see_also")):
            reasons.append("linked by See Also")
        if words := self._shared_words():
            reasons.append("shared words: " + ", ".join(words))
        return reasons or ["nearly the same text"]

    def _shared_words(self) -> list[str]:
        """The shared terms as the lead entry spells them, with overlapping Chinese pairs joined."""
        text = redact(self.lead.wording[:3000])
        places: dict[str, tuple[int, int]] = {}
        for term, start, end in placed_terms(text) if self.shared_terms else ():
            if term in self.shared_terms:
                places.setdefault(term, (start, end))
        spans: list[list[int]] = []
        for start, end in sorted(places.values()):
            if spans and start < spans[-1][1]:
                spans[-1][1] = end
            else:
                spans.append([start, end])
        return [text[start:end] for start, end in spans[:6]]

    def as_json(self) -> dict[str, Any]:
        entries = [entry.pointer() for entry in self.entries]
        return {"summary": self.lead.headline, "entries": entries, **self.tally.as_json(), "why": self.why}


@dataclass(frozen=True, eq=False)
class Patterns:
    all: list[Pattern]  # most pressing first; an entry that is alone is a pattern of one here
    possible: list[tuple[Entry, Entry]]
    newest: date | None

    @property
    def recurring(self) -> list[Pattern]:
        return [pattern for pattern in self.all if pattern.recurs]

    @cached_property
    def of(self) -> dict[Entry, Pattern]:
        return {entry: pattern for pattern in self.all for entry in pattern.entries}


def find_patterns(book: Logbook) -> Patterns:
    with progress("Finding patterns"):
        newest = newest_sighting(book.entries)
        return patterns_among(book.entries, book.linked, newest, book.workspace.settings.thresholds)


def patterns_among(
    entries: Sequence[Entry], resolve: Resolver, newest: date | None, thresholds: Thresholds
) -> Patterns:
    grouping = group_entries(entries, resolve)
    found = [
        Pattern(tuple(sorted(members, key=lambda entry: entry.place)), tally(members, newest, thresholds), tuple(terms))
        for members, terms in grouping.groups
    ]
    found.sort(key=_rank)
    return Patterns(found, grouping.possible, newest)


def _rank(pattern: Pattern) -> tuple[int, ...]:
    counted = pattern.tally
    spread = max(len(counted.dates), len(counted.task_names))
    recency = counted.last.toordinal() if counted.last else 0
    return STATES.index(counted.state), -spread, -counted.occurrences, -recency, -pattern.urgency


def _repeated(values: list[str]) -> str:
    return next((value for value, times in Counter(values).most_common(2) if value and times > 1), "")
