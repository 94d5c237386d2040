"""Is a new summary surely about the problem of an old entry? A wrong merge is worse than a duplicate."""

import re
from functools import cache

from learnings.logs.entry import Entry
from learnings.recall.profile import summary_key
from learnings.recall.tokens import stop_terms, terms

# What changes from one occurrence to the next. Other numbers may name the thing: a port, a host, a version.
_INCIDENTAL = (
    r"(?i)20\d\d-\d\d-\d\d(?:[T ]\d\d:[\d:.+Z-]+)?|\bat \d\d?:\d\d(?::\d\d)?\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b"
    r"|(?:\bafter |(?<![\w.]))\d+(?:\.\d+)? ?(?:ms|s|secs|seconds|mins|minutes|hours|times|attempts|retries)\b"
    r"|\bafter \d+ ?(?:sec|second|min|minute|hour)\b"
    r"|\d+(?:\.\d+)? ?(?:%|秒|分钟|小时|次)|再次|再度|仍然|依然|还是|今天|昨天|又|了"
)
_FILLERS = "again still today yesterday tonight yet another once more always keep keeps kept"
_TURNING = "no not never without cannot t before after up down over under on off"  # small words that reverse a meaning
_NEGATIONS = ("no", "not", "never", "without", "cannot", "t")
_OPPOSITES = ({"in", "out"}, {"to", "from"}, {"above", "below"}, {"for", "against"}, {"his", "her"})


@cache
def _ignored() -> frozenset[str]:
    return (stop_terms() - set(terms(_TURNING)) | {"on", *terms(_FILLERS)}) - {"a"}


def gist(text: str) -> list[str]:
    """The terms that say what happened, in order."""
    text = re.sub(r"(?<![\w'])a (?=\w)|^A (?=\w)|'s\b", " ", re.sub(_INCIDENTAL, " ", text).replace("++", "pp"))
    found = [term for term in terms(re.sub(r"(?<=\w)#", "sharp", text)) if term not in _ignored()]
    return ["not" if term in _NEGATIONS else term for term in found]


def wordings(entry: Entry) -> list[str]:
    """Its summary, and the summaries that its trusted sightings kept."""
    notes = [seen.note.partition(" — ")[0] for seen in entry.seen[-50:] if seen.note and not seen.is_untrusted]
    return [entry.summary or "", *(note for note in notes if not note.startswith(("error: ", "details: ", "fix: ")))]


def has_summary(entry: Entry, summary: str) -> bool:
    return summary_key(summary.replace("\\#", "#")) == summary_key((entry.summary or "").replace("\\#", "#"))


def is_same_problem(summary: str, entry: Entry) -> bool:
    """The same words in any order, or fewer of them, but never one thing in another's place."""
    new = gist(summary)
    for wording in wordings(entry):
        old = gist(wording)
        if len(set(new)) < 2 or replaces_a_thing(new, old) or _contradicts(summary, wording):
            continue
        if set(new) == set(old):
            return True
        only_old, only_new = set(old) - set(new), set(new) - set(old)
        is_covered = not only_new or (not only_old and only_new <= set(terms(entry.wording)))
        if is_covered and len(set(new) & set(old)) >= max(4, 0.75 * len({*new, *old})):
            return True
    return False


def _contradicts(new: str, old: str) -> bool:
    """Small things that make another problem: a negation, a number, a direction."""

    def marks(text: str) -> list[str]:
        found = [term for term in gist(text) if term == "not" or any(map(str.isdigit, term))]
        return sorted(found + re.findall("[不未没无非]", text))

    a, b = (set(re.findall("[a-z]+", text.lower())) for text in (new, old))
    return marks(new) != marks(old) or any(pair & (a - b) and pair & (b - a) for pair in _OPPOSITES)


def replaces_a_thing(new: list[str], old: list[str]) -> bool:
    """Whether two summaries are one sentence with a different word in some place, as "db1 failed" and "db2 failed"."""
    start, most = 0, min(len(new), len(old))
    while start < most and new[start] == old[start]:
        start += 1
    end = 0
    while end < most - start and new[-1 - end] == old[-1 - end]:
        end += 1
    a, b = new[start : len(new) - end], old[start : len(old) - end]
    if not (a and b):
        return False
    if sorted(a) == sorted(b):  # "from staging to production", and the other way round
        return a[1:-1] == b[1:-1]
    return sum(x == y for x, y in zip(a, b, strict=False)) + start + end >= max(len(new), len(old)) / 2
