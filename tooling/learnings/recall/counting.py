"""Count how often a set of entries happened, and say what that calls for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from learnings.base.secrets import redact
from learnings.base.settings import Thresholds
from learnings.base.text import format_count
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.sightings import Sighting
from learnings.logs.vocabulary import PROMOTED
from learnings.recall.term_weights import extract_lesson_terms

STATES = ("ready", "persistent", "repeat", "stale", "settled")
_TOGETHER = timedelta(minutes=10)
_RECENT_INCIDENTS = 50  # of the same day; bounds the work on a flood of entries


@dataclass(frozen=True)
class Tally:
    occurrences: int
    incidents: tuple[Sighting, ...]  # the dated occurrences, oldest first
    task_names: tuple[str, ...]
    dates: tuple[date, ...]
    state: str

    @property
    def last(self) -> date | None:
        return self.dates[-1] if self.dates else None

    def as_json(self) -> dict[str, Any]:
        return {
            "occurrences": self.occurrences,
            "tasks": len(self.task_names),
            "task_names": list(self.task_names),
            "days": len(self.dates),
            "last_seen": self.last and self.last.isoformat(),
            "state": self.state,
        }

    def __str__(self) -> str:
        tasks = format_count(len(self.task_names), "task") if self.task_names else "tasks unknown"
        days = format_count(len(self.dates), "day") if self.dates else "undated"
        return f"{format_count(self.occurrences, 'time')}, {days}, {tasks}"


def find_newest_day(days: Iterable[date]) -> date | None:
    """The newest day that has come. One mistyped year must not make everything else stale."""
    tomorrow = date.today() + timedelta(days=1)
    return max((day for day in days if day <= tomorrow), default=None)


def find_newest_sighting(entries: Iterable[Entry]) -> date | None:
    return find_newest_day({when.day for entry in entries for when in entry.times})


def tally_entries(
    entries: Sequence[Entry], newest: date | None, thresholds: Thresholds, may_settle: bool = True
) -> Tally:
    """Count the entries' occurrences, days and tasks, and judge their state. `newest` is the last day in the logs."""
    incidents = _find_incidents(entries)
    occurrences = _count_occurrences(entries, incidents)
    tasks: dict[str, str] = {}
    for sighting in incidents:
        if sighting.task_key and sighting.task_key not in tasks:
            tasks[sighting.task_key] = redact(sighting.task)
    dates = tuple(sorted({when.day for entry in entries for when in entry.times}))
    trusted = [entry for entry in entries if not entry.is_untrusted]

    if may_settle and _is_settled(trusted or entries):
        state = "settled"
    elif dates and newest and (newest - dates[-1]).days > thresholds.stale_days:
        state = "stale"
    elif occurrences < thresholds.occurrences or all(entry.kind == "feature" for entry in trusted):
        state = "repeat"
    elif tasks:
        state = "ready" if len(tasks) >= thresholds.tasks else "persistent"
    else:
        state = "ready" if len(dates) >= 2 and any(entry.kind == "learning" for entry in trusted) else "persistent"
    return Tally(occurrences, tuple(incidents), tuple(tasks.values()), dates, state)


def has_spread(counted: Tally, thresholds: Thresholds) -> bool:
    """Whether it was met in enough tasks for a rule. Where no task is named, each day stands for one."""
    if len(counted.task_names) >= thresholds.tasks:
        return True
    named_days = {sighting.when.day for sighting in counted.incidents if sighting.task_key}
    return len(counted.task_names) + len(set(counted.dates) - named_days) >= thresholds.tasks


def find_settled_date(entries: Sequence[Entry]) -> When | None:
    """The latest Settled date among the entries."""
    dates = [when for entry in entries if (when := entry.when("settled"))]
    return max(dates, key=lambda when: when.instant, default=None)


def _is_settled(entries: Sequence[Entry]) -> bool:
    return any(entry.status in PROMOTED for entry in entries) or is_put_away(entries)


def is_put_away(entries: Sequence[Entry]) -> bool:
    """The maintainer will not fix it, or settled it and it has not been seen since."""
    if any(entry.status == "wont_fix" for entry in entries):
        return True
    settled = find_settled_date(entries)
    return settled is not None and not any(when.follows(settled) for entry in entries for when in entry.times)


