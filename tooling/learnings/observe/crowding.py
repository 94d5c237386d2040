"""A job that fails every minute must not flood the log, and yet each time counts."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting, read_unlisted
from learnings.promote.proposal import proposals_of
from learnings.record.steps import Amend, amend

MOST_A_DAY, MOST_A_TASK = 12, 5  # Seen lines of one failure


class Share(NamedTuple):
    listed: list[Sighting]
    unlisted: Counter[When]  # beyond those that the logs have counted


def unlisted(entry: Entry) -> Counter[When]:
    return read_unlisted(entry.values("unlisted"))


def shared_out(new: list[Sighting], earlier: list[Sighting], entries: list[Entry], book: Logbook) -> Share:
    """`earlier` got no line in former passes. A day's total never adds up twice, so it outlasts the store."""
    # The first failure after a fix or a rule is the one that tells, however many came before it.
    fixed = [parse_when(value) for entry in entries for value in entry.values("resolved")]
    fixed += [each.decided for each in proposals_of(book) if each.status == "applied"] if entries else []

    def period(seen: Sighting) -> tuple[date, int]:
        return seen.when.day, sum(when.day == seen.when.day and seen.when.follows(when) for when in fixed if when)

    written = [seen for entry in entries for seen in entry.sightings if seen.turn]
    used = Counter[object](key for seen in written for key in (period(seen), (period(seen), seen.task_key)))
    counted = Counter[date]()
    for when, times in sum(map(unlisted, entries), Counter[When]()).items():
        counted[when.day] += times
    counted -= Counter(seen.when.day for seen in earlier)  # what is left was counted by a store that is lost
    starts = {period(seen): seen.when for seen in written}
    share = Share([], Counter())
    for seen in new:
        day, is_after_a_fix = part = period(seen)
        if used[part] < MOST_A_DAY and used[part, seen.task_key] < MOST_A_TASK:
            used.update([part, (part, seen.task_key)])
            share.listed.append(seen)
            starts[part] = seen.when
        elif counted[day] > 0:
            counted[day] -= 1
        else:
            share.unlisted[starts[part] if is_after_a_fix else When(day)] += 1
    return share


def count_unlisted(book: Logbook, entry: Entry, share: Share) -> Amend:
    days = ", ".join(sorted(f"{when} ×{times}" for when, times in (unlisted(entry) + share.unlisted).items()))
    count = str(entry.count + share.unlisted.total())
    counter, replaced = re.subn(r"\d[\d,]*(?<!,)", count, entry.value("recurrence_count") or "", count=1)
    return amend(book, entry, {"Recurrence-Count": counter if replaced else count, "Unlisted": days})
