"""The review as one page that asks for nothing from outside."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import mistune
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from learnings.base.errors import LearningsError
from learnings.base.screen import quoted
from learnings.base.secrets import redact
from learnings.base.text import printable
from learnings.lint.report import counted
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.decide import preview
from learnings.promote.effect import Effect
from learnings.promote.plan import Installers
from learnings.promote.targets import boot_lengths, boot_limits
from learnings.review.items import SECTIONS, Item
from learnings.review.review import Review, WorkspaceReview

_FOLDER = Path(__file__).parent / "page_files"
_LONGEST_LINE, _LONGEST_ENTRY, _MOST_ENTRIES, _MOST_OF_A_SECTION = 1000, 8000, 8, 40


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
    item: Item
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


def page(review: Review, installers: Installers) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    script, style = ((_FOLDER / name).read_text(encoding="utf-8") for name in ("filter.js", "style.css"))
    return environment.get_template("page.html").render(
        review=review,
        today=date.today(),
        sections=list(_sections(review, installers)),
        budgets=[(each, name, *figures) for each in review.workspaces for name, figures in _budget(each).items()],
        lint=counted(review.findings),
        timeline=_timeline,
        evidence=_evidence,
        command=partial(_command, review),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(style),
    )


def _sections(review: Review, installers: Installers) -> Iterator[tuple[str, list[Card], int]]:
    for section, (heading, _) in SECTIONS.items():
        if items := [item for item in review.items if item.section == section]:
            shown = [_card(review, item, installers) for item in items[:_MOST_OF_A_SECTION]]
            yield heading, shown, len(items) - len(shown)


def _card(review: Review, item: Item, installers: Installers) -> Card:
    if item.section != "proposal":
        return Card(item, item.notes)
    patterns = next(each.patterns for each in review.workspaces if each.book is item.book)
    try:
        shown = preview(item.book, item.command[1], installers, patterns=patterns)
    except LearningsError as error:
        return Card(item, [*item.notes, f"It cannot be applied: {redact(error.message)}"])
    return Card(item, shown.warnings, shown.plan.diff, str(shown.plan.cost or ""))


def _command(review: Review, book: Logbook, words: Sequence[str]) -> str:
    place = ["-w", str(book.workspace.root)] * (len(review.workspaces) > 1)
    return " ".join(map(quoted, ["learnings", *words, *place]))


def _budget(review: WorkspaceReview) -> dict[str, tuple[int, int]]:
    workspace = review.book.workspace
    lengths = {} if workspace.is_bare else boot_lengths(workspace)
    limits = boot_limits(workspace) if lengths else {}
    return {name: (length, limits[name]) for name, length in lengths.items()}


def _timeline(entries: Sequence[Entry], effect: Effect | None = None) -> Timeline | None:
    """From the first sighting to the last, or for a rule to today, so that its silence shows."""
    times = [when for entry in entries for when in entry.times]
    days = Counter(when.day for when in times)
    if len(days) + bool(effect) < 2:
        return None
    ends = [*days, *([effect.since.day, date.today()] if effect else [])]
    first, last = min(ends), max(ends)
    after = {when.day for when in times if effect and when.follows(effect.since)}

    def percent(day: date) -> float:
        return round(100 * (day - first).days / (last - first).days, 2) if last > first else 50

    marks = [Mark(percent(day), f"{day}: {count}", min(count, 4), day in after) for day, count in sorted(days.items())]
    rule = Mark(percent(effect.since.day), f"rule, {effect.since.day}") if effect else None
    return Timeline(marks, rule, first, last)


def _evidence(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Markup]]:
    for entry in entries[-_MOST_ENTRIES:]:
        lines = printable(redact(entry.text))[:_LONGEST_ENTRY].rstrip().removesuffix("---").split("\n")
        yield entry, Markup(_markdown("\n".join(line[:_LONGEST_LINE] for line in lines)))
