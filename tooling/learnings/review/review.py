"""The review as data. Its views are beside it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from learnings.base.progress import progress
from learnings.base.text import entries_phrase, plural, shorten
from learnings.lint.findings import Finding
from learnings.lint.linter import lint
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import boot_changes
from learnings.promote.drift import placed_rules
from learnings.promote.effect import Effect, effects
from learnings.recall.patterns import Pattern, Patterns, find_patterns
from learnings.review.items import Item, in_order
from learnings.review.problems import problem_items, weight
from learnings.review.rules import drift_items, effect_items, proposal_items
from learnings.review.shared import shared_items


@dataclass(frozen=True, eq=False)
class WorkspaceReview:
    book: Logbook
    patterns: Patterns
    findings: list[Finding]
    items: list[Item]
    effects: list[Effect]
    boot_changes: dict[str, str]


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

    @property
    def effects(self) -> list[Effect]:
        return [effect for each in self.workspaces for effect in each.effects]

    @cached_property
    def undecided(self) -> list[tuple[Logbook, Pattern]]:
        """The patterns that neither a decision nor a rule shows."""
        shown = {entry for item in self.items if item.section not in ("possible", "stale") for entry in item.entries}
        shown |= {entry for effect in self.effects for entry in effect.entries}
        return [(each.book, p) for each in self.workspaces for p in each.patterns.recurring if p.lead not in shown]

    @property
    def title(self) -> str:
        total = sum(len(each.book.entries) for each in self.workspaces)
        recurring = sum(len(each.patterns.recurring) for each in self.workspaces)
        newest = max((each.patterns.newest for each in self.workspaces if each.patterns.newest), default=None)
        names = list(self.names.values())
        place = shorten(names[0], 30) if len(names) == 1 else f"{len(names)} workspaces"
        return f"{place}: {entries_phrase(total)}, {plural(recurring, 'pattern')}" + f", newest {newest}" * bool(newest)


MoreItems = Callable[[Logbook, Patterns], Iterable[Item]]
MoreFindings = Callable[[Logbook], Iterable[Finding]]


def review_of(
    books: Sequence[Logbook],
    more_items: MoreItems = lambda book, patterns: (),
    more_findings: MoreFindings = lambda book: (),
) -> Review:
    with progress("Reviewing"):
        return Review([_reviewed(book, more_items, more_findings) for book in books])


def _reviewed(book: Logbook, more_items: MoreItems, more_findings: MoreFindings) -> WorkspaceReview:
    patterns, placed = find_patterns(book), placed_rules(book)
    judged = effects(book, patterns, placed)
    items = [
        *proposal_items(book, patterns),
        *drift_items(book, placed),
        *effect_items(book, judged),
        *problem_items(book, patterns),
        *more_items(book, patterns),
    ]
    findings = lint(book, more=more_findings(book))
    return WorkspaceReview(book, patterns, findings, in_order(items), judged, boot_changes(book))
