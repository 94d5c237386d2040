"""The entries near one text or entry, found through the index, so that the work does not grow with the log."""

from collections import Counter
from typing import NamedTuple

from learnings.base.files import digest
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import plain_name
from learnings.recall.counting import newest_day
from learnings.recall.index import Index, Indexed, with_index
from learnings.recall.patterns import Pattern, find_patterns, patterns_among
from learnings.recall.profile import dot, entry_counts, rarities, summary_key, term_counts, vector

EXACT_UP_TO = 150  # entries; a log this small is grouped whole
_CANDIDATES = 20
_QUERY_TERMS = 24
_MOST_COPIES = 200
_NOT_PROPOSAL = "kind != 'proposal'"


class Near(NamedTuple):
    entry: Entry  # as indexed: with secrets redacted, and without its position in the file
    name: str
    score: float


def nearest(book: Logbook, summary: str, error: str = "", key: str = "") -> list[Near]:
    """Best first."""
    counts = term_counts([("summary", summary), ("error", error), ("key", key)])

    def work(index: Index) -> list[Near]:
        found = index.load(_rows_near(index, counts, summary, key, copies=5))
        profiles = {row: entry_counts(each.entry) for row, each in found.items()}
        # The terms of the query are weighed by the whole log, and the others by the candidates.
        frequencies = Counter(term for profile in [counts, *profiles.values()] for term in profile)
        rarity = rarities(frequencies, len(profiles) + 1)
        rarity |= rarities({term: index.frequency(term) + 1 for term in counts if " " not in term}, index.size() + 1)
        query = vector(counts, rarity)
        scored = [Near(each.entry, each.name, dot(query, vector(profiles[row], rarity))) for row, each in found.items()]
        return sorted(scored, key=lambda near: (-near.score, near.entry.place))

    return with_index(book, work)


def _rows_near(index: Index, counts: Counter[str], summary: str, key: str, copies: int) -> list[int]:
    words = [term for term, _ in counts.most_common() if " " not in term]
    if len(words) > _QUERY_TERMS:
        words = sorted(words[: 3 * _QUERY_TERMS], key=index.frequency)[:_QUERY_TERMS]
    ranked = [row for row, _ in index.ranked((f'"{word}"' for word in words), 2 * _CANDIDATES)]
    entries = set(index.rows(f"{_NOT_PROPOSAL} AND row IN ({','.join(map(str, ranked))})"))
    rows = [row for row in ranked if row in entries][:_CANDIDATES]
    rows += index.rows(f"{_NOT_PROPOSAL} AND summary = ?", [digest(summary_key(summary))])[-copies:]
    rows += index.rows(f"{_NOT_PROPOSAL} AND key = ?", [plain_name(key)])[-copies:] if plain_name(key) else []
    return list(dict.fromkeys(rows))


def pattern_around(book: Logbook, entry: Entry) -> Pattern:
    """In a large log this groups only the entry's neighbours, so a borderline member may differ from `patterns`."""

    def work(index: Index) -> Pattern | None:
        if index.size() <= EXACT_UP_TO:
            return None
        rows = _rows_near(
            index, entry_counts(entry), entry.summary or "", entry.value("pattern_key") or "", _MOST_COPIES
        )
        found = _with_linked(index, [*index.rows("file = ? AND line = ?", entry.place), *rows])
        named = {name: each.entry for each in found for name in (each.name.upper(), each.ref.upper())}

        def resolve(source: Entry, field: str) -> list[Entry]:
            return [
                named[name.upper()] for name in source.links(field) if named.get(name.upper(), source) is not source
            ]

        entries = sorted((each.entry for each in found), key=lambda each: each.place)
        thresholds = book.workspace.settings.thresholds
        return patterns_among(entries, resolve, newest_day(index.days()), thresholds).of[found[0].entry]

    return with_index(book, work) or find_patterns(book).of[entry]


def _with_linked(index: Index, rows: list[int]) -> list[Indexed]:
    """Add whatever was folded into these entries, or they into."""
    found = index.load(list(dict.fromkeys(rows)))
    links = index.links()
    while True:
        names = {name.upper() for each in found.values() for name in (each.name, each.ref)}
        wanted = {name for row in found for name in links.get(row, ())} - names
        more = [row for row, targets in links.items() if row not in found and names.intersection(targets)]
        more += [row for name in sorted(wanted) for row in index.rows("id = ? OR ref = ?", [name, name.lower()])]
        if not (more := [row for row in dict.fromkeys(more) if row not in found]):
            return list(found.values())
        found |= index.load(more)
