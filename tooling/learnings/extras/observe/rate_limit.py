"""A job that fails every minute must not flood the log, and yet each time counts."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

from learnings.extras.observe.turns import AFTER_RESET
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting, make_task_key, read_unlisted
from learnings.promote.proposal import list_proposals
from learnings.record.steps import Amend, make_amend

MOST_A_DAY, MOST_A_TASK = 12, 5  # Seen lines of one failure


class LimitedSightings(NamedTuple):
    listed: list[Sighting]
    unlisted: Counter[When]  # beyond those that the logs have counted


def get_unlisted(entry: Entry) -> Counter[When]:
    return read_unlisted(entry.values("unlisted"))


def limit_sightings(
    new: list[Sighting], earlier: list[Sighting], entries: list[Entry], book: Logbook
) -> LimitedSightings:
    """Split the new sightings into those that get a Seen line and those that are only counted.

    `earlier` got no line in former passes. No day's total is added twice, even after the store is lost.
    """
    fixed = _find_fix_times(entries, book)

    def find_period(seen: Sighting) -> tuple[date, int]:
        """Its day, and how many fixes came before it on that day.

        A fix starts a new period, because the first failure after it must be listed however many came before.
        """
        fixes_before = [when for when in fixed if when.day == seen.when.day and seen.when.follows(when)]
        return seen.when.day, len(fixes_before)

    written = [seen for entry in entries for seen in entry.sightings if seen.turn]
    lines_by_period = Counter(map(find_period, written))
    lines_by_task = Counter((find_period(seen), seen.task_key) for seen in written)
    counted = Counter[date]()
    for when, times in sum(map(get_unlisted, entries), Counter[When]()).items():
        counted[when.day] += times
    counted -= Counter(seen.when.day for seen in earlier)  # what is left was counted by a store that is lost
    starts = {find_period(seen): seen.when for seen in written}
    share = LimitedSightings([], Counter())
    for seen in new:
        period = find_period(seen)
        day, fixes_before = period
        has_room = lines_by_period[period] < MOST_A_DAY and lines_by_task[period, seen.task_key] < MOST_A_TASK
        # An earlier release took a chat's resets for one task, so it may have counted this when that task was full.
        whole_chat = make_task_key(seen.task.partition(AFTER_RESET)[0])
        was_counted = counted[day] > 0 and lines_by_task[period, whole_chat] >= MOST_A_TASK
        if has_room and not was_counted:
            lines_by_period[period] += 1
            lines_by_task[period, seen.task_key] += 1
            share.listed.append(seen)
            starts[period] = seen.when
        elif counted[day] > 0:
            counted[day] -= 1
        else:
            share.unlisted[starts[period] if fixes_before else When(day)] += 1
    return share


def _find_fix_times(entries: list[Entry], book: Logbook) -> list[When]:
    """When any of the entries was resolved, or any proposal was applied."""
    if not entries:
        return []
    resolved = [parse_when(value) for entry in entries for value in entry.values("resolved")]
    applied = [proposal.decided for proposal in list_proposals(book) if proposal.status == "applied"]
    return [when for when in resolved + applied if when]


def count_unlisted(book: Logbook, entry: Entry, share: LimitedSightings) -> Amend:
    """The step that adds the unlisted sightings to the entry's counter and its Unlisted field."""
    totals = get_unlisted(entry) + share.unlisted
    days = ", ".join(sorted(f"{when} ×{times}" for when, times in totals.items()))
    count = str(entry.count + share.unlisted.total())
    counter, replaced = re.subn(r"\d[\d,]*(?<!,)", count, entry.value("recurrence_count") or "", count=1)
    return make_amend(book, entry, {"Recurrence-Count": counter if replaced else count, "Unlisted": days})
