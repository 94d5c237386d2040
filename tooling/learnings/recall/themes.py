"""Guess which patterns are one problem. A wrong guess costs a glance, so it needs far less likeness than a pattern."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.counting import has_spread, tally_entries
from learnings.recall.grouping import find_shared_terms
from learnings.recall.neighbours import list_holders, make_vectors
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.term_weights import Vector, compute_similarity, extract_lesson_terms
from learnings.recall.texts import Pair, Texts
from learnings.recall.trouble_kinds import is_mishap

LESSON_SHARE = 0.5  # of a pair's likeness comes from the summaries and suggested fixes alone
LINK_BONUS = 0.1  # for a See Also between the two
TO_FORM = 0.03  # the likeness, after discounts, that joins two groups
TO_GROW = 0.06  # the same, once either is met three times: further guesses would only water it down
DISCOUNT = 1.0  # times a pattern's mean likeness to its runners-up
NOTE_DISCOUNT = 2.0  # more of that for notes that tell of no mishap: those share a topic, not a problem
RUNNERS_UP = 12
SMALLEST_LOG = 100  # words are weighed as in a log of this size: in a tiny one, three uses would make a word common
CHANCE = 0.02  # stands in for the runners-up that a small log lacks

_Measured = tuple[list[Vector], dict[Pair, float]]  # the lesson of each text, and the likeness of each pair


class Theme(NamedTuple):
    patterns: tuple[Pattern, ...]
    shared_terms: list[str]


@dataclass(eq=False)
class _Group:
    patterns: list[Pattern]
    size: int = 0  # its distinct texts
    likeness: "dict[_Group, float]" = field(default_factory=dict)  # summed over all pairs of texts
    apart: set[Pattern] = field(default_factory=set)
    discount: float = 0.0
    recurs: bool = False
    is_merged: bool = False

    def measure_likeness(self, other: "_Group") -> float:
        """The mean over all pairs of the two groups' texts."""
        return self.likeness[other] / (self.size * other.size)


def find_themes(book: Logbook, patterns: Patterns, candidates: Sequence[Pattern]) -> list[Theme]:
    """The groups of two or more `candidates` that together were met three times, on two days or in two tasks."""
    groups = _start_groups(book, patterns, candidates)
    numbers = {group: number for number, group in enumerate(groups)}
    queue = []
    for group in groups:
        for partner, score in _find_partners(group):
            if numbers[group] < numbers[partner]:
                queue.append((-score, numbers[group], numbers[partner]))
    heapq.heapify(queue)
    while queue:
        _, first, second = heapq.heappop(queue)
        if groups[first].is_merged or groups[second].is_merged:
            continue
        joined = _join_groups(groups[first], groups[second])
        joined.recurs = joined.recurs or _is_recurring(book, joined.patterns)
        numbers[joined] = len(groups)
        groups.append(joined)
        for partner, score in _find_partners(joined):
            heapq.heappush(queue, (-score, numbers[partner], numbers[joined]))
    final = (group for group in groups if not group.is_merged and len(group.patterns) > 1)
    vectors = dict(zip(patterns.texts.leads, patterns.texts.compared[0], strict=True))
    return [_make_theme(vectors, group) for group in final if group.recurs and _is_recurring(book, group.patterns)]


def _make_theme(vectors: dict[Entry, Vector], group: _Group) -> Theme:
    """One text speaks for each pattern, so that the words are those which the patterns share."""
    speakers = [next(filter(vectors.__contains__, (pattern.lead, *pattern.entries))) for pattern in group.patterns]
    terms = find_shared_terms([vectors[speaker] for speaker in speakers])
    return Theme(tuple(group.patterns), [term for term in terms if not term.isdigit()])


