"""The distinct texts among some entries, and how alike they are. Each part is worked out when it is first needed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from learnings.base.memo import Memo
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import LINK_FIELDS
from learnings.recall.neighbours import find_neighbours, list_holders, make_vectors
from learnings.recall.opposites import may_disagree
from learnings.recall.profiles import Profile, make_profile
from learnings.recall.sameness import extract_naming_gist
from learnings.recall.term_weights import Vector, count_entry_terms

POSSIBLE = 0.02  # the least similarity at which two texts may be about one problem
MOST_NUMBERED = 25  # more numberings of one sentence are a script's counter, not the names of things
BATCH = 100
BATCHED_FROM = 1000  # texts

Pair = tuple[int, int]
Resolver = Callable[[Entry, str], list[Entry]]  # gives the entries that one of an entry's link fields names
Compared = tuple[list[Vector], list[dict[int, float]], list[Pair]]  # the vectors, their neighbours, and the opposites
Known = TypeVar("Known")


@dataclass(frozen=True, eq=False)
class Texts:
    """An entry goes by its position in `entries`, and a text by its position in `nodes`."""

    entries: Sequence[Entry]
    profiles: Sequence[Profile]
    resolve: Resolver
    memo: Memo
    hide_secrets: Callable[[list[Entry]], list[Entry]]  # so that the memo holds none

    @classmethod
    def of(cls, entries: Sequence[Entry], resolve: Resolver = lambda entry, field: []) -> "Texts":
        """For a few entries, of which nothing is kept."""
        return cls(entries, [make_profile(entry) for entry in entries], resolve, Memo(None), list)

    @cached_property
    def links(self) -> dict[str, list[Pair]]:
        """For each link field, the pairs of entries that it links."""
        positions = {entry: position for position, entry in enumerate(self.entries)}
        linking = [entry for entry, profile in zip(self.entries, self.profiles, strict=True) if profile.has_links]
        return {
            field: [(positions[a], positions[b]) for a in linking for b in self.resolve(a, field) if b in positions]
            for field in LINK_FIELDS
        }

    @cached_property
    def nodes(self) -> list[list[int]]:
        """The near copies of each text. A looping script writes thousands of them."""
        separated = {position for pair in self.links["distinct_from"] for position in pair}
        copies: dict[object, list[int]] = defaultdict(list)
        for position, profile in enumerate(self.profiles):
            copies[profile.copy_key if profile.copy_key and position not in separated else position].append(position)
        parts = [part for gathered in copies.values() for part in self._split_by_number(gathered)]
        nodes = [side for part in parts for side in self._split_opposites(part)]
        if len(nodes) >= BATCHED_FROM:
            nodes.sort(key=lambda node: self.profiles[node[0]].logged)
        return nodes

    @cached_property
    def leads(self) -> list[Entry]:
        """One entry stands for each text."""
        return [self.entries[node[0]] for node in self.nodes]

    @cached_property
    def summaries(self) -> list[str]:
        return [self.profiles[node[0]].summary[:300] for node in self.nodes]

    @cached_property
    def compared(self) -> Compared:
        nothing: Compared = ([], [], [])
        return self.build_up("neighbours", nothing, self._compare_more)

    def build_up(self, name: str, nothing: Known, add: Callable[[Known, list[Entry]], Known]) -> Known:
        """Let `add` take the older texts and then the newest, so that the slow first step can be kept.

        Each new text would otherwise change the weight of every word. The older texts of a large log are a whole number
        of batches, so they stay the same until another batch is full. The steps are the same with or without a memo.
        """
        total = len(self.nodes)
        older = total - total % BATCH if total >= BATCHED_FROM else total
        profiles = [self.profiles[node[0]] for node in self.nodes[:older]]
        key = " ".join(f"{profile.digest}{profile.details in self._boilerplate}" for profile in profiles)
        known = self.memo.recall(name, key, lambda: add(nothing, self.hide_secrets(self.leads[:older])))
        return add(known, self.hide_secrets(self.leads[older:])) if older < total else known

    def _compare_more(self, known: Compared, leads: list[Entry]) -> Compared:
        vectors, nearest, opposites = known
        first = len(vectors)
        counts = [self._count_terms(text, lead) for text, lead in enumerate(leads, first)]
        holders = list_holders(counts, vectors)
        vectors = vectors + make_vectors(counts, holders, first + len(counts))
        added = find_neighbours(vectors, first, holders)
        alike = {(min(a, b), max(a, b)) for a, near in enumerate(added, first) for b in near if near[b] >= POSSIBLE}
        return vectors, nearest + added, opposites + self.keep_opposites(sorted(alike))

    def _count_terms(self, text: int, lead: Entry) -> Counter[str]:
        is_boilerplate = self.profiles[self.nodes[text][0]].details in self._boilerplate
        return count_entry_terms(lead, without=lead.part("details") if is_boilerplate else "")

    def keep_opposites(self, pairs: list[Pair]) -> list[Pair]:
        return [(a, b) for a, b in pairs if may_disagree(self.summaries[a], self.summaries[b])]

    @cached_property
    def _boilerplate(self) -> set[str]:
        """The details that a script puts, word for word, into many entries with different summaries."""
        copies = defaultdict(list)
        for node in self.nodes:
            copies[self.profiles[node[0]].details].append(len(node))
        return {details for details, counts in copies.items() if len(counts) >= 3 and sum(counts) >= 10}

    def _split_by_number(self, copies: list[int]) -> list[list[int]]:
        """Split near copies by the numbers that name a thing: port 5432 is not port 6379."""
        if len(copies) == 1:
            return [copies]
        parts: dict[frozenset[str], list[int]] = defaultdict(list)
        for position in copies:
            gist = extract_naming_gist(self.profiles[position].summary)
            parts[frozenset(term for term in gist if not term.isalpha())].append(position)
            if len(parts) > MOST_NUMBERED:
                return [copies]
        return list(parts.values())

    def _split_opposites(self, copies: list[int]) -> list[list[int]]:
        """Split near copies that differ in a small word such as "not"."""
        sides = [copies[:1]]
        for position in copies[1:]:
            summary = self.profiles[position].summary
            agreeing = (side for side in sides if not may_disagree(self.profiles[side[0]].summary, summary))
            if side := next(agreeing, None):
                side.append(position)
            else:
                sides.append([position])
        return sides
