"""What an optional part adds to searches and briefings: a fact, a runbook or a workflow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from learnings.logs.vocabulary import plain_name
from learnings.recall.index import Index
from learnings.recall.tokens import terms


class Document(NamedTuple):
    """Its texts hold no secret."""

    name: str  # what `show` takes
    kind: str
    summary: str
    body: str = ""
    file: str | None = None
    keywords: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()  # a task that holds one of these phrases calls for it
    marks: tuple[str, ...] = ()  # what a reader must be told: unreviewed, untrusted, expired
    is_current: bool = True  # if not, it is only shown by name
    area: str = ""
    day: str | None = None
    text: str = ""  # its whole file, if it has one
    advice: str = ""  # follows the summary in a briefing

    @property
    def status(self) -> str:
        return "pending" if "unreviewed" in self.marks else "active"

    def as_json(self) -> dict[str, Any]:
        pointer = {"file": self.file, "line": 1, "id": self.name, "ref": self.name}
        marks = {"marks": list(self.marks), "untrusted": "untrusted" in self.marks}
        return {**pointer, "kind": self.kind, "status": self.status, "summary": self.summary, **marks}


def holds_phrase(text_terms: Sequence[str], phrase: str) -> bool:
    """Whole words, however they are inflected."""
    wanted = " ".join(terms(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(text_terms)} "


@contextmanager
def among_entries(index: Index, documents: Sequence[Document]) -> Iterator[None]:
    """Index them for one search, so that they are ranked and filtered as entries are, and never counted as such."""
    index.db.execute("SAVEPOINT documents")
    (last,) = index.db.execute("SELECT coalesce(max(row), 0) FROM entries").fetchone()
    rows = dict(enumerate((each for each in documents if each.is_current), last + 1))
    index.db.executemany(
        "INSERT INTO entries (row, file, line, ref, kind, status, area, last_day) VALUES (?, ?, 1, ?, ?, ?, ?, ?)",
        [(row, d.file, d.name, d.kind, d.status, plain_name(d.area), d.day) for row, d in rows.items()],
    )
    for row, each in rows.items():
        head = terms("\n".join([each.summary, each.name, *each.keywords, *each.triggers]))
        text = f"## {each.kind}\n### Summary\n{each.summary}\n### Details\n{each.body}"
        values = [row, " ".join(head), " ".join(terms(each.body)), text]
        index.db.execute("INSERT INTO words (rowid, head, body, text) VALUES (?, ?, ?, ?)", values)
    yield
    index.db.execute("ROLLBACK TO documents")  # after an error, the whole transaction is dropped