def _start_groups(book: Logbook, patterns: Patterns, candidates: Sequence[Pattern]) -> list[_Group]:
    """A group for each pattern, which knows its neighbours."""
    least = book.workspace.settings.thresholds.occurrences
    groups = [_Group([pattern], recurs=pattern.tally.occurrences >= least) for pattern in candidates]
    group_of = {entry: group for group in groups for entry in group.patterns[0].entries}
    leads = patterns.texts.leads
    for entry in filter(group_of.__contains__, leads):
        group_of[entry].size += 1
    pairs = [(leads[a], leads[b], likeness) for (a, b), likeness in _measure_pairs(patterns.texts).items()]
    pairs += [(lead, other, LINK_BONUS) for lead in leads for other in book.linked(lead, "see_also")]
    for first, second, likeness in pairs:
        a, b = group_of.get(first), group_of.get(second)
        if a and b and a is not b:
            a.likeness[b] = b.likeness[a] = a.likeness.get(b, 0.0) + likeness
    separated = [(entry, other) for entry in group_of for other in book.linked(entry, "distinct_from")]
    for first, second in [*separated, *patterns.opposites]:
        a, b = group_of.get(first), group_of.get(second)
        if a and b:
            a.apart.update(b.patterns)
            b.apart.update(a.patterns)
    for group in groups:
        group.discount = _compute_discount(group)
    return groups


def _measure_pairs(texts: Texts) -> dict[Pair, float]:
    """The likeness of each two neighbouring texts. Advice counts extra: symptoms of one cause often share it."""
    _, nearest, _ = texts.compared

    def measure_more(known: _Measured, leads: list[Entry]) -> _Measured:
        older, pairs = known
        counts = [_count_lesson_terms(lead) for lead in leads]
        total = max(len(older) + len(counts), SMALLEST_LOG)
        lessons = older + make_vectors(counts, list_holders(counts, older), total)
        for a in range(len(older), len(lessons)):
            for b, of_whole_text in nearest[a].items():
                if (b, a) not in pairs:
                    of_lesson = compute_similarity(lessons[a], lessons[b])
                    pairs[a, b] = (1 - LESSON_SHARE) * of_whole_text + LESSON_SHARE * of_lesson
        return lessons, pairs

    nothing: _Measured = ([], {})
    return texts.build_up("lessons", nothing, measure_more)[1]


def _count_lesson_terms(entry: Entry) -> Counter[str]:
    return Counter(extract_lesson_terms(entry.summary or "") + extract_lesson_terms(entry.part("fix")[:2000]))


def _compute_discount(group: _Group) -> float:
    """A pattern that resembles many others, through a project's jargon or a template, needs more to match one."""
    runners_up = sorted(map(group.measure_likeness, group.likeness), reverse=True)[1 : RUNNERS_UP + 1]
    at_least_chance = sum(max(likeness, CHANCE) for likeness in runners_up) + CHANCE * (RUNNERS_UP - len(runners_up))
    share_of_notes = fmean(not is_mishap(entry) for entry in group.patterns[0].entries[:20])
    return (DISCOUNT * at_least_chance + NOTE_DISCOUNT * share_of_notes * sum(runners_up)) / RUNNERS_UP


def _find_partners(group: _Group) -> Iterator[tuple[_Group, float]]:
    """The groups that it may join, each with their mean likeness after discounts."""
    for other in group.likeness:
        score = group.measure_likeness(other) - (group.discount + other.discount) / 2
        needed = TO_GROW if group.recurs or other.recurs else TO_FORM
        if score >= needed and group.apart.isdisjoint(other.patterns):
            yield other, score


def _join_groups(a: _Group, b: _Group) -> _Group:
    size = a.size + b.size
    discount = (a.discount * a.size + b.discount * b.size) / size
    joined = _Group(a.patterns + b.patterns, size, {}, a.apart | b.apart, discount, a.recurs or b.recurs)
    a.is_merged = b.is_merged = True
    for part in (a, b):
        for other, likeness in part.likeness.items():
            if not other.is_merged:
                del other.likeness[part]
                joined.likeness[other] = other.likeness[joined] = joined.likeness.get(other, 0.0) + likeness
    return joined


def _is_recurring(book: Logbook, patterns: list[Pattern]) -> bool:
    """Whether, counted together, they were met often enough, and on several days or in several tasks."""
    thresholds = book.workspace.settings.thresholds
    if sum(pattern.tally.occurrences for pattern in patterns) < thresholds.occurrences:
        return False
    counted = tally_entries([entry for pattern in patterns for entry in pattern.entries], None, thresholds)
    return counted.occurrences >= thresholds.occurrences and (len(counted.dates) > 1 or has_spread(counted, thresholds))
