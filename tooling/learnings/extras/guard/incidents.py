"""Tell which past calls a logged incident may be about."""

from collections.abc import Sequence
from datetime import datetime

from learnings.extras.observe.replay import PastCall
from learnings.logs.sightings import Sighting

# A mistake is logged after the task, or once the owner has corrected it.
_SECONDS_BEFORE = 6 * 3600
_SECONDS_AFTER = 60


def find_calls_near(incident: Sighting, calls: Sequence[PastCall]) -> list[PastCall]:
    """Those of its turn, if it names one. Otherwise those of the hours before it, or of its day if it has no time."""
    if incident.turn:
        return [past for past in calls if past.turn.startswith(incident.turn)]
    if incident.when.is_timed and incident.when.time:
        end = incident.when.time.timestamp()
        start, end = end - _SECONDS_BEFORE, end + _SECONDS_AFTER
    else:
        start = datetime.combine(incident.when.day, datetime.min.time()).timestamp()
        end = start + 24 * 3600
    return [past for past in calls if start <= past.call.time < end]


def choose_turns(incidents: Sequence[Sighting], calls: Sequence[PastCall]) -> set[str]:
    """For each incident that has calls near it, the turn of the nearest. No turn stands for two."""
    turns: set[str] = set()
    surest_first = sorted(incidents, key=lambda each: (not each.turn, not each.when.is_timed, each.when.instant))
    for incident in surest_first:
        if near := [past for past in find_calls_near(incident, calls) if past.turn not in turns]:
            moment = incident.when.instant.timestamp()
            turns.add(min(near, key=lambda past: abs(past.call.time - moment)).turn)
    return turns
