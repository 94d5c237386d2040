"""The decisions that keep the logs tidy: floods, strangers' words, the backlog and doubtful pairs."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from learnings.base.secrets import redact
from learnings.base.settings import FILE_NAME
from learnings.base.text import format_count, format_entry_count, shorten_text
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sources import read_sources
from learnings.recall.patterns import Patterns
from learnings.recall.term_weights import extract_content_terms
from learnings.record.resolve import find_backlog
from learnings.review.decisions import Choice, Decision

FLOOD_ENTRIES, FLOOD_SHARE = 20, 0.4  # of one log
# What the agent itself writes, and `observe`. Muting one of these would silence real lessons.
_OWN_SOURCES = ("conversation", "error", "user_feedback", "user feedback", "observation", "untrusted", "transcript")


class Flood(Decision):
    section = "flood"
    heading = "One source floods the log"
    count_name = "flooding"
    position = 70
    keeps_a_place = True


class StrangersWord(Decision):
    section = "untrusted"
    heading = "From strangers: true?"
    count_name = "from strangers"
    position = 150

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.TRUE, Choice.NOT_TRUE)


class Backlog(Decision):
    section = "stale"
    heading = "Gone quiet"
    count_name = "backlog"
    position = 170

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.CLOSE_BACKLOG,)

    @property
    def identity(self) -> str:
        return ""  # there is one, whatever entries it holds


class DoubtfulPair(Decision):
    section = "possible"
    heading = "The same problem?"
    count_name = "doubtful"
    position = 180
    most_on_first_screen = 0

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.SAME, Choice.DIFFERENT)


def decide_on_tidying(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    yield from _find_floods(book, patterns)
    yield from _find_strangers_words(book, patterns)
    yield from _find_backlog(book, patterns)
    yield from _find_doubtful_pairs(book, patterns)


def _find_floods(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    """A source that fills much of a log is probably a script."""
    heard = [entry for pattern in patterns.all for entry in pattern.entries]
    sizes = Counter(entry.file for entry in heard)
    written = Counter((source, entry.file) for entry in heard for source in read_sources(entry)[:1])
    flood_size = {file: max(FLOOD_ENTRIES, FLOOD_SHARE * size) for file, size in sizes.items()}
    floods = [source for (source, file), count in written.items() if count >= flood_size[file]]
    for source in dict.fromkeys(floods):
        if source not in _OWN_SOURCES:
            entries = tuple(entry for entry in heard if source in read_sources(entry))
            name = shorten_text(redact(source), 60)
            summary = f"{len(entries):,} of {format_entry_count(len(heard))} have the Source {name}"
            facts = "muting keeps them in the logs, but out of patterns and reviews"
            setting = f"If a script writes them, add {name!r} to ignore.sources in {FILE_NAME}."
            command = ("show", book.name_of(entries[0]))
            yield Flood(book, summary, facts, command, entries, notes=(setting,), subject=name)


def _find_strangers_words(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    for entry in reversed(book.entries):
        is_doubted = entry.is_untrusted and entry.is_open and not book.is_muted(entry)
        if is_doubted and patterns.of[entry].tally.state != "settled":
            facts = "not counted until you confirm it"
            if entry.logged:
                facts += f"; {entry.logged.day}"
            command = ("resolve", book.name_of(entry), "--confirm")
            yield StrangersWord(book, entry.headline, facts, command, (entry,))


def _find_backlog(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    days = book.workspace.settings.thresholds.stale_days
    newest = patterns.newest or date.today()
    cutoff = date.fromordinal(max(newest.toordinal() - days, 1))
    idle = tuple(find_backlog(book, cutoff))  # exactly what the command closes
    if any(patterns.of[entry].tally.state == "stale" for entry in idle):
        summary = f"{format_entry_count(len(idle))} still open, with no sighting since {cutoff}"
        facts = f"over {format_count(days, 'day')} before the newest entry"
        yield Backlog(book, summary, facts, ("resolve", "--before", str(cutoff)), idle)


def _find_doubtful_pairs(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    for a, b in patterns.possible:
        is_live = any(patterns.of[entry].tally.state not in ("stale", "settled") for entry in (a, b))
        if is_live and not (a.is_untrusted or b.is_untrusted) and _have_words_in_common(a, b):
            command = ("fold", book.name_of(a), book.name_of(b))
            yield DoubtfulPair(book, a.headline, f"and: {shorten_text(b.headline, 140)}", command, (a, b))


def _have_words_in_common(a: Entry, b: Entry) -> bool:
    """In a small log, a word or two in common can make a pair. That is not worth the maintainer's attention."""
    first, second = (set(extract_content_terms(entry.wording)) for entry in (a, b))
    return len(first & second) >= min(3, len(first) / 4, len(second) / 4)
