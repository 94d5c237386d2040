"""Turn failures that nobody logged into entries and sightings."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.base.text import shorten
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting
from learnings.observe.crowding import Share, count_unlisted, shared_out, unlisted
from learnings.observe.judging import Failure, signature
from learnings.observe.store import DONE, NEW, WAITING, Store
from learnings.observe.turns import MODEL
from learnings.promote.safety import injection_signs
from learnings.recall.profile import content_terms
from learnings.record.compose import Report, entry_text, new_id
from learnings.record.draft import Draft
from learnings.record.escaping import as_paragraphs
from learnings.record.steps import Add, Amend, Move, amend, subject

KEY_PREFIX = "observed."
PATIENCE_SECONDS = 3600  # with a turn that has not ended: the agent may yet fix the failure, or log it
_READY = "NOT (is_open AND ended > ?)"


class Occurrence(NamedTuple):
    failure: Failure
    sighting: Sighting
    logged: list[str]  # the entries that the agent wrote to in that turn
    is_done: bool


class Noted(NamedTuple):
    id: str
    summary: str
    action: str  # created or bumped
    sightings: int
    unlisted: int  # further times, which are only counted


def local_time(seconds: float) -> When:
    moment = datetime.fromtimestamp(int(seconds)).astimezone()
    return When(moment.date(), moment)


def new_keys(store: Store) -> list[str]:
    query = f"SELECT DISTINCT key FROM failures JOIN turns ON turn = id WHERE state = {NEW} AND {_READY} ORDER BY key"
    return [key for (key,) in store.execute(query, [time.time() - PATIENCE_SECONDS])]


def _occurrences(store: Store, key: str) -> list[Occurrence]:
    query = f"SELECT failure, id, task, logged, state FROM failures JOIN turns ON turn = id WHERE key = ? AND {_READY}"
    found = []
    for text, turn, task, logged, state in store.execute(
        f"{query} ORDER BY started", [key, time.time() - PATIENCE_SECONDS]
    ):
        failure = Failure(*json.loads(text))
        found.append(
            Occurrence(failure, Sighting(local_time(failure.time), task, turn=turn), logged.split(), state == DONE)
        )
    return found


def mark_considered(store: Store, keys: Sequence[str], accounted: set[str]) -> None:
    is_ready = f"(SELECT {_READY} FROM turns WHERE id = turn)"
    query = f"UPDATE failures SET state = ? WHERE key = ? AND state != {DONE} AND {is_ready}"
    cutoff = time.time() - PATIENCE_SECONDS
    store.executemany(query, [(DONE if key in accounted else WAITING, key, cutoff) for key in keys])


def log_failures(draft: Draft, store: Store, keys: Sequence[str]) -> tuple[list[Noted], set[str]]:
    """Returns what was written, and the keys that the logs now account for."""
    book, finder = draft.book, _Finder(draft.book)
    known: defaultdict[Entry, list[Occurrence]] = defaultdict(list)
    related: defaultdict[Entry, list[Entry]] = defaultdict(list)
    adds: dict[str, Add] = {}
    shares: dict[str, Share] = {}
    noted, accounted = [], set()
    for key in keys:
        found = _occurrences(store, key)
        waiting = [each for each in found if not each.is_done]
        if entries := finder.entries_about(found):
            known[entries[0]] += found
            related[entries[0]] += entries
        elif len(waiting) >= book.workspace.settings.observe.failures:
            share = shared_out([each.sighting for each in waiting], [], [], book)
            sightings = share.listed
            while (identifier := new_id(book, "ERR", sightings[0].when)) in adds:
                continue
            report = _report(waiting)
            adds[identifier] = Add(
                book.workspace.log_name("error"), identifier, entry_text(identifier, report, "", sightings)
            )
            shares[identifier] = share
            noted.append(Noted(identifier, report.summary, "created", len(sightings), share.unlisted.total()))
        else:
            continue
        accounted.add(key)
    steps: list[Amend | Move] = []
    fixes: dict[Entry, str] = {}
    crowded: dict[Entry, Share] = {}
    for entry, found in known.items():
        crowded[entry] = share = _unlogged(book, found, list(dict.fromkeys(related[entry])))
        if share.listed:
            steps += _sighted(book, entry, share.listed)
        if share.listed or share.unlisted:
            fixes[entry] = _suggestion(found)
            counts = len(share.listed), share.unlisted.total()
            noted.append(Noted(book.name_of(entry), entry.headline, "bumped", *counts))
    draft.do(*steps, *sorted(adds.values(), key=lambda add: add.id))
    written = [(draft.book.named(name)[0], share) for name, share in shares.items() if share.unlisted]
    written += [
        (subject(draft.book, amend(book, old)) or old, share) for old, share in crowded.items() if share.unlisted
    ]
    draft.do(*(count_unlisted(draft.book, entry, share) for entry, share in written))
    _add_fixes(draft, book, fixes)
    return noted, accounted


def _add_fixes(draft: Draft, before: Logbook, fixes: dict[Entry, str]) -> None:
    """Only to an entry that suggests nothing yet."""
    edits = defaultdict(list)
    for old, fix in fixes.items():
        if fix and not old.part("fix") and (entry := subject(draft.book, amend(before, old))):
            parts = {section.part: entry.start + section.start for section in entry.sections}
            if (start := parts.get("metadata")) and "fix" not in parts:
                edits[entry.file].append(Edit(start, start, f"### Suggested Fix\n{as_paragraphs(fix)}\n\n"))
    draft.edit(edits)


class _Finder:
    """Finds the entries that are surely about a failure. A wrong merge is worse than a duplicate."""

    def __init__(self, book: Logbook) -> None:
        self.book = book
        self.entries = [entry for entry in book.entries if entry.kind != "feature" and not entry.is_untrusted]
        self.by_key = {entry.value("pattern_key"): entry for entry in self.entries}

    @cached_property
    def _by_word(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            if not (entry.value("pattern_key") or "").startswith(KEY_PREFIX):
                for word in set(re.findall(r"[^\W_]+", entry.text.lower())):
                    found[word].append(entry)
        return found

    def entries_about(self, found: list[Occurrence]) -> list[Entry]:
        """The one to take new sightings comes first."""
        failure = found[-1].failure
        own = [entry] if (entry := self.by_key.get(KEY_PREFIX + failure.key)) else []
        named = {name for each in found for name in each.logged}
        logged = [each for name in sorted(named) for each in self.book.named(name) if each in self.entries]
        theirs = [*self._quoting(failure), *(each for each in logged if _shares_words(each, failure))]
        entries = own + sorted(theirs, key=lambda each: (each.kind != "error", each.is_archived, -each.count))
        keepers = [
            kept for each in entries[:1] for kept in self.book.linked(each, "duplicate_of") if kept in self.entries
        ]
        return list(dict.fromkeys(keepers[:1] + entries))

    def _quoting(self, failure: Failure) -> Iterator[Entry]:
        """Those that quote the error and, if it is a short one, name the program. Without output, the command."""
        words = signature(failure.line or failure.call)
        program = signature(failure.subject.partition(" ")[0]) if words.count(" ") < 4 else ""
        if len(words.encode()) >= 10:
            for entry in min((self._by_word.get(word, []) for word in words.split()), key=len):
                text = f" {signature(entry.text)} "
                if f" {words} " in text and (not program or f" {program} " in text):
                    yield entry


def _shares_words(entry: Entry, failure: Failure) -> bool:
    """For an entry that the agent wrote in the very turn of the failure, little is enough."""
    told = set(content_terms(entry.wording)) - set(content_terms("error fail command exit code"))
    return bool(told.intersection(content_terms(f"{failure.call} {failure.line}")))


def _unlogged(book: Logbook, found: list[Occurrence], entries: list[Entry]) -> Share:
    """Each sighting that the agent wrote itself stands for the nearest occurrence."""
    written = [seen for entry in entries for seen in entry.sightings]
    rest = {each.sighting.turn: each for each in reversed(found)}
    for seen in written:
        rest.pop(seen.turn, None)
    for entry in entries:
        for seen in entry.sightings if len(entries) == 1 else _without_twins(entry, entries):
            near = [each for each in rest.values() if _may_be_one(seen.when, each.sighting.when)] * (not seen.turn)
            if near:
                nearest = min(
                    near, key=lambda each: (not each.logged, abs(each.sighting.when.instant - seen.when.instant))
                )
                del rest[nearest.sighting.turn]
        days = [when.day for when in entry.times]
        counted = [turn for turn, each in rest.items() if days and days[0] <= each.sighting.when.day <= days[-1]]
        unwritten = entry.count - len(entry.sightings) - unlisted(entry).total()
        for turn in counted[: max(unwritten, 0)]:  # it raised the counter, and wrote no line
            del rest[turn]
    unlogged = sorted((each.sighting for each in rest.values() if not each.is_done), key=lambda each: each.when.instant)
    return shared_out(unlogged, [each.sighting for each in rest.values() if each.is_done], entries, book)


def _without_twins(entry: Entry, entries: list[Entry]) -> list[Sighting]:
    """An error and the lesson drawn from it are one incident."""
    error_days = {seen.when.day for each in entries if each.kind == "error" for seen in each.sightings if not seen.turn}
    return [seen for seen in entry.sightings if entry.kind == "error" or seen.when.day not in error_days]


def _may_be_one(written: When, happened: When) -> bool:
    """An agent that writes by hand guesses the time of day."""
    is_soon_after = written.time and abs((written.instant - happened.instant).total_seconds()) <= PATIENCE_SECONDS
    return written.day == happened.day or bool(is_soon_after)


def _sighted(book: Logbook, entry: Entry, sightings: list[Sighting]) -> Iterator[Amend | Move]:
    days = {seen.when.day for seen in sightings}
    implied = [seen for seen in entry.sightings[:1] if seen not in entry.seen and seen.when.day in days]
    closed = [*entry.times, *filter(None, map(parse_when, entry.values("resolved")))]
    is_news = all(sightings[-1].when.follows(when) for when in closed)
    values: dict[str, str | None] = {"Status": "pending"} if is_news and entry.status == "resolved" else {}
    yield amend(book, entry, values, [("Seen", str(seen)) for seen in implied + sightings])
    if is_news and entry.is_archived:
        yield Move(entry.file, book.workspace.log_name(entry.kind, beside=entry.file), [entry.ref])


def as_code(text: str, columns: int = 300) -> str:
    text = shorten(text, columns)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _suggestion(found: list[Occurrence]) -> str:
    """The agent's own calls, never a tool's words."""
    fixed = [each.failure for each in found if each.failure.fix]
    if not fixed:
        return ""
    failure = fixed[-1]
    *first, last = failure.fix
    if last != failure.call:
        return f"Use {as_code(last)}."
    return f"Run {' and '.join(map(as_code, first))} first." if first else f"Retry {as_code(last)}."


def _report(found: list[Occurrence]) -> Report:
    failure, first = found[-1].failure, found[0].sighting
    subject = "The model request" if failure.subject == MODEL else as_code(failure.subject, 60)
    is_quotable = failure.line and not injection_signs(failure.line)
    summary = f"{subject} fails: “{shorten(failure.line, 120)}”" if is_quotable else f"{subject} fails."
    code = f"exit {failure.exit_code}" if failure.exit_code else ""
    context = "" if failure.subject == MODEL else ", ".join(filter(None, [as_code(failure.call), code]))
    title = "_".join(re.findall(r"\w+", failure.subject))[:40]
    report = Report("error", summary, first.task, first.when, title, KEY_PREFIX + failure.key, source="transcript")
    return report._replace(details=context, error=failure.error, suggestion=_suggestion(found))
