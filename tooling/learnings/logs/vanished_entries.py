"""Remember the entries that commands have seen, and notice those that vanish."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.base.git import find_git_folder, is_detached, is_showing_staged, run_git
from learnings.base.secrets import redact
from learnings.logs.entry import Entry
from learnings.logs.guides import is_divider, is_guide
from learnings.logs.headings import Heading
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.logs.row import restore_entry

Remembered = dict[int, Entry]  # by row; secrets are redacted
_MOST_COMPARISONS = 50_000
_SCANNER_VERSION = 3  # raise it whenever entries get other bounds, so that unchanged files are compared again
# What two versions of an entry may share, the surest first.
_KEYS: list[Callable[[Entry], Hashable]] = [
    lambda entry: entry.text.strip(),
    lambda entry: (entry.id, entry.summary),
    lambda entry: entry.id and entry.logged and entry.logged.is_timed and (entry.id, entry.logged),
    lambda entry: (entry.logged, entry.summary),
]


class _Arrival(NamedTuple):
    """An entry that the history does not have yet."""

    hash: str  # of its text before redaction
    entry: Entry  # redacted


def remember_entries(history: History, book: Logbook) -> None:
    """Bring the history up to date with the files that changed. A skipped or ignored file keeps its entries."""
    changed = _find_changed_files(history, book)
    is_visiting = is_detached(book.workspace.root)
    was_visiting = history.fact("detached") == "True"
    if not changed and is_visiting == was_visiting:
        return
    arrivals: list[_Arrival] = []
    edited: set[int] = set()
    for name in changed:
        _forget_other_reading(history, book, name)
        new, replaced = _compare_file(history, book, name)
        arrivals += new
        edited.update(replaced)
    gone = _read_gone_entries(history)
    stale = find_surviving_rows(gone, [arrival.entry for arrival in arrivals], edited)
    stale += [row for row, entry in gone.items() if row not in stale and not is_lost(entry, book)]
    forget_rows(history, stale)
    if was_visiting and not is_visiting:  # an entry that only an old commit held was never lost
        history.db.execute("DELETE FROM entries WHERE gone AND visiting")
        history.db.execute("UPDATE entries SET visiting = 0 WHERE visiting")
    rows = []
    for text_hash, entry in arrivals:
        day = str(entry.group_date) if entry.group_date else None
        rows.append((entry.file, text_hash, is_visiting, day, entry.standalone_text))
    history.db.executemany("INSERT INTO entries VALUES (NULL, ?, ?, 0, ?, ?, ?)", rows)
    history.set_fact("detached", str(is_visiting))


def _find_changed_files(history: History, book: Logbook) -> list[str]:
    """The files that are new, edited or deleted since the history last saw them."""
    known = dict(history.db.execute("SELECT name, digest FROM files"))
    changed = [name for name in book.digests if known.get(name) != _make_fingerprint(book, name) and book.log(name)]
    deleted = [name for name in known if name not in book.data and not os.path.lexists(book.workspace.root / name)]
    return changed + deleted


def _make_fingerprint(book: Logbook, name: str) -> str:
    return f"{book.digests[name]} {_SCANNER_VERSION} {book.workspace.settings.encoding}".rstrip()


def _forget_other_reading(history: History, book: Logbook, name: str) -> None:
    """Forget a file's entries if the same bytes are now read in another encoding: they differ, but none is gone."""
    log = book.log(name)
    if log and any(log.source.foreign()):
        same_bytes = "SELECT name FROM files WHERE name = ? AND instr(digest, ?) = 1"
        history.db.execute(f"DELETE FROM entries WHERE NOT gone AND file IN ({same_bytes})", [name, book.digests[name]])


def _compare_file(history: History, book: Logbook, name: str) -> tuple[list[_Arrival], list[int]]:
    """Mark as gone the file's rows that are no longer in it, and return its new entries.

    The marked rows are returned too if other entries stayed: the file was then edited, not overwritten.
    """
    rows_by_hash = defaultdict(list)
    for row, text_hash in history.db.execute("SELECT row, hash FROM entries WHERE gone = 0 AND file = ?", [name]):
        rows_by_hash[text_hash].append(row)
    log = book.log(name)
    new_hashes = []
    new_entries = []
    for entry in log.entries if log else ():
        text_hash = hash_content(entry.text.rstrip())
        if rows_by_hash.get(text_hash):
            rows_by_hash[text_hash].pop()
        else:
            new_hashes.append(text_hash)
            new_entries.append(entry)
    missing = [row for rows in rows_by_hash.values() for row in rows]
    history.db.executemany("UPDATE entries SET gone = 1 WHERE row = ?", [(row,) for row in missing])
    history.db.execute("DELETE FROM files WHERE name = ?", [name])
    if not log:
        return [], []
    history.db.execute("INSERT INTO files VALUES (?, ?)", [name, _make_fingerprint(book, name)])
    arrivals = list(map(_Arrival, new_hashes, log.redacted(new_entries)))
    was_edited = len(log.entries) > len(arrivals)
    return arrivals, missing if was_edited else []


def _read_gone_entries(history: History) -> Remembered:
    rows = history.db.execute("SELECT row, file, day, text FROM entries WHERE gone = 1 ORDER BY row")
    return {row: restore_entry(file, 1, text, day) for row, file, day, text in rows}


