"""Ranked search, with a snippet of each hit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from learnings.base.text import collapse_whitespace, make_printable
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.recall.filters import Filter
from learnings.recall.index import Index, Indexed, run_with_index
from learnings.recall.query import Evaluation, Query, choose_search_terms, is_pasted_error, read_query
from learnings.recall.tokens import extract_terms, locate_terms

if TYPE_CHECKING:
    from learnings.recall.documents import Document

SNIPPET_LENGTH = 140
_ENOUGH = 500  # further hits, to make up for proposals and to break ties
_TYPED_WEIGHT = 4
_MAY_NAME_ENTRY = r"-\d|^\s*[0-9a-f]{8}\s*$"  # part of an ID, or a ref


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
        shown = ("kind", "status", "summary", "count", "untrusted")
        brief = {key: value for key, value in self.entry.as_json().items() if key in shown}
        found = {
            "score": float(f"{self.score:.4g}"),
            "snippet": self.snippet,
            "highlights": find_highlights(self.snippet, self.terms),
        }
        own = self.document.as_json() if self.document else {}
        return {**self.entry.pointer(), "ref": self.ref, **brief, **found, **own}


def search(
    book: Logbook, text: str, filters: list[Filter] | None = None, limit: int = 10, documents: Sequence["Document"] = ()
) -> list[Hit]:
    """The best `limit` entries and documents for a query, best first."""

    def is_logged(words: str) -> bool:
        # Whole words only, for "OR timeout" lies in "ERROR timeout". A shouted "NOT FOUND" may be logged in any case.
        whole = rb"\b" + re.escape(words.encode(errors="replace")) + rb"(?!\w)"
        pattern = re.compile(whole, re.IGNORECASE if words.isupper() else 0)
        document_texts = [document.text.encode(errors="replace") for document in documents]
        return any(map(pattern.search, [*book.data.values(), *document_texts]))

    query = read_query(text, is_logged)
    query = query._replace(filters=query.filters + (filters or []))
    if documents:
        return run_with_index(book, lambda index: _find_hits_with_documents(documents, index, query, limit))
    return run_with_index(book, lambda index: _find_hits(index, query, limit))


def _find_hits_with_documents(documents: Sequence["Document"], index: Index, query: Query, limit: int) -> list[Hit]:
    from learnings.recall.documents import index_documents

    by_file = {document.file: document for document in documents}
    with index_documents(index, documents):
        return [replace(hit, document=by_file.get(hit.entry.file)) for hit in _find_hits(index, query, limit)]


def _find_hits(index: Index, query: Query, limit: int) -> list[Hit]:
    selected, asked, terms = _evaluate_query(index, query)
    conditions = [condition.sql for condition in query.filters]
    if Filter("kind", "proposal") not in asked:
        conditions.append("kind != 'proposal'")
    words = _weigh_terms(terms, query.text)
    is_plain = selected is None and not query.filters and not re.search(_MAY_NAME_ENTRY, query.text)
    if is_plain:  # only the best rows can be hits, so the others are not read
        ranked = index.ranked(words, _ENOUGH + limit)
        conditions.append(f"row IN ({','.join(str(row) for row, _ in ranked)})")
    else:
        ranked = index.ranked(words)
    rows = index.select_rows(" AND ".join(conditions) or "1", [condition.value for condition in query.filters])
    order = {row: position for position, row in enumerate(rows) if selected is None or row in selected}

    needs_no_term = selected is not None or (query.filters and not query.text.strip())
    scores = dict.fromkeys(order, 0.0) if needs_no_term else {}
    scores |= {row: score for row, score in ranked if row in order}
    best = max(scores.values(), default=0.0)
    scores |= {row: best + 1 for row in _find_named_rows(index, query.text) if row in order}
    chosen = sorted(scores, key=lambda row: (-scores[row], order[row]))[:limit]
    return [_make_hit(found, scores[row], frozenset(terms)) for row, found in index.load(chosen).items()]


def _weigh_terms(terms: list[str], text: str) -> list[str]:
    """The terms as FTS expressions. A term counts as often as it is listed, so those as typed outweigh other forms."""
    distinct = list(dict.fromkeys(terms))
    typed = set(extract_terms(text))
    as_typed = [term for term in distinct if term in typed]
    if len(as_typed) < len(distinct):
        distinct += as_typed * (_TYPED_WEIGHT - 1)
    return [f'"{term}"' for term in distinct]


def _evaluate_query(index: Index, query: Query) -> tuple[set[int] | None, list[Filter], list[str]]:
    """The rows that its operators select (None for plain text), the filters it asks for, and the terms that rank."""
    if query.has_operators:
        evaluation = Evaluation(query.text, index)
        # A short pasted error quotes a name that differs this time; its other words still find the entry.
        if evaluation.rows or not is_pasted_error(query.text):
            return evaluation.rows, query.filters + evaluation.filters, evaluation.terms
    return None, query.filters, choose_search_terms(query.text, index)


def _find_named_rows(index: Index, text: str) -> list[int]:
    """The rows that the text names by ID or by ref."""
    rows = []
    for identifier in ID_IN_TEXT.findall(text.upper())[:20]:
        rows += index.select_rows("id = ?", [identifier])
    if re.fullmatch(r"[0-9a-f]{8}", text.strip()):
        rows += index.select_rows("ref = ?", [text.strip()])
    return rows


def _make_hit(found: Indexed, score: float, terms: frozenset[str]) -> Hit:
    return Hit(found.entry, found.name, found.ref, score, _cut_snippet(found.entry, terms), terms)


def find_highlights(text: str, terms: frozenset[str]) -> list[tuple[int, int]]:
    """The start and end of each place where the text holds a term. Places that touch are joined."""
    spans: list[tuple[int, int]] = []
    for term, start, end in locate_terms(text):
        if term not in terms:
            continue
        if spans:
            last_start, last_end = spans[-1]
            if start <= last_end:
                spans[-1] = (last_start, end)
                continue
        spans.append((start, end))
    return spans


def _cut_snippet(entry: Entry, terms: frozenset[str]) -> str:
    """The stretch that holds the most different terms; the summary if nothing beats it."""
    texts = [
        entry.summary or "",
        *(passage.text for passage in entry.passages),
        *(seen.note for seen in entry.seen[-20:]),
    ]
    best_text = collapse_whitespace(make_printable(texts[0]))
    best_start = most_terms = 0
    for text in [*texts, entry.title or ""]:
        text = collapse_whitespace(make_printable(text[:20_000]))
        found = [(term, start) for term, start, _ in locate_terms(text) if term in terms][:60]
        for index, (_, start) in enumerate(found):
            near = {term for term, position in found[index:] if position < start + SNIPPET_LENGTH - 30}
            if len(near) > most_terms:
                best_text, best_start, most_terms = text, start, len(near)
    return _cut_around(best_text, best_start)


def _cut_around(text: str, position: int) -> str:
    """A snippet's length of the text, from a little before `position`, with an ellipsis where it was cut."""
    start = 0
    if position > 30 and len(text) > SNIPPET_LENGTH:
        space = text.find(" ", position - 25, position)
        start = space + 1 if space >= 0 else position - 10
    end = start + SNIPPET_LENGTH
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(text) else ""
    return opening + text[start:end] + closing
