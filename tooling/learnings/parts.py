"""What the optional parts add to the core. A part is imported only when its data exists.

Each part has a module `extras`, which defines those of the functions named below that it needs.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from learnings.base.state import state_folder
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace

if TYPE_CHECKING:
    from learnings.promote.plan import Installers
    from learnings.recall.brief import Briefing
    from learnings.recall.documents import Document
    from learnings.review.review import Review

# By part: whether a workspace uses it.
_PARTS: dict[str, Callable[[Workspace], bool]] = {
    "observe": lambda workspace: workspace.settings.observe.enabled or _has_stored(workspace, "observed.sqlite"),
    "knowledge": lambda workspace: any(_has(f"memory/knowledge/{name}")(workspace) for name in ("facts", "runbooks")),
}
# By kind of proposal: the part that installs it.
_KINDS: dict[str, str] = {
    "fact": "knowledge",
    "runbook": "knowledge",
    "skill": "forge",
    "hook": "forge",
    "plugin": "forge",
    "prompt": "forge",
}


def _has(name: str) -> Callable[[Workspace], bool]:
    return lambda workspace: os.path.isdir(workspace.root / name)


def _has_stored(workspace: Workspace, name: str) -> bool:
    return bool((folder := state_folder(workspace.root)) and os.path.exists(folder / name))


def gathered(function: str, workspace: Workspace, *arguments: Any) -> Iterator[Any]:
    """Everything that this function yields, in each part that is in use."""
    for part, is_used in _PARTS.items():
        if is_used(workspace) and (offered := getattr(import_module(f"learnings.{part}.extras"), function, None)):
            yield from offered(*arguments)


def installers(book: Logbook) -> "Installers":
    """`INSTALLERS`, for the kinds of proposal other than rules that the logs hold."""
    from learnings.promote.proposal import proposals_of

    kinds = {proposal.kind for proposal in proposals_of(book)} & _KINDS.keys()
    return {kind: import_module(f"learnings.{_KINDS[kind]}.extras").INSTALLERS[kind] for kind in kinds}


def searchable(book: Logbook) -> list["Document"]:
    """The documents that are searched with the logs."""
    is_used = _PARTS["knowledge"](book.workspace)
    return list(import_module("learnings.knowledge.extras").documents(book)) if is_used else []


def briefing(book: Logbook, task: str, budget: int) -> "Briefing":
    """With `documents(book)`, which yields a `Document` for each thing that may be briefed or shown."""
    from learnings.recall.brief import brief

    return brief(book, task, budget, list(gathered("documents", book.workspace, book)))


def full_review(books: Sequence[Logbook]) -> "Review":
    """With `review_items(book, patterns)` and `findings(book)`."""
    from learnings.review.review import review_of

    return review_of(
        books,
        lambda book, patterns: gathered("review_items", book.workspace, book, patterns),
        lambda book: gathered("findings", book.workspace, book),
    )
