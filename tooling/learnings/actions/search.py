"""Find entries, and the optional parts' documents, best first."""

from learnings.base.errors import BadInput
from learnings.extras.registry import load_used_parts
from learnings.logs.logbook import Logbook
from learnings.recall.filters import Filter
from learnings.recall.search import Hit, search


def search_workspace(book: Logbook, query: str, filters: list[Filter], limit: int) -> list[Hit]:
    if not query.strip() and not filters:
        raise BadInput("usage", "the query is empty; give a few words, or use `learnings list`")
    documents = [document for part in load_used_parts(book.workspace) for document in part.list_searchable(book)]
    return search(book, query, filters, limit, documents)
