"""Average-linkage clustering that honours "these two are not the same"."""

import heapq
from collections.abc import Iterable

from learnings.recall.term_weights import Vector, compute_similarity


class Clusters:
    """Disjoint sets of nodes. Each keeps the sum of its vectors, so one dot product gives an average similarity."""

    def __init__(self, vectors: list[Vector], apart: Iterable[tuple[int, int]]) -> None:
        self._root = list(range(len(vectors)))
        self.members = {node: [node] for node in self._root}
        self._sums = dict(enumerate(vectors))
        self._discounts = dict.fromkeys(self._root, 0.0)
        self._apart: dict[int, set[int]] = {}
        self.keep_apart(apart)

    def keep_apart(self, pairs: Iterable[tuple[int, int]]) -> None:
        """From now on, these are the pairs of nodes whose clusters may not join."""
        self._apart = {}
        for a, b in pairs:
            self._apart.setdefault(self._root[a], set()).add(b)
            self._apart.setdefault(self._root[b], set()).add(a)

    def find_root(self, node: int) -> int:
        return self._root[node]

    def may_join(self, a: int, b: int) -> bool:
        a, b = self._root[a], self._root[b]
        return a != b and all(self._root[other] != b for other in self._apart.get(a, ()))

    def join(self, a: int, b: int) -> bool:
        """Join the clusters of two nodes. False if they are one already, or must stay apart."""
        if not self.may_join(a, b):
            return False
        small, large = sorted((self._root[a], self._root[b]), key=lambda root: len(self.members[root]))
        # A lone node's sum is the caller's own vector, so it is copied before it changes.
        total = self._sums[large] if len(self.members[large]) > 1 else dict(self._sums[large])
        for term, weight in self._sums.pop(small).items():
            total[term] = total.get(term, 0.0) + weight
        self._sums[large] = total
        self._discounts[large] += self._discounts.pop(small)
        if small in self._apart:
            self._apart.setdefault(large, set()).update(self._apart.pop(small))
        for node in self.members[small]:
            self._root[node] = large
        self.members[large] += self.members.pop(small)
        return True

    def set_discounts(self, discounts: list[float]) -> None:
        """From now on, a pair's similarity is lowered by the mean of its two nodes' discounts."""
        self._discounts = {root: sum(discounts[node] for node in nodes) for root, nodes in self.members.items()}

    def measure_similarity(self, a: int, b: int) -> float:
        """The mean similarity between the clusters of two nodes, less their discounts."""
        a, b = self._root[a], self._root[b]
        size_a, size_b = len(self.members[a]), len(self.members[b])
        discount = (self._discounts[a] / size_a + self._discounts[b] / size_b) / 2
        return compute_similarity(self._sums[a], self._sums[b]) / (size_a * size_b) - discount

    def merge(self, pairs: dict[tuple[int, int], float], threshold: float) -> None:
        """Join clusters along these scored pairs, most similar first, while their average reaches the threshold."""
        queue = [(-score, pair, False) for pair, score in pairs.items() if score >= threshold]
        heapq.heapify(queue)
        known: dict[tuple[int, int, int], float] = {}
        while queue:
            negated_score, (a, b), has_waited = heapq.heappop(queue)
            if not self.may_join(a, b):
                continue
            low, high = sorted((self._root[a], self._root[b]))
            state = (low, high, len(self.members[low]) + len(self.members[high]))
            if state not in known:
                known[state] = self.measure_similarity(a, b)
            score = known[state]
            if score < threshold:
                continue
            if score < -negated_score - 0.01 and not has_waited:  # a cluster has grown: let better pairs go first
                heapq.heappush(queue, (-score, (a, b), True))
            else:
                self.join(a, b)
