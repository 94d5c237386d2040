"""Find each entry's most similar entries without comparing all pairs."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from learnings.recall.term_weights import Vector, compute_similarity, make_vector, weigh_rarities

KEPT = 16
_KEPT_IN_A_HUGE_LOG = 8  # fewer, since each one costs an exact comparison
_HUGE = 5000
_STEPS_FOR_ALL = 1_000_000
_LEAST_STEPS_EACH = 100


Holders = dict[str, list[int]]  # for each term, the numbers of the texts that hold it


def list_holders(counts: list[Counter[str]], older: Sequence[Vector]) -> Holders:
    """The holders of each term of the new texts, which are numbered after the `older` ones."""
    holders = defaultdict(list)
    for index, terms in enumerate(counts, len(older)):
        for term in terms:
            holders[term].append(index)
    for index, vector in enumerate(older):
        for term in filter(holders.__contains__, vector):
            holders[term].append(index)
    return holders


def make_vectors(counts: list[Counter[str]], holders: Holders, total: int) -> list[Vector]:
    """A vector for each text. A term's rarity is judged among `total` texts."""
    rarity = weigh_rarities({term: len(holding) for term, holding in holders.items()}, total)
    return [make_vector(text_counts, rarity) for text_counts in counts]


def find_neighbours(vectors: list[Vector], first: int, holders: Holders) -> list[dict[int, float]]:
    """For each vector from `first` on, the scores of its nearest others among them all.

    In a large log, only its rarer terms find candidates.
    """
    frequency = {term: len(holding) for term, holding in holders.items() if len(holding) > 1}
    allowance = max(_LEAST_STEPS_EACH, _STEPS_FOR_ALL // max(len(vectors), 1))
    kept = KEPT if len(vectors) <= _HUGE else _KEPT_IN_A_HUGE_LOG
    found: dict[int, dict[int, float]] = {}
    for index, own in enumerate(vectors[first:], first):
        scores: defaultdict[int, float] = defaultdict(float)
        steps = allowance
        for term in sorted(filter(frequency.__contains__, own), key=frequency.__getitem__):
            weight = own[term]
            for other in holders[term][:steps]:
                scores[other] += weight * vectors[other][term]
            steps -= frequency[term]
            if steps <= 0:
                break
        scores.pop(index, None)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:kept]
        if steps <= 0:  # the scores are partial, but an earlier entry may know the exact one
            for other in best:
                known = found[other].get(index) if other in found else None
                scores[other] = known or compute_similarity(own, vectors[other])
        found[index] = {other: scores[other] for other in best}
    return list(found.values())
