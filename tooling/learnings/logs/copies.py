"""Recognise the copy that a syncing service leaves beside a log when two machines have changed it."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple

from learnings.base.source import Source
from learnings.logs.entry import Entry
from learnings.logs.scanner import Log

_END = r"(?=(?i:\.md|\.markdown)$|/)"  # of a file's name or a folder's
_CONFLICT = (
    r"(?i:conflicted copy|case conflict|konfliktkopie|in konflikt stehende kopie|cop[iy]\w* e[nm] confli\w+"
    r"|c[oó]pia (?:em|in) confli\w+|[冲衝]突的?[副複]本|競合コピー|충돌된? 사본|конфликтующая копия)"
)
# Only a service names a file so: Syncthing, Dropbox, and OneDrive on a machine that Windows named.
_SURE_MARK = (
    r"(?:\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]+)?"
    rf"| ?[(（][^/]*{_CONFLICT}[^/]*[)）]"
    r"|-(?:DESKTOP|LAPTOP)-(?=[A-Z]*\d)[A-Z0-9]{7,8}(?:-\d+)?)+"
)
_DEVICE = r"(?i:macbook|imac|\bmac\b|\bmbp\b|laptop|desktop|pc\b|surface|thinkpad|workstation|iphone|ipad)"
_DEVICE += r"|[电電][脑腦]|笔记本|台式|パソコン|컴퓨터|노트북|(?i:компьютер|ноутбук|ordinateur|rechner|port[aá]til)"
_NO_MACHINE = r"(?i:old|new|archived?|backup|bak|copy|draft|example|template|orig\w*|resolved|done|summary|[qvhw]\d+)\b"
# People name files so too: iCloud's "ERRORS 2.md", "ERRORS (1).md", and OneDrive's "ERRORS-OFFICE.md".
_POSSIBLE_MARK = rf" \d\d?| ?\(\d\d?\)|-(?!{_NO_MACHINE})(?:[A-Z][A-Z0-9-]+|[^/]*(?:{_DEVICE})[^/]*)"
_ANY_MARK = rf"-(?!{_NO_MACHINE})[^\W\d][^/]*"  # a machine can have any name, so this takes more evidence


class ConflictCopy(NamedTuple):
    name: str
    original: str
    source: Source

    def scan(self) -> Log:
        """Its text as a version of the original, whose name decides what is an entry."""
        return Log(self.original, self.source)


def find_original(name: str, files: Collection[str], scan: Callable[[str], Log | None]) -> str:
    """The file that this one is a conflict copy of, else its own name."""
    if (sure := strip_sure_mark(name)) != name:
        return sure
    possible = list_possible_originals(name)
    for original in dict.fromkeys([*possible, *list_possible_originals(name, _ANY_MARK)]):
        if original in files and (log := scan(name)) and (ours := scan(original)):
            copy = Log(original, log.source)
            if original not in possible:
                if _is_mostly_the_same((ours, copy)):
                    return original
                continue
            # What the two had in common may have been archived since.
            archives = [other for other in files if "/archive/" in f"/{other}" and other != name]
            archived = [entry for other in filter(None, map(scan, archives)) for entry in other.entries]
            if has_shared_entry(ours.entries + archived, copy.entries):
                return original
    return name


def strip_sure_mark(name: str) -> str:
    """The name of the file that this one is a copy of, or the name itself if it does not surely say so."""
    return re.sub(rf"(?<=[^/]){_SURE_MARK}{_END}", "", name)


def list_possible_originals(name: str, mark_pattern: str = _POSSIBLE_MARK) -> list[str]:
    """The names of the files that this one may be a copy of. Only their entries can tell."""
    marks = re.finditer(rf"(?=(?:{mark_pattern}){_END}(.*))", name)
    return [name[: mark.start()] + mark[1] for mark in marks]


def has_shared_entry(ours: Iterable[Entry], theirs: Iterable[Entry]) -> bool:
    return not set(map(_identify_entry, ours)).isdisjoint(map(_identify_entry, theirs))


def _is_mostly_the_same(logs: tuple[Log, Log]) -> bool:
    """Whether two logs start alike and share half of their entries, as an excerpt or a translation does not."""
    if not all(log.entries for log in logs):
        return False
    openings = {log.source.text[: log.entries[0].start].strip() for log in logs}
    ours, theirs = ({(_identify_entry(entry), entry.summary) for entry in log.entries} for log in logs)
    return len(openings) == 1 and 2 * len(ours & theirs) >= max(len(ours), len(theirs))


def _identify_entry(entry: Entry) -> Hashable:
    return (entry.id, entry.logged) if entry.id else entry.ref
