"""Decide which entries are about one problem. The maintainer's word comes first, then keys, then the text."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import plain_name
from learnings.recall.clusters import Clusters
from learnings.recall.neighbours import neighbours, vectors_of
from learnings.recall.profile import Vector, content_terms, entry_counts, error_signature
from learnings.recall.sameness import differ_in_name, naming_gist

SURE = 0.5  # similarity that needs no discount
LIKELY = 0.115  # after the discount
POSSIBLE = 0.02
HINT = 0.02  # what a link or an equal error message adds to a doubtful pair's rank
DISCOUNT = 0.8  # times an entry's mean similarity to its runners-up
RUNNERS_UP = 12
CHANCE = 0.04  # stands in for the runners-up that a small log lacks
LEAST_SHARED_TERMS = 4
TELLING_ERROR_WORDS = 4
MOST_NUMBERED = 25  # more numberings of one sentence are a script's counter, not the names of things

Pair = tuple[int, int]
Resolver = Callable[[Entry, str], list[Entry]]


class Group(NamedTuple):
    entries: list[Entry]
    shared_terms: list[str]


class Grouping(NamedTuple):
    groups: list[Group]  # every entry is in exactly one
    possible: list[tuple[Entry, Entry]]  # most likely first


def group_entries(entries: Sequence[Entry], resolve: Resolver) -> Grouping:
    """`resolve(entry, field)` gives the entries that one of its link fields names."""
    signatures = {entry: error_signature(entry) for entry in entries}
    nodes = _near_copies(entries, signatures, resolve)
    node_of = {entry: index for index, node in enumerate(nodes) for entry in node}

    def linked(field: str) -> list[Pair]:
        return [(node_of[a], node_of[b]) for a in entries for b in resolve(a, field) if b in node_of]

    vectors = vectors_of([entry_counts(node[0]) for node in nodes])
    clusters = Clusters(vectors, apart=linked("distinct_from"))
    same_key = _sharing((node_of[entry], plain_name(entry.value("pattern_key") or "")) for entry in entries)
    for a, b in [*linked("duplicate_of"), *linked("superseded_by"), *same_key]:
        clusters.join(a, b)

    nearest = neighbours(vectors)
    summaries = [(node[0].summary or "")[:300] for node in nodes]
    scores = {(min(a, b), max(a, b)): score for a, near in enumerate(nearest) for b, score in near.items()}
    clusters.merge(_substantial(scores, vectors, summaries, SURE), SURE)
    discounts = [_discount(node, near, clusters) for node, near in enumerate(nearest)]
    clusters.set_discounts(discounts)
    scores = {(a, b): score - (discounts[a] + discounts[b]) / 2 for (a, b), score in scores.items()}
    clusters.merge(_substantial(scores, vectors, summaries, LIKELY), LIKELY)

    telling = (
        (node_of[entry], text) for entry, text in signatures.items() if text.count(" ") >= TELLING_ERROR_WORDS - 1
    )
    same_error = list(_sharing(telling))
    for a, b in same_error:
        if clusters.similarity(a, b) >= POSSIBLE and not differ_in_name(summaries[a], summaries[b]):
            clusters.join(a, b)
    for a, b in {(min(pair), max(pair)) for pair in [*linked("see_also"), *same_error] if pair[0] != pair[1]}:
        scores[a, b] = scores.get((a, b), 0.0) + HINT

    groups = [
        Group([entry for node in sorted(members) for entry in nodes[node]], _shared_terms(members, vectors))
        for members in sorted(clusters.members.values(), key=min)
    ]
    doubtful = _doubtful(scores, clusters)[: max(int(0.45 * len(entries)), 1)]
    return Grouping(groups, [(nodes[a][0], nodes[b][0]) for a, b in doubtful])


def _near_copies(entries: Sequence[Entry], signatures: dict[Entry, str], resolve: Resolver) -> list[list[Entry]]:
    """Gather entries whose summary and error differ only in numbers. A looping script writes thousands of them."""
    separated = {each for entry in entries for other in resolve(entry, "distinct_from") for each in (entry, other)}
    nodes: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        words = [term for term in content_terms(entry.summary or "") if term.isalpha() or _is_code(term)]
        if entry in separated or not words:
            nodes[entry].append(entry)
        elif entry.part("summary") and len(words) >= 3:
            nodes[" ".join(dict.fromkeys(words)), signatures[entry]].append(entry)
        else:  # a bare title such as "Daily review" says too little
            nodes[entry.wording].append(entry)
    return [part for node in nodes.values() for part in _by_number(node)]


def _by_number(copies: list[Entry]) -> list[list[Entry]]:
    """Port 5432 is not port 6379."""
    parts: dict[frozenset[str], list[Entry]] = defaultdict(list)
    for entry in copies if len(copies) > 1 else ():
        parts[frozenset(term for term in naming_gist(entry.summary or "") if not term.isalpha())].append(entry)
        if len(parts) > MOST_NUMBERED:
            return [copies]
    return list(parts.values()) or [copies]


def _is_code(term: str) -> bool:
    """A name such as s3 or db2, as opposed to a number, a measure or a hash."""
    return len(term) <= 6 and term[0].isalpha() and sum(map(str.isdigit, term)) <= 2


def _sharing(values: Iterator[tuple[int, str]]) -> Iterator[Pair]:
    first: dict[str, int] = {}
    for node, value in values:
        if value not in ("", "none", "n a", "tbd") and first.setdefault(value, node) != node:
            yield first[value], node


def _substantial(
    scores: dict[Pair, float], vectors: list[Vector], summaries: list[str], threshold: float
) -> dict[Pair, float]:
    """Leave out one-line entries that share a turn of phrase and nothing else, and one sentence about two things."""

    def enough(a: int, b: int) -> bool:
        shared = vectors[a].keys() & vectors[b].keys()
        is_much = len(shared) > 3 * LEAST_SHARED_TERMS
        if not is_much and sum(" " not in term for term in shared) < LEAST_SHARED_TERMS:
            return False
        return not differ_in_name(summaries[a], summaries[b], is_all_they_share=not is_much)

    return {pair: score for pair, score in scores.items() if score >= threshold and enough(*pair)}


def _discount(node: int, near: dict[int, float], clusters: Clusters) -> float:
    """An entry that resembles many others, through a project's jargon or a template, needs more to match one."""
    others = [score for other, score in near.items() if clusters.root(other) != clusters.root(node)]
    runners_up = sorted([*others, *[CHANCE] * (RUNNERS_UP + 1)], reverse=True)[1 : RUNNERS_UP + 1]
    return DISCOUNT * sum(runners_up) / RUNNERS_UP


def _doubtful(scores: dict[Pair, float], clusters: Clusters) -> list[Pair]:
    """The best pair between each two clusters."""
    best: dict[frozenset[int], Pair] = {}
    for _, (a, b) in sorted((-score, pair) for pair, score in scores.items() if score >= POSSIBLE):
        if clusters.may_join(a, b):
            best.setdefault(frozenset((clusters.root(a), clusters.root(b))), (a, b))
    return list(best.values())


def _shared_terms(members: list[int], vectors: list[Vector]) -> list[str]:
    weights: defaultdict[str, list[float]] = defaultdict(list)
    for node in sorted(members)[:20] if len(members) > 1 else ():
        for term, weight in vectors[node].items():
            if " " not in term:
                weights[term].append(weight)
    return sorted(
        (term for term in weights if len(weights[term]) > 1), key=lambda term: -min(weights[term]) * len(weights[term])
    )[:8]
