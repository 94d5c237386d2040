"""The review in one screen."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from learnings.base.screen import Line, Styled, command_lines
from learnings.base.text import printable, shorten, wrap
from learnings.lint.report import counted
from learnings.logs.logbook import Logbook
from learnings.promote.effect import QUIET, RECURRING, TOO_EARLY
from learnings.review.items import SECTIONS, Item, foremost
from learnings.review.review import Review

Locator = Callable[[Logbook], list[str]]  # the words that point a command at a workspace
_INDENT = " " * 4
_FEW = 3
_VERDICTS = {RECURRING: "red", QUIET: "green", TOO_EARLY: "yellow"}


def review_lines(review: Review, show_all: bool, columns: int, locate: Locator) -> Iterator[Line]:
    yield [Styled(shorten(review.title, columns), "bold")]
    shown = review.items if show_all else foremost(review.items)
    for section, numbered in groupby(enumerate(shown, 1), key=lambda pair: pair[1].section):
        yield []
        yield from ([Styled(line, "bold")] for line in wrap(SECTIONS[section][0], columns))
        for number, item in numbered:
            yield from item_lines(review, item, f"{number:>2}. ", columns)
            yield from _command(item.command, locate(item.book), columns)
    yield from _effects(review, show_all, columns)
    yield from _boot_changes(review, show_all, columns, locate)
    yield []
    if not shown:
        yield ["Nothing needs a decision."]
    else:
        yield from _walk_hint(review, columns, locate)
    hidden = Counter(item.section for item in review.items if item not in shown) if not show_all else Counter()
    if hidden:
        more = ", ".join(f"{count:,} {SECTIONS[section][1]}" for section, count in hidden.items())
        yield from _plain(wrap(f"More with --all: {more}.", columns))
    yield from _lint_summary(review, columns, locate)


def _walk_hint(review: Review, columns: int, locate: Locator) -> Iterator[Line]:
    if len(review.workspaces) > 1:
        yield from _plain(wrap("Decide with one key each: add -i to this command", columns))
    elif place := locate(review.workspaces[0].book):
        yield ["Decide with one key each:"]
        yield from _command(["review", "-i"], place, columns)
    else:
        yield from _plain(wrap("Decide with one key each: learnings review -i", columns))


def _plain(lines: list[str]) -> Iterator[Line]:
    return ([line] for line in lines)


def _effects(review: Review, show_all: bool, columns: int) -> Iterator[Line]:
    if not (effects := review.effects):
        return
    tokens = sum(effect.tokens for effect in effects)
    yield []
    yield [Styled("Did it work?", "bold"), Styled(f" These rules cost about {tokens:,} tokens a prompt.", "dim")]
    for effect in effects if show_all else effects[:_FEW]:
        yield [_INDENT, shorten(printable(effect.rule), columns - len(_INDENT))]
        facts = f": {effect.before} before, {effect.after} since; {effect.tokens} tokens"
        facts += "; applied elsewhere" * bool(effect.placed and not effect.placed.has_receipt)
        first, *rest = wrap(effect.verdict + facts, columns - len(_INDENT))
        yield [_INDENT, Styled(effect.verdict, _VERDICTS[effect.verdict]), Styled(first[len(effect.verdict) :], "dim")]
        yield from _indented(rest, "dim")
    if len(effects) > _FEW and not show_all:
        yield [_INDENT, f"… and {len(effects) - _FEW} more with --all"]


def _boot_changes(review: Review, show_all: bool, columns: int, locate: Locator) -> Iterator[Line]:
    for each in review.workspaces:
        for name, diff in each.boot_changes.items():
            lines = [line for line in diff.splitlines()[2:] if not line.startswith("@@")]
            yield []
            yield [Styled(f"{name} changed", "bold")]
            for line in lines if show_all else lines[: 2 * _FEW]:
                shown = line if show_all else shorten(printable(line), columns - len(_INDENT))
                yield [_INDENT, Styled(shown, "green" if line.startswith("+") else "red")]
            if len(lines) > 2 * _FEW and not show_all:
                yield [_INDENT, f"… and {len(lines) - 2 * _FEW} more lines with --all"]
        if each.boot_changes:
            yield from _command(["baseline"], locate(each.book), columns)


def item_lines(review: Review, item: Item, label: str, columns: int) -> Iterator[Line]:
    room = columns - max(len(label), len(_INDENT))
    for index, line in enumerate(wrap(printable(item.summary), room, 2)):
        yield [_INDENT if index else label, line]
    where = f"{review.names[item.book]}: " if len(review.workspaces) > 1 and item.section != "shared" else ""
    yield from _indented(wrap(printable(where + item.facts), room, 2), "dim")
    for note in item.notes:
        yield from _indented(wrap(printable(note), room), "yellow")
    if item.quote:
        yield [_INDENT, Styled(shorten(printable(item.quote), room), "dim")]


def _command(words: Sequence[str], place: list[str], columns: int) -> Iterator[Line]:
    return _indented(command_lines(["learnings", *words, *place], columns - len(_INDENT)), "cyan")


def _indented(lines: list[str], style: str) -> Iterator[Line]:
    return ((_INDENT, Styled(line, style)) for line in lines)


def _lint_summary(review: Review, columns: int, locate: Locator) -> Iterator[Line]:
    findings = review.findings
    worst = next((severity for severity in ("error", "warning") if any(f.severity == severity for f in findings)), "")
    rules = [rule for rule, _ in Counter(found.rule for found in findings if found.severity == worst).most_common()]
    text = f"Lint: {counted(findings)}" + ("; chiefly " * bool(worst))
    text += ", ".join(rules[:3]) + (", …" if len(rules) > 3 else ".")
    yield from ([Styled(line, "red") if worst == "error" else line] for line in wrap(text, columns))
    for each in [each for each in review.workspaces if any(found.severity == worst for found in each.findings)][:2]:
        yield from _command(["lint"], locate(each.book), columns)
