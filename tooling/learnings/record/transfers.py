"""Entries that go from one file to another are written first and removed second. A crash between leaves two of each."""

from collections import defaultdict
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook


class Transfer(NamedTuple):
    """What it takes to tell the two copies apart from other entries, even after a person has edited one."""

    source: str
    target: str
    counts: dict[str, tuple[int, int]]  # by key: how many such entries stay in the source, and were in the target
    texts: list[str]  # the hashes of the entries, as they leave and as they arrive
    emptied: str | None  # the source's hash, if the whole file goes


def describe_transfer(before: Logbook, after: Logbook, source: str, target: str) -> Transfer:
    offered, kept = _group_entries(before, source), _group_entries(after, source)
    held, received = _group_entries(before, target), _group_entries(after, target)
    counts = {}
    texts: set[str] = set()
    for key in offered:
        if len(received[key]) > len(held[key]):
            counts[key] = (len(kept[key]), len(held[key]))
            texts |= _hash_texts(offered[key]) - _hash_texts(kept[key])
            texts |= _hash_texts(received[key][len(held[key]) :])
    return Transfer(source, target, counts, sorted(texts), None if after.data[source] else before.digests[source])


def find_doubles(book: Logbook, transfer: Transfer) -> list[Entry]:
    """Of each entry that is in both files, a copy that nobody has edited. If both were edited, both stay."""
    in_source, in_target = _group_entries(book, transfer.source), _group_entries(book, transfer.target)
    texts = set(transfer.texts)
    doubles = []
    for key, (staying, held) in transfer.counts.items():
        surplus = min(len(in_source[key]) - staying, len(in_target[key]) - held)
        if surplus > 0:
            copies = in_source[key] + in_target[key][held:]
            doubles += [entry for entry in copies if _hash_text(entry) in texts][:surplus]
    return doubles


def _group_entries(book: Logbook, name: str) -> defaultdict[str, list[Entry]]:
    """The file's entries, by a key that outlasts rewording."""
    groups = defaultdict(list)
    log = book.log(name)
    for entry in log.entries if log else ():
        groups[hash_content(f"{entry.id or entry.first_line.strip()} {entry.value('logged')}")].append(entry)
    return groups


def _hash_text(entry: Entry) -> str:
    return hash_content(entry.text.strip())


def _hash_texts(entries: list[Entry]) -> set[str]:
    return set(map(_hash_text, entries))
