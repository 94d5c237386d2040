"""What facts and runbooks add to the core."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from learnings.base.errors import LearningsError
from learnings.extras.knowledge.shelf import read_shelf
from learnings.extras.part import Part
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.recall.documents import Document
from learnings.record.session import change_logs

if TYPE_CHECKING:
    from learnings.hosts.host import Check
    from learnings.lint.findings import Finding
    from learnings.promote.plan import Installer
    from learnings.recall.patterns import Patterns
    from learnings.review.decisions import Decision


class KnowledgePart(Part):
    def list_documents(self, book: Logbook) -> Iterator[Document]:
        shelf = read_shelf(book)
        return map(shelf.make_document, shelf.notes)

    def list_searchable(self, book: Logbook) -> Iterator[Document]:
        return self.list_documents(book)

    def lint(self, book: Logbook) -> Iterator[Finding]:
        from learnings.extras.knowledge import checks

        return checks.lint_notes(read_shelf(book))

    def find_decisions(self, book: Logbook, patterns: Patterns) -> Iterator[Decision]:
        from learnings.extras.knowledge import checks

        return checks.find_decisions(book, patterns, read_shelf(book))

    def check_health(self, book: Logbook) -> Iterator[Check]:
        from learnings.extras.knowledge import checks

        return checks.check_index_budget(read_shelf(book))

    def do_upkeep(self, workspace: Workspace, dry_run: bool) -> Iterator[str]:
        """Refresh the index, because a fact can expire without any command being run."""
        from learnings.extras.knowledge.index import FILE, refresh_index

        try:
            _, has_changed = change_logs(workspace, refresh_index, dry_run)
        except LearningsError as error:  # the digest must still be sent
            yield error.message
            return
        if has_changed:
            yield f"Brought {FILE} up to date."

    def make_installer(self, kind: str) -> Installer:
        from learnings.extras.knowledge.approval import install_notes, uninstall_notes
        from learnings.promote.plan import Installer

        return Installer(install_notes, uninstall_notes)
