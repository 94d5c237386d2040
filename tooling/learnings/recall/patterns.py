"""The problems of a workspace: groups of entries, counted."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from learnings.base.lazy import lazy
from learnings.base.progress import show_progress
from learnings.base.secrets import redact
from learnings.base.settings import Thresholds
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PRIORITIES
from learnings.recall.counting import STATES, Tally, find_newest_day, tally_entries
from learnings.recall.grouping import group_entries
from learnings.recall.profiles import recall_profiles
from learnings.recall.term_weights import make_error_signature, make_summary_key
from learnings.recall.texts import Texts
from learnings.recall.tokens import locate_terms


@dataclass(frozen=True, eq=False)
class Pattern:
    entries: tuple[Entry, ...]
    newest: date | None  # the workspace's newest sighting
    thresholds: Thresholds
    shared_terms: tuple[str, ...] = ()

    @lazy
    def tally(self) -> Tally:
        return tally_entries(self.entries, self.newest, self.thresholds)

    @property
    def recurs(self) -> bool:
        return len(self.entries) > 1 or self.tally.occurrences > 1

    @cached_property
    def lead(self) -> Entry:
        """The entry that speaks for the pattern: most often seen, then a lesson rather than an error, then newest."""

        def rank(entry: Entry) -> tuple[int, bool, date]:
            last_day = entry.times[-1].day if entry.times else date.min
            return entry.count, entry.kind == "learning", last_day

        return max(self.entries, key=rank)

    @property
    def urgency(self) -> int:
        """The highest priority among its entries, as an index into PRIORITIES."""
        return max((PRIORITIES.index(entry.priority) for entry in self.entries if entry.priority), default=1)

    @cached_property
    def why(self) -> list[str]:
        """The reasons, in words, that its entries count as one problem."""
        if len(self.entries) == 1:
            return ["one entry, seen again"]
        reasons = []
        if any(entry.links("duplicate_of") or entry.links("superseded_by") for entry in self.entries):
            reasons.append("marked as duplicates")
        if key := _find_repeated([entry.value("pattern_key") or "" for entry in self.entries]):
            reasons.append(f"same Pattern-Key {redact(key)}")
        if _find_repeated([make_summary_key(entry.summary or "") for entry in self.entries]):
            reasons.append("same summary")
        if _find_repeated([make_error_signature(redact(entry.part("error"))) for entry in self.entries[:50]]):
            reasons.append("same error message")
        ids = {entry.id for entry in self.entries}
        if any(link in ids for entry in self.entries for link in entry.links("see_also")):
            reasons.append("linked by See Also")
        if words := spell_terms(self.shared_terms, redact(self.lead.wording[:3000])):
            reasons.append("shared words: " + ", ".join(words[:6]))
        return reasons or ["nearly the same text"]

    def as_json(self) -> dict[str, Any]:
        entries = [entry.pointer() for entry in self.entries]
        return {"summary": self.lead.headline, "entries": entries, **self.tally.as_json(), "why": self.why}


@dataclass(frozen=True, eq=False)
class Patterns:
    found: list[Pattern]  # an entry that is alone is a pattern of one here
    possible: list[tuple[Entry, Entry]]
    newest: date | None
    texts: Texts = field(default_factory=lambda: Texts.of([]))
    muted: Sequence[Pattern] = ()  # one for each entry that `ignore.sources` keeps out of the rest
    opposites: Sequence[tuple[Entry, Entry]] = ()

    @cached_property
    def all(self) -> list[Pattern]:
        """Most pressing first. That means counting each one, which a look-up through `of` does not."""
        return sorted(self.found, key=_rank_pattern)

    @property
    def recurring(self) -> list[Pattern]:
        return [pattern for pattern in self.all if pattern.recurs]

    @cached_property
    def of(self) -> dict[Entry, Pattern]:
        """The pattern of each entry."""
        return {entry: pattern for pattern in [*self.found, *self.muted] for entry in pattern.entries}


def find_patterns(book: Logbook) -> Patterns:
    with show_progress("Finding patterns"):
        profiles = recall_profiles(book)
        muted = [entry for entry in profiles if book.is_muted(entry)]
        for entry in muted:
            del profiles[entry]
        days = {day for profile in profiles.values() for day in profile.days}
        texts = Texts(list(profiles), list(profiles.values()), book.linked, book.memo, book.redacted)
        return find_patterns_among(book, texts, muted, find_newest_day(map(date.fromisoformat, days)))


def find_patterns_among(book: Logbook, texts: Texts, muted: Sequence[Entry], newest: date | None) -> Patterns:
    def make_pattern(members: Sequence[Entry], shared_terms: Sequence[str] = ()) -> Pattern:
        entries = tuple(sorted(members, key=lambda entry: entry.place))
        return Pattern(entries, newest, book.workspace.settings.thresholds, tuple(shared_terms))

    grouping = group_entries(texts)
    found = [make_pattern(members, terms) for members, terms in grouping.groups]
    return Patterns(
        found, grouping.possible, newest, texts, [make_pattern([entry]) for entry in muted], grouping.opposites
    )


def spell_terms(terms: Container[str], text: str) -> list[str]:
    """The terms as this text spells them, with overlapping Chinese pairs joined."""
    places: dict[str, tuple[int, int]] = {}
    for term, start, end in locate_terms(text):
        if term in terms:
            places.setdefault(term, (start, end))
    spans: list[tuple[int, int]] = []
    last_start = last_end = 0
    for start, end in sorted(places.values()):
        if start < last_end:
            spans.pop()
        else:
            last_start = start
        last_end = end
        spans.append((last_start, last_end))
    return [text[start:end] for start, end in spans]


def _rank_pattern(pattern: Pattern) -> tuple[int, ...]:
    """A sort key that puts the most pressing pattern first."""
    counted = pattern.tally
    spread = max(len(counted.dates), len(counted.task_names))
    recency = counted.last.toordinal() if counted.last else 0
    return STATES.index(counted.state), -spread, -counted.occurrences, -recency, -pattern.urgency


def _find_repeated(values: list[str]) -> str:
    """The commonest value that occurs more than once, or ""."""
    return next((value for value, times in Counter(values).most_common(2) if value and times > 1), "")
