"""The review as data. Its views are beside it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from learnings.lint.findings import Finding
from learnings.lint.linter import lint
from learnings.logs.logbook import Logbook
from learnings.recall.patterns import Patterns, find_patterns
from learnings.review.items import Item, in_order
from learnings.review.problems import problem_items, weight
from learnings.review.shared import shared_items


@dataclass(frozen=True, eq=False)
class WorkspaceReview:
    book: Logbook
    patterns: Patterns
    findings: list[Finding]
    items: list[Item]


@dataclass(frozen=True, eq=False)
class Review:
    workspaces: list[WorkspaceReview]

    @cached_property
    def names(self) -> dict[Logbook, str]:
        """Each workspace's shortest distinct name."""
        roots = {each.book: each.book.workspace.root for each in self.workspaces}
        if len({root.name for root in roots.values()}) == len(roots):
            return {book: root.name for book, root in roots.items()}
        common = os.path.commonpath(list(roots.values()))
        return {book: os.path.relpath(root, common) for book, root in roots.items()}

    @cached_property
    def items(self) -> list[Item]:
        own = sorted((item for each in self.workspaces for item in each.items), key=weight)
        return in_order(own + shared_items([(each.book, each.patterns) for each in self.workspaces], self.names))

    @property
    def findings(self) -> list[Finding]:
        return [found for each in self.workspaces for found in each.findings]


def review_of(books: Sequence[Logbook]) -> Review:
    return Review([_reviewed(book) for book in books])


def _reviewed(book: Logbook) -> WorkspaceReview:
    patterns = find_patterns(book)
    return WorkspaceReview(book, patterns, lint(book), problem_items(book, patterns))
