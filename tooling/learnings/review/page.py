"""The review as one HTML page, which loads nothing from anywhere else."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import mistune
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from learnings.base.errors import LearningsError
from learnings.base.screen import shell_command
from learnings.base.secrets import redact
from learnings.base.text import make_printable
from learnings.lint.report import summarise_findings
from learnings.logs.entry import Entry
from learnings.promote.decide import preview_decision
from learnings.promote.effect import Effect
from learnings.promote.plan import FindInstaller
from learnings.promote.targets import compute_boot_limits, measure_boot_files
from learnings.review.decisions import Decision, Locator
from learnings.review.review import Review, WorkspaceReview
from learnings.review.rules import WaitingProposal

_FOLDER = Path(__file__).parent / "page_files"
_LONGEST_LINE = 1000
_LONGEST_ENTRY = 8000
_MOST_ENTRIES = 8
_MOST_OF_A_SECTION = 40


class Mark(NamedTuple):
    percent: float
    label: str
    size: int = 1
    is_after: bool = False


class Timeline(NamedTuple):
    sightings: list[Mark]
    rule: Mark | None
    first: date
    last: date


class Card(NamedTuple):
    decision: Decision
    notes: Sequence[str]
    diff: str = ""
    cost: str = ""


class _TextOnly(mistune.HTMLRenderer):
    """A log's links and images stay text: an image would be fetched, and a link could pass for ours."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text if text == escape(url) else f"{text} ({escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text, url)

    def heading(self, text: str, level: int, **attributes: Any) -> str:
        return f"<h4>{text}</h4>"


_markdown = mistune.Markdown(_TextOnly(escape=True), inline=mistune.InlineParser(hard_wrap=True))


def render_page(review: Review, find_installer: FindInstaller, locate: Locator) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: make_printable(value) if type(value) is str else value,
    )
    script, style = ((_FOLDER / name).read_text(encoding="utf-8") for name in ("filter.js", "style.css"))
    return environment.get_template("page.html").render(
        review=review,
        today=date.today(),
        sections=list(_make_sections(review, find_installer)),
        budgets=list(_measure_budgets(review)),
        lint=summarise_findings(review.findings),
        timeline=_make_timeline,
        evidence=_render_evidence,
        command=lambda book, words: shell_command([*words, *locate(book)]),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(style),
    )


def _make_sections(review: Review, find_installer: FindInstaller) -> Iterator[tuple[str, list[Card], int]]:
    """Yield each section's heading, its cards, and how many decisions were left out."""
    for heading, group in groupby(review.decisions, key=lambda decision: decision.heading):
        decisions = list(group)
        cards = [_make_card(review, decision, find_installer) for decision in decisions[:_MOST_OF_A_SECTION]]
        yield heading, cards, len(decisions) - len(cards)


def _make_card(review: Review, decision: Decision, find_installer: FindInstaller) -> Card:
    if not isinstance(decision, WaitingProposal):
        return Card(decision, decision.notes)
    patterns = next(workspace.patterns for workspace in review.workspaces if workspace.book is decision.book)
    try:
        shown = preview_decision(decision.book, decision.subject, find_installer, patterns=patterns)
    except LearningsError as error:
        return Card(decision, [*decision.notes, f"It cannot be applied: {redact(error.message)}"])
    return Card(decision, shown.warnings, shown.plan.diff, str(shown.plan.cost or ""))


def _measure_budgets(review: Review) -> Iterator[tuple[WorkspaceReview, str, int, int]]:
    """Yield each boot file's workspace, name, length and limit."""
    for reviewed in review.workspaces:
        workspace = reviewed.book.workspace
        lengths = {} if workspace.is_bare else measure_boot_files(workspace)
        limits = compute_boot_limits(workspace) if lengths else {}
        for name, length in lengths.items():
            yield reviewed, name, length, limits[name]


def _make_timeline(entries: Sequence[Entry], effect: Effect | None = None) -> Timeline | None:
    """From the first sighting to the last, or for a rule to today, so that its silence shows."""
    times = [when for entry in entries for when in entry.times]
    days = Counter(when.day for when in times)
    days_needed = 1 if effect else 2
    if len(days) < days_needed:
        return None
    ends = list(days)
    if effect:
        ends += [effect.since.day, date.today()]
    first, last = min(ends), max(ends)
    after = {when.day for when in times if effect and when.follows(effect.since)}

    def percent(day: date) -> float:
        return round(100 * (day - first).days / (last - first).days, 2) if last > first else 50

    marks = [Mark(percent(day), f"{day}: {count}", min(count, 4), day in after) for day, count in sorted(days.items())]
    rule = Mark(percent(effect.since.day), f"rule, {effect.since.day}") if effect else None
    return Timeline(marks, rule, first, last)


def _render_evidence(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Markup]]:
    """Yield the last few entries, each with its text as HTML."""
    for entry in entries[-_MOST_ENTRIES:]:
        text = make_printable(redact(entry.text))[:_LONGEST_ENTRY].rstrip().removesuffix("---")
        lines = [line[:_LONGEST_LINE] for line in text.split("\n")]
        yield entry, Markup(_markdown("\n".join(lines)))
