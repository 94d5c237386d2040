"""`review -i`: one decision at a time, one key each."""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import partial

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.gate import refuse_agent_shell
from learnings.base.screen import Styled, columns
from learnings.base.text import printable, wrap
from learnings.cli.common import read_book
from learnings.cli.output import say, say_all, warn
from learnings.logs.entry import Entry
from learnings.parts import full_review, installers
from learnings.promote.decide import Preview, carry_out, preview, reject
from learnings.promote.drift import confirm_rule
from learnings.promote.proposal import DEFAULT_TARGET, find_proposal
from learnings.promote.propose import Request, propose, reword
from learnings.record import relate, resolve
from learnings.record.draft import Draft
from learnings.record.session import change
from learnings.review.items import SECTIONS, Item
from learnings.review.preview import preview_lines
from learnings.review.problems import suggestion
from learnings.review.review import Review
from learnings.review.terminal import item_lines

SNOOZE_DAYS = 14
_MOST_PAIRS = 5
Choices = dict[str, tuple[str, Callable[[], object]]]  # by key: a label, and what it does


def require_maintainer() -> None:
    refuse_agent_shell("learnings review -i")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("usage", "-i needs a terminal; without one, run the commands that `learnings review` prints")


def walk(review: Review, show_all: bool) -> None:
    passed: set[tuple[object, ...]] = set()
    while waiting := [item for item in review.items if _identity(item) not in passed]:
        item = waiting[0]
        if item.section == "possible" and not show_all and sum(each[0] == "possible" for each in passed) >= _MOST_PAIRS:
            break
        say_all([[], [Styled(SECTIONS[item.section][0], "bold"), Styled(f" ({len(waiting)} left)", "dim")]])
        choices = _show(review, item)
        if (key := _key(choices)) == "q":
            return
        try:
            if key != "s":
                choices[key][1]()
                review = full_review([read_book(each.book.workspace) for each in review.workspaces])
        except LearningsError as error:
            warn(f"error: {error.message}")
            review = full_review([read_book(each.book.workspace) for each in review.workspaces])
            continue
        if key != "e":  # an edited proposal is shown again
            passed.add(_identity(item))
    say("\nThat is all.")


def _identity(item: Item) -> tuple[object, ...]:
    return item.section, item.book.workspace.root, item.subject or tuple(entry.ref for entry in item.entries[:2])


def _key(choices: Choices) -> str:
    labels = {**{key: label for key, (label, _) in choices.items()}, "s": "skip", "q": "quit"}
    say_all(
        [Styled(line, "cyan")]
        for line in wrap(", ".join(f"[{k}]{label[k == label[0] :]}" for k, label in labels.items()), columns())
    )
    while True:
        try:
            key = click.getchar().lower()
        except (KeyboardInterrupt, EOFError):
            return "q"
        if key in labels or not key:
            say([Styled(f"> {labels[key or 'q'].strip()}", "dim")])
            return key or "q"


def _typed(question: str, start: str = "") -> str:
    with suppress(ImportError):  # without readline, as on Windows, the line starts empty
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(printable(start)))
    try:
        answer = input(f"{question}: ").strip()
    except (KeyboardInterrupt, EOFError):
        answer = ""
        say()
    if not answer:
        raise LearningsError("cancelled", "nothing was typed, so nothing was changed")
    return answer


def _show(review: Review, item: Item) -> Choices:
    if item.section == "proposal" or item.command[0] == "revert":
        return _show_proposal(review, item)
    say_all(item_lines(review, item, "    ", columns()))
    names = [item.book.name_of(entry) for entry in item.entries]
    trusted = [name for name, entry in zip(names, item.entries, strict=True) if not entry.is_untrusted]
    lead = [item.book.name_of(item.pattern.lead)] if item.pattern else trusted[-1:]

    def act(function: Callable[..., object], named: list[str], *arguments: object) -> Callable[[], object]:
        def plan(draft: Draft) -> object:
            return function(draft, resolve.named_entries(draft.book, named), *arguments)

        return lambda: change(item.book.workspace, plan)

    if item.section == "possible":
        return {"y": (" the same", act(_fold, names)), "n": (" different", act(_separate, names))}
    if item.section == "untrusted":
        return {
            "y": (" true", act(resolve.confirm, names)),
            "n": (" not true", act(resolve.resolve, names, "wont_fix")),
        }
    if item.section == "stale":
        return {"c": ("close them", act(resolve.resolve, names, "resolved"))}
    if item.command == ("baseline",):
        return {"c": ("confirm", lambda: confirm_rule(item.book, item.subject))}
    drafting: Choices = {"d": ("draft a rule", partial(_draft_rule, item, lead))}
    if not item.pattern and item.section != "recurring":
        return item.choices
    return (drafting if item.section not in ("identity", "feature") else {}) | {
        "f": ("fixed", act(resolve.settle, lead, "resolved")),
        "w": ("won't fix", act(resolve.settle, lead, "wont_fix")),
        "z": (f" snooze {SNOOZE_DAYS} days", act(resolve.snooze, lead, date.today() + timedelta(days=SNOOZE_DAYS))),
    }


def _fold(draft: Draft, pair: list[Entry]) -> None:
    relate.fold(draft, pair[0], pair[1:])


def _separate(draft: Draft, pair: list[Entry]) -> None:
    relate.separate(draft, pair[0], pair[-1])


def _draft_rule(item: Item, names: list[str]) -> None:
    """The proposal is the next decision."""
    rule = _typed("Rule", suggestion(item.pattern) if item.pattern else item.summary)
    replaces = item.command[-1] if "--replaces" in item.command else ""
    target = item.command[item.command.index("--target") + 1] if "--target" in item.command else DEFAULT_TARGET
    basis = "" if item.section == "ready" or replaces else "forced"
    request = Request(rule, tuple(names), target, replaces=replaces, basis=basis)
    proposed = change(item.book.workspace, lambda draft: propose(draft, request))
    if not proposed.is_new:
        raise LearningsError("refused", f"{proposed.proposal.id} says this already; reword it")


def _show_proposal(review: Review, item: Item) -> Choices:
    name, workspace, reverts = item.command[1], item.book.workspace, item.command[0] == "revert"

    def do(shown: Preview) -> None:
        say(" ".join(["Reverted." if reverts else "Applied.", carry_out(shown, installers(item.book))]).strip())

    def edit() -> None:
        rule = _typed("Rule", item.summary)
        change(workspace, lambda draft: reword(draft, find_proposal(draft.book, name), rule))

    def turn_down() -> None:
        reason = _typed("Reason")
        change(workspace, lambda draft: reject(draft, name, reason))

    choices: Choices = {}
    try:
        shown = preview(item.book, name, installers(item.book), reverts)
        say_all([*preview_lines(shown, columns()), [Styled(item.facts, "dim")]])
        choices["r" if reverts else "a"] = ("revert" if reverts else "apply", partial(do, shown))
    except LearningsError as error:
        say_all([*item_lines(review, item, "    ", columns()), [Styled(f"Refused: {error.message}", "red")]])
    if not reverts and find_proposal(item.book, name).kind == "rule":
        choices["e"] = ("edit", edit)
    return choices if reverts else choices | {"r": ("reject", turn_down)}
