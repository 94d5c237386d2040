"""Look up entries and documents by name, with what belongs to each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.extras.registry import load_used_parts
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.recall.documents import Document
from learnings.recall.nearby import find_pattern_around
from learnings.recall.patterns import Pattern


class Paste(NamedTuple):
    """How to apply a waiting rule by hand."""

    line: str
    place: str


class ShownEntry(NamedTuple):
    entry: Entry
    pattern: Pattern | None = None
    paste: Paste | None = None

    def as_json(self) -> dict[str, Any]:
        pattern = self.pattern and self.pattern.as_json()
        return {**self.entry.as_json(), "pattern": pattern, "paste": self.paste and self.paste.line}


class Shown(NamedTuple):
    entries: list[ShownEntry]
    documents: list[Document]


def look_up_names(book: Logbook, names: Sequence[str]) -> Shown:
    documents = _find_documents(book, [name for name in names if not book.named(name)])
    entries = [entry for name in names if name not in documents for entry in book.all_named(name)]
    return Shown([_add_context(book, entry) for entry in entries], list(documents.values()))


def _find_documents(book: Logbook, names: list[str]) -> dict[str, Document]:
    """The facts, runbooks and workflows among these names."""
    parts = load_used_parts(book.workspace) if names else []
    known = {document.name.lower(): document for part in parts for document in part.list_documents(book)}
    return {name: known[name.lower()] for name in names if name.lower() in known}


def _add_context(book: Logbook, entry: Entry) -> ShownEntry:
    if entry.kind == "proposal":
        return ShownEntry(entry, paste=_find_paste(book, entry))
    return ShownEntry(entry, pattern=find_pattern_around(book, entry))


def _find_paste(book: Logbook, entry: Entry) -> Paste | None:
    """Only for a waiting rule that `apply` would not refuse."""
    from learnings.promote.proposal import Proposal
    from learnings.promote.rules import RULE_INSTALLER

    proposal = Proposal(entry)
    if (proposal.kind, proposal.status) != ("rule", "pending"):
        return None
    try:
        plan = RULE_INSTALLER.install(book, proposal)
    except LearningsError:
        return None
    if "stands" in plan.undo:
        return None
    spot = "over the old rule" if proposal.replaces else f"under {proposal.section}"
    return Paste(proposal.bullet, f"{plan.destination}, {spot}")
