from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

import click

from learnings.actions.rules import find_remedies, list_rules
from learnings.base.screen import Line, Styled, measure_terminal, shell_command, wrap_command
from learnings.base.text import format_count, make_printable, measure_width, shorten_text, wrap_text
from learnings.cli.common import locate, subcommand, warn_of_skipped
from learnings.cli.output import emit_json, say_all
from learnings.promote.checks import describe_firings
from learnings.review.audit import FLAGS, AuditedRule
from learnings.review.remedies import Remedy

_HEADINGS = {
    "ignored": "Ignored: reword it, or add a check",
    "contradicted": "Contradicted: keep one",
    "stranded": "Stranded: the agent never sees it",
    "missing": "Missing: propose it again",
    "duplicate": "Duplicate: keep one",
    "stock": "Stock: remove the template's placeholder",
}
_SCREEN = 24  # lines
_INDENT = " " * 4


@subcommand("rules")
@click.option("--all", "show_all", is_flag=True, help="Every flag, and every rule with its cost and verdict.")
def command(folder: Path | None, as_json: bool, show_all: bool) -> int:
    """See which rules are ignored, repeated or never loaded.

    It reads the boot files, the logs and git's history, and changes nothing. Each remedy that it prints is a proposal.
    """
    book, rules = list_rules(folder)
    remedies = find_remedies(book, rules)
    place = locate(book)
    warn_of_skipped(book)
    if as_json:
        emit_json({"rules": _rules_as_json(rules, remedies, place)})
    elif not rules:
        say_all([f"No rules were found in the boot files of {book.workspace.root}."])
    else:
        head = _wrap(_summarise_rules(book.workspace.host.name, rules), "bold")
        foot = [[], *_wrap(_summarise_flags(rules, show_all))]
        shown = remedies if show_all else _fit_screen(remedies, place, _SCREEN - len(head) - len(foot))
        say_all([*head, *_format_remedies(shown, place), *(_format_files(rules) if show_all else ()), *foot])
    return 1 if book.skipped else 0


def _rules_as_json(rules: Sequence[AuditedRule], remedies: Sequence[Remedy], place: list[str]) -> list[dict[str, Any]]:
    offered: dict[AuditedRule, list[dict[str, Any]]] = {rule: [] for rule in rules}
    for remedy in remedies:
        words = shell_command([*remedy.command, *place]) if remedy.command else None
        offered[remedy.rule].append({"flag": remedy.flag, "command": words, "advice": remedy.advice or None})
    checks = {each.rule: shell_command([*each.check_command, *place]) for each in remedies if each.check_command}
    return [{**rule.as_json(), "remedies": offered[rule], "check_command": checks.get(rule)} for rule in rules]


def _summarise_rules(host: str, rules: Sequence[AuditedRule]) -> str:
    written = [rule for rule in rules if rule.line]
    loaded = [rule for rule in written if rule.loaded]
    tokens = sum(rule.tokens for rule in loaded)
    return f"{format_count(len(written), 'rule')}; {host} loads {len(loaded):,}, for about {tokens:,} tokens a prompt."


def _summarise_flags(rules: Sequence[AuditedRule], show_all: bool) -> str:
    counts = Counter(flag for rule in rules for flag in rule.flags)
    listed = ", ".join(f"{counts[flag]:,} {flag}" for flag in FLAGS if counts[flag])
    sentences = [f"In all: {listed}." if listed else "No rule needs attention."]
    if not any(rule.since for rule in rules):
        sentences.append("Git dates none of the rules, so none can be called ignored.")
    if not show_all:
        sentences.append("See every rule with --all.")
    return " ".join(sentences)


def _fit_screen(remedies: Sequence[Remedy], place: list[str], room: int) -> list[Remedy]:
    """The first of each flag, then the second of each, while they fit."""
    by_flag = [_pick_examples(list(group)) for _, group in groupby(remedies, key=lambda remedy: remedy.flag)]
    chosen: list[Remedy] = []
    for remedy in (remedy for turn in zip_longest(*by_flag) for remedy in turn if remedy):
        more = sorted([*chosen, remedy], key=lambda each: FLAGS.index(each.flag))
        if chosen and len(list(_format_remedies(more, place))) > room:
            break
        chosen = more
    return chosen


def _pick_examples(remedies: list[Remedy]) -> list[Remedy]:
    """Of a file's stranded rules or placeholders, one speaks for all."""
    if remedies[0].flag not in ("stranded", "stock"):
        return remedies
    by_file: dict[str, list[Remedy]] = {}
    for remedy in remedies:
        by_file.setdefault(remedy.rule.file, []).append(remedy)
    return [
        first._replace(reason=f"{first.reason} ({len(rest):,} more there)") if rest else first
        for first, *rest in by_file.values()
    ]


def _format_remedies(remedies: Sequence[Remedy], place: list[str]) -> Iterator[Line]:
    for flag, group in groupby(remedies, key=lambda remedy: remedy.flag):
        yield []
        yield [Styled(_HEADINGS[flag], "bold")]
        for remedy in group:
            yield _format_rule(remedy.rule.place, remedy.rule.text)
            yield from _format_reason(remedy)
            yield from _wrap(remedy.advice, "yellow", _INDENT)
            for words in filter(None, (remedy.command, remedy.check_command)):
                lines = wrap_command(["learnings", *words, *place], measure_terminal() - len(_INDENT))
                for line in lines:
                    yield [_INDENT, Styled(line, "cyan")]


def _format_reason(remedy: Remedy) -> Iterator[Line]:
    if remedy.flag in ("duplicate", "contradicted") and remedy.other:
        yield _format_rule(remedy.other.place, remedy.other.text)
    else:
        yield from _wrap(remedy.reason, "dim", _INDENT)
    if remedy.flag == "ignored" and remedy.rule.entries:
        yield from _wrap(f"“{remedy.rule.entries[-1].headline}”", "dim", _INDENT, 1)


def _format_files(rules: Sequence[AuditedRule]) -> Iterator[Line]:
    for file, group in groupby((rule for rule in rules if rule.line), key=lambda rule: rule.file):
        yield []
        yield [Styled(file, "bold")]
        for rule in group:
            loading = {True: "loaded", False: "not loaded", None: "not known to be loaded"}[rule.loaded]
            dating = f"since {rule.since}" if rule.since else "undated"
            outcome = ", ".join([*describe_firings(rule.firings), rule.verdict or ""])
            facts = [loading, format_count(rule.tokens, "token"), dating, outcome, *rule.flags]
            yield _format_rule(str(rule.line), rule.text)
            yield from _wrap("; ".join(filter(None, facts)), "dim", _INDENT)


def _format_rule(place: str, text: str) -> Line:
    room = max(measure_terminal() - measure_width(place) - 4, 10)
    return ["  ", Styled(place, "cyan"), "  ", shorten_text(make_printable(text), room)]


def _wrap(text: str, style: str = "", indent: str = "", most_lines: int | None = None) -> list[Line]:
    lines = wrap_text(make_printable(text), measure_terminal() - len(indent), most_lines)
    return [[indent, Styled(line, style) if style else line] for line in lines]