@dataclass
class _Incident:
    sighting: Sighting
    entries: set[Entry]
    latest: dict[tuple[str, str], Entry]  # the last entry that it took from each log

    def can_take(self, sighting: Sighting, entry: Entry) -> bool:
        """Whether this sighting may be of the same event."""
        if entry in self.entries:
            return False
        if sighting.task and self.sighting.task and sighting.task_key != self.sighting.task_key:
            return False
        if sighting.task and sighting.when.time and sighting.when == self.sighting.when:
            return True  # `log --same-as` leaves one report in two entries
        rivals = [other for other in self.latest.values() if _is_same_log(entry, other)]
        return all(_is_logged_together(entry, other) or entry.wording == other.wording for other in rivals)


def _identify_log(entry: Entry) -> tuple[str, str]:
    """Two entries in one log are two events. In two logs, they may be one event that was written down twice."""
    return entry.prefix, entry.file.rpartition("/")[2].lower()


def _is_same_log(a: Entry, b: Entry) -> bool:
    if a.is_archived or b.is_archived:  # an archive does not show which file an entry came from
        return a.prefix == b.prefix
    return _identify_log(a) == _identify_log(b)


def _is_logged_together(a: Entry, b: Entry) -> bool:
    """An agent also writes up a whole day in one sitting, so they must share a word as well as the time."""
    if not (a.logged and a.logged.time and b.logged and b.logged.time):
        return False
    return abs(a.logged.instant - b.logged.instant) <= _TOGETHER and _share_a_word(a, b)


def _share_a_word(a: Entry, b: Entry) -> bool:
    ours = set(_list_words(a))
    return any(word in ours for word in _list_words(b))


def _list_words(entry: Entry) -> Iterator[str]:
    yield from extract_lesson_terms(entry.summary or "")
    for part in ("fix", "error", "details"):
        yield from extract_lesson_terms(entry.part(part))


def _order_by_time(pair: tuple[Sighting, Entry]) -> tuple[date, datetime]:
    sighting, _ = pair
    return sighting.when.day, sighting.when.instant


def _find_incidents(entries: Sequence[Entry]) -> list[Sighting]:
    """One sighting for each incident: an error and the lesson drawn from it happened once."""
    sightings = [(sighting, entry) for entry in entries for sighting in entry.sightings]
    sightings.sort(key=_order_by_time)
    if len(entries) == 1:
        return [sighting for sighting, _ in sightings]
    by_day: defaultdict[date, list[_Incident]] = defaultdict(list)
    for sighting, entry in sightings:
        day = by_day[sighting.when.day]
        fitting = [other for other in reversed(day[-_RECENT_INCIDENTS:]) if other.can_take(sighting, entry)]
        incident = max(fitting, key=lambda other: other.sighting.task_key == sighting.task_key, default=None)
        if incident is None:
            day.append(_Incident(sighting, {entry}, {_identify_log(entry): entry}))
            continue
        incident.entries.add(entry)
        incident.latest[_identify_log(entry)] = entry
        if not incident.sighting.task_key:
            incident.sighting = incident.sighting._replace(task=sighting.task)
    return [incident.sighting for day in by_day.values() for incident in day]


def _count_occurrences(entries: Sequence[Entry], incidents: list[Sighting]) -> int:
    """The incidents, and the times that have no date: those in counters, in undated notes, and told of in words."""
    if len(entries) == 1:
        return entries[0].count
    # A copy repeats its original's counter, not its occurrences.
    counted = [entry for entry in entries if entry.count > len(entry.sightings)]
    originals = list({(entry.logged, entry.wording): entry for entry in counted}.values())
    undated = [entry for entry in originals if not entry.sightings]
    in_counters = sum(entry.count - max(len(entry.sightings), 1) - entry.earlier_count for entry in originals)
    unlisted = in_counters + _count_undated(undated, entries, incidents)
    untold = max((_count_untold(entry, incidents, unlisted) for entry in originals if entry.earlier_count), default=0)
    return max([len(incidents) + unlisted + untold, *(entry.count for entry in originals)])


def _count_undated(undated: list[Entry], entries: Sequence[Entry], incidents: list[Sighting]) -> int:
    """An undated note may retell what another log holds, so it adds an occurrence only beyond those."""
    by_log = Counter(map(_identify_log, undated))
    for log in by_log:
        by_log[log] += len(_find_incidents([entry for entry in entries if _identify_log(entry) == log]))
    return max(max(by_log.values(), default=0) - len(incidents), 0)


def _count_untold(entry: Entry, incidents: list[Sighting], unlisted: int) -> int:
    """Of the two times before an entry's "third time", how many no other entry records."""
    logged = entry.logged
    until_then = [incident for incident in incidents if not (logged and incident.when.follows(logged))]
    return max(entry.earlier_count + 1 - len(until_then) - unlisted, 0)
