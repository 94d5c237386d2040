"""`log`: search, then add a sighting to the entry that exists, or write a new one."""

import os
import time
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting, task_key
from learnings.logs.vocabulary import PREFIXES, PRIORITIES, plain_name
from learnings.recall.nearby import Near, nearest
from learnings.recall.sameness import gist, has_summary, is_same_problem, replaces_a_thing
from learnings.record.compose import Report, entry_text, new_id, sighting_of
from learnings.record.draft import Draft
from learnings.record.escaping import as_task, as_value, cleaned, cleaned_line
from learnings.record.steps import Add, Move, amend, subject

RETRY_SECONDS = 5
JUST_CREATED_SECONDS = 600
LONGEST_TEXT = 50_000
_SURE_ACROSS_KINDS = 0.5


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
    if retried := next((each for each in near if _repeats(book, report, each.entry, RETRY_SECONDS)), None):
        is_first = len(retried.entry.seen) == 1 and has_summary(retried.entry, summary)
        others = [each for each in near if each is not retried or not is_first]
        return Logged(book.at(retried.entry.place), "created" if is_first else "bumped", others[:3], is_retry=True)
    usable = [each for each in near if report.untrusted or not each.entry.is_untrusted]
    sure = [] if is_new else _sure_matches(summary, report.key, usable)
    if same_kind := [each for each in sure if each.entry.kind == report.kind]:
        return _bump(draft, report, _kept(book, book.at(same_kind[0].entry.place)), near)
    if not sure and not is_new and usable and _is_other_side(summary, report.kind, usable[0]):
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


def _is_other_side(summary: str, kind: str, best: Near) -> bool:
    """The lesson drawn from an error, or the error behind a lesson. A link merges nothing, so less is enough."""
    if best.entry.kind == kind or best.score < _SURE_ACROSS_KINDS:
        return False
    return not replaces_a_thing(gist(summary), gist(best.entry.summary or ""))


def _repeats(book: Logbook, report: Report, entry: Entry, seconds: float) -> Sighting | None:
    """The entry's sighting of this very report, if it was made just now."""
    if entry.kind != report.kind:
        return None
    note = sighting_of(report, entry.text if not entry.seen else _without_sightings(entry)).note
    for seen in reversed(entry.seen):
        is_plain = not seen.note and has_summary(entry, cleaned_line(report.summary))
        is_same_text = seen.note == note if seen.note else is_plain and entry.is_untrusted == report.untrusted
        if seen.task_key != task_key(as_task(report.task)) or not is_same_text:
            continue
        if is_plain and note.removeprefix("[untrusted]") and seconds == RETRY_SECONDS:
            continue  # it brings another error or more details
        if seen.when.time and report.when.time and abs(time.time() - report.when.instant.timestamp()) < 120:
            if abs((report.when.instant - seen.when.instant).total_seconds()) <= seconds:
                return seen
        elif seen.when == report.when and time.time() - os.path.getmtime(book.workspace.root / entry.file) <= seconds:
            return seen
    return None


def _without_sightings(entry: Entry) -> str:
    return "\n".join(passage.text for passage in entry.passages)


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
        return _create(draft, report, near, Near(entry, book.name_of(entry), 1.0))
    if _repeats(book, report, entry, RETRY_SECONDS):
        return Logged(entry, "bumped", near[:3], is_retry=True)
    for each in near:
        seen = _repeats(book, report, each.entry, JUST_CREATED_SECONDS)
        is_fresh = seen and len(each.entry.seen) == 1 and each.entry.logged == seen.when
        if seen and is_fresh and each.entry.place != entry.place and not each.entry.links("duplicate_of"):
            # The same stamp makes it one incident with the sighting in the folded entry.
            folding = amend(book, book.at(each.entry.place), lines=[("Duplicate-Of", book.name_of(entry))])
            logged = _bump(
                draft, report._replace(when=seen.when), entry, [other for other in near if other is not each]
            )
            step = amend(draft.book, logged.entry)
            draft.do(folding)
            return logged._replace(entry=subject(draft.book, step) or logged.entry, folded=each.name)
    return _bump(draft, report, entry, near)


def _bump(draft: Draft, report: Report, entry: Entry, near: list[Near]) -> Logged:
    lines = [("Seen", str(sighting_of(report, _without_sightings(entry))))]
    values: dict[str, str | None] = {}
    if not report.untrusted:
        # Logged counts only while no sighting falls on its day.
        if entry.logged and entry.logged.day == report.when.day and Sighting(entry.logged) in entry.sightings[:1]:
            lines[:0] = [("Seen", str(entry.logged))] * (Sighting(entry.logged) not in entry.seen)
        resolved = entry.when("resolved")
        if entry.status == "resolved" and not (resolved and resolved.day > report.when.day):
            values["Status"] = "pending"
        if report.priority and entry.priority and PRIORITIES.index(report.priority) > PRIORITIES.index(entry.priority):
            values["Priority"] = report.priority
        if as_value(report.key) and not entry.field("pattern_key"):
            values["Pattern-Key"] = as_value(report.key)
    step = amend(draft.book, entry, values, lines)
    if entry.is_archived and not report.untrusted:
        draft.do(Move(entry.file, draft.book.workspace.log_name(entry.kind, beside=entry.file), [entry.ref]))
    draft.do(step)
    return Logged(subject(draft.book, step) or entry, "bumped", near[:3], reopened="Status" in values)
