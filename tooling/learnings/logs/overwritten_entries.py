"""Find the entries that git's history holds and the workspace has lost."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.git import run_git
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.logs.copies import strip_sure_mark
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.past_versions import PastVersions, Removal
from learnings.logs.vanished_entries import find_surviving_rows, has_similar_words, hash_identities, is_lost

_MERGE_WORD = (
    r"(?i)merg|consolidat|combin|supersed|replac|duplicate|absorb|folded|formerly|renamed|合并|整合|取代|替代|并入"
)
_EXAMPLE_FILE = r"(?i)(?:^|[^a-z])(?:examples?|templates?|samples?)(?:\.md$|/)|示例|模板"
_EXAMPLE_TITLE = (
    r"(?i)\W*(?:(?:example|sample|template)(?: entry| error| learning)?|示例|模板)\s*(?:$|[:：)）\]]| [—–-] )"
)
_UNFILLED = (
    r"(?i)one-line description|brief description of what|what the user wanted to do|\[[^\]]*\]$|<[^>]*>$|\{\{.*\}\}$"
)


class Overwritten(NamedTuple):
    entry: Entry  # redacted, and with the file that it would go back to
    commit: str | None  # the one that took it out; None if that change is not committed
    day: str | None


class GitFindings(NamedTuple):
    found: list[Overwritten]
    gaps: list[str]  # why some of the history was not read
    is_cut_short: bool  # the time ran out


def find_overwritten(book: Logbook, forgotten: set[str], seconds: float) -> GitFindings:
    """Each lost entry as it last was, the latest loss first. `forgotten` holds hashes from `hash_identities`."""
    past = PastVersions(book, seconds)
    search = _Search(book, forgotten)
    found = [item for removal in past.find_removals() for item in search.find_losses(removal)]
    return GitFindings(_drop_moved_out(book, found), list(dict.fromkeys(past.gaps)), past.is_cut_short)


class _Search:
    """Takes the removals from the newest to the oldest, so that what last became of an entry decides."""

    def __init__(self, book: Logbook, forgotten: set[str]) -> None:
        self.book = book
        self.judged: set[str] = set()  # the texts that a later commit took out
        self.settled = set(forgotten)  # the identities of those that are forgotten, or found already

    @cached_property
    def present(self) -> list[Entry]:
        logs = [*self.book.logs, *(copy.scan() for copy in self.book.copies.values())]
        return [entry for log in logs for entry in log.redacted(log.entries)]

    @cached_property
    def present_identities(self) -> set[str]:
        return {identity for entry in self.present for identity in hash_identities(entry)}

    def find_losses(self, removal: Removal) -> list[Overwritten]:
        departed = [entry for entry in _subtract(removal.before, removal.after) if entry.text not in self.judged]
        self.judged.update(entry.text for entry in departed)
        if not departed:
            return []
        arrived = _subtract(removal.after, removal.before)
        edited_files = {entry.file for entry in set(removal.after) - set(arrived)}
        arrived = list(map(_redact_entry, arrived))
        gone = _drop_survivors(list(map(_redact_entry, departed)), arrived, edited_files)
        gone = [entry for entry in gone if hash_identities(entry).isdisjoint(self.present_identities)]
        gone = _drop_merged(gone, arrived, edited_files)
        if not gone:
            return []
        # An entry that stood beside it cannot be its new wording, however alike they are.
        neighbours = {_redact_entry(entry).ref for entry in removal.before}
        gone = _drop_survivors(gone, [entry for entry in self.present if entry.ref not in neighbours], set())
        losses = []
        for entry in gone:
            identities = hash_identities(entry)
            placed = replace(entry, file=_choose_file(self.book, entry))
            if identities.isdisjoint(self.settled) and self._is_worth_offering(placed):
                losses.append(Overwritten(placed, removal.commit, removal.day))
            self.settled |= identities
        return losses

    def _is_worth_offering(self, entry: Entry) -> bool:
        is_unreadable = any(skipped.file == entry.file for skipped in self.book.skipped)  # it may still be there
        return not is_unreadable and not _is_example(entry) and is_lost(entry, self.book)


def _subtract(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    texts = {other.text.rstrip() for other in others}
    return [entry for entry in entries if entry.text.rstrip() not in texts]


def _redact_entry(entry: Entry) -> Entry:
    text = redact(entry.text)
    return entry if text == entry.text else replace(entry, text=text)


def _drop_survivors(gone: list[Entry], arrived: list[Entry], edited_files: set[str]) -> list[Entry]:
    rows = dict(enumerate(gone, 1))
    edited = {row for row, entry in rows.items() if entry.file in edited_files}
    surviving = set(find_surviving_rows(rows, arrived, edited))
    return [entry for row, entry in rows.items() if row not in surviving]


def _choose_file(book: Logbook, entry: Entry) -> str:
    """Its own file if that is still there, else the file of that name in the folder that is in use."""
    name = strip_sure_mark(entry.file)
    if name in book.data or book.workspace.is_bare:
        return name
    inner = re.sub(r"^(?:memory/|\.)?learnings/", "", name)
    moved = str(PurePosixPath(book.workspace.folders[0], inner))
    return next((other for other in book.data if other.lower() == moved.lower()), moved)


def _is_example(entry: Entry) -> bool:
    is_called_so = re.search(_EXAMPLE_FILE, entry.file) or re.match(_EXAMPLE_TITLE, entry.title or "")
    return bool(is_called_so or re.match(_EXAMPLE_TITLE, entry.headline) or re.match(_UNFILLED, entry.headline))


def _drop_merged(gone: list[Entry], arrived: list[Entry], edited_files: set[str]) -> list[Entry]:
    """Leave out those that went into an entry which the same commit wrote."""
    merged: set[Entry] = set()
    for other in arrived if gone else ():
        claims = " ".join(line for line in other.text.split("\n")[1:] if re.search(_MERGE_WORD, line))
        merged.update(entry for entry in gone if entry.id and entry.id in claims)
        merged.update(entry for entry in gone if entry.file in edited_files and has_similar_words(entry, other))
        merged.update(entry for entry in gone if not entry.id and _has_most_lines(entry, other.text))
        # An agent that overwrites a log may well repeat one old entry's words, when it meets that problem again.
        quoted = [entry for entry in gone if entry.summary and entry.summary.rstrip(".。") in other.text]
        if len({entry.summary for entry in quoted}) > 1:
            merged.update(quoted)
    return [entry for entry in gone if entry not in merged]


def _drop_moved_out(book: Logbook, found: list[Overwritten]) -> list[Overwritten]:
    """Leave out those that now stand in a Markdown file other than the logs, such as an archive of the owner's."""
    for text in _read_other_files(book) if found else ():
        found = [item for item in found if not _is_held_by(item.entry, text)]
    return found


def _is_held_by(entry: Entry, text: str) -> bool:
    """Whether the text has the entry's heading and most of its lines. A mention is not enough."""
    heading = entry.first_line.partition("[REDACTED]")[0].strip("#-* ")
    return heading in text and _has_most_lines(entry, text)


def _has_most_lines(entry: Entry, text: str) -> bool:
    lines = [line.strip("#-* ") for line in entry.text.split("\n") if "[REDACTED]" not in line]
    return sum(len(line) for line in lines if line in text) >= 0.8 * sum(map(len, lines))


def _read_other_files(book: Logbook) -> Iterator[str]:
    root = book.workspace.root
    names = run_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.md") or ""
    for name in set(names.split("\0")[:-1]) - book.data.keys():
        try:
            yield Source(read_bytes(root / name, book.workspace.settings.limits.file_bytes)).text
        except LearningsError:
            continue
