"""`log`: search, then add a sighting to the entry that exists, or write a new one."""

import os
import time
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.secrets import redact
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.row import Row
from learnings.logs.sightings import UNTRUSTED, Sighting, make_task_key
from learnings.logs.sources import names_a_source
from learnings.logs.vocabulary import PREFIXES, PRIORITIES, simplify_name
from learnings.recall.nearby import Near, find_nearest, follow_folds
from learnings.recall.opposites import are_opposites, may_disagree, takes_back
from learnings.recall.sameness import extract_gist, has_summary, has_swapped_word, is_same_problem
from learnings.recall.tokens import extract_terms
from learnings.record.compose import Report, compose_entry, compose_sighting, make_id
from learnings.record.draft import Draft
from learnings.record.escaping import as_task, as_value, clean_line, clean_text
from learnings.record.steps import Add, Move, Step, find_amended_entry, make_amend

RETRY_SECONDS = 5
JUST_CREATED_SECONDS = 600
LONGEST_TEXT = 50_000
# What a match of another kind needs for a See Also.
_LINK_SCORE = 0.2
_LINK_LEAD = 0.15  # over the next best match
_LINK_TERMS = 4  # shared with the summary


class Logged(NamedTuple):
    entry: Entry  # in the draft's book
    action: str  # created or bumped
    similar: list[Near]  # best first
    linked: Near | None = None
    is_retry: bool = False
    reopened: bool = False
    folded: str | None = None


def record_report(draft: Draft, report: Report, same_as: str | None = None, is_new: bool = False) -> Logged:
    """Bump the entry that is surely about the report's problem, or create one. A repeated call changes nothing."""
    _validate_report(report)
    book = draft.book
    summary = clean_line(report.summary)
    near = find_nearest(book, summary, clean_text(report.error), report.key)
    if not names_a_source(book.workspace.settings.ignore.sources, report.source):
        # As a sighting of a muted entry, the report would reach nobody.
        near = [match for match in near if not book.is_muted(match.entry)]
    if same_as:
        return _log_same_as(draft, report, book.find(same_as), near)
    if retry := _find_retry(book, report, near):
        return retry
    usable = [match for match in near if report.untrusted or not match.entry.is_untrusted]
    usable = [match for match in usable if not may_disagree(summary, match.entry.summary or "")]
    sure = [] if is_new else _find_sure_matches(summary, report.key, usable)
    for match in sure:
        if match.entry.kind == report.kind:
            entry = follow_folds(book, book.at(match.entry.place))
            # Advice that takes back the entry's own would be lost in a sighting's note.
            if not are_opposites(clean_text(report.suggestion), entry.part("fix")):
                return _bump_entry(draft, report, entry, near)
    if not sure and not is_new and usable and _is_other_side(summary, report.kind, usable):
        sure = usable[:1]
    return _create_entry(draft, report, near, sure[0] if sure else None)


def _validate_report(report: Report) -> None:
    if not clean_line(report.summary):
        raise BadInput("usage", "the summary is empty; say in a sentence what happened")
    if not make_task_key(as_task(report.task)):
        raise BadInput("usage", "--task needs a name: a job, a piece of writing, or a chat and its day")
    for name, value in report._asdict().items():
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            problem = f"the {name} has {len(value):,} characters, and the limit is {LONGEST_TEXT:,}"
            raise BadInput("over-limit", f"{problem}; keep the part that matters")


