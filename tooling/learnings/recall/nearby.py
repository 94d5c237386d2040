"""The entries near one text or entry, found through the index, so that the work does not grow with the log."""

from collections import Counter, defaultdict
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import CLOSED, simplify_name
from learnings.recall.counting import find_newest_day
from learnings.recall.index import Index, Indexed, run_with_index
from learnings.recall.opposites import may_disagree
from learnings.recall.patterns import Pattern, Patterns, find_patterns, find_patterns_among
from learnings.recall.term_weights import (
    compute_similarity,
    count_entry_terms,
    count_terms,
    make_summary_key,
    make_vector,
    weigh_rarities,
)
from learnings.recall.texts import Texts

EXACT_UP_TO = 150  # entries; a log this small is grouped whole
_CANDIDATES = 20
_QUERY_TERMS = 24
_MOST_COPIES = 200
_MOST_NAMED = 3
_MOST_LATEST = 60
_CLOSE = 0.7  # of a pattern's best score
_NOT_PROPOSAL = "kind != 'proposal'"
_IS_OPEN = f"coalesce(status, '') NOT IN {CLOSED}"


class Near(NamedTuple):
    entry: Entry  # as indexed: with secrets redacted, and without its position in the file
    name: str
    score: float


def find_nearest(book: Logbook, summary: str, error: str = "", key: str = "") -> list[Near]:
    """The entries most like a new report, best first."""
    counts = count_terms([("summary", summary), ("error", error), ("key", key)])

    def work(index: Index) -> list[Near]:
        found = index.load(_find_near_rows(index, counts, summary, key, copies=5))
        profiles = {row: count_entry_terms(indexed.entry) for row, indexed in found.items()}
        # The terms of the query are weighed by the whole log, and the others by the candidates.
        frequencies = Counter(term for profile in [counts, *profiles.values()] for term in profile)
        rarity = weigh_rarities(frequencies, len(profiles) + 1)
        in_whole_log = {term: index.count_holders(term) + 1 for term in counts if " " not in term}
        rarity |= weigh_rarities(in_whole_log, index.count_entries() + 1)
        query = make_vector(counts, rarity)
        scored = []
        for row, indexed in found.items():
            score = compute_similarity(query, make_vector(profiles[row], rarity))
            scored.append(Near(indexed.entry, indexed.name, score))
        return sorted(scored, key=lambda near: (-near.score, near.entry.place))

    return run_with_index(book, work)


def _find_near_rows(index: Index, counts: Counter[str], summary: str, key: str, copies: int) -> list[int]:
    """The rows that match the terms best, and up to `copies` each with the same summary or Pattern-Key."""
    words = [term for term, _ in counts.most_common() if " " not in term]
    if len(words) > _QUERY_TERMS:
        words = sorted(words[: 3 * _QUERY_TERMS], key=index.count_holders)[:_QUERY_TERMS]
    rows = index.find_best_rows(words, _NOT_PROPOSAL, _CANDIDATES, copies)
    rows += index.select_rows(f"{_NOT_PROPOSAL} AND summary = ?", [hash_content(make_summary_key(summary))])[-copies:]
    if simplify_name(key):
        rows += index.select_rows(f"{_NOT_PROPOSAL} AND key = ?", [simplify_name(key)])[-copies:]
    return list(dict.fromkeys(rows))


def find_pattern_around(book: Logbook, entry: Entry) -> Pattern:
    return find_patterns_around(book, entry)[0]


def find_patterns_around(book: Logbook, entry: Entry) -> tuple[Pattern, Patterns]:
    """The entry's pattern, and those near it. A large log is not grouped whole, so they may differ from `patterns`."""

    def work(index: Index) -> tuple[Pattern, Patterns] | None:
        if index.count_entries() <= EXACT_UP_TO:
            return None
        key = entry.value("pattern_key") or ""
        rows = _find_near_rows(index, count_entry_terms(entry), entry.summary or "", key, _MOST_COPIES)
        own_rows = index.select_rows("file = ? AND line = ? AND rank = ?", entry.place)
        found = _load_with_linked(book, index, own_rows + rows)
        named = {name: indexed.entry for indexed in found for name in (indexed.name.upper(), indexed.ref.upper())}

        def resolve(source: Entry, field: str) -> list[Entry]:
            targets = (named.get(book.update_name(name).upper()) for name in source.links(field))
            return [target for target in targets if target is not None and target is not source]

        entries = sorted((indexed.entry for indexed in found), key=lambda indexed: indexed.place)
        muted = [each for each in entries if book.is_muted(each)]
        texts = Texts.of([each for each in entries if each not in muted], resolve)
        patterns = find_patterns_among(book, texts, muted, find_newest_day(index.list_last_days()))
        return patterns.of[found[0].entry], patterns

    if around := run_with_index(book, work):
        return around
    patterns = find_patterns(book)
    return patterns.of[entry], patterns


def choose_near_matches(book: Logbook, near: list[Near], patterns: Patterns, most: int = _MOST_NAMED) -> list[Near]:
    """The few to name: of each pattern, the first entry that matches well, or the one that it was folded into."""
    pattern_of = {name: pattern for entry, pattern in patterns.of.items() for name in (entry.id, entry.ref)}
    by_pattern: defaultdict[Pattern | str, list[Near]] = defaultdict(list)
    for match in near:
        by_pattern[pattern_of.get(match.name, match.name)].append(match)
    chosen: dict[str, Near] = {}
    for matches in list(by_pattern.values())[:most]:
        close = [match for match in matches if match.score >= _CLOSE * matches[0].score]
        first = min(close, key=lambda match: match.entry.place)  # so that sightings gather in one entry
        keeper = follow_folds(book, first.entry)
        name = first.name if keeper is first.entry else book.name_of(keeper)
        chosen.setdefault(name, Near(keeper, name, matches[0].score))
    return list(chosen.values())


def find_latest_open(book: Logbook) -> list[Near]:
    """The open entries that were seen last, newest first."""

    def work(index: Index) -> list[Near]:
        rows = index.select_latest_rows(f"{_NOT_PROPOSAL} AND {_IS_OPEN}", _MOST_LATEST)
        found = index.load(rows)
        return [Near(found[row].entry, found[row].name, 0.0) for row in rows]

    return run_with_index(book, work)


def follow_folds(book: Logbook, entry: Entry) -> Entry:
    """The entry that this one was folded into, if it is of the same kind and does not say the opposite."""
    for _ in range(20):
        keepers = book.linked(entry, "duplicate_of") + book.linked(entry, "superseded_by")
        if not keepers or (keepers[0].kind, keepers[0].is_untrusted) != (entry.kind, entry.is_untrusted):
            break
        if may_disagree(entry.summary or "", keepers[0].summary or ""):
            break
        entry = keepers[0]
    return entry


def _load_with_linked(book: Logbook, index: Index, rows: list[int]) -> list[Indexed]:
    """The entries of these rows, then all that a fold or a separation links to them, however indirectly."""
    found = index.load(list(dict.fromkeys(rows)))
    links = {row: [book.update_name(name).upper() for name in names] for row, names in index.read_links().items()}
    while True:
        names = {name.upper() for indexed in found.values() for name in (indexed.name, indexed.ref)}
        wanted = {name for row in found for name in links.get(row, ())} - names
        more = [row for row, targets in links.items() if row not in found and names.intersection(targets)]
        more += [row for name in sorted(wanted) for row in index.select_named_rows(name)]
        more = [row for row in dict.fromkeys(more) if row not in found]
        if not more:
            return list(found.values())
        found |= index.load(more)
