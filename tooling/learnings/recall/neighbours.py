"""Find each entry's most similar entries without comparing all pairs."""

from collections import Counter, defaultdict
from itertools import chain

from learnings.recall.profile import Vector, dot, rarities, vector

KEPT = 16
_STEPS_FOR_ALL = 1_000_000
_LEAST_STEPS_EACH = 400


def vectors_of(counts: list[Counter[str]]) -> list[Vector]:
    """Terms that only one entry holds shape its length, and are then dropped: they can match nothing."""
    frequencies = Counter(chain.from_iterable(counts))
    rarity = rarities(frequencies, len(counts))
    return [{term: weight for term, weight in vector(each, rarity).items() if frequencies[term] > 1} for each in counts]


def neighbours(vectors: list[Vector]) -> list[dict[int, float]]:
    """Exact for small logs. In large ones, an entry's rarer terms nominate the candidates."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    weights: defaultdict[str, list[float]] = defaultdict(list)
    for index, each in enumerate(vectors):
        for term, weight in each.items():
            holders[term].append(index)
            weights[term].append(weight)
    frequency = {term: len(holding) for term, holding in holders.items()}
    allowance = max(_LEAST_STEPS_EACH, _STEPS_FOR_ALL // max(len(vectors), 1))
    found = []
    for index, each in enumerate(vectors):
        scores: defaultdict[int, float] = defaultdict(float)
        steps = allowance
        for term in sorted(each, key=frequency.__getitem__):
            weight = each[term]
            for other, other_weight in zip(holders[term][:steps], weights[term], strict=False):
                scores[other] += weight * other_weight
            steps -= frequency[term]
            if steps <= 0:
                break
        scores.pop(index, None)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:KEPT]
        found.append({other: dot(each, vectors[other]) if steps <= 0 else scores[other] for other in best})
    return found
