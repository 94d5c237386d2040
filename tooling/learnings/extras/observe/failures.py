"""Turn failures that nobody logged into entries and sightings."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.base.text import choose_fence, shorten_text
from learnings.extras.observe.judging import Failure, make_signature
from learnings.extras.observe.rate_limit import LimitedSightings, count_unlisted, get_unlisted, limit_sightings
from learnings.extras.observe.store import DONE, NEW, WAITING, Store
from learnings.extras.observe.turns import MODEL
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting
from learnings.promote.safety import find_injection_signs
from learnings.recall.term_weights import extract_content_terms
from learnings.record.compose import Report, compose_entry, make_id
from learnings.record.draft import Draft
from learnings.record.escaping import as_paragraphs
from learnings.record.steps import Add, Amend, Move, find_amended_entry, make_amend

KEY_PREFIX = "observed."
PATIENCE_SECONDS = 3600  # how long to wait for an open turn, since the agent may yet fix the failure or log it
_READY = "NOT (is_open AND ended > ?)"


class FailureSighting(NamedTuple):
    failure: Failure
    sighting: Sighting
    logged: list[str]  # the entries that the agent wrote to in that turn
    is_done: bool


class LoggedFailure(NamedTuple):
    id: str
    summary: str
    action: str  # created or bumped
    sightings: int
    unlisted: int  # further times, which are only counted


def as_local_time(seconds: float) -> When:
    moment = datetime.fromtimestamp(int(seconds)).astimezone()
    return When(moment.date(), moment)


def find_new_keys(store: Store) -> list[str]:
    """The keys of the failures that have not been considered yet, and whose turns are over."""
    query = f"SELECT DISTINCT key FROM failures JOIN turns ON turn = id WHERE state = {NEW} AND {_READY} ORDER BY key"
    return [key for (key,) in store.execute(query, [time.time() - PATIENCE_SECONDS])]


def _read_occurrences(store: Store, key: str) -> list[FailureSighting]:
    query = f"SELECT failure, id, task, logged, state FROM failures JOIN turns ON turn = id WHERE key = ? AND {_READY}"
    found = []
    rows = store.execute(f"{query} ORDER BY started", [key, time.time() - PATIENCE_SECONDS])
    for text, turn, task, logged, state in rows:
        failure = Failure(*json.loads(text))
        sighting = Sighting(as_local_time(failure.time), task, turn=turn)
        found.append(FailureSighting(failure, sighting, logged.split(), is_done=state == DONE))
    return found


def mark_considered(store: Store, keys: Sequence[str], accounted: set[str]) -> None:
    is_ready = f"(SELECT {_READY} FROM turns WHERE id = turn)"
    query = f"UPDATE failures SET state = ? WHERE key = ? AND state != {DONE} AND {is_ready}"
    cutoff = time.time() - PATIENCE_SECONDS
    store.executemany(query, [(DONE if key in accounted else WAITING, key, cutoff) for key in keys])


def log_failures(draft: Draft, store: Store, keys: Sequence[str]) -> tuple[list[LoggedFailure], set[str]]:
    """Returns what was written, and the keys that the logs now account for."""
    book = draft.book
    finder = _EntryFinder(book)
    known: defaultdict[Entry, list[FailureSighting]] = defaultdict(list)
    related: defaultdict[Entry, list[Entry]] = defaultdict(list)
    adds: dict[str, Add] = {}
    new_shares: dict[str, LimitedSightings] = {}
    noted = []
    accounted = set()
    for key in keys:
        found = _read_occurrences(store, key)
        waiting = [each for each in found if not each.is_done]
        if entries := finder.find_entries(found):
            known[entries[0]] += found
            related[entries[0]] += entries
        elif len(waiting) >= book.workspace.settings.observe.failures:
            share = limit_sightings([each.sighting for each in waiting], [], [], book)
            identifier = _pick_free_id(book, share.listed[0].when, adds)
            report = _make_report(waiting)
            text = compose_entry(identifier, report, "", share.listed)
            adds[identifier] = Add(book.workspace.log_name("error"), identifier, text)
            new_shares[identifier] = share
            noted.append(
                LoggedFailure(identifier, report.summary, "created", len(share.listed), share.unlisted.total())
            )
        else:
            continue
        accounted.add(key)

    steps: list[Amend | Move] = []
    fixes: dict[Entry, str] = {}
    known_shares: dict[Entry, LimitedSightings] = {}
    for entry, found in known.items():
        share = _find_unlogged(book, found, list(dict.fromkeys(related[entry])))
        known_shares[entry] = share
        if share.listed:
            steps += _plan_sightings(book, entry, share.listed)
        if share.listed or share.unlisted:
            fixes[entry] = _suggest_fix(found)
            name = book.name_of(entry)
            noted.append(LoggedFailure(name, entry.headline, "bumped", len(share.listed), share.unlisted.total()))

    draft.do(*steps, *sorted(adds.values(), key=lambda add: add.id))
    _add_unlisted_counts(draft, book, new_shares, known_shares)
    _add_fixes(draft, book, fixes)
    return noted, accounted


def _pick_free_id(book: Logbook, when: When, taken: Container[str]) -> str:
    identifier = make_id(book, "ERR", when)
    while identifier in taken:
        identifier = make_id(book, "ERR", when)
    return identifier


def _add_unlisted_counts(
    draft: Draft, before: Logbook, new: dict[str, LimitedSightings], known: dict[Entry, LimitedSightings]
) -> None:
    """Count the sightings that got no Seen line, in the entries as the draft now has them."""
    crowded = [(draft.book.named(name)[0], share) for name, share in new.items() if share.unlisted]
    for old, share in known.items():
        if share.unlisted:
            entry = find_amended_entry(draft.book, make_amend(before, old)) or old
            crowded.append((entry, share))
    draft.do(*(count_unlisted(draft.book, entry, share) for entry, share in crowded))


def _add_fixes(draft: Draft, before: Logbook, fixes: dict[Entry, str]) -> None:
    """Add a Suggested Fix to each entry that has none yet."""
    edits = defaultdict(list)
    for old, fix in fixes.items():
        if not fix or old.part("fix"):
            continue
        if entry := find_amended_entry(draft.book, make_amend(before, old)):
            starts = {section.part: entry.start + section.start for section in entry.sections}
            start = starts.get("metadata")
            if start and "fix" not in starts:
                edits[entry.file].append(Edit(start, start, f"### Suggested Fix\n{as_paragraphs(fix)}\n\n"))
    draft.edit(edits)


class _EntryFinder:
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

    def find_entries(self, found: list[FailureSighting]) -> list[Entry]:
        """The entries about this failure. The first is the one that takes new sightings."""
        failure = found[-1].failure
        names = {name for occurrence in found for name in occurrence.logged}
        logged = [entry for name in sorted(names) for entry in self.book.named(name) if entry in self.entries]
        entries = [*self._find_quoting(failure), *(entry for entry in logged if _has_shared_words(entry, failure))]
        entries.sort(key=lambda entry: (entry.kind != "error", entry.is_archived, -entry.count))
        if own := self.by_key.get(KEY_PREFIX + failure.key):
            entries.insert(0, own)
        if not entries:
            return []
        originals = [entry for entry in self.book.linked(entries[0], "duplicate_of") if entry in self.entries]
        return list(dict.fromkeys(originals[:1] + entries))

    def _find_quoting(self, failure: Failure) -> Iterator[Entry]:
        """The entries that quote the error, or else the command. If that is short, they must name the program too."""
        words = make_signature(failure.line or failure.call)
        program = make_signature(failure.subject.partition(" ")[0]) if words.count(" ") < 4 else ""
        if len(words.encode()) >= 10:
            holding_rarest_word = min((self._by_word.get(word, []) for word in words.split()), key=len)
            for entry in holding_rarest_word:
                text = f" {make_signature(entry.text)} "
                if f" {words} " in text and (not program or f" {program} " in text):
                    yield entry


def _has_shared_words(entry: Entry, failure: Failure) -> bool:
    """One word in common is enough for an entry that the agent wrote in the same turn as the failure."""
    told = set(extract_content_terms(entry.wording)) - set(extract_content_terms("error fail command exit code"))
    return bool(told.intersection(extract_content_terms(f"{failure.call} {failure.line}")))


def _find_unlogged(book: Logbook, found: list[FailureSighting], entries: list[Entry]) -> LimitedSightings:
    """The sightings that these entries do not yet account for."""
    by_turn = {each.sighting.turn: each for each in reversed(found)}
    for entry in entries:
        for seen in entry.sightings:
            by_turn.pop(seen.turn, None)
    for entry in entries:
        sightings = entry.sightings if len(entries) == 1 else _drop_twin_sightings(entry, entries)
        for seen in sightings:
            if not seen.turn:
                _remove_nearest(by_turn, seen.when)
        _remove_counted(by_turn, entry)
    new = [each.sighting for each in by_turn.values() if not each.is_done]
    earlier = [each.sighting for each in by_turn.values() if each.is_done]
    return limit_sightings(sorted(new, key=lambda seen: seen.when.instant), earlier, entries, book)


def _remove_nearest(by_turn: dict[str, FailureSighting], written: When) -> None:
    """A sighting that the agent wrote itself stands for the nearest one that was observed."""
    near = [each for each in by_turn.values() if _is_same_incident(written, each.sighting.when)]
    if near:
        nearest = min(near, key=lambda each: (not each.logged, abs(each.sighting.when.instant - written.instant)))
        del by_turn[nearest.sighting.turn]


def _remove_counted(by_turn: dict[str, FailureSighting], entry: Entry) -> None:
    """Remove one for each time that the agent raised the entry's counter without writing a Seen line."""
    days = [when.day for when in entry.times]
    within = [turn for turn, each in by_turn.items() if days and days[0] <= each.sighting.when.day <= days[-1]]
    unwritten = entry.count - len(entry.sightings) - get_unlisted(entry).total()
    for turn in within[: max(unwritten, 0)]:
        del by_turn[turn]


