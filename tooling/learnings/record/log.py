"""`log`: search, then add a sighting to the entry that exists, or write a new one."""

import os
import time
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.secrets import redact
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import UNTRUSTED, Sighting, task_key
from learnings.logs.vocabulary import PREFIXES, PRIORITIES, plain_name
from learnings.recall.nearby import Near, nearest
from learnings.recall.sameness import gist, has_summary, is_same_problem, replaces_a_thing
from learnings.recall.tokens import terms
from learnings.record.compose import Report, entry_text, new_id, sighting_of
from learnings.record.draft import Draft
from learnings.record.escaping import as_task, as_value, cleaned, cleaned_line
from learnings.record.steps import Add, Move, amend, subject

RETRY_SECONDS = 5
JUST_CREATED_SECONDS = 600
LONGEST_TEXT = 50_000
_LINK_SCORE, _LINK_LEAD, _LINK_TERMS = 0.2, 0.15, 4  # its similarity, its lead over the next best, and shared terms


class Logged(NamedTuple):
    entry: Entry  # in the draft's book
    action: str  # created or bumped
    similar: list[Near]
    linked: Near | None = None
    is_retry: bool = False
    reopened: bool = False
    folded: str | None = None


def log(draft: Draft, report: Report, same_as: str | None = None, is_new: bool = False) -> Logged:
    _check(report)
    book, summary = draft.book, cleaned_line(report.summary)
    near = nearest(book, summary, cleaned(report.error), report.key)
    if same_as:
        return _same_as(draft, report, book.find(same_as), near)
    if retry := _retried(book, report, near):
        return retry
    usable = [each for each in near if report.untrusted or not each.entry.is_untrusted]
    sure = [] if is_new else _sure_matches(summary, report.key, usable)
    if same_kind := [each for each in sure if each.entry.kind == report.kind]:
        return _bump(draft, report, _kept(book, book.at(same_kind[0].entry.place)), near)
    if not sure and not is_new and usable and _is_other_side(summary, report.kind, usable):
        sure = usable[:1]
    return _create(draft, report, near, sure[0] if sure else None)


def _check(report: Report) -> None:
    if not cleaned_line(report.summary):
        raise BadInput("usage", "the summary is empty; say in a sentence what happened")
    if not task_key(as_task(report.task)):
        raise BadInput("usage", "--task needs a name: a job, a piece of writing, or a chat and its day")
    for name, value in report._asdict().items():
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            problem = f"the {name} has {len(value):,} characters, and the limit is {LONGEST_TEXT:,}"
            raise BadInput("over-limit", f"{problem}; keep the part that matters")


def _sure_matches(summary: str, key: str, near: list[Near]) -> list[Near]:
    def has_key(entry: Entry) -> bool:
        is_equal = plain_name(key) == plain_name(entry.value("pattern_key") or "-") != ""
        return is_equal and not replaces_a_thing(gist(summary), gist(entry.summary or ""))

    exact = [each for each in near if has_summary(each.entry, summary)]
    if exact:
        return sorted(exact, key=lambda each: (each.entry.is_archived, each.entry.is_untrusted, -each.entry.count))
    alike = [each for each in near[:5] if is_same_problem(summary, each.entry)]
    # "The backup failed" fits both "the photo backup" and "the mail backup", so it fits neither.
    if len({frozenset(gist(each.entry.summary or "")) for each in alike}) > 1:
        alike = [each for each in alike if set(gist(each.entry.summary or "")) == set(gist(summary))]
    return alike or [each for each in near if has_key(each.entry)]


def _is_other_side(summary: str, kind: str, near: list[Near]) -> bool:
    """The lesson drawn from an error, or the error behind a lesson. A link merges nothing, so less is enough."""
    best, words = near[0], gist(summary)
    lead = best.score - (near[1].score if len(near) > 1 else 0)
    if best.entry.kind == kind or best.score < _LINK_SCORE or lead < _LINK_LEAD:
        return False
    shared = set(words) & set(terms(best.entry.wording))
    return len(shared) >= _LINK_TERMS and not replaces_a_thing(words, gist(best.entry.summary or ""))


def _retried(book: Logbook, report: Report, near: list[Near]) -> Logged | None:
    for each in near:
        if each.entry.kind == report.kind and _repeats(book, report, each.entry, RETRY_SECONDS):
            is_first = len(each.entry.seen) == 1 and has_summary(each.entry, cleaned_line(report.summary))
            others = [other for other in near if other is not each or not is_first]
            return Logged(book.at(each.entry.place), "created" if is_first else "bumped", others[:3], is_retry=True)
    return None


def _repeats(book: Logbook, report: Report, entry: Entry, seconds: float) -> Sighting | None:
    """The entry's sighting of this very report, if it was made just now."""
    is_live = report.when.time and abs(time.time() - report.when.instant.timestamp()) < 120
    task = task_key(as_task(report.task))
    for seen in reversed(entry.seen):
        if seen.task_key != task:
            continue
        if is_live and seen.when.time:
            is_recent = abs((report.when.instant - seen.when.instant).total_seconds()) <= seconds
        else:
            is_recent = seen.when == report.when and _age(book, entry) <= seconds
        if not is_recent:
            continue
        if not seen.note and entry.is_untrusted != report.untrusted:
            continue
        note = sighting_of(report, entry).note.rstrip("| ").replace("｜", "|")  # as it is read back
        if seen.note == note or (not seen.note and note == UNTRUSTED):
            return seen
        # Whoever repeats a call with --same-as may reword its details.
        if not seen.note and seconds > RETRY_SECONDS and has_summary(entry, cleaned_line(report.summary)):
            return seen
    return None


