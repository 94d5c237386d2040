"""Ranked search, with a snippet of each hit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from learnings.base.text import one_line, printable
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.recall.filters import Filter
from learnings.recall.index import Index, Indexed, with_index
from learnings.recall.query import Evaluation, Query, plain_terms, read_query
from learnings.recall.tokens import placed_terms

if TYPE_CHECKING:
    from learnings.recall.documents import Document

SNIPPET_LENGTH = 140
_ENOUGH = 500  # further hits, to make up for proposals and to break ties


@dataclass(frozen=True)
class Hit:
    entry: Entry
    name: str
    ref: str
    score: float
    snippet: str
    terms: frozenset[str]
    document: "Document | None" = None  # `entry` then only holds its words

    def as_json(self) -> dict[str, Any]:
        brief = {
            key: value
            for key, value in self.entry.as_json().items()
            if key in ("kind", "status", "summary", "count", "untrusted")
        }
        found = {
            "score": float(f"{self.score:.4g}"),
            "snippet": self.snippet,
            "highlights": highlights(self.snippet, self.terms),
        }
        own = self.document.as_json() if self.document else {}
        return {**self.entry.pointer(), "ref": self.ref, **brief, **found, **own}


def search(
    book: Logbook, text: str, filters: list[Filter] | None = None, limit: int = 10, documents: Sequence["Document"] = ()
) -> list[Hit]:
    def is_logged(words: str) -> bool:
        # Whole words only, for "OR timeout" lies in "ERROR timeout". A shouted "NOT FOUND" may be logged in any case.
        whole = rb"\b" + re.escape(words.encode(errors="replace")) + rb"(?!\w)"
        pattern = re.compile(whole, re.IGNORECASE if words.isupper() else 0)
        return any(
            map(pattern.search, [*book.data.values(), *(each.text.encode(errors="replace") for each in documents)])
        )

    query = read_query(text, is_logged)
    query = query._replace(filters=query.filters + (filters or []))
    if documents:
        return with_index(book, lambda index: _hits_with(documents, index, query, limit))
    return with_index(book, lambda index: _hits(index, query, limit))


def _hits_with(documents: Sequence["Document"], index: Index, query: Query, limit: int) -> list[Hit]:
    from learnings.recall.documents import among_entries

    by_file = {each.file: each for each in documents}
    with among_entries(index, documents):
        return [replace(hit, document=by_file.get(hit.entry.file)) for hit in _hits(index, query, limit)]


def _hits(index: Index, query: Query, limit: int) -> list[Hit]:
    selected, asked, terms = None, query.filters, plain_terms(query.text, index)
    if query.has_operators:
        evaluation = Evaluation(query.text, index)
        # A short pasted error quotes a name that differs this time; its other words still find the entry.
        is_pasted = (
            not re.search(r"\b(?:OR|NOT|AND)\b", query.text) and len(re.sub(r'"[^"]*"', " ", query.text).split()) > 1
        )
        if evaluation.rows or not is_pasted:
            selected, asked, terms = evaluation.rows, asked + evaluation.filters, evaluation.terms
    conditions = [each.sql for each in query.filters] + ["kind != 'proposal'"] * (
        Filter("kind", "proposal") not in asked
    )
    words = [f'"{term}"' for term in dict.fromkeys(terms)]
    is_plain = selected is None and not query.filters and not re.search(r"-\d|^\s*[0-9a-f]{8}\s*$", query.text)
    ranked = index.ranked(words, _ENOUGH + limit if is_plain else -1)
    conditions += [f"row IN ({','.join(str(row) for row, _ in ranked)})"] * is_plain
    rows = index.rows(" AND ".join(conditions) or "1", [each.value for each in query.filters])
    order = {row: position for position, row in enumerate(rows) if selected is None or row in selected}

    scores = dict.fromkeys(order, 0.0) if selected is not None or (query.filters and not query.text.strip()) else {}
    scores |= {row: score for row, score in ranked if row in order}
    best = max(scores.values(), default=0.0)
    for identifier in ID_IN_TEXT.findall(query.text.upper())[:20]:
        scores |= {row: best + 1 for row in index.rows("id = ?", [identifier]) if row in order}
    if re.fullmatch(r"[0-9a-f]{8}", ref := query.text.strip()):
        scores |= {row: best + 1 for row in index.rows("ref = ?", [ref]) if row in order}
    chosen = sorted(scores, key=lambda row: (-scores[row], order[row]))[:limit]
    return [_hit(found, scores[row], frozenset(terms)) for row, found in index.load(chosen).items()]


def _hit(found: Indexed, score: float, terms: frozenset[str]) -> Hit:
    return Hit(found.entry, found.name, found.ref, score, _snippet(found.entry, terms), terms)


def highlights(text: str, terms: frozenset[str]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for term, start, end in placed_terms(text):
        if term in terms:
            spans[-1:] = [(spans[-1][0], end)] if spans and start <= spans[-1][1] else [*spans[-1:], (start, end)]
    return spans


def _snippet(entry: Entry, terms: frozenset[str]) -> str:
    """The stretch that holds the most different terms; the summary if nothing beats it."""
    texts = [
        entry.summary or "",
        *(passage.text for passage in entry.passages),
        *(seen.note for seen in entry.seen[-20:]),
    ]
    best, most = (one_line(printable(texts[0])), 0), 0
    for text in [*texts, entry.title or ""]:
        text = one_line(printable(text[:20_000]))
        found = [(term, start) for term, start, _ in placed_terms(text) if term in terms][:60]
        for index, (_, start) in enumerate(found):
            near = {term for term, position in found[index:] if position < start + SNIPPET_LENGTH - 30}
            if len(near) > most:
                best, most = (text, start), len(near)
    text, first = best
    start = 0 if first <= 30 or len(text) <= SNIPPET_LENGTH else (text.find(" ", first - 25, first) + 1 or first - 10)
    end = start + SNIPPET_LENGTH
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
