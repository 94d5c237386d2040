"""Search OpenClaw's own manual, or any folder of Markdown, as the logs are searched."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import digest, read_bytes
from learnings.base.progress import progress
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.state import state_folder
from learnings.base.text import one_line, printable, shorten
from learnings.hosts.calling import openclaw_command
from learnings.recall.index import HEAD_WEIGHT, Index
from learnings.recall.query import Evaluation, plain_terms, read_query
from learnings.recall.tokens import terms

_INDEX = "manual-2.sqlite"  # raise the number whenever pages are read differently
_SUFFIXES = (".md", ".mdx", ".markdown", ".txt")
_POINTER = r"\s*[-*] (?:<a [^>]*>)?\[[^]]*\]\([^)]*\)\s*$"  # a list of links holds the words, and none of the answer
_MOST_BYTES = 2_000_000
_PER_TITLE_WORD = 6  # BM25 gives nothing for a word that most pages hold, such as "plugin", though it names the subject
_SCHEMA = (
    *(f"DROP TABLE IF EXISTS {table}" for table in ("pages", "entries", "vocabulary", "words", "subjects")),
    "CREATE TABLE pages (stamp)",
    "CREATE TABLE entries (row INTEGER PRIMARY KEY, file, line, id, heading, last_line)",
    "CREATE VIRTUAL TABLE words USING fts5(head, body, content='', tokenize='ascii')",
    "CREATE VIRTUAL TABLE subjects USING fts5(title, summary, page UNINDEXED, tokenize='ascii')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'row')",
)


class Hit(NamedTuple):
    page: str
    line: int
    heading: str
    snippet: str
    score: float


def find_manual() -> Path:
    """Beside the program, or, where npm put a stand-in on the PATH, in the package next to that."""
    if command := openclaw_command():
        for parent in Path(os.path.realpath(command)).parents[:3]:
            for package in (parent, parent / "openclaw", parent / "node_modules/openclaw"):
                if (package / "openclaw.mjs").is_file() and (package / "docs").is_dir():
                    return package / "docs"
    cause = f"there is no manual beside {command}" if command else "`openclaw` is not on the PATH"
    raise BadInput("no-manual", f"{cause}; name a folder of Markdown with --in")


def pages_of(folder: Path) -> list[str]:
    found = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
        found += [Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES)]
    if not (pages := sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())):
        raise BadInput("no-manual", f"{folder} is no folder of Markdown or text files; check its name")
    return pages


def page_named(folder: Path, written: str) -> str | None:
    """As a search gives it, or as the manual's own links do."""
    name = re.sub(r"(?::\d+|#.*)$", "", written.replace("\\", "/")).removeprefix(folder.as_posix()).strip("/")
    names = [name, *([f"{name}.md", f"{name}/index.md"] if "/" in written else [])]
    pages = pages_of(folder)
    return next((each for each in names if each in pages), None)


def read_page(folder: Path, page: str) -> str:
    try:
        return Source(read_bytes(folder / page, _MOST_BYTES)).text
    except LearningsError as error:
        cause = "it is too large for a page; open it yourself" if error.code == "over-limit" else error.message
        raise BadInput(error.code, f"{folder / page}: {cause}") from error


def search_manual(folder: Path, query: str, limit: int = 8) -> list[Hit]:
    """The best section of each of the best pages."""
    pages = pages_of(folder)
    if state := state_folder(folder):
        try:
            return _search(state / _INDEX, folder, pages, query, limit)
        except sqlite3.DatabaseError:  # damaged or busy; it is disposable
            with suppress(OSError):
                (state / _INDEX).unlink()
    return _search(":memory:", folder, pages, query, limit)


