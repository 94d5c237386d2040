"""Decide which entries are about one problem. The maintainer's word comes first, then keys, then the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from learnings.logs.entry import Entry
from learnings.recall.clusters import Clusters
from learnings.recall.sameness import is_name_different
from learnings.recall.term_weights import Vector
from learnings.recall.texts import POSSIBLE, Pair, Texts

SURE = 0.5  # similarity that needs no discount
LIKELY = 0.115  # after the discount
HINT = 0.02  # what a link or an equal error message adds to a doubtful pair's rank
DISCOUNT = 0.8  # times an entry's mean similarity to its runners-up
RUNNERS_UP = 12
CHANCE = 0.04  # stands in for the runners-up that a small log lacks
LEAST_SHARED_TERMS = 4

_Positions = tuple[list[tuple[list[int], list[str]]], list[Pair], list[Pair]]  # a Grouping, as a memo can hold it


class Group(NamedTuple):
    entries: list[Entry]
    shared_terms: list[str]


class Grouping(NamedTuple):
    groups: list[Group]  # every entry is in exactly one
    possible: list[tuple[Entry, Entry]]  # most likely first
    opposites: list[tuple[Entry, Entry]]


class _Likeness(NamedTuple):
    """What is known of the nodes before any is joined."""

    vectors: list[Vector]
    summaries: list[str]
    nearest: list[dict[int, float]]
    scores: dict[Pair, float]  # of each two neighbours
    same_key: list[Pair]
    same_error: list[Pair]
    opposites: list[Pair]


def group_entries(texts: Texts) -> Grouping:
    """Put each entry in one group."""
    key = " ".join([*(profile.digest for profile in texts.profiles), repr(texts.links)])
    groups, possible, opposites = texts.memo.recall("groups", key, lambda: _group_positions(texts))
    entries = texts.entries
    return Grouping(
        [Group([entries[position] for position in members], terms) for members, terms in groups],
        [(entries[a], entries[b]) for a, b in possible],
        [(entries[a], entries[b]) for a, b in opposites],
    )


def _group_positions(texts: Texts) -> _Positions:
    nodes = texts.nodes
    node_of = {position: index for index, node in enumerate(nodes) for position in node}
    links = {field: [(node_of[a], node_of[b]) for a, b in pairs] for field, pairs in texts.links.items()}
    likeness = _measure_likeness(texts, node_of)
    folds = links["duplicate_of"] + links["superseded_by"]
    clusters, scores = _cluster_with_folds(likeness, folds, links["distinct_from"])
    hinted = {(min(a, b), max(a, b)) for a, b in links["see_also"] + likeness.same_error if a != b}
    for pair in hinted:
        scores[pair] = scores.get(pair, 0.0) + HINT

    groups = []
    for members in sorted(map(sorted, clusters.members.values())):
        terms = find_shared_terms([likeness.vectors[node] for node in members])
        groups.append(([position for node in members for position in nodes[node]], terms))
    most_doubtful = max(int(0.45 * len(texts.entries)), 1)
    possible = [(nodes[a][0], nodes[b][0]) for a, b in _find_doubtful_pairs(scores, clusters)[:most_doubtful]]
    return groups, possible, [(nodes[a][0], nodes[b][0]) for a, b in likeness.opposites]


def _measure_likeness(texts: Texts, node_of: dict[int, int]) -> _Likeness:
    vectors, nearest, opposites = texts.compared
    scores = {(a, b) if a < b else (b, a): score for a, near in enumerate(nearest) for b, score in near.items()}
    profiles = [(node_of[position], profile) for position, profile in enumerate(texts.profiles)]
    same_key = list(_pair_equal_values((node, profile.pattern_key) for node, profile in profiles))
    same_error = list(_pair_equal_values((node, profile.error) for node, profile in profiles))
    opposites = opposites + texts.keep_opposites(same_key + same_error)
    return _Likeness(vectors, texts.summaries, nearest, scores, same_key, same_error, opposites)


def _cluster_with_folds(
    likeness: _Likeness, folds: list[Pair], separations: list[Pair]
) -> tuple[Clusters, dict[Pair, float]]:
    """Folds are joined last: an unlike entry would lower its pattern's average, and so push other members out.

    A fold goes first only if it would otherwise unite two entries that the maintainer has separated.
    """
    early: list[Pair] = []
    while True:
        clusters = Clusters(likeness.vectors, apart=separations)
        for a, b in early:
            clusters.join(a, b)
        clusters.keep_apart(separations + likeness.opposites)
        scores = _join_alike(clusters, likeness)
        clusters.keep_apart(separations)
        for a, b in folds:
            clusters.join(a, b)
        refused = [(a, b) for a, b in folds if clusters.find_root(a) != clusters.find_root(b) and (a, b) not in early]
        if not refused:
            clusters.keep_apart(separations + likeness.opposites)
            return clusters, scores
        early += refused


def _join_alike(clusters: Clusters, likeness: _Likeness) -> dict[Pair, float]:
    """Join the nodes by key, then by text, then by error. Returns the neighbours' scores after their discounts."""
    vectors, summaries = likeness.vectors, likeness.summaries
    for a, b in likeness.same_key:
        clusters.join(a, b)
    clusters.merge(_keep_substantial(likeness.scores, vectors, summaries, SURE), SURE)
    discounts = [_compute_discount(node, near, clusters) for node, near in enumerate(likeness.nearest)]
    clusters.set_discounts(discounts)
    scores = {(a, b): score - (discounts[a] + discounts[b]) / 2 for (a, b), score in likeness.scores.items()}
    clusters.merge(_keep_substantial(scores, vectors, summaries, LIKELY), LIKELY)
    for a, b in likeness.same_error:
        if clusters.measure_similarity(a, b) >= POSSIBLE and not is_name_different(summaries[a], summaries[b]):
            clusters.join(a, b)
    return scores


