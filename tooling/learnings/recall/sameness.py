"""Is a new summary surely about the problem of an old entry? A wrong merge is worse than a duplicate."""

import re
from functools import cache, lru_cache

from learnings.logs.entry import Entry
from learnings.recall.opposites import may_disagree
from learnings.recall.term_weights import make_summary_key
from learnings.recall.tokens import extract_terms, is_cjk, load_stop_terms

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
_ARTICLE_OR_POSSESSIVE = r"(?<![\w'])a (?=\w)|^A (?=\w)|'s\b"  # the "A" of "plan A failed" stays
_QUOTED = r"(?<!\w)['\"`“]([^\s'\"`”]+)['\"`”]"
_FAILING = "failed failure error crashed timed timeout expired down missing found refused denied 失败 超时 报错 过期"
_SHORT_REPORT = 6  # words
_FILLERS = "again still today yesterday tonight yet another once more always keep keeps kept"
_TURNING = "no not never without cannot t before after up down over under on off"  # small words that reverse a meaning
_NEGATIONS = ("no", "not", "never", "without", "cannot", "t")
_OPPOSITES = ({"in", "out"}, {"to", "from"}, {"above", "below"}, {"for", "against"}, {"his", "her"})


@cache
def _load_ignored_terms() -> frozenset[str]:
    return (load_stop_terms() - set(extract_terms(_TURNING)) | {"on", *extract_terms(_FILLERS)}) - {"a"}


def extract_gist(text: str) -> list[str]:
    """The terms that say what happened, in order."""
    text = re.sub(_INCIDENTAL, " ", text).replace("++", "pp")  # C++ is not C
    text = re.sub(_ARTICLE_OR_POSSESSIVE, " ", text)
    text = re.sub(r"(?<=\w)#", "sharp", text)  # nor is C#
    found = [term for term in extract_terms(text) if term not in _load_ignored_terms()]
    return ["not" if term in _NEGATIONS else term for term in found]


def list_wordings(entry: Entry) -> list[str]:
    """Its summary, and the summaries that its trusted sightings kept."""
    notes = [seen.note.partition(" — ")[0] for seen in entry.seen[-50:] if seen.note and not seen.is_untrusted]
    return [entry.summary or "", *(note for note in notes if not note.startswith(("error: ", "details: ", "fix: ")))]


def read_later_fix(entry: Entry) -> str:
    """The last suggestion that a trusted sighting kept. A first fix often fails, and a better one comes then."""
    notes = [seen.note for seen in sorted(entry.seen, key=lambda seen: seen.when.instant) if not seen.is_untrusted]
    fixes = [found[1] for note in notes if (found := re.search(r"(?:^| — )fix: (.+)", note))]
    return fixes[-1] if fixes else ""


def has_summary(entry: Entry, summary: str) -> bool:
    """Whether this is the entry's summary, apart from case, spacing, punctuation and escapes."""
    return make_summary_key(summary.replace("\\#", "#")) == make_summary_key((entry.summary or "").replace("\\#", "#"))


def is_same_problem(summary: str, entry: Entry) -> bool:
    """The same words in any order, or fewer of them, but never one thing in another's place."""
    new = extract_gist(summary)
    for wording in list_wordings(entry):
        old = extract_gist(wording)
        if len(set(new)) < 2 or has_swapped_word(new, old) or has_contradiction(summary, wording):
            continue
        if set(new) == set(old):
            return True
        only_old, only_new = set(old) - set(new), set(new) - set(old)
        is_covered = not only_new or (not only_old and only_new <= set(extract_terms(entry.wording)))
        if is_covered and len(set(new) & set(old)) >= max(4, 0.75 * len({*new, *old})):
            return True
    return False


def has_contradiction(new: str, old: str) -> bool:
    """Whether they differ in a negation, a number or a direction, any of which makes another problem."""

    def list_marks(text: str) -> list[str]:
        found = [term for term in extract_gist(text) if term == "not" or any(map(str.isdigit, term))]
        return sorted(found + re.findall("[不未没无非]", text))

    if list_marks(new) != list_marks(old) or may_disagree(new, old):
        return True
    new_words = set(re.findall("[a-z]+", new.lower()))
    old_words = set(re.findall("[a-z]+", old.lower()))
    return any(pair & (new_words - old_words) and pair & (old_words - new_words) for pair in _OPPOSITES)


@lru_cache(maxsize=20_000)
def extract_naming_gist(summary: str) -> list[str]:
    """The gist without counts and serial numbers, so that any number left in it names a thing."""
    return extract_gist(re.sub(_COUNTS, " ", summary))


def is_name_different(first: str, second: str, is_all_they_share: bool = False) -> bool:
    """One sentence about two things: another number or quoted name, or any other word in a bare "X failed"."""
    a, b = extract_naming_gist(first), extract_naming_gist(second)
    if not (set(a) - set(b) and set(b) - set(a) and has_swapped_word(a, b)):
        return False
    quoted = extract_terms(" ".join(re.findall(_QUOTED, f"{first} {second}")))
    if all(term in quoted or re.search(r"\d", term) for term in set(a) ^ set(b)):
        return True
    shared = set(a) & set(b)
    words = sum(0.5 if is_cjk(term[0]) else 1 for term in shared)  # Chinese pairs overlap
    return is_all_they_share and words < _SHORT_REPORT and not shared.isdisjoint(extract_terms(_FAILING))


def has_swapped_word(new: list[str], old: list[str]) -> bool:
    """Whether two summaries are one sentence with a different word in some place, as "db1 failed" and "db2 failed"."""
    most = min(len(new), len(old))
    start = 0
    while start < most and new[start] == old[start]:
        start += 1
    end = 0
    while end < most - start and new[-1 - end] == old[-1 - end]:
        end += 1
    new_middle = new[start : len(new) - end]
    old_middle = old[start : len(old) - end]
    if not (new_middle and old_middle):
        return False
    if sorted(new_middle) == sorted(old_middle):  # "from staging to production", and the other way round
        return new_middle[1:-1] == old_middle[1:-1]
    equal_in_middle = sum(a == b for a, b in zip(new_middle, old_middle, strict=False))
    return start + equal_in_middle + end >= max(len(new), len(old)) / 2
