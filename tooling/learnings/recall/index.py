"""A disposable SQLite index of the entries. Every use compares it with the files' contents, so it is never stale."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnings.base.files import digest
from learnings.base.progress import progress
from learnings.base.state import state_folder
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import plain_name
from learnings.recall.profile import summary_key
from learnings.recall.tokens import terms

FILE_NAME = "index-1.sqlite"  # raise the number whenever entries or terms are read differently
HEAD_WEIGHT = 5.0
_SCHEMA = (
    "CREATE TABLE files (name TEXT PRIMARY KEY, digest TEXT)",
    "CREATE TABLE entries (row INTEGER PRIMARY KEY, file, hash, line, id, ref, kind, status, priority, area, key,"
    " summary, links, last_day, group_date)",
    "CREATE INDEX entries_by_file ON entries (file, hash, line)",
    "CREATE VIRTUAL TABLE words USING fts5(head, body, text UNINDEXED, tokenize='ascii')",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 64000000)",  # a first index is then written in one piece
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'row')",
)
_INSERT_WORDS = "INSERT INTO words (rowid, head, body, text) VALUES "
_BATCH = 500
_LINK_FIELDS = ("duplicate_of", "superseded_by", "distinct_from")
_SEARCHED_FIELDS = ("area", "seen", "related_files", "category", "promoted")

Result = TypeVar("Result")


class Indexed(NamedTuple):
    entry: Entry  # with its secrets redacted
    name: str  # its ID if no other entry has it, else its ref
    ref: str


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def refresh(self, book: Logbook) -> None:
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                self.db.execute(statement)
        known = dict(self.db.execute("SELECT name, digest FROM files"))
        current = {name: f"{value} {tuple(book.workspace.settings.limits)}" for name, value in book.digests.items()}
        for name in sorted(known.keys() | current.keys()):
            if known.get(name) != current.get(name):
                log = book.log(name)
                self._update(name, log)
                self.db.execute("DELETE FROM files WHERE name = ?", [name])
                if log:
                    self.db.execute("INSERT INTO files VALUES (?, ?)", [name, current[name]])

    def _update(self, file: str, log: Log | None) -> None:
        old = defaultdict(list)
        for row, text_hash, line in self.db.execute("SELECT row, hash, line FROM entries WHERE file = ?", [file]):
            old[text_hash].append((row, line))
        moved, new = [], {}
        for entry in log.entries if log else ():
            text_hash = digest(f"{entry.group_date}{entry.text}")
            if old.get(text_hash):
                row, line = old[text_hash].pop(0)
                moved += [(entry.line, row)] * (line != entry.line)
            else:
                new[entry] = text_hash
        self._insert(new, log.redacted(list(new)) if log else [])
        self.db.executemany("UPDATE entries SET line = ? WHERE row = ?", moved)
        gone = [(row,) for rows in old.values() for row, _ in rows]
        self.db.executemany("DELETE FROM entries WHERE row = ?", gone)
        self.db.executemany("DELETE FROM words WHERE rowid = ?", gone)

    def _insert(self, hashes: dict[Entry, str], redacted: list[Entry]) -> None:
        (last,) = self.db.execute("SELECT coalesce(max(row), 0) FROM entries").fetchone()
        numbered = list(enumerate(redacted, last + 1))
        words = ((row, *_head_and_body(entry), entry.text) for row, entry in numbered)
        if len(numbered) > _BATCH:
            self._insert_in_background(words)
        else:
            self.db.executemany(f"{_INSERT_WORDS} (?, ?, ?, ?)", words)
        self.db.executemany(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    row,
                    entry.file,
                    hashes[original],
                    entry.line,
                    entry.id and entry.id.upper(),
                    original.ref,
                    *_facts(entry),
                )
                for (row, entry), original in zip(numbered, hashes, strict=True)
            ),
        )

    def _insert_in_background(self, words: Iterator[tuple[object, ...]]) -> None:
        """SQLite lets go of the interpreter during a statement, so it indexes one batch while we read the next."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as worker:
            inserts = []
            while batch := list(islice(words, _BATCH)):
                statement = _INSERT_WORDS + ",".join(["(?, ?, ?, ?)"] * len(batch))
                inserts.append(worker.submit(self.db.execute, statement, list(chain.from_iterable(batch))))
        for insert in inserts:
            insert.result()

    def rows(self, condition: str, values: Sequence[object] = ()) -> list[int]:
        return [
            row for (row,) in self.db.execute(f"SELECT row FROM entries WHERE {condition} ORDER BY file, line", values)
        ]

    def matching(self, expression: str) -> set[int]:
        return {row for (row,) in self.db.execute("SELECT rowid FROM words WHERE words MATCH ?", [expression])}

    def ranked(self, words: Iterable[str], limit: int = -1) -> list[tuple[int, float]]:
        """Rows that hold any of the FTS expressions, best first."""
        expression = " OR ".join(words)
        query = f"SELECT rowid, -bm25(words, {HEAD_WEIGHT}, 1) FROM words WHERE words MATCH ? ORDER BY 2 DESC LIMIT ?"
        return self.db.execute(query, [expression, limit]).fetchall() if expression else []

    def terms_holding(self, character: str) -> list[str]:
        return [term for (term,) in self.db.execute("SELECT term FROM vocabulary WHERE instr(term, ?)", [character])]

    def frequency(self, term: str) -> int:
        found = self.db.execute("SELECT doc FROM vocabulary WHERE term = ?", [term]).fetchone()
        return found[0] if found else 0

    def size(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM entries").fetchone()[0])

    def links(self) -> dict[int, list[str]]:
        """The names, in upper case, that each row is folded into or separated from."""
        found = self.db.execute("SELECT row, links FROM entries WHERE links IS NOT NULL")
        return {row: names.upper().split() for row, names in found}

    def days(self) -> list[date]:
        return [date.fromisoformat(day) for (day,) in self.db.execute("SELECT DISTINCT last_day FROM entries") if day]

    def load(self, rows: Sequence[int]) -> dict[int, Indexed]:
        chosen = ",".join(map(str, rows))
        ids = f"SELECT id FROM entries WHERE row IN ({chosen})"
        shared_ids = self.db.execute(f"SELECT id FROM entries WHERE id IN ({ids}) GROUP BY id HAVING count(*) > 1")
        shared = {identifier for (identifier,) in shared_ids}
        columns = "row, file, line, text, group_date, id, ref"
        query = f"SELECT {columns} FROM entries JOIN words ON words.rowid = row WHERE row IN ({chosen})"
        found = {}
        for row, file, line, text, group_date, identifier, ref in self.db.execute(query):
            entry = Entry(file, line, text, group_date=parse_when(group_date or ""))
            found[row] = Indexed(entry, entry.id if entry.id and identifier not in shared else ref, ref)
        return {row: found[row] for row in rows}


def _facts(entry: Entry) -> tuple[str | None, ...]:
    return (
        entry.kind,
        entry.status,
        entry.priority,
        plain_name(entry.value("area") or ""),
        plain_name(entry.value("pattern_key") or ""),
        digest(summary_key(entry.summary or "")),
        " ".join(name for field in _LINK_FIELDS if entry.field(field) for name in entry.links(field)) or None,
        entry.times[-1].day.isoformat() if entry.times else None,
        entry.group_date and str(entry.group_date),
    )


def _head_and_body(entry: Entry) -> list[str]:
    head = [entry.title, entry.summary, entry.value("pattern_key"), entry.value("tags")]
    body = [passage.text for passage in entry.passages if passage.text != entry.summary]
    body += [field.value for field in entry.fields if field.key in _SEARCHED_FIELDS]
    return [" ".join(terms("\n".join(filter(None, texts)))) for texts in (head, body)]


def with_index(book: Logbook, work: Callable[[Index], Result]) -> Result:
    """Run `work` on a fresh index. A damaged one is rebuilt; a busy or unwritable one gives way to one in memory."""
    folder = state_folder(book.workspace.root)
    for _ in range(2 if folder else 0):
        assert folder
        try:
            return _run(folder / FILE_NAME, book, work)
        except (sqlite3.DatabaseError, KeyError, UnicodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL")):
                break
            discard_index(folder)
    return _run(":memory:", book, work)


def discard_index(folder: Path) -> None:
    for path in folder.glob("index-*"):
        with suppress(OSError):
            path.unlink()


def _run(path: Path | str, book: Logbook, work: Callable[[Index], Result]) -> Result:
    with closing(sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -64000")
        db.execute("BEGIN IMMEDIATE")  # no other process may refresh it to other contents while we read
        index = Index(db)
        with progress("Indexing the logs"):
            index.refresh(book)
        result = work(index)
        db.execute("COMMIT")
        return result