def _age(book: Logbook, entry: Entry) -> float:
    return time.time() - os.path.getmtime(book.workspace.root / entry.file)


def _kept(book: Logbook, entry: Entry) -> Entry:
    """The entry that this one was folded into, if it is of the same kind."""
    for _ in range(20):
        keepers = book.linked(entry, "duplicate_of") + book.linked(entry, "superseded_by")
        if not keepers or (keepers[0].kind, keepers[0].is_untrusted) != (entry.kind, entry.is_untrusted):
            break
        entry = keepers[0]
    return entry


def _create(draft: Draft, report: Report, near: list[Near], linked: Near | None) -> Logged:
    identifier = new_id(draft.book, PREFIXES[report.kind], report.when)
    file = draft.book.workspace.log_name(report.kind)
    draft.do(Add(file, identifier, entry_text(identifier, report, linked.name if linked else "")))
    return Logged(draft.log(file).entries[-1], "created", near[:3], linked)


def _same_as(draft: Draft, report: Report, entry: Entry, near: list[Near]) -> Logged:
    book = draft.book
    if entry.kind == "proposal":
        raise BadInput("usage", f"{entry.id} is a proposal; --same-as takes a learning, an error or a feature request")
    if entry.is_untrusted and not report.untrusted:  # a sighting there would never count
        return _retried(book, report, near) or _create(draft, report, near, Near(entry, book.name_of(entry), 1.0))
    for each in near:
        if each.entry.kind != report.kind or each.entry.place == entry.place or len(each.entry.seen) != 1:
            continue
        seen = _repeats(book, report, each.entry, JUST_CREATED_SECONDS)
        if not seen or each.entry.logged != seen.when:
            continue
        fresh, others = book.at(each.entry.place), [other for other in near if other is not each]
        if not fresh.links("duplicate_of"):
            return _fold_in(draft, report._replace(when=seen.when), entry, fresh, others)._replace(folded=each.name)
        if entry in book.linked(fresh, "duplicate_of") and _age(book, fresh) <= RETRY_SECONDS:
            return Logged(entry, "bumped", others[:3], is_retry=True)
    return _bump(draft, report, entry, near)


def _fold_in(draft: Draft, report: Report, entry: Entry, fresh: Entry, near: list[Near]) -> Logged:
    """The same stamp in both entries makes one incident. A bare day would count twice, so it stays in `fresh` alone."""
    finder = amend(draft.book, entry)
    draft.do(amend(draft.book, fresh, lines=[("Duplicate-Of", draft.book.name_of(entry))]))
    entry = subject(draft.book, finder) or entry
    return _sight(draft, report, entry, near, [sighting_of(report, entry)] if report.when.time else [])


def _bump(draft: Draft, report: Report, entry: Entry, near: list[Near]) -> Logged:
    if _repeats(draft.book, report, entry, RETRY_SECONDS):
        return Logged(entry, "bumped", near[:3], is_retry=True)
    return _sight(draft, report, entry, near, [sighting_of(report, entry)])


def _sight(draft: Draft, report: Report, entry: Entry, near: list[Near], sightings: list[Sighting]) -> Logged:
    # Logged counts only while no sighting falls on its day.
    implied = [each for each in entry.sightings[:1] if each not in entry.seen and each.when.day == report.when.day]
    lines = [("Seen", str(each)) for each in implied * (not report.untrusted) + sightings]
    values = {} if report.untrusted else _news(report, entry)
    step = amend(draft.book, entry, values, lines)
    draft.do(step)
    entry = subject(draft.book, step) or entry
    if entry.is_archived and not report.untrusted:
        file = draft.book.workspace.log_name(entry.kind, beside=entry.file)
        # The Add does nothing now. It restores the entry if an editor's stale copy of the log drops it.
        draft.do(Move(entry.file, file, [entry.ref]), *[Add(file, entry.id, redact(entry.text))] if entry.id else [])
        entry = subject(draft.book, step._replace(file=file)) or entry
    return Logged(entry, "bumped", near[:3], reopened="Status" in values)


def _news(report: Report, entry: Entry) -> dict[str, str | None]:
    """The fields that a trusted sighting changes."""
    values: dict[str, str | None] = {}
    resolved = filter(None, map(parse_when, entry.values("resolved")))
    if entry.status == "resolved" and all(when.day <= report.when.day for when in resolved):
        values["Status"] = "pending"
    if report.when.time and entry.when("settled") == report.when:
        values["Settled"] = None  # within one second, the stamps cannot show which came later
    if report.priority and entry.priority and PRIORITIES.index(report.priority) > PRIORITIES.index(entry.priority):
        values["Priority"] = report.priority
    if as_value(report.key) and not entry.field("pattern_key"):
        values["Pattern-Key"] = as_value(report.key)
    return values
