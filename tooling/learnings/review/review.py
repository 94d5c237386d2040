"""The review as data. The terminal, the page and the digest are views of it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from learnings.base.progress import show_progress
from learnings.base.text import format_count, format_entry_count, shorten_text
from learnings.lint.findings import Finding
from learnings.lint.linter import lint_book
from learnings.logs.logbook import Logbook
from learnings.promote.baseline import diff_boot_files
from learnings.promote.checks import DraftCheck, Firings
from learnings.promote.drift import locate_rules
from learnings.promote.effect import Effect, measure_effects
from learnings.recall.patterns import Pattern, Patterns, find_patterns
from learnings.recall.texts import Texts
from learnings.review.audit import audit_rules
from learnings.review.check_offers import offer_check
from learnings.review.decisions import Decision, sort_decisions
from learnings.review.flagged_rules import decide_on_flagged_rules
from learnings.review.problems import find_problems
from learnings.review.recurrences import decide_on_problems, decide_on_rare_patterns
from learnings.review.rules import decide_on_drift, decide_on_effects, decide_on_proposals
from learnings.review.shared_problems import decide_on_shared, locate_really
from learnings.review.tidying import Backlog, DoubtfulPair, Flood, decide_on_tidying


@dataclass(frozen=True, eq=False)
class WorkspaceReview:
    book: Logbook
    patterns: Patterns
    findings: list[Finding]
    decisions: list[Decision]
    effects: list[Effect]
    boot_changes: dict[str, str]


@dataclass(frozen=True, eq=False)
class Review:
    workspaces: list[WorkspaceReview]

    @cached_property
    def names(self) -> dict[Logbook, str]:
        """Each workspace's shortest distinct name."""
        roots = {workspace.book: workspace.book.workspace.root for workspace in self.workspaces}
        if len({root.name for root in roots.values()}) == len(roots):
            return {book: root.name for book, root in roots.items()}
        if len({root.drive for root in roots.values()}) > 1:
            return {book: str(root) for book, root in roots.items()}
        common = os.path.commonpath(list(roots.values()))
        return {book: root.relative_to(common).as_posix() for book, root in roots.items()}

    @cached_property
    def decisions(self) -> list[Decision]:
        own = list(_drop_repeated_decisions(self.workspaces))
        shared = decide_on_shared([(workspace.book, workspace.patterns) for workspace in self.workspaces], self.names)
        return sort_decisions(own + shared)

    @property
    def findings(self) -> list[Finding]:
        return [found for workspace in self.workspaces for found in workspace.findings]

    @property
    def effects(self) -> list[Effect]:
        return [effect for workspace in self.workspaces for effect in workspace.effects]

    @cached_property
    def undecided(self) -> list[tuple[Logbook, Pattern]]:
        """The patterns that neither a decision nor a rule shows."""
        specific = [decision for decision in self.decisions if not isinstance(decision, DoubtfulPair | Backlog | Flood)]
        shown = {entry for decision in specific for entry in decision.entries}
        shown |= {entry for effect in self.effects for entry in effect.entries}
        return [
            (workspace.book, pattern)
            for workspace in self.workspaces
            for pattern in workspace.patterns.recurring
            if pattern.lead not in shown
        ]

    @property
    def title(self) -> str:
        total = sum(len(workspace.book.entries) for workspace in self.workspaces)
        recurring = sum(len(workspace.patterns.recurring) for workspace in self.workspaces)
        last_days = [workspace.patterns.newest for workspace in self.workspaces if workspace.patterns.newest]
        names = list(self.names.values())
        place = shorten_text(names[0], 30) if len(names) == 1 else f"{len(names)} workspaces"
        title = f"{place}: {format_entry_count(total)}, {format_count(recurring, 'pattern')}"
        return f"{title}, newest {max(last_days)}" if last_days else title


def _drop_repeated_decisions(workspaces: list[WorkspaceReview]) -> Iterator[Decision]:
    """Workspaces that link to one log would each raise its problems."""
    first_books: dict[tuple[str, str, int], Logbook] = {}
    for workspace in workspaces:
        for decision in workspace.decisions:
            entries = decision.entries if len(workspaces) > 1 else ()
            keys = [(decision.section, *locate_really(workspace.book, entry)) for entry in entries]
            books = {first_books.setdefault(key, workspace.book) for key in keys}
            if not books or workspace.book in books:
                yield decision


MoreDecisions = Callable[[Logbook, Patterns], Iterable[Decision]]
MoreFindings = Callable[[Logbook], Iterable[Finding]]
CountFirings = Callable[[Logbook], Firings]


def make_review(
    books: Sequence[Logbook],
    more_decisions: MoreDecisions = lambda book, patterns: (),
    more_findings: MoreFindings = lambda book: (),
    count_firings: CountFirings = lambda book: {},
    draft_check: DraftCheck = lambda book, entries, incidents: None,
) -> Review:
    with show_progress("Reviewing"):
        return Review(
            [_review_workspace(book, more_decisions, more_findings, count_firings(book), draft_check) for book in books]
        )


def _review_workspace(
    book: Logbook, more_decisions: MoreDecisions, more_findings: MoreFindings, firings: Firings, draft_check: DraftCheck
) -> WorkspaceReview:
    patterns = find_patterns(book)
    placed = locate_rules(book)
    judged = measure_effects(book, patterns, placed, firings)
    problems = find_problems(book, patterns, judged)
    decisions = [
        *decide_on_proposals(book, patterns),
        *decide_on_drift(book, placed),
        *decide_on_effects(book, judged),
        *decide_on_problems(book, problems),
        *decide_on_rare_patterns(book, patterns, problems),
        *decide_on_tidying(book, patterns),
        *more_decisions(book, patterns),
    ]
    decisions += decide_on_flagged_rules(book, audit_rules(book, patterns, placed, judged), decisions)
    decisions = [offer_check(decision, draft_check) for decision in decisions]
    findings = lint_book(book, more=more_findings(book))
    patterns = replace(patterns, texts=Texts.of([]))  # they are large, and a review may hold a hundred workspaces
    return WorkspaceReview(book, patterns, findings, sort_decisions(decisions), judged, diff_boot_files(book))
