"""The open problems that `log` lists for the agent, which can tell a repeat that shares no word with the first time."""

from typing import NamedTuple

from learnings.base.text import make_printable, shorten_text
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.logbook import Logbook
from learnings.recall.nearby import Near, choose_near_matches, find_latest_open
from learnings.recall.opposites import takes_back
from learnings.recall.patterns import Pattern, Patterns

_BUDGET = 230  # tokens, which leaves 20 for the line above the list
_NAME_TOKENS = 11  # our estimate charges a token for each digit of an ID, where models take three at a time
_WIDTHS = (100, 80, 64)  # columns of a summary; it is cut further only to fit every problem in
_MOST_CONSIDERED = 25
_WORTH_NAMING = 0.02  # a closed entry is listed only if it is at least this near


class OpenProblem(NamedTuple):
    match: Near
    line: str


def list_open_problems(book: Logbook, near: list[Near], own: Pattern, around: Patterns) -> list[OpenProblem]:
    """One entry of each pattern but `own`: the nearest first, then the newest, as many as fit the budget."""
    own_names = {name for entry in own.entries for name in (entry.id, entry.ref)}
    trusts_strangers = all(entry.is_untrusted for entry in own.entries)
    candidates = [
        match
        for match in [*near, *find_latest_open(book)]
        if match.name not in own_names or match in near
        if (match.entry.is_open or match.score >= _WORTH_NAMING) and (trusts_strangers or not match.entry.is_untrusted)
        if not takes_back(own.lead.summary or "", match.entry.summary or "")
    ]
    matches = choose_near_matches(book, candidates, around, _MOST_CONSIDERED)
    fitting: list[OpenProblem] = []
    for width in _WIDTHS:
        fitting = _fit_budget(matches, width)
        if len(fitting) == len(matches):
            break
    return fitting


def _fit_budget(matches: list[Near], width: int) -> list[OpenProblem]:
    problems, left = [], _BUDGET
    for match in matches:
        summary = shorten_text(make_printable(match.entry.headline), width)
        if match.entry.is_untrusted:
            summary = f"[untrusted] {summary}"
        left -= _NAME_TOKENS + estimate_tokens(summary)
        if left < 0:
            break
        problems.append(OpenProblem(match, f"{match.name} {summary}"))
    return problems
