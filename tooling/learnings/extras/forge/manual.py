"""Search OpenClaw's own manual, or any folder of Markdown, as the logs are searched."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from learnings.base.database import connect_database
from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import hash_content, read_bytes
from learnings.base.progress import show_progress
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.state import make_state_folder
from learnings.base.text import collapse_whitespace, make_printable, shorten_text
from learnings.recall.index import FORMS_TABLE, HEAD_WEIGHT, Index
from learnings.recall.query import Evaluation, choose_search_terms, read_query
from learnings.recall.tokens import extract_terms

_INDEX = "manual-3.sqlite"  # raise the number whenever pages are read differently
_SUFFIXES = (".md", ".mdx", ".markdown", ".txt")
_POINTER = r"\s*[-*] (?:<a [^>]*>)?\[[^]]*\]\([^)]*\)\s*$"  # a list of links holds the words, and none of the answer
_TITLE = r"(?m)^(?:title:|#) (.+)"
_FRONT_MATTER = r"(?s)---\s*\n(.*?)\n---"
_MOST_BYTES = 2_000_000
_PER_TITLE_WORD = 6  # BM25 gives nothing for a word that most pages hold, such as "plugin", though it names the subject
_SCHEMA = (
    *(f"DROP TABLE IF EXISTS {table}" for table in ("pages", "entries", "vocabulary", "words", "subjects", "forms")),
    "CREATE TABLE pages (stamp)",
    "CREATE TABLE entries (row INTEGER PRIMARY KEY, file, line, id, heading, last_line)",
    "CREATE VIRTUAL TABLE words USING fts5(head, body, content='', tokenize='ascii')",
    "CREATE VIRTUAL TABLE subjects USING fts5(title, summary, page UNINDEXED, tokenize='ascii')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'row')",
    FORMS_TABLE,
)


class Hit(NamedTuple):
    page: str
    line: int
    heading: str
    snippet: str
    score: float


class _Section(NamedTuple):
    score: float
    line: int
    last_line: int
    heading: str


def list_pages(folder: Path) -> list[str]:
    found = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
        found += [Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES)]
    pages = sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())
    if not pages:
        raise BadInput("no-manual", f"{folder} is no folder of Markdown or text files; check its name")
    return pages


def find_page(folder: Path, written: str) -> str | None:
    """The page that `written` names, in the form of a search result or of a link in the manual; else None."""
    name = re.sub(r"(?::\d+|#.*)$", "", written.replace("\\", "/")).removeprefix(folder.as_posix()).strip("/")
    names = [name, f"{name}.md", f"{name}/index.md"] if "/" in written else [name]
    pages = list_pages(folder)
    return next((each for each in names if each in pages), None)


def read_page(folder: Path, page: str) -> str:
    try:
        return Source(read_bytes(folder / page, _MOST_BYTES)).text
    except LearningsError as error:
        cause = "it is too large for a page; open it yourself" if error.code == "over-limit" else error.message
        raise BadInput(error.code, f"{folder / page}: {cause}") from error


def search_manual(folder: Path, query: str, limit: int = 8) -> list[Hit]:
    """The best section of each of the best pages."""
    pages = list_pages(folder)
    if state := make_state_folder(folder):
        try:
            return _search_index(state / _INDEX, folder, pages, query, limit)
        except sqlite3.DatabaseError:  # damaged or busy; it is disposable
            with suppress(OSError):
                (state / _INDEX).unlink()
    return _search_index(":memory:", folder, pages, query, limit)


def _search_index(store: Path | str, folder: Path, pages: list[str], text: str, limit: int) -> list[Hit]:
    with closing(connect_database(store)) as db:
        db.execute("BEGIN IMMEDIATE")
        _refresh_index(db, folder, pages)
        db.execute("COMMIT")
        index = Index(db)
        query = read_query(text.replace(":", " "), lambda _: False)  # a page has no fields
        evaluation = Evaluation(query.text, index) if query.has_operators else None
        wanted = evaluation.terms if evaluation else choose_search_terms(query.text, index)
        words = [f'"{term}"' for term in dict.fromkeys(wanted)]
        subjects = _score_subjects(db, words)
        best: dict[str, _Section] = {}
        for row, score in index.ranked(words):
            page, line, _, heading, last = db.execute("SELECT * FROM entries WHERE row = ?", [row]).fetchone()[1:]
            if not evaluation or row in evaluation.rows:
                best.setdefault(page, _Section(score + subjects[page], line, last, heading))
    hits = []
    for page in sorted(best, key=lambda page: -best[page].score)[:limit]:
        section = best[page]
        lines = read_page(folder, page).split("\n")[section.line - 1 : section.last_line]
        hits.append(
            Hit(page, section.line, section.heading, _choose_snippet(lines, set(wanted)), round(section.score, 2))
        )
    return hits


def _score_subjects(db: sqlite3.Connection, words: list[str]) -> dict[str, float]:
    """By page: how far its path, title and front matter say that it is about these words."""
    scores: dict[str, float] = defaultdict(float)
    query = f"SELECT page, -bm25(subjects, {HEAD_WEIGHT}, 1) FROM subjects WHERE subjects MATCH ?"
    if words:
        scores.update(db.execute(query, [" OR ".join(words)]))
    for word in words:
        for (page,) in db.execute("SELECT page FROM subjects WHERE title MATCH ?", [word]):
            scores[page] += _PER_TITLE_WORD
    return scores


def _refresh_index(db: sqlite3.Connection, folder: Path, pages: list[str]) -> None:
    """Rebuild the index if any page has changed."""
    statuses = {page: (folder / page).stat() for page in pages}
    stamp = hash_content(repr([(page, status.st_size, status.st_mtime_ns) for page, status in statuses.items()]))
    has_tables = db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if has_tables and (stamp,) in db.execute("SELECT * FROM pages").fetchall():
        return
    for statement in _SCHEMA:
        db.execute(statement)
    db.execute("INSERT INTO pages VALUES (?)", [stamp])
    with show_progress("Indexing the manual"):
        for page in pages:
            with suppress(LearningsError, UnicodeError):  # one odd file must not hide the rest
                _index_page(db, page, redact(read_page(folder, page)))


def _index_page(db: sqlite3.Connection, page: str, text: str) -> None:
    lines = ["" if re.match(_POINTER, line) else line for line in text.split("\n")]
    titled = re.search(_TITLE, text)
    title = titled[1].strip("\"' ") if titled else page
    name = extract_terms(f"{page.rsplit('.', 1)[0]} {title}")
    front_matter = re.match(_FRONT_MATTER, text)
    summary = re.sub(r"(?m)^[\w-]+:", "", front_matter[1]) if front_matter else ""  # its values, without the keys
    db.execute(
        "INSERT INTO subjects VALUES (?, ?, ?)", [" ".join(dict.fromkeys(name)), " ".join(extract_terms(summary)), page]
    )
    starts = sorted({0, *_find_headings(lines)})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        body_start = start + 1 if start else 0  # the text at the top of a page has no heading to skip
        if not any(map(str.strip, lines[body_start:end])):
            continue
        heading = make_printable(lines[start].lstrip("#").strip() if start else title)
        row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, NULL, ?, ?)", [page, start + 1, heading, end])
        head = name + extract_terms(heading)
        body = extract_terms("\n".join(lines[start:end]))
        values = [row.lastrowid, " ".join(dict.fromkeys(head)), " ".join(body)]
        db.execute("INSERT INTO words (rowid, head, body) VALUES (?, ?, ?)", values)


def _find_headings(lines: list[str]) -> Iterator[int]:
    is_fenced = False
    for index, line in enumerate(lines):
        if line.lstrip().startswith(("```", "~~~")):
            is_fenced = not is_fenced
        if not is_fenced and re.match("#{1,4} ", line):
            yield index


def _choose_snippet(lines: list[str], wanted: set[str]) -> str:
    body = [line for line in lines[1:] if line.strip()] or lines
    best_line = max(body, key=lambda line: len(wanted & set(extract_terms(line))))
    return shorten_text(collapse_whitespace(make_printable(redact(best_line))), 160)
