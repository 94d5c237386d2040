"""Tell a problem's history in a few words: how often it was met, and what was done about it."""

from datetime import date

from learnings.base.text import format_count, shorten_text
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import PROMOTED
from learnings.promote.effect import find_promotion_date
from learnings.recall.counting import Tally, find_settled_date
from learnings.review.problems import Problem


def describe_count(counted: Tally, stale_days: int) -> str:
    """Such as "7 times, 7 days, all in stock-sync; last seen in March"."""
    facts = str(counted)
    if len(counted.task_names) == 1 and all(sighting.task for sighting in counted.incidents):
        facts = facts.replace("1 task", f"all in {shorten_text(counted.task_names[0], 30)}")
    if not counted.last:
        return facts
    if (date.today() - counted.last).days <= stale_days:
        return f"{facts}; last {counted.last}"
    month = f"{counted.last:%B}" if counted.last.year == date.today().year else f"{counted.last:%B %Y}"
    return f"{facts}; last seen in {month}"


def describe_status(problem: Problem) -> str:
    """What was done about it before, and whether it came back."""
    trusted = [entry for entry in problem.entries if not entry.is_untrusted]
    if promoted := [entry for entry in trusted if entry.status in PROMOTED]:
        day = min(filter(None, map(_find_promotion_day, promoted)), default=None)
        return "promoted" + _describe_return(problem.tally, day)
    if settled := find_settled_date(trusted):
        return "settled" + (_describe_return(problem.tally, settled.day) or ", and back since")
    resolved = [entry for entry in trusted if entry.status == "resolved"]
    if len(resolved) == len(trusted):
        return "resolved each time" if len(resolved) > 1 else "resolved"
    day = min((entry.last_activity for entry in resolved if entry.last_activity), default=None)
    comeback = _describe_return(problem.tally, day)
    return f"resolved{comeback}" if comeback else ""


def _find_promotion_day(entry: Entry) -> date | None:
    """The day of the promotion. If none is written, the entry's last activity, so that it is not counted as back."""
    written = find_promotion_date(entry)
    return written.day if written else entry.last_activity


def _describe_return(counted: Tally, day: date | None) -> str:
    """Such as ", and back twice since". Empty if the problem was not met after that day."""
    if not day:
        return ""
    incidents = sum(sighting.when.day > day for sighting in counted.incidents)
    days_seen = sum(seen > day for seen in counted.dates)
    times = max(incidents, days_seen)
    if not times:
        return ""
    how_often = {1: "once", 2: "twice"}.get(times) or format_count(times, "time")
    return f", and back {how_often} since"