def find_surviving_rows(gone: Remembered, arrived: list[Entry], edited: set[int]) -> list[int]:
    """The rows that live on, edited or moved, as one of the new entries. A reused ID alone is not enough."""
    left = dict(gone)
    unmatched = arrived
    for key in _KEYS:
        if left:
            unmatched = _pair_by_key(left, unmatched, key)
    if len(unmatched) * len(left) <= _MOST_COMPARISONS:
        for entry in unmatched:
            reworded = (row for row, old in left.items() if _is_rewording(old, entry, row in edited))
            if row := next(reworded, None):
                del left[row]
    return [row for row in gone if row not in left]


def _pair_by_key(left: Remembered, entries: list[Entry], key: Callable[[Entry], Hashable]) -> list[Entry]:
    """For each entry, remove from `left` one row with the same key. Return the entries that found none."""
    rows_by_key = defaultdict(list)
    for row, old in left.items():
        rows_by_key[key(old)].append(row)
    unmatched = []
    for entry in entries:
        value = key(entry)
        if value and rows_by_key.get(value):
            del left[rows_by_key[value].pop()]
        else:
            unmatched.append(entry)
    return unmatched


def _is_rewording(old: Entry, new: Entry, in_edited_file: bool) -> bool:
    if in_edited_file and (old.file, old.id) == (new.file, new.id):
        return bool(old.id) or old.logged == new.logged or has_similar_words(old, new)
    if old.logged != new.logged and not (old.id and old.id == new.id):
        return False
    if old.id and new.id and old.id != new.id and not (old.logged and old.logged.time):
        return False
    return has_similar_words(old, new)


def has_similar_words(old: Entry, new: Entry) -> bool:
    """Whether at least 60% of the shorter entry's words are in the other. A Chinese character counts as a word."""
    old_words, new_words = (set(re.findall(r"[a-z0-9]+|[^\W_]", entry.wording.lower())) for entry in (old, new))
    fewest = min(len(old_words), len(new_words))
    return fewest > 0 and len(old_words & new_words) >= 0.6 * fewest


def is_lost(entry: Entry, book: Logbook) -> bool:
    """A gone entry is not lost if a copy remains, if its lines are still in the file, or if it was no note."""
    if entry.id:
        return all(other.ref != entry.ref for other in book.named(entry.id))
    if log := book.log(entry.file):
        lines = (line.strip() for line in entry.text.split("\n"))
        if all(line in log.source.text for line in lines):
            return False
    return not _is_about_the_log(entry)


def _is_about_the_log(entry: Entry) -> bool:
    """Whether it is a guide or a divider, which earlier releases remembered as entries."""
    if not entry.first_line.startswith("##"):
        return False
    heading = Heading(start=0, end=0, level=2, text=entry.first_line.lstrip("# "))
    body = entry.prose[len(entry.first_line) :]
    return is_guide(heading, body) or is_divider(heading, body)


def find_vanished_rows(history: History, book: Logbook) -> Remembered:
    """The entries that are gone, unless a conflict copy holds them, or only another branch or a stash ever did.

    Under pre-commit, an entry that was never committed may be among the unstaged changes.
    """
    copied = {redact(entry.text).strip() for copy in book.copies.values() for entry in copy.scan().entries}
    gone = {row: entry for row, entry in _read_gone_entries(history).items() if entry.text.strip() not in copied}
    root = book.workspace.root
    names = sorted({entry.file for entry in gone.values()})
    if not gone or not find_git_folder(root):
        return gone
    stashes = (run_git(root, "stash", "list", "--format=%H") or "").split()
    elsewhere = _read_added_lines(book, ["--all", *stashes, "--not", "HEAD"], names)
    if not elsewhere and not is_showing_staged():
        return gone
    here = _read_added_lines(book, ["HEAD"], names)

    def is_elsewhere(entry: Entry) -> bool:
        lines = {line.strip() for line in entry.text.split("\n") if "\ufffd" not in line}
        summary = entry.summary or ""
        # Only its heading and summary identify it: other entries have the same field lines.
        identifying = {line for line in lines if line and (line == entry.first_line.strip() or line in summary)}
        never_here = identifying - here
        return bool(never_here) and (is_showing_staged() or never_here <= elsewhere)

    return {row: entry for row, entry in gone.items() if not is_elsewhere(entry)}


def _read_added_lines(book: Logbook, revisions: list[str], names: list[str]) -> set[str]:
    """Every line that the commits added to the files, stripped and redacted."""
    shape = ["-p", "-m", "-U0", "--text", "--root", "--format=", "--full-history"]
    plain = ["--no-ext-diff", "--no-textconv", "--no-color"]
    patches = run_git(book.workspace.root, "log", *shape, *plain, *revisions, "--", *names) or ""
    return {line[1:].strip() for line in redact(patches).split("\n") if line.startswith("+")}


def hash_identities(entry: Entry) -> set[str]:
    """Hashes of which another version of the entry shares at least one. The history stores those of the forgotten."""
    identities = [f"ref {entry.ref}"]
    if entry.summary:
        identities += [f"{mark} {entry.summary}" for mark in (entry.id, entry.logged) if mark]
    if entry.id and entry.logged and entry.logged.is_timed:
        identities.append(f"{entry.id} {entry.logged}")
    return set(map(hash_content, identities))


def read_forgotten(history: History) -> set[str]:
    return set((history.fact("forgotten") or "").split())


def note_forgotten(history: History, entries: list[Entry]) -> None:
    """Git still has their text, and must not offer it again."""
    hashes = read_forgotten(history).union(*map(hash_identities, entries))
    history.set_fact("forgotten", " ".join(sorted(hashes)))


def forget_rows(history: History, rows: list[int]) -> None:
    history.db.executemany("DELETE FROM entries WHERE row = ?", [(row,) for row in rows])
