"""Is a new summary surely about the problem of an old entry? A wrong merge is worse than a duplicate."""

import re
from functools import cache, lru_cache

from learnings.logs.entry import Entry
from learnings.recall.profile import summary_key
from learnings.recall.tokens import is_cjk, stop_terms, terms

# What changes from one occurrence to the next. Other numbers may name the thing: a port, a host, a version.
_INCIDENTAL = (
    r"(?i)20\d\d-\d\d-\d\d(?:[T ]\d\d:[\d:.+Z-]+)?|\bat \d\d?:\d\d(?::\d\d)?\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b"
    r"|(?:\bafter |(?<![\w.]))\d+(?:\.\d+)? ?(?:ms|s|secs|seconds|mins|minutes|hours|times|attempts|retries)\b"
    r"|\bafter \d+ ?(?:sec|second|min|minute|hour)\b"
    r"|\d+(?:\.\d+)? ?(?:%|秒|分钟|小时|次)|再次|再度|仍然|依然|还是|今天|昨天|又|了"
)
# A count or a serial number names no thing either, though `log` stays on the safe side of those.
_COUNTS = (
    r"(?i)\b(?:run|attempt|try|retry|pid|line|request|id)[ :=#]+\d+|\b\d\d?:\d\d\b|\b\d+(?:\.\d+)? ?[kmg]b\b"
    r"|(?<![\w.])\d+(?= (?:[a-z]+ )?[a-z]{3,}s\b)|\d+ ?(?=[个条篇封张])"
)
_QUOTED = r"(?<!\w)['\"`“]([^\s'\"`”]+)['\"`”]"
_FAILING = "failed failure error crashed timed timeout expired down missing found refused denied 失败 超时 报错 过期"
_SHORT_REPORT = 6  # words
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


@lru_cache(maxsize=20_000)
def naming_gist(summary: str) -> list[str]:
    return gist(re.sub(_COUNTS, " ", summary))


def differ_in_name(first: str, second: str, is_all_they_share: bool = False) -> bool:
    """One sentence about two things: another number or quoted name, or any other word in a bare "X failed"."""
    a, b = naming_gist(first), naming_gist(second)
    if not (set(a) - set(b) and set(b) - set(a) and replaces_a_thing(a, b)):
        return False
    quoted = terms(" ".join(re.findall(_QUOTED, f"{first} {second}")))
    if all(term in quoted or re.search(r"\d", term) for term in set(a) ^ set(b)):
        return True
    shared = set(a) & set(b)
    words = sum(0.5 if is_cjk(term[0]) else 1 for term in shared)  # Chinese pairs overlap
    return is_all_they_share and words < _SHORT_REPORT and not shared.isdisjoint(terms(_FAILING))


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