def _find_sure_matches(summary: str, key: str, near: list[Near]) -> list[Near]:
    """The matches with the same summary; failing that, the same problem in other words; failing that, the same key."""

    def has_key(entry: Entry) -> bool:
        wanted = simplify_name(key)
        is_equal = bool(wanted) and wanted == simplify_name(entry.value("pattern_key") or "")
        return is_equal and not has_swapped_word(extract_gist(summary), extract_gist(entry.summary or ""))

    exact = [match for match in near if has_summary(match.entry, summary)]
    if exact:
        return sorted(exact, key=lambda match: (match.entry.is_archived, match.entry.is_untrusted, -match.entry.count))
    alike = [match for match in near[:5] if is_same_problem(summary, match.entry)]
    # "The backup failed" fits both "the photo backup" and "the mail backup", so it fits neither.
    if len({frozenset(extract_gist(match.entry.summary or "")) for match in alike}) > 1:
        alike = [match for match in alike if set(extract_gist(match.entry.summary or "")) == set(extract_gist(summary))]
    return alike or [match for match in near if has_key(match.entry)]


def _is_other_side(summary: str, kind: str, near: list[Near]) -> bool:
    """Whether the best match is the error behind this lesson, or the reverse. That only earns a link."""
    best = near[0]
    words = extract_gist(summary)
    lead = best.score - (near[1].score if len(near) > 1 else 0)
    if best.entry.kind == kind or best.score < _LINK_SCORE or lead < _LINK_LEAD:
        return False
    shared = set(words) & set(extract_terms(best.entry.wording))
    return len(shared) >= _LINK_TERMS and not has_swapped_word(words, extract_gist(best.entry.summary or ""))


def _find_retry(book: Logbook, report: Report, near: list[Near], seconds: float = RETRY_SECONDS) -> Logged | None:
    """What was logged a moment ago, if this call only repeats it."""
    for match in near:
        if match.entry.kind == report.kind and _find_same_sighting(book, report, match.entry, seconds):
            is_first = len(match.entry.seen) == 1 and has_summary(match.entry, clean_line(report.summary))
            others = [other for other in near if other is not match or not is_first]
            return Logged(book.at(match.entry.place), "created" if is_first else "bumped", others, is_retry=True)
    return None


def _find_same_sighting(book: Logbook, report: Report, entry: Entry, seconds: float) -> Sighting | None:
    """The entry's sighting of this very report, if it was made just now."""
    is_live = report.when.time and abs(time.time() - report.when.instant.timestamp()) < 120
    task = make_task_key(as_task(report.task))
    for seen in reversed(entry.seen):
        if seen.task_key != task:
            continue
        if is_live and seen.when.time:
            is_recent = abs((report.when.instant - seen.when.instant).total_seconds()) <= seconds
        else:
            is_recent = seen.when == report.when and _measure_file_age(book, entry) <= seconds
        if not is_recent:
            continue
        if not seen.note and entry.is_untrusted != report.untrusted:
            continue
        note = compose_sighting(report, entry).note.rstrip("| ").replace("｜", "|")  # as it is read back
        if seen.note == note or (not seen.note and note == UNTRUSTED):
            return seen
        # Whoever repeats a call with --same-as may reword its details.
        if not seen.note and seconds > RETRY_SECONDS and has_summary(entry, clean_line(report.summary)):
            return seen
    return None


def _measure_file_age(book: Logbook, entry: Entry) -> float:
    """The seconds since the entry's file was last written."""
    return time.time() - os.path.getmtime(book.workspace.root / entry.file)


def _create_entry(draft: Draft, report: Report, near: list[Near], linked: Near | None) -> Logged:
    identifier = make_id(draft.book, PREFIXES[report.kind], report.when)
    file = draft.book.workspace.log_name(report.kind)
    see_also = draft.book.format_link(linked.name) if linked else ""
    draft.do(Add(file, identifier, compose_entry(identifier, report, see_also)))
    return Logged(draft.log(file).entries[-1], "created", near, linked)


