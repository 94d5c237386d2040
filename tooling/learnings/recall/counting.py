"""Count how often a set of entries happened, and say what that calls for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from learnings.base.secrets import redact
from learnings.base.settings import Thresholds
from learnings.base.text import plural
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.sightings import Sighting
from learnings.logs.vocabulary import PROMOTED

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
        tasks = plural(len(self.task_names), "task") if self.task_names else "tasks unknown"
        days = plural(len(self.dates), "day") if self.dates else "undated"
        return f"{plural(self.occurrences, 'time')}, {days}, {tasks}"


def newest_day(days: Iterable[date]) -> date | None:
    """The newest day that has come. One mistyped year must not make everything else stale."""
    tomorrow = date.today() + timedelta(days=1)
    return max((day for day in days if day <= tomorrow), default=None)


def newest_sighting(entries: Iterable[Entry]) -> date | None:
    return newest_day({when.day for entry in entries for when in entry.times})


def tally(entries: Sequence[Entry], newest: date | None, thresholds: Thresholds, may_settle: bool = True) -> Tally:
    """`newest` is the workspace's newest sighting."""
    incidents = _incidents(entries)
    # A copy repeats its original's counter, not its occurrences.
    unlisted = {
        (entry.logged, entry.wording): entry.count - len(entry.sightings)
        for entry in entries
        if entry.count > len(entry.sightings)
    }
    occurrences = len(incidents) + sum(unlisted.values())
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


def settled_on(entries: Sequence[Entry]) -> When | None:
    dates = [when for entry in entries if (when := entry.when("settled"))]
    return max(dates, key=lambda when: when.instant, default=None)


def _is_settled(entries: Sequence[Entry]) -> bool:
    if any(entry.status in (*PROMOTED, "wont_fix") for entry in entries):
        return True
    settled = settled_on(entries)
    return settled is not None and not any(when.follows(settled) for entry in entries for when in entry.times)


@dataclass
class _Incident:
    sighting: Sighting
    entries: set[Entry]
    latest: dict[str, Entry]  # by prefix

    def takes(self, sighting: Sighting, entry: Entry) -> bool:
        if entry in self.entries or (
            sighting.task and self.sighting.task and sighting.task_key != self.sighting.task_key
        ):
            return False
        if sighting.task and sighting.when.time and sighting.when == self.sighting.when:
            return True  # `log --same-as` leaves one report in two entries
        other = self.latest.get(entry.prefix)
        return other is None or _logged_together(entry, other) or entry.wording == other.wording


def _logged_together(a: Entry, b: Entry) -> bool:
    if not (a.logged and a.logged.time and b.logged and b.logged.time):
        return False
    return abs(a.logged.instant - b.logged.instant) <= _TOGETHER


def _incidents(entries: Sequence[Entry]) -> list[Sighting]:
    """One sighting for each incident: an error and the lesson drawn from it happened once."""
    sightings = [(sighting, entry) for entry in entries for sighting in entry.sightings]
    sightings.sort(key=lambda pair: (pair[0].when.day, pair[0].when.instant))
    if len(entries) == 1:
        return [sighting for sighting, _ in sightings]
    by_day: defaultdict[date, list[_Incident]] = defaultdict(list)
    for sighting, entry in sightings:
        day = by_day[sighting.when.day]
        fitting = [each for each in reversed(day[-_RECENT_INCIDENTS:]) if each.takes(sighting, entry)]
        incident = max(fitting, key=lambda each: each.sighting.task_key == sighting.task_key, default=None)
        if incident is None:
            day.append(_Incident(sighting, {entry}, {entry.prefix: entry}))
            continue
        incident.entries.add(entry)
        incident.latest[entry.prefix] = entry
        if not incident.sighting.task_key:
            incident.sighting = incident.sighting._replace(task=sighting.task)
    return [incident.sighting for day in by_day.values() for incident in day]
