"""A disposable SQLite index of the entries. Every use compares it with the files' contents, so it is never stale."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnings.base.database import connect_database
from learnings.base.files import hash_content
from learnings.base.progress import show_progress
from learnings.base.settings import ENDLESS
from learnings.base.state import make_state_folder
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.row import restore_entry
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import simplify_name
from learnings.recall.inflections import list_word_forms
from learnings.recall.term_weights import make_summary_key
from learnings.recall.tokens import extract_terms, stem_in_language

FILE_NAME = "index-5.sqlite"  # raise the number whenever entries or terms are read differently
HEAD_WEIGHT = 5.0
FORMS_TABLE = "CREATE TABLE forms (language, stem, term, row, PRIMARY KEY (language, stem, term, row)) WITHOUT ROWID"
_SCHEMA = (
    "CREATE TABLE files (name TEXT PRIMARY KEY, digest TEXT)",
    "CREATE TABLE entries (row INTEGER PRIMARY KEY, file, hash, line, rank, id, ref, kind, status, priority, area,"
    " key, summary, links, last_day, group_date, copy_key, supersedes)",
    "CREATE INDEX successors ON entries (supersedes) WHERE supersedes IS NOT NULL",
    "CREATE INDEX proposals ON entries (kind) WHERE kind = 'proposal'",
    FORMS_TABLE,
    "CREATE INDEX entries_by_file ON entries (file, hash, line)",
    "CREATE VIRTUAL TABLE words USING fts5(head, body, text UNINDEXED, tokenize='ascii')",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 64000000)",  # a first index is then written in one piece
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'row')",
)
_INSERT_WORDS = "INSERT INTO words (rowid, head, body, text) VALUES "
_BATCH = 500
_MOST_COPIES = 3
_LINK_FIELDS = ("duplicate_of", "superseded_by", "distinct_from")
_SUPERSEDING_FIELDS = ("supersedes", "replaces", "取代", "替代")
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
        reading = (*book.workspace.settings.limits, book.workspace.settings.encoding)
        current = {name: f"{value} {reading}" for name, value in book.digests.items()}
        for name in sorted(known.keys() | current.keys()):
            if known.get(name) != current.get(name):
                log = book.log(name)
                self._update_file(name, log)
                self.db.execute("DELETE FROM files WHERE name = ?", [name])
                if log:
                    self.db.execute("INSERT INTO files VALUES (?, ?)", [name, current[name]])

    def _update_file(self, file: str, log: Log | None) -> None:
        old = defaultdict(list)
        for row, text_hash, *at in self.db.execute("SELECT row, hash, line, rank FROM entries WHERE file = ?", [file]):
            old[text_hash].append((row, at))
        moved = []
        new = {}
        for entry in log.entries if log else ():
            text_hash = hash_content(f"{entry.group_date}{entry.standalone_text}{entry.ref_tail}")
            if old.get(text_hash):
                row, at = old[text_hash].pop(0)
                if at != [entry.line, entry.rank]:
                    moved.append((entry.line, entry.rank, row))
            else:
                new[entry] = text_hash
        self._insert_entries(new, log.redacted(list(new)) if log else [])
        self.db.executemany("UPDATE entries SET line = ?, rank = ? WHERE row = ?", moved)
        gone = [(row,) for rows in old.values() for row, _ in rows]
        self.db.executemany("DELETE FROM entries WHERE row = ?", gone)
        self.db.executemany("DELETE FROM words WHERE rowid = ?", gone)
        if gone:
            self.db.execute("DELETE FROM forms WHERE row NOT IN (SELECT row FROM entries)")

    def _insert_entries(self, hashes: dict[Entry, str], redacted: list[Entry]) -> None:
        """`redacted` holds the entries of `hashes`, in the same order, without their secrets."""
        numbered = list(enumerate(redacted, self.find_last_row() + 1))
        words = ((row, *_extract_head_and_body(entry), entry.standalone_text) for row, entry in numbered)
        if len(numbered) > _BATCH:
            self._insert_in_background(words)
        else:
            self.db.executemany(f"{_INSERT_WORDS} (?, ?, ?, ?)", words)
        forms = ((*form, row) for row, entry in numbered for form in list_word_forms(entry))
        self.db.executemany("INSERT INTO forms VALUES (?, ?, ?, ?)", forms)
        self.db.executemany(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    row,
                    entry.file,
                    hashes[original],
                    entry.line,
                    entry.rank,
                    entry.id and entry.id.upper(),
                    original.ref,
                    *_list_column_values(entry),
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

    def find_last_row(self) -> int:
        (last,) = self.db.execute("SELECT coalesce(max(row), 0) FROM entries").fetchone()
        return int(last)

    def select_rows(self, condition: str, values: Sequence[object] = ()) -> list[int]:
        """The rows that meet an SQL condition, by file and line."""
        found = self.db.execute(f"SELECT row FROM entries WHERE {condition} ORDER BY file, line", values)
        return [row for (row,) in found]

    def select_latest_rows(self, condition: str, limit: int) -> list[int]:
        """The rows that meet an SQL condition and were seen last, newest first. Of copies of one text, only one."""
        latest = f"SELECT row, max(last_day) FROM entries WHERE {condition} GROUP BY copy_key ORDER BY 2 DESC, 1 DESC"
        return [row for row, _ in self.db.execute(f"{latest} LIMIT ?", [limit])]

    def match_rows(self, expression: str) -> set[int]:
        """The rows that match an FTS expression."""
        return {row for (row,) in self.db.execute("SELECT rowid FROM words WHERE words MATCH ?", [expression])}

    def ranked(self, words: Iterable[str], limit: int = -1) -> list[tuple[int, float]]:
        """The rows that match any of the FTS expressions, each with its score, best first."""
        expression = " OR ".join(words)
        query = f"SELECT rowid, -bm25(words, {HEAD_WEIGHT}, 1) FROM words WHERE words MATCH ? ORDER BY 2 DESC LIMIT ?"
        return self.db.execute(query, [expression, min(limit, ENDLESS)]).fetchall() if expression else []

    def find_best_rows(self, words: Iterable[str], condition: str, limit: int, copies: int = _MOST_COPIES) -> list[int]:
        """The rows that match the words best and meet an SQL condition. Only so many `copies` of one text count."""
        best: list[int] = []
        taken: Counter[str] = Counter()
        ranked = (row for row, _ in self.ranked(f'"{word}"' for word in words))
        while len(best) < limit and (batch := list(islice(ranked, _BATCH))):
            query = f"SELECT row, copy_key FROM entries WHERE {condition} AND row IN ({','.join(map(str, batch))})"
            keys = dict(self.db.execute(query))
            for row in batch:
                if row in keys and taken[keys[row]] < copies:
                    taken[keys[row]] += 1
                    best.append(row)
        return best[:limit]

    def select_named_rows(self, name: str) -> list[int]:
        """The rows that an ID or a ref may mean."""
        return self.select_rows("id = ? OR ref = ?", [name.upper(), name.lower()])

    def find_inflected_terms(self, words: Sequence[str]) -> list[str]:
        """The terms of the other forms that the words have in entries that are not in English."""
        terms = []
        language = ""
        next_language = "SELECT min(language) FROM forms WHERE language > ?"  # DISTINCT would read every row
        while language := self.db.execute(next_language, [language]).fetchone()[0]:
            for word in words:
                query = "SELECT DISTINCT term FROM forms WHERE language = ? AND stem = ?"
                terms += [term for (term,) in self.db.execute(query, [language, stem_in_language(word, language)])]
        return terms

    def find_terms_holding(self, character: str) -> list[str]:
        return [term for (term,) in self.db.execute("SELECT term FROM vocabulary WHERE instr(term, ?)", [character])]

    def count_holders(self, term: str) -> int:
        """How many entries hold the term."""
        found = self.db.execute("SELECT doc FROM vocabulary WHERE term = ?", [term]).fetchone()
        return found[0] if found else 0

    def count_entries(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM entries").fetchone()[0])

    def read_links(self) -> dict[int, list[str]]:
        """The names, in upper case, that each row is folded into or separated from."""
        found = self.db.execute("SELECT row, links FROM entries WHERE links IS NOT NULL")
        return {row: names.upper().split() for row, names in found}

    def read_supersessions(self) -> dict[int, list[str]]:
        """The names, in upper case, that each row says it supersedes."""
        found = self.db.execute("SELECT row, supersedes FROM entries WHERE supersedes IS NOT NULL")
        return {row: names.split() for row, names in found}

    def list_last_days(self) -> list[date]:
        return [date.fromisoformat(day) for (day,) in self.db.execute("SELECT DISTINCT last_day FROM entries") if day]

    def load(self, rows: Sequence[int]) -> dict[int, Indexed]:
        """The entries of these rows, in the order given."""
        chosen = ",".join(map(str, rows))
        ids = f"SELECT id FROM entries WHERE row IN ({chosen})"
        shared_ids = self.db.execute(f"SELECT id FROM entries WHERE id IN ({ids}) GROUP BY id HAVING count(*) > 1")
        shared = {identifier for (identifier,) in shared_ids}
        columns = "row, file, line, entries.rank, text, group_date, id, ref"
        query = f"SELECT {columns} FROM entries JOIN words ON words.rowid = row WHERE row IN ({chosen})"
        found = {}
        for row, file, line, rank, text, group_date, identifier, ref in self.db.execute(query):
            entry = restore_entry(file, line, text, group_date, rank)
            name = entry.id if entry.id and identifier not in shared else ref
            found[row] = Indexed(entry, name, ref)
        return {row: found[row] for row in rows}


def _list_column_values(entry: Entry) -> tuple[str | None, ...]:
    """The values of the `entries` table's columns, from `kind` on."""
    return (
        entry.kind,
        entry.status,
        entry.priority,
        simplify_name(entry.value("area") or ""),
        simplify_name(entry.value("pattern_key") or ""),
        hash_content(make_summary_key(entry.summary or "")),
        " ".join(name for field in _LINK_FIELDS if entry.field(field) for name in entry.links(field)) or None,
        entry.times[-1].day.isoformat() if entry.times else None,
        entry.group_date and str(entry.group_date),
        _make_copy_key(entry),
        " ".join(name for field in _SUPERSEDING_FIELDS for name in entry.links(field)).upper() or None,
    )


