"""Gather the few lessons, and the optional parts' documents, that bear on a task."""

from learnings.base.errors import BadInput
from learnings.extras.registry import load_used_parts
from learnings.logs.logbook import Logbook
from learnings.recall.brief import DEFAULT_BUDGET, Briefing, make_briefing


def brief_task(book: Logbook, task: str, budget: int = DEFAULT_BUDGET) -> Briefing:
    if not task.strip():
        raise BadInput("usage", "the task is empty; say in a few words what you are about to do")
    documents = [document for part in load_used_parts(book.workspace) for document in part.list_documents(book)]
    return make_briefing(book, task.strip(), budget, documents)
