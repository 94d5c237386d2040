"""What an entry is about: weighted terms, and the signature of its error."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from sys import intern

from learnings.base.secrets import redact
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import CATEGORIES, ID_IN_TEXT
from learnings.recall.tokens import stop_terms, terms

Vector = dict[str, float]

PART_WEIGHTS = {"summary": 4, "title": 3, "error": 3, "fix": 2, "key": 2, "metadata": 0}
WORD_PAIR_WEIGHT = 0.5
NUMBER_WEIGHT = 0.5
UNSEEN_ENTRIES = 5  # in a log of three entries, a word that all three share is not yet boilerplate
SHORT_TEXT_DAMPING = 2.0  # a few shared words mean less than many
MOST_CHARACTERS = 6000  # of one part; a pasted dump says little more after that

_DATE = re.compile(r"20\d\d-\d\d-\d\d(?:[T ]\d\d:[\d:.+Z-]+)?")
_VARIABLE = r"[A-Za-z]:\\\S+|(?<![\w/])[~.]{0,2}/\S+|https?://\S+|\b(?=[\w-]{0,40}\d)[0-9a-f][0-9a-f-]{6,}\b|\d{4,}|(?<!\d)\d\d?(?!\d)"


def content_terms(text: str) -> list[str]:
    stop = stop_terms()
    text = _DATE.sub(" ", ID_IN_TEXT.sub(" ", text) if "-2" in text else text)
    return [term for term in terms(text) if term not in stop and (len(term) > 1 or not term.isascii())]


def term_counts(parts: Iterable[tuple[str, str]]) -> Counter[str]:
    """Count words and pairs of neighbouring words, each as often as its part weighs."""
    found: list[str] = []
    for part, text in parts:
        if weight := PART_WEIGHTS.get(part, 1):
            words = content_terms(text[:MOST_CHARACTERS])
            pairs = [f"{a} {b}" for a, b in pairwise(words) if a.isascii() and b.isascii()]
            found += (words + pairs) * weight
    return Counter(map(intern, found))  # a large log would otherwise hold a copy of each term for each entry


def entry_counts(entry: Entry) -> Counter[str]:
    title = "" if entry.title in CATEGORIES else entry.title or ""
    notes = [("other", seen.note) for seen in entry.seen[-10:] if seen.note and not seen.is_untrusted]
    return term_counts([("title", title), ("key", entry.value("pattern_key") or ""), *entry.passages, *notes])


def rarities(frequencies: Mapping[str, int], total: int) -> Vector:
    """Weigh each term by how few of `total` entries hold it."""
    most = math.log(total + UNSEEN_ENTRIES)
    by_frequency = {frequency: 1 - math.log(max(frequency, 1)) / most for frequency in set(frequencies.values())}
    return {
        term: by_frequency[frequency] * (WORD_PAIR_WEIGHT if " " in term else NUMBER_WEIGHT if term.isdigit() else 1)
        for term, frequency in frequencies.items()
    }


def vector(counts: Mapping[str, int], rarity: Vector) -> Vector:
    weights = {term: math.log1p(count) * rarity[term] for term, count in counts.items()}
    length = math.hypot(math.sqrt(SHORT_TEXT_DAMPING), *weights.values())
    return {term: weight / length for term, weight in weights.items()}


def dot(a: Vector, b: Vector) -> float:
    # fsum gives the same result in any order, and a set's order differs between runs.
    return math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])


def error_signature(entry: Entry) -> str:
    """The error's words without its paths, addresses, hashes and numbers. Three digits stay: they are status codes."""
    error = entry.part("error")[:1000]
    return " ".join(terms(re.sub(_VARIABLE, " ", redact(error).lower()))) if error else ""


def summary_key(summary: str) -> str:
    """Equal for summaries that differ only in case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+[+#]*", summary.casefold())) or summary.strip()