def _drop_twin_sightings(entry: Entry, entries: list[Entry]) -> list[Sighting]:
    """The entry's sightings, less a lesson's on the days of an error: those two are one incident."""
    error_days = {seen.when.day for each in entries if each.kind == "error" for seen in each.sightings if not seen.turn}
    return [seen for seen in entry.sightings if entry.kind == "error" or seen.when.day not in error_days]


def _is_same_incident(written: When, happened: When) -> bool:
    """The same day is enough, because an agent that writes by hand guesses the time of day."""
    is_soon_after = written.time and abs((written.instant - happened.instant).total_seconds()) <= PATIENCE_SECONDS
    return written.day == happened.day or bool(is_soon_after)


def _plan_sightings(book: Logbook, entry: Entry, sightings: list[Sighting]) -> Iterator[Amend | Move]:
    """The steps that add the sightings. If the last is later than all that the entry holds, they also reopen it."""
    days = {seen.when.day for seen in sightings}
    implied = [seen for seen in entry.sightings[:1] if seen not in entry.seen and seen.when.day in days]
    closed = [*entry.times, *filter(None, map(parse_when, entry.values("resolved")))]
    is_news = all(sightings[-1].when.follows(when) for when in closed)
    values: dict[str, str | None] = {"Status": "pending"} if is_news and entry.status == "resolved" else {}
    yield make_amend(book, entry, values, [("Seen", str(seen)) for seen in implied + sightings])
    if is_news and entry.is_archived:
        yield Move(entry.file, book.workspace.log_name(entry.kind, beside=entry.file), [entry.ref])