def _search(store: Path | str, folder: Path, pages: list[str], text: str, limit: int) -> list[Hit]:
    with closing(sqlite3.connect(store, timeout=60, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        _refresh(db, folder, pages)
        db.execute("COMMIT")
        index, query = Index(db), read_query(text.replace(":", " "), lambda _: False)  # a page has no fields
        evaluation = Evaluation(query.text, index) if query.has_operators else None
        wanted = evaluation.terms if evaluation else plain_terms(query.text, index)
        words = [f'"{term}"' for term in dict.fromkeys(wanted)]
        subjects = _subject_scores(db, words)
        best: dict[str, tuple[float, int, int, str]] = {}
        for row, score in index.ranked(words):
            page, line, _, heading, last = db.execute("SELECT * FROM entries WHERE row = ?", [row]).fetchone()[1:]
            if not evaluation or row in evaluation.rows:
                best.setdefault(page, (score + subjects[page], line, last, heading))
    hits = []
    for page, (score, line, last, heading) in sorted(best.items(), key=lambda each: -each[1][0])[:limit]:
        lines = read_page(folder, page).split("\n")[line - 1 : last]
        hits.append(Hit(page, line, heading, _snippet(lines, set(wanted)), round(score, 2)))
    return hits


def _subject_scores(db: sqlite3.Connection, words: list[str]) -> dict[str, float]:
    """By page: how far its path, title and front matter say that it is about these words."""
    scores: dict[str, float] = defaultdict(float)
    query = f"SELECT page, -bm25(subjects, {HEAD_WEIGHT}, 1) FROM subjects WHERE subjects MATCH ?"
    scores.update(db.execute(query, [" OR ".join(words)]) if words else ())
    for word in words:
        for (page,) in db.execute("SELECT page FROM subjects WHERE title MATCH ?", [word]):
            scores[page] += _PER_TITLE_WORD
    return scores


def _refresh(db: sqlite3.Connection, folder: Path, pages: list[str]) -> None:
    stamp = digest(repr([(page, (status := (folder / page).stat()).st_size, status.st_mtime_ns) for page in pages]))
    if (
        db.execute("SELECT 1 FROM sqlite_master").fetchone()
        and (stamp,) in db.execute("SELECT * FROM pages").fetchall()
    ):
        return
    for statement in _SCHEMA:
        db.execute(statement)
    db.execute("INSERT INTO pages VALUES (?)", [stamp])
    with progress("Indexing the manual"):
        for page in pages:
            with suppress(LearningsError, UnicodeError):  # one odd file must not hide the rest
                _add(db, page, redact(read_page(folder, page)))


def _add(db: sqlite3.Connection, page: str, text: str) -> None:
    lines = ["" if re.match(_POINTER, line) else line for line in text.split("\n")]
    title = found[1].strip("\"' ") if (found := re.search(r"(?m)^(?:title:|#) (.+)", text)) else page
    name = terms(f"{page.rsplit('.', 1)[0]} {title}")
    summary = re.sub(r"(?m)^[\w-]+:", "", front[1]) if (front := re.match(r"(?s)---\s*\n(.*?)\n---", text)) else ""
    db.execute("INSERT INTO subjects VALUES (?, ?, ?)", [" ".join(dict.fromkeys(name)), " ".join(terms(summary)), page])
    starts = sorted({0, *_headings(lines)})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        if not any(map(str.strip, lines[start + bool(start) : end])):
            continue
        heading = printable(lines[start].lstrip("#").strip() if start else title)
        row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, NULL, ?, ?)", [page, start + 1, heading, end])
        head, body = name + terms(heading), terms("\n".join(lines[start:end]))
        values = [row.lastrowid, " ".join(dict.fromkeys(head)), " ".join(body)]
        db.execute("INSERT INTO words (rowid, head, body) VALUES (?, ?, ?)", values)


def _headings(lines: list[str]) -> Iterator[int]:
    is_fenced = False
    for index, line in enumerate(lines):
        is_fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not is_fenced and re.match("#{1,4} ", line):
            yield index


def _snippet(lines: list[str], wanted: set[str]) -> str:
    body = [line for line in lines[1:] if line.strip()] or lines
    return shorten(one_line(printable(redact(max(body, key=lambda line: len(wanted & set(terms(line))))))), 160)
