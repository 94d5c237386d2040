"""The decisions about problems that several agents have."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from learnings.base.secrets import redact
from learnings.base.text import format_count
from learnings.hosts.registry import list_all_agents
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.evidence import find_shortfall
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.propose import Request
from learnings.promote.rules import find_successor
from learnings.recall.grouping import group_entries
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.texts import Texts
from learnings.review.advice import choose_suggestion, judge_want
from learnings.review.decisions import Choice, Decision, write_propose_command

_MOST_NAMED = 4


class Share(NamedTuple):
    """One workspace's part of a shared problem."""

    book: Logbook
    pattern: Pattern

    @property
    def is_live(self) -> bool:
        is_open = any(entry.is_open for entry in self.pattern.entries)
        return is_open and self.pattern.tally.state not in ("settled", "stale")


@dataclass(frozen=True, eq=False, kw_only=True)
class SharedProblem(Decision):
    section = count_name = "shared"
    heading = "Shared between agents"
    position = 50
    keeps_a_place = True

    shares: list[Share]
    largest: Pattern

    @property
    def choices(self) -> tuple[Choice, ...]:
        if self.subject:
            return (Choice.APPLY_TO_ALL,)
        return (Choice.DRAFT,) if self.rule_request else ()

    @property
    def rank(self) -> tuple[float, ...]:
        return -len(_list_books(self.shares)), -_count_occurrences(self.shares)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "occurrences": _count_occurrences(self.shares),
            "wants": judge_want(self.largest.entries, self.largest.tally),
            "workspaces": [str(book.workspace.root) for book in _list_books(self.shares)],
            "entries": [
                {**entry.pointer(), "workspace": str(book.workspace.root)}
                for book, pattern in self.shares
                for entry in pattern.entries
            ],
        }


def locate_really(book: Logbook, entry: Entry) -> tuple[str, int]:
    """The entry's file, with links followed, and its line."""
    return os.path.realpath(book.workspace.root / entry.file), entry.line


def decide_on_shared(found: Sequence[tuple[Logbook, Patterns]], names: dict[Logbook, str]) -> list[SharedProblem]:
    """Each pattern is compared through its lead entry. `names` has each workspace's name."""
    if len(found) < 2:
        return []
    by_place: dict[tuple[str, int], Share] = {}  # a log that two workspaces link to counts once
    for book, patterns in found:
        for pattern in patterns.all:
            if not pattern.lead.is_untrusted:
                by_place.setdefault(locate_really(book, pattern.lead), Share(book, pattern))
    share_of = {share.pattern.lead: share for share in by_place.values()}
    decisions = []
    for group in group_entries(Texts.of(list(share_of))).groups:
        shares = [share_of[entry] for entry in group.entries]
        if len(_list_books(shares)) > 1 and any(share.is_live for share in shares):
            decisions.append(_decide_on_shares(shares, names))
    return decisions


def _decide_on_shares(shares: list[Share], names: dict[Logbook, str]) -> SharedProblem:
    books = _list_books(shares)
    named = [names[book] for book in books[:_MOST_NAMED]]
    if len(books) > _MOST_NAMED:
        named.append("…")
    facts = f"{format_count(_count_occurrences(shares), 'time')} in {len(books)} workspaces: {', '.join(named)}"
    book, largest = max((share for share in shares if share.is_live), key=lambda share: share.pattern.tally.occurrences)
    command = ("show", book.name_of(largest.lead))
    problem = SharedProblem(
        book, largest.lead.headline, facts, command, largest.entries, shares=shares, largest=largest
    )
    agents = {os.path.realpath(agent.workspace) for agent in list_all_agents()}
    are_agents = all(os.path.realpath(book.workspace.root) in agents for book in books)
    return _offer_rule_for_all(problem) if are_agents else problem


def _offer_rule_for_all(problem: SharedProblem) -> SharedProblem:
    """Offer the rule that one of the agents has or awaits, or else to propose one."""
    rules = [(share.book, proposal) for share in problem.shares for proposal in _list_rules(share)]
    if any(proposal.shared_as for _, proposal in rules):
        return problem
    if rules:
        book, proposal = rules[0]
        entries = tuple(entry for share in problem.shares if share.book is book for entry in share.pattern.entries)
        command = ("apply", proposal.id, "--all-agents")
        quote = f"Rule: {redact(proposal.rule)}"
        return replace(problem, book=book, entries=entries, command=command, quote=quote, subject=proposal.id)
    entries, tally = problem.largest.entries, problem.largest.tally
    if judge_want(entries, tally) != "rule":
        return problem
    # One agent's entries may fall short, though all agents' together do not.
    basis = "forced" if find_shortfall(entries, tally, problem.book.workspace.settings.thresholds) else ""
    request = Request(choose_suggestion(entries), (problem.book.name_of(problem.largest.lead),), basis=basis)
    note = "Propose one rule, then give it to every agent with `apply ID --all-agents`."
    return replace(problem, command=write_propose_command(request), notes=(note,), rule_request=request)


def _list_rules(share: Share) -> list[Proposal]:
    """The waiting and standing rules that cite the pattern."""
    book, entries = share.book, set(share.pattern.entries)
    return [
        proposal
        for proposal in list_proposals(book, "pending", "applied")
        if proposal.kind == "rule" and not proposal.head("elsewhere") and not find_successor(book, proposal)
        if any(entries.intersection(book.named(name)) for name in proposal.entry.evidence)
    ]


def _list_books(shares: list[Share]) -> list[Logbook]:
    return list(dict.fromkeys(share.book for share in shares))


def _count_occurrences(shares: list[Share]) -> int:
    return sum(share.pattern.tally.occurrences for share in shares)
