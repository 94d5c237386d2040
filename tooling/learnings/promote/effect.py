"""Did a rule work? Silence in a log is "none logged", never "fixed"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from learnings.base.secrets import redact
from learnings.base.text import plural
from learnings.hosts.boot import estimated_tokens, prompt_length
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import read_unlisted
from learnings.logs.vocabulary import PROMOTED
from learnings.promote.drift import Placed
from learnings.promote.evidence import recount
from learnings.promote.standing import StandingRules
from learnings.recall.counting import Tally
from learnings.recall.patterns import Patterns

RECURRING, QUIET, TOO_EARLY = "still recurring", "none logged since", "too early to tell"
LEAST_DAYS, MOST_DAYS = 7, 30  # of silence, before it means anything
LONG_QUIET_DAYS = 90
_MOST_OLD_PROMOTIONS = 50


class Span(NamedTuple):
    occurrences: int
    days: int

    def __str__(self) -> str:
        return f"{self.occurrences} in {plural(self.days, 'day')}" if self.occurrences else "0"


@dataclass(frozen=True)
class Effect:
    name: str
    rule: str
    line: str  # as the prompt has it; empty for a fix made elsewhere
    since: When
    entries: tuple[Entry, ...]
    before: Span
    after: Span
    verdict: str
    could_go: bool
    file: str  # empty for a fix made elsewhere
    placed: Placed | None = None  # None for a promotion that no proposal records

    @property
    def tokens(self) -> int:
        return estimated_tokens(self.line)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.name,
            "rule": self.rule,
            "since": str(self.since),
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "verdict": self.verdict,
            "characters": prompt_length(self.line),
            "tokens": self.tokens,
            "could_go": self.could_go,
            "applied_elsewhere": bool(self.placed and not self.placed.has_receipt),
            "drift": self.placed and self.placed.drift,
        }


def effects(book: Logbook, patterns: Patterns, placed: Sequence[Placed]) -> list[Effect]:
    """Those that still recur come first, then the newest."""
    times = [when for entry in book.entries for when in entry.times if when.day == patterns.newest]
    latest = max(times, key=lambda when: when.instant, default=None)
    found = []
    for each in placed:
        proposal = each.proposal
        if (since := proposal.decided or proposal.entry.logged) and (each.block or not each.file):
            evidence = recount(book, patterns, proposal.entry.evidence)
            figures = _judged(evidence.entries, evidence.tally, since, proposal.counted, latest)
            rule, line = (each.block.words, each.block.raw) if each.block else (proposal.rule, "")
            found.append(Effect(proposal.id, redact(rule), line, since, evidence.entries, *figures, each.file, each))
    found += _old_promotions(book, patterns, latest)
    return sorted(found, key=lambda effect: (effect.verdict != RECURRING, -effect.since.day.toordinal()))


def _old_promotions(book: Logbook, patterns: Patterns, latest: When | None) -> Iterator[Effect]:
    done = {patterns.of.get(entry) for each in book.proposals for name in each.evidence for entry in book.named(name)}
    standing = StandingRules(book.workspace)
    dated = [(entry, when) for entry in book.entries if entry.status in PROMOTED and (when := _promoted_on(entry))]
    for entry, since in dated[-_MOST_OLD_PROMOTIONS:]:
        if (pattern := patterns.of[entry]) not in done and (rule := standing.about([entry])):
            done.add(pattern)
            figures = _judged(pattern.entries, pattern.tally, since, None, latest)
            yield Effect(book.name_of(entry), rule.text, rule.text, since, pattern.entries, *figures, rule.file)


def _promoted_on(entry: Entry) -> When | None:
    written = [value for key in ("promoted", "promoted at", "promoted on", "status") for value in entry.values(key)]
    return next(filter(None, map(parse_when, written)), None)


def _judged(
    entries: Sequence[Entry], counted: Tally, since: When, occurrences_then: int | None, latest: When | None
) -> tuple[Span, Span, str, bool]:
    times = [sighting.when for sighting in counted.incidents]
    listed = {when.day for when in times}
    times += {when.day: when for entry in entries for when in entry.times if when.day not in listed}.values()
    after = [when for when in times if when.follows(since)]
    if occurrences_then is not None:  # within the decision's own second, only the count tells the order
        tied = [when for when in times if when.time and since.time and when.instant == since.instant]
        after += tied[: max(counted.occurrences - len(after) - occurrences_then, 0)]
    earlier = sorted({when.day for when in times if not when.follows(since)})
    unlisted = read_unlisted(value for entry in entries for value in entry.values("unlisted"))
    times_after = len(after) + sum(count for when, count in unlisted.items() if when.follows(since))
    before = Span(max(counted.occurrences - times_after, 0), len(earlier))
    # A problem that came every ten days needs a longer silence than one that came daily.
    usual_gap = (earlier[-1] - earlier[0]).days / (len(earlier) - 1) if len(earlier) > 1 else 0
    has_waited = (date.today() - since.day).days >= min(max(2 * usual_gap, LEAST_DAYS), MOST_DAYS)
    verdict = RECURRING if after else QUIET if has_waited and latest and latest.follows(since) else TOO_EARLY
    could_go = verdict == QUIET and latest is not None and (latest.day - since.day).days >= LONG_QUIET_DAYS
    return before, Span(times_after, len({when.day for when in after})), verdict, could_go
