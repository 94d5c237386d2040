"""Did a rule work? Silence in a log is "none logged", never "fixed"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from learnings.base.secrets import redact
from learnings.base.text import format_count
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import read_unlisted
from learnings.logs.vocabulary import PROMOTED
from learnings.promote.checks import Firings, describe_firings
from learnings.promote.drift import Placed
from learnings.promote.evidence import recount_evidence
from learnings.promote.proposal import Proposal
from learnings.promote.rules import find_standing_rule
from learnings.promote.standing_rules import StandingRules
from learnings.recall.counting import Tally
from learnings.recall.patterns import Patterns

RECURRING, QUIET, TOO_EARLY = "still recurring", "none logged since", "too early to tell"
# How long a silence must last before it means anything.
LEAST_DAYS = 7
MOST_DAYS = 30
LONG_QUIET_DAYS = 90
_MOST_OLD_PROMOTIONS = 50


class Span(NamedTuple):
    occurrences: int
    days: int

    def __str__(self) -> str:
        return f"{self.occurrences} in {format_count(self.days, 'day')}" if self.occurrences else "0"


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
    firings: Counter[str] = field(default_factory=Counter)  # of its checks

    @property
    def outcome(self) -> str:
        """Such as "stopped 3 times, none logged since"."""
        return ", ".join([*describe_firings(self.firings), self.verdict])

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.line)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.name,
            "rule": self.rule,
            "since": str(self.since),
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "verdict": self.verdict,
            "firings": dict(self.firings),
            "characters": len(self.line),
            "tokens": self.tokens,
            "could_go": self.could_go,
            "applied_elsewhere": bool(self.placed and not self.placed.has_receipt),
            "drift": self.placed and self.placed.drift,
        }


def measure_effects(book: Logbook, patterns: Patterns, placed: Sequence[Placed], firings: Firings) -> list[Effect]:
    """The effect of each rule and old promotion. Those that still recur come first, then the newest."""
    found = judge_approved_rules(book, patterns, placed, firings)
    found += _judge_old_promotions(book, patterns, find_latest_time(book, patterns))
    return sorted(found, key=lambda effect: (effect.verdict != RECURRING, -effect.since.day.toordinal()))


def judge_approved_rules(book: Logbook, patterns: Patterns, placed: Sequence[Placed], firings: Firings) -> list[Effect]:
    """One effect for each line. A rule that was given a check later is judged from that day."""
    latest = find_latest_time(book, patterns)
    found = []
    for rule, checks in _attach_checks(book, placed):
        proposals = [rule.proposal, *checks]
        since = proposals[-1].decided or proposals[-1].entry.logged
        is_removed = rule.file and not rule.block
        if not since or is_removed:
            continue
        evidence = recount_evidence(book, patterns, [name for each in proposals for name in each.entry.evidence])
        counted = proposals[-1].counted
        before, after, verdict, could_go = judge_rule(evidence.entries, evidence.tally, since, counted, latest)
        fired = sum((firings.get(each.id, Counter()) for each in proposals), Counter[str]())
        if fired:  # the occasion has come, so silence means something, and the rule is still needed
            verdict, could_go = QUIET if verdict == TOO_EARLY else verdict, False
        words = redact(rule.block.words if rule.block else rule.proposal.rule)
        line = rule.block.raw if rule.block else ""
        figures = (before, after, verdict, could_go and not proposals[-1].stands_in)
        found.append(Effect(rule.proposal.id, words, line, since, evidence.entries, *figures, rule.file, rule, fired))
    return found


def _attach_checks(book: Logbook, placed: Sequence[Placed]) -> list[tuple[Placed, list[Proposal]]]:
    """Each rule with the checks that were added to its line. A hand-written rule goes by its first check."""
    rules: list[tuple[Placed, list[Proposal]]] = [(rule, []) for rule in placed if not rule.proposal.stands_in]
    for check in (rule for rule in placed if rule.proposal.stands_in):
        if standing := find_standing_rule(book, check.proposal.rule):
            check = check._replace(file=standing.file, block=standing.block)
        for rule, checks in rules:
            if check.block and (rule.file, rule.block) == (check.file, check.block):
                checks.append(check.proposal)
                break
        else:
            rules.append((check, []))
    return rules


def find_latest_time(book: Logbook, patterns: Patterns) -> When | None:
    times = [when for entry in book.entries for when in entry.times if when.day == patterns.newest]
    return max(times, key=lambda when: when.instant, default=None)


def _judge_old_promotions(book: Logbook, patterns: Patterns, latest: When | None) -> Iterator[Effect]:
    """The effects of entries that were promoted without a proposal, where a boot file or skill still has the rule."""
    cited = [name for proposal in book.proposals for name in proposal.evidence]
    done = {patterns.of.get(entry) for name in cited for entry in book.named(name)}
    standing = StandingRules(book.workspace)
    dated = [
        (entry, when) for entry in book.entries if entry.status in PROMOTED and (when := find_promotion_date(entry))
    ]
    for entry, since in dated[-_MOST_OLD_PROMOTIONS:]:
        pattern = patterns.of[entry]
        if pattern in done:
            continue
        if rule := standing.about([entry]):
            done.add(pattern)
            figures = judge_rule(pattern.entries, pattern.tally, since, None, latest)
            yield Effect(book.name_of(entry), rule.text, rule.text, since, pattern.entries, *figures, rule.file)


def find_promotion_date(entry: Entry) -> When | None:
    written = [value for key in ("promoted", "promoted at", "promoted on", "status") for value in entry.values(key)]
    return next(filter(None, map(parse_when, written)), None)


def judge_rule(
    entries: Sequence[Entry], counted: Tally, since: When, occurrences_then: int | None, latest: When | None
) -> tuple[Span, Span, str, bool]:
    """The occurrences before and after `since`, the verdict, and whether the rule has been quiet long enough to go."""
    times = [sighting.when for sighting in counted.incidents]
    listed = {when.day for when in times}
    other_days = {when.day: when for entry in entries for when in entry.times if when.day not in listed}
    times += other_days.values()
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
    if after:
        verdict = RECURRING
    elif has_waited and latest and latest.follows(since):
        verdict = QUIET
    else:
        verdict = TOO_EARLY
    could_go = verdict == QUIET and latest is not None and (latest.day - since.day).days >= LONG_QUIET_DAYS
    return before, Span(times_after, len({when.day for when in after})), verdict, could_go
