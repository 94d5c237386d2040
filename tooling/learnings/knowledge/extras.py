"""What facts and runbooks add to the core. A search needs only `documents`, so the rest is imported on demand."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from learnings.knowledge.shelf import KINDS, read_shelf
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.recall.documents import Document

if TYPE_CHECKING:
    from learnings.lint.findings import Finding
    from learnings.recall.patterns import Patterns
    from learnings.review.items import Item
    from learnings.setup.checks import Check


def __getattr__(name: str) -> Any:
    if name != "INSTALLERS":
        raise AttributeError(name)
    from learnings.knowledge.approval import install, uninstall
    from learnings.promote.plan import Installer

    return dict.fromkeys(KINDS, Installer(install, uninstall))


def documents(book: Logbook) -> Iterator[Document]:
    shelf = read_shelf(book)
    return map(shelf.document, shelf.notes)


def findings(book: Logbook) -> Iterator["Finding"]:
    from learnings.knowledge import checks

    return checks.findings(read_shelf(book))


def review_items(book: Logbook, patterns: "Patterns") -> Iterator["Item"]:
    from learnings.knowledge import checks

    return checks.review_items(book, patterns, read_shelf(book))


def doctor_checks(book: Logbook) -> Iterator["Check"]:
    from learnings.knowledge import checks

    return checks.doctor_checks(read_shelf(book))


def upkeep(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    """A fact expires without any command being run."""
    from learnings.base.errors import LearningsError
    from learnings.knowledge.index import FILE, refresh_index
    from learnings.record.session import change

    try:
        if change(workspace, refresh_index, dry_run)[1]:
            yield f"Brought {FILE} up to date."
    except LearningsError as error:  # the digest must still be sent
        yield error.message
