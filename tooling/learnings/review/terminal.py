"""The review in one screen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from learnings.base.screen import Line, Styled, add_place, wrap_command
from learnings.base.text import make_printable, shorten_text, wrap_text
from learnings.lint.report import summarise_findings
from learnings.promote.effect import QUIET, RECURRING, TOO_EARLY
from learnings.review.decisions import Decision, Locator, choose_first_screen
from learnings.review.evidence import format_entry_lines
from learnings.review.review import Review
from learnings.review.shared_problems import SharedProblem

_INDENT = " " * 4
_MOST_EFFECTS = 3
_MOST_DIFF_LINES = 6
_MOST_ENTRIES = 8
_VERDICT_COLOURS = {RECURRING: "red", QUIET: "green", TOO_EARLY: "yellow"}


def format_review(review: Review, show_all: bool, columns: int, locate: Locator) -> Iterator[Line]:
    yield [Styled(shorten_text(review.title, columns), "bold")]
    shown = review.decisions if show_all else choose_first_screen(review.decisions)
    for heading, numbered in groupby(enumerate(shown, 1), key=lambda pair: pair[1].heading):
        yield []
        yield from ([Styled(line, "bold")] for line in wrap_text(heading, columns))
        for number, decision in numbered:
            if decision.draft in decision.command:  # the command shows the draft, so it is not quoted as well
                decision = replace(decision, quote="")
            decision = replace(decision, facts=add_place(decision.facts, locate(decision.book)))
            yield from format_decision(review, decision, f"{number:>2}. ", columns, show_all)
            yield from _format_command(decision.command, locate(decision.book), columns)
            if decision.check_command:
                yield [_INDENT, "Or add a check:"]
                yield from _format_command(decision.check_command, locate(decision.book), columns)
    yield from _format_effects(review, show_all, columns)
    yield from _format_boot_changes(review, show_all, columns, locate)
    yield []
    if not shown:
        yield ["Nothing needs a decision."]
    else:
        yield from _format_walk_hint(review, columns, locate)
    if not show_all:
        yield from _format_hidden_counts(review, shown, columns)
    yield from _format_lint_summary(review, columns, locate)


def _format_hidden_counts(review: Review, shown: list[Decision], columns: int) -> Iterator[Line]:
    hidden = Counter(decision.count_name for decision in review.decisions if decision not in shown)
    if hidden:
        more = ", ".join(f"{count:,} {name}" for name, count in hidden.items())
        yield from _wrap_plain(f"More with --all: {more}.", columns)


def _format_walk_hint(review: Review, columns: int, locate: Locator) -> Iterator[Line]:
    if len(review.workspaces) > 1:
        yield from _wrap_plain("Decide with one key each: add -i to this command", columns)
    elif place := locate(review.workspaces[0].book):
        yield ["Decide with one key each:"]
        yield from _format_command(["review", "-i"], place, columns)
    else:
        yield from _wrap_plain("Decide with one key each: learnings review -i", columns)


def _wrap_plain(text: str, columns: int) -> Iterator[Line]:
    return ([line] for line in wrap_text(text, columns))


def _format_effects(review: Review, show_all: bool, columns: int) -> Iterator[Line]:
    effects = review.effects
    if not effects:
        return
    tokens = sum(effect.tokens for effect in effects)
    yield []
    yield [Styled("Did it work?", "bold"), Styled(f" These rules cost about {tokens:,} tokens a prompt.", "dim")]
    for effect in effects if show_all else effects[:_MOST_EFFECTS]:
        yield [_INDENT, shorten_text(make_printable(effect.rule), columns - len(_INDENT))]
        facts = f": {effect.before} before, {effect.after} since; {effect.tokens} tokens"
        if effect.placed and not effect.placed.has_receipt:
            facts += "; applied elsewhere"
        first, *rest = wrap_text(effect.outcome + facts, columns - len(_INDENT))
        yield [
            _INDENT,
            Styled(first[: len(effect.outcome)], _VERDICT_COLOURS[effect.verdict]),
            Styled(first[len(effect.outcome) :], "dim"),
        ]
        yield from _indent_lines(rest, "dim")
    if len(effects) > _MOST_EFFECTS and not show_all:
        yield [_INDENT, f"… and {len(effects) - _MOST_EFFECTS} more with --all"]


def _format_boot_changes(review: Review, show_all: bool, columns: int, locate: Locator) -> Iterator[Line]:
    for workspace in review.workspaces:
        for name, diff in workspace.boot_changes.items():
            lines = [line for line in diff.splitlines()[2:] if not line.startswith("@@")]
            yield []
            yield [Styled(f"{name} changed", "bold")]
            for line in lines if show_all else lines[:_MOST_DIFF_LINES]:
                shown = line if show_all else shorten_text(make_printable(line), columns - len(_INDENT))
                yield [_INDENT, Styled(shown, "green" if line.startswith("+") else "red")]
            if len(lines) > _MOST_DIFF_LINES and not show_all:
                yield [_INDENT, f"… and {len(lines) - _MOST_DIFF_LINES} more lines with --all"]
        if workspace.boot_changes:
            yield from _format_command(["baseline"], locate(workspace.book), columns)


def format_decision(
    review: Review, decision: Decision, label: str, columns: int, show_all: bool = True
) -> Iterator[Line]:
    room = columns - max(len(label), len(_INDENT))
    for index, line in enumerate(wrap_text(make_printable(decision.summary), room, 2)):
        yield [_INDENT if index else label, line]
    facts = decision.facts
    if len(review.workspaces) > 1 and not isinstance(decision, SharedProblem):
        facts = f"{review.names[decision.book]}: {facts}"
    yield from _indent_lines(wrap_text(make_printable(facts), room, 3), "dim")
    if decision.theme:
        lines = format_entry_lines(decision.entries, room, most=None if show_all else _MOST_ENTRIES)
        yield from ([_INDENT, *line] for line in lines)
        yield from _indent_lines(
            wrap_text(make_printable("They share: " + ", ".join(decision.theme.shared_words)), room), "dim"
        )
    if decision.check_lines:
        yield from _indent_lines(wrap_text(make_printable(f"Check: {'; '.join(decision.check_lines)}"), room), "dim")
    for note in decision.notes:
        yield from _indent_lines(wrap_text(make_printable(note), room), "yellow")
    if decision.quote:
        yield from _indent_lines(wrap_text(make_printable(decision.quote), room, None if decision.draft else 1), "dim")


def _format_command(words: Sequence[str], place: list[str], columns: int) -> Iterator[Line]:
    return _indent_lines(wrap_command(["learnings", *words, *place], columns - len(_INDENT)), "cyan")


def _indent_lines(lines: list[str], style: str) -> Iterator[Line]:
    return ((_INDENT, Styled(line, style)) for line in lines)


def _format_lint_summary(review: Review, columns: int, locate: Locator) -> Iterator[Line]:
    """Count the findings, name the rules with the worst, and give the command for the first two workspaces."""
    findings = review.findings
    severities = {found.severity for found in findings}
    worst = next((severity for severity in ("error", "warning") if severity in severities), None)
    text = f"Lint: {summarise_findings(findings)}"
    counts = Counter(found.rule for found in findings if found.severity == worst)
    if counts:
        text += "; chiefly " + ", ".join(rule for rule, _ in counts.most_common(3))
    text += ", …" if len(counts) > 3 else "."
    for line in wrap_text(text, columns):
        yield [Styled(line, "red") if worst == "error" else line]
    affected = [
        workspace for workspace in review.workspaces if any(found.severity == worst for found in workspace.findings)
    ]
    for workspace in affected[:2]:
        yield from _format_command(["lint"], locate(workspace.book), columns)
