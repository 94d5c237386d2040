"""Remember the entries that commands have seen, and notice those that vanish."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import time

from learnings.base.files import digest
from learnings.base.git import git, git_folder, is_detached
from learnings.base.secrets import redact
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.history import History
from learnings.logs.logbook import Logbook

Remembered = dict[int, Entry]  # by row; secrets are redacted
_MOST_COMPARISONS = 50_000


def remember(history: History, book: Logbook) -> None:
    """Look only at files that changed. One that is skipped or ignored keeps its remembered entries."""
    db, root = history.db, book.workspace.root
    known = dict(db.execute("SELECT name, digest FROM files"))
    changed = [name for name, value in book.digests.items() if known.get(name) != value and book.log(name)]
    changed += [name for name in known if name not in book.data and not os.path.lexists(root / name)]
    visiting = is_detached(root)
    was_visiting = history.fact("detached") == "True"
    if not changed and visiting == was_visiting:
        return
    arrived: list[tuple[str, Entry]] = []
    edited: set[int] = set()
    for name in changed:
        new, replaced = _compare(history, book, name)
        arrived += new
        edited.update(replaced)
    gone = _gone(history)
    stale = _successors(gone, [entry for _, entry in arrived], edited)
    stale += [row for row, entry in gone.items() if row not in stale and _is_still_there(entry, book)]
    db.executemany("DELETE FROM entries WHERE row = ?", [(row,) for row in stale])
    if was_visiting and not visiting:  # what only an old commit held was never lost
        db.execute("DELETE FROM entries WHERE gone AND visiting")
        db.execute("UPDATE entries SET visiting = 0 WHERE visiting")
    db.executemany(
        "INSERT INTO entries VALUES (NULL, ?, ?, 0, ?, ?, ?)",
        [(each.file, key, visiting, each.group_date and str(each.group_date), each.text) for key, each in arrived],
    )
    history.set_fact("detached", str(visiting))


def _compare(history: History, book: Logbook, name: str) -> tuple[list[tuple[str, Entry]], list[int]]:
    """Mark the file's rows that are no longer in it, and return its new entries with their hashes.

    The marked rows are returned too if other entries stayed: the file was then edited, not overwritten.
    """
    rows = defaultdict(list)
    for row, key in history.db.execute("SELECT row, hash FROM entries WHERE gone = 0 AND file = ?", [name]):
        rows[key].append(row)
    log, arrived = book.log(name), []
    for entry in log.entries if log else ():
        if rows.get(key := digest(entry.text.rstrip())):
            rows[key].pop()
        else:
            arrived.append((key, entry))
    left = [row for some in rows.values() for row in some]
    history.db.executemany("UPDATE entries SET gone = 1 WHERE row = ?", [(row,) for row in left])
    history.db.execute("DELETE FROM files WHERE name = ?", [name])
    if log:
        history.db.execute("INSERT INTO files VALUES (?, ?)", [name, book.digests[name]])
        arrived = list(zip([key for key, _ in arrived], log.redacted([entry for _, entry in arrived]), strict=True))
    return arrived, left if log and len(log.entries) > len(arrived) else []


def _gone(history: History) -> Remembered:
    rows = history.db.execute("SELECT row, file, day, text FROM entries WHERE gone = 1 ORDER BY row")
    return {row: Entry(file, 1, text, group_date=parse_when(day or "")) for row, file, day, text in rows}


def _successors(gone: Remembered, arrived: list[Entry], edited: set[int]) -> list[int]:
    """The rows that live on, edited or moved, as one of the new entries. A reused ID alone is not enough."""
    left, new = dict(gone), list(arrived)
    keys: list[Callable[[Entry], Hashable]] = [
        lambda entry: entry.text.strip(),
        lambda entry: (entry.id, entry.summary),
        lambda entry: entry.id and _is_timed(entry) and (entry.id, entry.logged),
        lambda entry: (entry.logged, entry.summary),
    ]
    for key in keys:
        waiting = defaultdict(list)
        for row, entry in left.items():
            waiting[key(entry)].append(row)
        unmatched = []
        for entry in new if left else ():
            if (value := key(entry)) and waiting.get(value):
                del left[waiting[value].pop()]
            else:
                unmatched.append(entry)
        new = unmatched
    for entry in new if len(new) * len(left) <= _MOST_COMPARISONS else ():
        if row := next((row for row, old in left.items() if _is_rewording(old, entry, row in edited)), 0):
            del left[row]
    return [row for row in gone if row not in left]


def _is_timed(entry: Entry) -> bool:
    """Midnight is what an agent writes when it does not know the time."""
    return bool(entry.logged and entry.logged.time and entry.logged.time.time() != time.min)


def _is_rewording(old: Entry, new: Entry, in_edited_file: bool) -> bool:
    if in_edited_file and (old.file, old.id) == (new.file, new.id):
        return bool(old.id) or old.logged == new.logged or _shares_words(old, new)
    if old.logged != new.logged and not (old.id and old.id == new.id):
        return False
    if old.id and new.id and old.id != new.id and not (old.logged and old.logged.time):
        return False
    return _shares_words(old, new)


def _shares_words(old: Entry, new: Entry) -> bool:
    a, b = (set(re.findall(r"[a-z0-9]+|[^\W_]", entry.wording.lower())) for entry in (old, new))
    return len(a & b) >= 0.6 * min(len(a), len(b)) > 0


def _is_still_there(entry: Entry, book: Logbook) -> bool:
    """It was a copy, or its text now reads as part of another entry."""
    if entry.id:
        return any(other.ref == entry.ref for other in book.named(entry.id))
    log = book.log(entry.file)
    return log is not None and entry.text.strip() in log.source.text


def vanished(history: History, book: Logbook) -> Remembered:
    """The entries that are gone, but for those that a branch or a stash holds and this checkout never had."""
    gone = _gone(history)
    root, names = book.workspace.root, sorted({entry.file for entry in gone.values()})
    if not gone or not git_folder(root):
        return gone
    stashes = (git(root, "stash", "list", "--format=%H") or "").split()
    elsewhere = _added_lines(book, ["--all", *stashes, "--not", "HEAD"], names)
    if not elsewhere:
        return gone
    here = _added_lines(book, ["HEAD"], names)

    def is_elsewhere(entry: Entry) -> bool:
        lines = {line.strip() for line in entry.text.split("\n") if "\ufffd" not in line}
        telling = {line for line in lines if line == entry.first_line.strip() or line in (entry.summary or "")} - {""}
        return bool(telling - here) and telling <= elsewhere | here

    return {row: entry for row, entry in gone.items() if not is_elsewhere(entry)}


def _added_lines(book: Logbook, revisions: list[str], names: list[str]) -> set[str]:
    shape = ["-p", "-m", "-U0", "--text", "--root", "--format=", "--full-history"]
    plain = ["--no-ext-diff", "--no-textconv", "--no-color"]
    patches = git(book.workspace.root, "log", *shape, *plain, *revisions, "--", *names) or ""
    return {line[1:].strip() for line in redact(patches).split("\n") if line.startswith("+")}


def forget(history: History, rows: list[int]) -> None:
    history.db.executemany("DELETE FROM entries WHERE row = ?", [(row,) for row in rows])