def _pair_equal_values(values: Iterable[tuple[int, str]]) -> Iterator[Pair]:
    """Pair each node with the first one that has its value. Placeholders such as "none" pair nothing."""
    first: dict[str, int] = {}
    for node, value in values:
        if value not in ("", "none", "n a", "tbd") and first.setdefault(value, node) != node:
            yield first[value], node


def _keep_substantial(
    scores: dict[Pair, float], vectors: list[Vector], summaries: list[str], threshold: float
) -> dict[Pair, float]:
    """Leave out one-line entries that share a turn of phrase and nothing else, and one sentence about two things."""

    def has_enough_in_common(a: int, b: int) -> bool:
        shared = vectors[a].keys() & vectors[b].keys()
        is_much = len(shared) > 3 * LEAST_SHARED_TERMS
        if not is_much and sum(" " not in term for term in shared) < LEAST_SHARED_TERMS:
            return False
        return not is_name_different(summaries[a], summaries[b], is_all_they_share=not is_much)

    return {pair: score for pair, score in scores.items() if score >= threshold and has_enough_in_common(*pair)}


def _compute_discount(node: int, near: dict[int, float], clusters: Clusters) -> float:
    """An entry that resembles many others, through a project's jargon or a template, needs more to match one."""
    others = [score for other, score in near.items() if clusters.find_root(other) != clusters.find_root(node)]
    padding = [CHANCE] * (RUNNERS_UP + 1)
    runners_up = sorted(others + padding, reverse=True)[1 : RUNNERS_UP + 1]
    return DISCOUNT * sum(runners_up) / RUNNERS_UP


def _find_doubtful_pairs(scores: dict[Pair, float], clusters: Clusters) -> list[Pair]:
    """The best pair between each two clusters that may still be one, most similar first."""
    best: dict[frozenset[int], Pair] = {}
    for _, (a, b) in sorted((-score, pair) for pair, score in scores.items() if score >= POSSIBLE):
        if clusters.may_join(a, b):
            best.setdefault(frozenset((clusters.find_root(a), clusters.find_root(b))), (a, b))
    return list(best.values())


def find_shared_terms(vectors: Sequence[Vector]) -> list[str]:
    """Up to eight words that at least two of the vectors hold, the weightiest first."""
    if len(vectors) < 2:
        return []
    weights: defaultdict[str, list[float]] = defaultdict(list)
    for vector in vectors[:20]:
        for term, weight in vector.items():
            if " " not in term:
                weights[term].append(weight)
    shared = [term for term in weights if len(weights[term]) > 1]
    shared.sort(key=lambda term: -min(weights[term]) * len(weights[term]))
    return shared[:8]
