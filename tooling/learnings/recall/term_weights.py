"""What an entry is about: weighted terms, and the signature of its error."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import filterfalse, pairwise
from operator import mul
from sys import intern

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import CATEGORIES, ID_IN_TEXT
from learnings.recall.tokens import extract_terms, is_cjk, load_stop_terms, measure_gram

Vector = dict[str, float]

PART_WEIGHTS = {"summary": 4, "title": 3, "error": 3, "fix": 2, "key": 2}
WORD_PAIR_WEIGHT = 0.5
NUMBER_WEIGHT = 0.5
UNSEEN_ENTRIES = 5  # in a log of three entries, a word that all three share is not yet boilerplate
SHORT_TEXT_DAMPING = 2.0  # a few shared words mean less than many
MOST_CHARACTERS = 6000  # of one part; a pasted dump says little more after that

_DATE = re.compile(r"20\d\d-\d\d-\d\d(?:[T ]\d\d:[\d:.+Z-]+)?")
# The parts of an error message that differ each time.
_VARIABLE = (
    r"[A-Za-z]:\\\S+"  # C:\work\a.txt
    r"|(?<![\w/])[~.]{0,2}/\S+"  # ~/work/a.txt
    r"|https?://\S+"
    r"|\b(?=[\w-]{0,40}\d)[0-9a-f][0-9a-f-]{6,}\b"  # a hash or a UUID
    r"|\d{4,}|(?<!\d)\d\d?(?!\d)"  # any number but one of three digits
)


@cache
def _load_empty_terms() -> frozenset[str]:
    return load_stop_terms() | {"", *map(chr, range(128))}


def extract_content_terms(text: str) -> list[str]:
    """The text's terms, without stop words, dates, IDs and single ASCII characters."""
    ignored = _load_empty_terms()
    if "-2" in text:  # an ID holds a year, and this test is much faster than the pattern
        text = ID_IN_TEXT.sub(" ", text)
    if "20" in text:
        text = _DATE.sub(" ", text)
    return list(filterfalse(ignored.__contains__, extract_terms(text)))


@lru_cache(maxsize=30_000)
def extract_lesson_terms(text: str) -> list[str]:
    """The content terms of a summary or a fix, remembered: patterns, opposites and themes each need them."""
    return list(map(intern, extract_content_terms(text[:MOST_CHARACTERS])))


def count_words(terms: Iterable[str]) -> float:
    """How many words these terms come to. Chinese pairs overlap, so their characters are counted."""
    characters: set[str] = set()
    words = 0.0
    for term in terms:
        if is_cjk(term[0]):
            characters.update(term)
        elif measure_gram(term[0]):
            words += 0.25  # a Thai word makes about four terms
        else:
            words += 0.5 if term.isdigit() else 1
    return words + len(characters) / 2


def count_terms(parts: Iterable[tuple[str, str]]) -> Counter[str]:
    """Count each word as often as its part weighs. In the weightier parts, pairs of neighbouring words count too."""
    found: list[str] = []
    for part, text in parts:
        is_lesson = part in ("summary", "fix")
        terms = extract_lesson_terms(text) if is_lesson else extract_content_terms(text[:MOST_CHARACTERS])
        if part in PART_WEIGHTS:
            terms = terms + [f"{a} {b}" for a, b in pairwise(terms) if a.isascii() and b.isascii()]
        # Without `intern`, a large log would hold a copy of each term for each entry.
        found += list(map(intern, terms)) * PART_WEIGHTS.get(part, 1)
    return Counter(found)


def read_own_title(entry: Entry) -> str:
    """The entry's title, or "" if that only names a category, such as "correction"."""
    if entry.title in CATEGORIES:
        return ""
    return entry.title or ""


def list_entry_parts(entry: Entry) -> list[tuple[str, str]]:
    """What an entry is compared by: its title, key, passages and latest trusted notes."""
    labels = [("title", read_own_title(entry)), ("key", entry.value("pattern_key") or "")]
    notes = [("other", seen.note) for seen in entry.seen[-10:] if seen.note and not seen.is_untrusted]
    return [*labels, *(passage for passage in entry.passages if passage.part != "metadata"), *notes]


def count_entry_terms(entry: Entry, without: str = "") -> Counter[str]:
    return count_terms((part, text) for part, text in list_entry_parts(entry) if text != without)


def weigh_rarities(frequencies: Mapping[str, int], total: int) -> Vector:
    """Weigh each term by how few of `total` entries hold it."""
    most = math.log(total + UNSEEN_ENTRIES)
    by_frequency = {frequency: 1 - math.log(max(frequency, 1)) / most for frequency in set(frequencies.values())}
    weights = {}
    for term, frequency in frequencies.items():
        if " " in term:
            weights[term] = by_frequency[frequency] * WORD_PAIR_WEIGHT
        elif term.isdigit():
            weights[term] = by_frequency[frequency] * NUMBER_WEIGHT
        else:
            weights[term] = by_frequency[frequency]
    return weights


def make_vector(counts: Mapping[str, int], rarity: Vector) -> Vector:
    """Weigh terms by count and rarity, scaled to a length just under one."""
    weights = list(map(mul, map(math.log1p, counts.values()), map(rarity.__getitem__, counts)))
    length = math.hypot(math.sqrt(SHORT_TEXT_DAMPING), *weights)
    return dict(zip(counts, [weight / length for weight in weights], strict=True))


def compute_similarity(a: Vector, b: Vector) -> float:
    # fsum gives the same result in any order, and a set's order differs between runs.
    return math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])


def make_error_signature(error: str) -> str:
    """The error's words without its paths, addresses, hashes and numbers. Three digits stay: they are status codes."""
    return " ".join(extract_terms(re.sub(_VARIABLE, " ", error[:1000].lower()))) if error else ""


def make_summary_key(summary: str) -> str:
    """Equal for summaries that differ only in case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+[+#]*", summary.casefold())) or summary.strip()
