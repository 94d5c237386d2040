"""Recognise the copy that a syncing service leaves beside a log when two machines have changed it."""

import re
from collections.abc import Hashable, Iterable

from learnings.logs.entry import Entry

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
_NO_MACHINE = r"(?i:old|new|archived?|backup|bak|copy|draft|example|template|orig\w*|[qvhw]\d+)\b"
# People name files so too: iCloud's "ERRORS 2.md", "ERRORS (1).md", and OneDrive's "ERRORS-OFFICE.md".
_POSSIBLE_MARK = rf" \d\d?| \(\d\d?\)|-(?!{_NO_MACHINE})(?:[A-Z][A-Z0-9-]+|[^/]*(?:{_DEVICE})[^/]*)"


def strip_sure_mark(name: str) -> str:
    """The name of the file that this one is a copy of, or the name itself if it does not surely say so."""
    return re.sub(rf"(?<=[^/]){_SURE_MARK}{_END}", "", name)


def list_possible_originals(name: str) -> list[str]:
    """The names of the files that this one may be a copy of. Only their entries can tell."""
    marks = re.finditer(rf"(?=(?:{_POSSIBLE_MARK}){_END}(.*))", name)
    return [name[: mark.start()] + mark[1] for mark in marks]


def has_shared_entry(ours: Iterable[Entry], theirs: Iterable[Entry]) -> bool:
    return not set(map(_identify_entry, ours)).isdisjoint(map(_identify_entry, theirs))


def _identify_entry(entry: Entry) -> Hashable:
    return (entry.id, entry.logged) if entry.id else entry.ref