def _log_same_as(draft: Draft, report: Report, entry: Entry, near: list[Near]) -> Logged:
    """Bump the named entry. If this report has just created an entry of its own, fold that one into it."""
    book = draft.book
    if entry.kind == "proposal":
        raise BadInput("usage", f"{entry.id} is a proposal; --same-as takes a learning, an error or a feature request")
    if entry.is_untrusted and not report.untrusted:  # a sighting there would never count
        return _find_retry(book, report, near) or _create_entry(
            draft, report, near, Near(entry, book.name_of(entry), 1.0)
        )
    if entry.kind == "learning" and takes_back(clean_line(report.summary), entry.summary or ""):
        # As a sighting, the correction would count for what it corrects.
        return _find_retry(book, report, near, JUST_CREATED_SECONDS) or record_report(draft, report)
    for match in near:
        if match.entry.kind != report.kind or match.entry.place == entry.place or len(match.entry.seen) != 1:
            continue
        seen = _find_same_sighting(book, report, match.entry, JUST_CREATED_SECONDS)
        if not seen or match.entry.logged != seen.when:
            continue
        fresh = book.at(match.entry.place)
        others = [other for other in near if other is not match]
        if not fresh.links("duplicate_of"):
            logged = _fold_in(draft, report._replace(when=seen.when), entry, fresh, others)
            return logged._replace(folded=match.name)
        if entry in book.linked(fresh, "duplicate_of") and _measure_file_age(book, fresh) <= RETRY_SECONDS:
            return Logged(entry, "bumped", others, is_retry=True)
    return _bump_entry(draft, report, entry, near)


def _fold_in(draft: Draft, report: Report, entry: Entry, fresh: Entry, near: list[Near]) -> Logged:
    """Mark `fresh` as a duplicate of `entry`, and give `entry` its sighting.

    The same time in both entries makes one incident. A bare day would count twice, so it stays in `fresh` alone.
    """
    finder = make_amend(draft.book, entry)  # an empty step, to find the entry again once the text has moved
    link = draft.book.format_link(draft.book.name_of(entry))
    draft.do(make_amend(draft.book, fresh, lines=[("Duplicate-Of", link)]))
    entry = find_amended_entry(draft.book, finder) or entry
    return _add_sightings(draft, report, entry, near, [compose_sighting(report, entry)] if report.when.time else [])


def _bump_entry(draft: Draft, report: Report, entry: Entry, near: list[Near]) -> Logged:
    if _find_same_sighting(draft.book, report, entry, RETRY_SECONDS):
        return Logged(entry, "bumped", near, is_retry=True)
    return _add_sightings(draft, report, entry, near, [compose_sighting(report, entry)])


def _add_sightings(draft: Draft, report: Report, entry: Entry, near: list[Near], sightings: list[Sighting]) -> Logged:
    """Write the sightings into the entry. A trusted report also updates its fields, and brings it out of an archive."""
    values = {}
    if not report.untrusted:
        values = _find_changed_fields(report, entry)
        # The Logged date counts as a sighting only while no Seen line has its day, so it now needs a line of its own.
        implied = [
            first for first in entry.sightings[:1] if first not in entry.seen and first.when.day == report.when.day
        ]
        sightings = implied + sightings
    lines = [("Seen", str(sighting)) for sighting in sightings]
    step = make_amend(draft.book, entry, values, lines)
    draft.do(step)
    entry = find_amended_entry(draft.book, step) or entry
    # A row needs its table, and a lesson that fills a file needs that file.
    is_movable = not isinstance(entry, Row) and bool(entry.id or not entry.first_line.startswith("# "))
    if entry.is_archived and is_movable and not report.untrusted:
        file = draft.book.workspace.log_name(entry.kind, beside=entry.file)
        steps: list[Step] = [Move(entry.file, file, [entry.ref])]
        if entry.id:
            # The Add does nothing now. It restores the entry if an editor's stale copy of the log drops it.
            steps.append(Add(file, entry.id, redact(entry.text)))
        draft.do(*steps)
        entry = find_amended_entry(draft.book, step._replace(file=file)) or entry
    return Logged(entry, "bumped", near, reopened="Status" in values)


def _find_changed_fields(report: Report, entry: Entry) -> dict[str, str | None]:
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
