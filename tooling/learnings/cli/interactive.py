"""`review -i`: one decision at a time, one key each."""

import sys
from collections.abc import Sequence
from pathlib import Path

from learnings.actions.books import read_book
from learnings.actions.decide import DecideRequest, decide_proposal
from learnings.actions.review import review_books
from learnings.base.errors import BadInput, LearningsError
from learnings.base.screen import Styled, measure_terminal
from learnings.cli.choices import HANDLERS
from learnings.cli.keys import QUIT, SKIP, read_choice
from learnings.cli.output import say, say_all, warn
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.promote.decide import Preview
from learnings.review.decisions import Choice, Decision
from learnings.review.evidence import format_evidence
from learnings.review.preview import format_preview
from learnings.review.review import Review
from learnings.review.terminal import format_decision
from learnings.review.tidying import DoubtfulPair

_MOST_PAIRS = 5
_VIEW = "[v]iew evidence"
_GATED = (Choice.APPLY, Choice.APPLY_TO_ALL, Choice.REVERT)
Identity = tuple[str, Path, str]  # of a decision, across the reviews of one walk


def require_maintainer() -> None:
    refuse_agent_shell("learnings review -i")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("usage", "-i needs a terminal; without one, run the commands that `learnings review` prints")


def walk_decisions(review: Review, show_all: bool) -> None:
    passed: set[Identity] = set()
    while waiting := _list_still_to_ask(review, passed, show_all):
        decision = waiting[0]
        say_all([[], [Styled(decision.heading, "bold"), Styled(f" ({len(waiting)} left)", "dim")]])
        try:
            choice = _ask_and_act(review, decision)
        except LearningsError as error:
            warn(f"error: {error.message}")
            choice = None
        if choice == QUIT:
            return
        if choice not in (None, Choice.EDIT, Choice.DROP_ENTRY):  # what failed, or was edited, is shown again
            passed.add(_identify_decision(decision))
        if choice != SKIP:
            review = review_books([read_book(reviewed.book.workspace) for reviewed in review.workspaces])
    say("\nThat is all.")


def _list_still_to_ask(review: Review, passed: set[Identity], show_all: bool) -> list[Decision]:
    waiting = [decision for decision in review.decisions if _identify_decision(decision) not in passed]
    if show_all:
        return waiting
    pairs_asked = sum(section == DoubtfulPair.section for section, _, _ in passed)
    pairs = [decision for decision in waiting if isinstance(decision, DoubtfulPair)]
    others = [decision for decision in waiting if not isinstance(decision, DoubtfulPair)]
    return [*others, *pairs[: _MOST_PAIRS - pairs_asked]]


def _identify_decision(decision: Decision) -> Identity:
    return decision.section, decision.book.workspace.root, decision.identity


def _ask_and_act(review: Review, decision: Decision) -> str:
    """Returns what the maintainer chose."""
    if any(choice in _GATED for choice in decision.choices):
        choice = _ask_at_the_gate(review, decision)
    else:
        say_all(format_decision(review, decision, "    ", measure_terminal()))
        choice = _ask_for_choice(decision, [*decision.choices, *decision.check_choices, *decision.own_choices])
    if choice in decision.own_choices:
        decision.own_choices[choice]()
    elif choice in HANDLERS:
        HANDLERS[choice](decision)
    return choice


def _ask_at_the_gate(review: Review, decision: Decision) -> str:
    """Show a proposal's diff, and apply or revert it if that is the choice. Returns the choice."""
    choice = ""

    def show_and_ask(shown: Preview) -> bool:
        nonlocal choice
        say_all([*format_preview(shown, measure_terminal()), [Styled(decision.facts, "dim")]])
        choice = _ask_for_choice(decision, decision.choices)
        return choice in _GATED

    reverts, all_agents = Choice.REVERT in decision.choices, Choice.APPLY_TO_ALL in decision.choices
    request = DecideRequest(decision.subject, reverts=reverts, all_agents=all_agents)
    try:
        decided = decide_proposal(decision.book.workspace, request, show_and_ask)
    except LearningsError as error:
        if choice:
            raise
        say_all(
            [
                *format_decision(review, decision, "    ", measure_terminal()),
                [Styled(f"Refused: {error.message}", "red")],
            ]
        )
        return _ask_for_choice(decision, [other for other in decision.choices if other not in _GATED])
    if decided.is_done:
        say(f"{'Reverted' if request.reverts else 'Applied'}. {decided.note}".strip())
    return choice


def _ask_for_choice(decision: Decision, choices: Sequence[str]) -> str:
    """Read the maintainer's choice, showing the evidence as often as they ask for it."""
    offered = [*choices, _VIEW] if decision.entries else choices
    while (choice := read_choice(offered)) == _VIEW:
        say_all(format_evidence(decision.book, decision.entries))
    return choice
