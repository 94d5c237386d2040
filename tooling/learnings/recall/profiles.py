"""The little that grouping needs of each entry. A large log's are kept, so that only new entries are read."""

from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import LINK_FIELDS, simplify_name
from learnings.recall.term_weights import extract_lesson_terms, list_entry_parts, make_error_signature

TELLING_ERROR_WORDS = 4


class Profile(NamedTuple):
    digest: str  # it changes with whatever may change the entry's group, apart from its links
    summary: str
    copy_key: str  # equal for entries whose summary and error differ only in numbers; "" if it says too little
    error: str  # the signature of its error, if that is long enough to mean something
    pattern_key: str
    details: str  # a hash of them
    logged: str  # it sorts by time
    days: list[str]  # on which it was met
    has_links: bool


def make_profile(entry: Entry) -> Profile:
    signature = make_error_signature(entry.part("error"))
    logged = entry.logged.instant.isoformat() if entry.logged else ""
    copy_key = _make_copy_key(entry, signature)
    return Profile(
        hash_content(repr((list_entry_parts(entry), entry.summary, entry.part("fix"), signature, copy_key, logged))),
        entry.summary or "",
        copy_key,
        signature if signature.count(" ") >= TELLING_ERROR_WORDS - 1 else "",
        simplify_name(entry.value("pattern_key") or ""),
        hash_content(entry.part("details")),
        logged,
        [when.day.isoformat() for when in entry.times],
        any(map(entry.field, LINK_FIELDS)),
    )


def recall_profiles(book: Logbook) -> dict[Entry, Profile]:
    """The profile of each entry, without its secrets."""
    keys = {entry: hash_content(f"{entry.file} {entry.group_date} {entry.standalone_text}") for entry in book.entries}
    known = book.memo.load("profiles") or {}
    new = [entry for entry, key in keys.items() if key not in known]
    if new or len(known) > len(keys):
        for entry, redacted in zip(new, book.redacted(new), strict=True):
            known[keys[entry]] = tuple(make_profile(redacted))
        book.memo.store("profiles", "", {key: known[key] for key in keys.values()})
    return {entry: Profile._make(known[key]) for entry, key in keys.items()}


def _make_copy_key(entry: Entry, signature: str) -> str:
    words = [term for term in extract_lesson_terms(entry.summary or "") if term.isalpha() or _is_code(term)]
    if not words:
        return ""
    if entry.part("summary") and len(words) >= 3:
        return hash_content(f"{' '.join(dict.fromkeys(words))}\n{signature}")
    return hash_content(entry.wording)  # a bare title such as "Daily review" says too little


def _is_code(term: str) -> bool:
    """A name such as s3 or db2, as opposed to a number, a measure or a hash."""
    return len(term) <= 6 and term[0].isalpha() and sum(map(str.isdigit, term)) <= 2
