"""The problems that were met three times or more: patterns, which are sure, and themes, which are guesses."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import fmean

from learnings.base.secrets import redact
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PROPOSAL_STATUSES
from learnings.promote.effect import Effect
from learnings.promote.evidence import has_grown_since, recount_evidence
from learnings.promote.proposal import list_proposals
from learnings.recall.counting import Tally, is_put_away, tally_entries
from learnings.recall.patterns import Pattern, Patterns, spell_terms
from learnings.recall.term_weights import extract_content_terms
from learnings.recall.themes import find_themes
from learnings.recall.trouble_kinds import is_about_identity, is_mishap, is_success
from learnings.review.advice import Want, choose_suggestion, judge_want

_HARM = (0.7, 1, 1.4, 2.5)  # by priority, from low to critical
_HALF_LIFE_DAYS = 30
_THEME_DISCOUNT = 0.7  # a theme is a guess, so it weighs less than a pattern
_MOST_SHARED_WORDS = 6


@dataclass(frozen=True, eq=False)
class Problem:
    patterns: tuple[Pattern, ...]  # more than one make a theme
    tally: Tally
    newest: date | None  # the workspace's newest sighting
    shared_terms: Sequence[str] = ()

    @property
    def is_theme(self) -> bool:
        return len(self.patterns) > 1

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        entries = [entry for pattern in self.patterns for entry in pattern.entries]
        if self.is_theme:
            entries.sort(key=lambda entry: (entry.logged.day if entry.logged else date.min, entry.place))
        return tuple(entries)

    @cached_property
    def lead(self) -> Entry:
        """The entry that speaks for it: of a theme, the one whose summary the others share most of."""
        if not self.is_theme:
            return self.patterns[0].lead

        def measure_reach(pattern: Pattern) -> tuple[int, int]:
            terms = set(extract_content_terms(pattern.lead.summary or ""))
            return pattern.tally.occurrences, len(terms.intersection(self.shared_terms))

        return max(self.patterns, key=measure_reach).lead

    @cached_property
    def wants(self) -> Want:
        return judge_want(self.entries, self.tally)

    @cached_property
    def suggestion(self) -> str:
        return choose_suggestion(self.entries)

    @cached_property
    def shared_words(self) -> list[str]:
        text = redact(" ".join(pattern.lead.wording[:3000] for pattern in self.patterns))
        return spell_terms(self.shared_terms[:_MOST_SHARED_WORDS], text)

    @cached_property
    def weight(self) -> float:
        """Harm, times count, times recency. Ten times in one day weigh less than on ten days."""
        harm = _HARM[max(pattern.urgency for pattern in self.patterns)]
        harm *= 1 + fmean(is_mishap(entry) for entry in self.entries[-20:])
        spread = max(len(self.tally.dates), len(self.tally.task_names), 1)
        count = math.log2(1 + spread) + math.log2(self.tally.occurrences) / 2
        age = (self.newest - self.tally.last).days if self.newest and self.tally.last else _HALF_LIFE_DAYS
        recency = 1 + math.pow(0.5, max(age, 0) / _HALF_LIFE_DAYS)
        return harm * count * recency * (_THEME_DISCOUNT if self.is_theme else 1)


def find_problems(book: Logbook, patterns: Patterns, effects: Sequence[Effect]) -> list[Problem]:
    """The weightiest first. A pattern that is in a theme is not listed again."""
    thresholds = book.workspace.settings.thresholds
    decided = find_decided(book, patterns, watched={effect.name for effect in effects})
    undecided = [pattern for pattern in patterns.all if pattern not in decided]
    candidates = [pattern for pattern in undecided if _may_join_theme(pattern)]
    problems = []
    for theme in find_themes(book, patterns, candidates):
        entries = [entry for pattern in theme.patterns for entry in pattern.entries]
        if not is_put_away(_keep_trusted(entries)) and _is_news_to(effects, entries):
            counted = tally_entries(entries, patterns.newest, thresholds)
            problems.append(Problem(theme.patterns, counted, patterns.newest, theme.shared_terms))
    in_themes = {pattern for problem in problems for pattern in problem.patterns}
    problems += [
        Problem((pattern,), pattern.tally, patterns.newest)
        for pattern in undecided
        if pattern not in in_themes and is_problem(book, pattern) and _is_news_to(effects, pattern.entries)
    ]
    return sorted(problems, key=lambda problem: -problem.weight)


def find_decided(book: Logbook, patterns: Patterns, watched: Container[str] = ()) -> dict[Pattern, str]:
    """The patterns whose proposal waits, or was decided with no sighting since, each with that proposal's status.

    `watched` names the applied rules that have a verdict, and are left to it.
    """
    decided: dict[Pattern, str] = {}
    for proposal in list_proposals(book, *PROPOSAL_STATUSES):
        evidence = recount_evidence(book, patterns, proposal.entry.evidence)
        if proposal.id not in watched and (proposal.status == "pending" or not has_grown_since(proposal, evidence)):
            decided |= {patterns.of[entry]: str(proposal.status) for entry in evidence.cited}
    return decided


def is_problem(book: Logbook, pattern: Pattern) -> bool:
    """It was met often enough, and the maintainer has not put it away."""
    is_frequent = pattern.tally.occurrences >= book.workspace.settings.thresholds.occurrences
    return is_frequent and not is_put_away(_keep_trusted(pattern.entries)) and not all(map(is_success, pattern.entries))


def _may_join_theme(pattern: Pattern) -> bool:
    is_refused = any(entry.status == "wont_fix" for entry in _keep_trusted(pattern.entries))
    lead = pattern.lead
    return not (is_refused or lead.is_untrusted or is_about_identity(lead) or is_success(lead))


def _is_news_to(effects: Sequence[Effect], entries: Sequence[Entry]) -> bool:
    """False if a rule's verdict covers these entries already, with every sighting since that rule."""
    for effect in effects:
        if (effect.placed or effect.after.occurrences) and not set(effect.entries).isdisjoint(entries):
            unwatched = set(entries) - set(effect.entries)
            if not any(when.follows(effect.since) for entry in unwatched for when in entry.times):
                return False
    return True


def _keep_trusted(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.is_untrusted]
