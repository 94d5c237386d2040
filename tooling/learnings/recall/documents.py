"""What an optional part adds to searches and briefings: a fact, a runbook or a workflow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from learnings.logs.vocabulary import simplify_name
from learnings.recall.index import Index
from learnings.recall.tokens import extract_terms


class Document(NamedTuple):
    """A searchable text that is not an entry. Whoever makes one redacts its secrets first."""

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


def has_phrase(text_terms: Sequence[str], phrase: str) -> bool:
    """Whether the text holds the phrase as whole words, however they are inflected."""
    wanted = " ".join(extract_terms(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(text_terms)} "


@contextmanager
def index_documents(index: Index, documents: Sequence[Document]) -> Iterator[None]:
    """Index them for one search, so that they are ranked and filtered as entries are, and never counted as such."""
    index.db.execute("SAVEPOINT documents")
    current = [document for document in documents if document.is_current]
    for row, document in enumerate(current, index.find_last_row() + 1):
        index.db.execute(
            "INSERT INTO entries (row, file, line, ref, kind, status, area, last_day) VALUES (?, ?, 1, ?, ?, ?, ?, ?)",
            [
                row,
                document.file,
                document.name,
                document.kind,
                document.status,
                simplify_name(document.area),
                document.day,
            ],
        )
        head = extract_terms("\n".join([document.summary, document.name, *document.keywords, *document.triggers]))
        text = f"## {document.kind}\n### Summary\n{document.summary}\n### Details\n{document.body}"
        values = [row, " ".join(head), " ".join(extract_terms(document.body)), text]
        index.db.execute("INSERT INTO words (rowid, head, body, text) VALUES (?, ?, ?, ?)", values)
    yield
    index.db.execute("ROLLBACK TO documents")  # after an error, the whole transaction is dropped