def as_code(text: str, columns: int = 300) -> str:
    text = shorten_text(text, columns)
    fence = choose_fence(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _suggest_fix(found: list[FailureSighting]) -> str:
    """What last mended the failure, or "". It quotes the agent's own calls, and never a tool's output."""
    fixed = [each.failure for each in found if each.failure.fix]
    if not fixed:
        return ""
    failure = fixed[-1]
    *first, last = failure.fix
    if last != failure.call:
        return f"Use {as_code(last)}."
    return f"Run {' and '.join(map(as_code, first))} first." if first else f"Retry {as_code(last)}."


def _make_report(found: list[FailureSighting]) -> Report:
    failure = found[-1].failure
    first = found[0].sighting
    subject = "The model request" if failure.subject == MODEL else as_code(failure.subject, 60)
    is_quotable = failure.line and not find_injection_signs(failure.line)
    summary = f"{subject} fails: “{shorten_text(failure.line, 120)}”" if is_quotable else f"{subject} fails."
    code = f"exit {failure.exit_code}" if failure.exit_code else ""
    context = "" if failure.subject == MODEL else ", ".join(filter(None, [as_code(failure.call), code]))
    title = "_".join(re.findall(r"\w+", failure.subject))[:40]
    report = Report("error", summary, first.task, first.when, title, KEY_PREFIX + failure.key, source="transcript")
    return report._replace(details=context, error=failure.error, suggestion=_suggest_fix(found))