def _make_copy_key(entry: Entry) -> str:
    """Equal for entries whose summary and advice differ only in their numbers, as those of a looping script do."""
    advice = next((passage.text for passage in entry.passages if passage.part == "fix"), "")
    said = re.sub(r"\d[\da-f]*", "", f"{entry.summary} {advice[:300]}")
    return hash_content(f"{said} {entry.status} {entry.value('source')}")


def _extract_head_and_body(entry: Entry) -> list[str]:
    """The entry's terms as two strings. Those of the head weigh more in a search."""
    head = [entry.title, entry.summary, entry.value("pattern_key"), entry.value("tags")]
    body = [passage.text for passage in entry.passages if passage.text != entry.summary]
    body += [field.value for field in entry.fields if field.key in _SEARCHED_FIELDS]
    return [" ".join(extract_terms("\n".join(filter(None, texts)))) for texts in (head, body)]


def run_with_index(book: Logbook, work: Callable[[Index], Result]) -> Result:
    """Run `work` on a fresh index. A damaged one is rebuilt; a busy or unwritable one gives way to one in memory."""
    folder = make_state_folder(book.workspace.root)
    if not folder:
        return _run_on_index(":memory:", book, work)
    for _ in range(2):
        try:
            return _run_on_index(folder / FILE_NAME, book, work)
        except (sqlite3.DatabaseError, KeyError, UnicodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL")):
                break
            discard_index(folder)
    return _run_on_index(":memory:", book, work)


def discard_index(folder: Path) -> None:
    for path in folder.glob("index-*"):
        with suppress(OSError):
            path.unlink()


def _run_on_index(path: Path | str, book: Logbook, work: Callable[[Index], Result]) -> Result:
    with closing(connect_database(path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -64000")
        db.execute("BEGIN IMMEDIATE")  # no other process may refresh it to other contents while we read
        index = Index(db)
        with show_progress("Indexing the logs"):
            index.refresh(book)
        result = work(index)
        db.execute("COMMIT")
        return result
