"""The logs for a model to read: one line a pattern, in pages that fit a tool's output."""

import re
from collections.abc import Collection
from datetime import date

from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace, make_printable, measure_width, shorten_text
from learnings.hosts.tokens import TOOL_OUTPUT_LIMIT, estimate_tokens
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PROMOTED
from learnings.promote.evidence import recount_evidence
from learnings.promote.proposal import list_proposals
from learnings.recall.counting import is_put_away
from learnings.recall.patterns import Pattern, Patterns, find_patterns
from learnings.review.problems import find_decided

POINT_TOKENS = 37  # by our estimate, which runs high; with its ID and days, a line comes to about 45 real ones
_AFTER_PROPOSAL = {"pending": "proposed", "rejected": "rule rejected", "reverted": "rule reverted"}
_LEAST_FOR_A_CAUSE = 8  # tokens
_FOOTER_ROOM = 500


def write_outline(book: Logbook, chosen: Collection[Entry]) -> list[str]:
    """The pages, with the patterns that hold any chosen entry. Those seen most often come first, then the newest."""
    patterns = find_patterns(book)
    chosen = set(chosen)
    marks = _mark_proposed(book, patterns)
    shown = [pattern for pattern in patterns.all if not chosen.isdisjoint(pattern.entries)]
    shown.sort(key=lambda pattern: (pattern.tally.occurrences, pattern.tally.last or date.min), reverse=True)
    return _split_into_pages([_format_line(book, pattern, marks.get(pattern)) for pattern in shown])


def _mark_proposed(book: Logbook, patterns: Patterns) -> dict[Pattern, str]:
    """A rejection stays in view when its problem returns, or the model would propose that rule again."""
    marks = {}
    for proposal in list_proposals(book, "rejected", "reverted"):
        for entry in recount_evidence(book, patterns, proposal.entry.evidence).cited:
            if _describe_status(pattern := patterns.of[entry]) != "promoted":
                marks[pattern] = f"{_AFTER_PROPOSAL[str(proposal.status)]}, seen since"
    decided = find_decided(book, patterns)
    return marks | {pattern: _AFTER_PROPOSAL.get(status, "") for pattern, status in decided.items()}


def _format_line(book: Logbook, pattern: Pattern, mark: str | None) -> str:
    """Such as "ERR-20260302-K7Q 2026-03-02..2026-03-09 3x pending: The digest had dead links"."""
    lead = pattern.lead
    head = f"{book.name_of(lead)} {_describe_days(pattern)} {pattern.tally.occurrences}x "
    head += mark or _describe_status(pattern)
    if untrusted := sum(entry.is_untrusted for entry in pattern.entries):
        head += " [untrusted]" if lead.is_untrusted else f" [+{untrusted} untrusted]"
    point = _shorten_to_tokens(_strip_markdown(lead.headline))
    cause = _find_cause(pattern)
    if cause and cause not in point and estimate_tokens(point) <= POINT_TOKENS - _LEAST_FOR_A_CAUSE:
        point = _shorten_to_tokens(f"{point} Cause: {cause}", POINT_TOKENS + _LEAST_FOR_A_CAUSE)
    return f"{head}: {point}"


def _find_cause(pattern: Pattern) -> str:
    """The lead entry's cause, or else the first that an equally trusted entry gives. Empty if there is none."""
    lead = pattern.lead
    for entry in (lead, *pattern.entries):
        if entry.is_untrusted == lead.is_untrusted and (cause := entry.part("cause")):
            return _strip_markdown(redact(cause[:1000]))
    return ""


def _describe_days(pattern: Pattern) -> str:
    days = pattern.tally.dates or sorted(entry.logged.day for entry in pattern.entries if entry.logged)
    if not days:
        return "undated"
    return str(days[0]) if days[0] == days[-1] else f"{days[0]}..{days[-1]}"


def _describe_status(pattern: Pattern) -> str:
    trusted = [entry for entry in pattern.entries if not entry.is_untrusted] or pattern.entries
    statuses = {entry.status for entry in trusted}
    if "wont_fix" in statuses:
        return "wont_fix"
    if statuses.intersection(PROMOTED):
        return "promoted"
    if is_put_away(trusted):
        return "settled"
    return next((entry.status or "pending" for entry in trusted if entry.is_open), pattern.lead.status or "pending")


def _strip_markdown(text: str) -> str:
    """Without the Markdown marks, each of which costs a token."""
    return collapse_whitespace(make_printable(re.sub(r"\*\*|`|^(?:[-*] |1\. )", "", text)))


def _shorten_to_tokens(text: str, tokens: int = POINT_TOKENS) -> str:
    """Shorten the text to about this many tokens. The estimate runs highest for Chinese, so it gets half more."""
    is_chinese = measure_width(text) > 1.3 * len(text)
    if is_chinese:
        tokens = tokens * 3 // 2
    columns = min(measure_width(text), 5 * tokens)
    while (excess := estimate_tokens(shorten_text(text, columns)) - tokens) > 0:
        columns -= 1 + excess // 3
    return shorten_text(text, columns)


def _split_into_pages(lines: list[str]) -> list[str]:
    """Measured in bytes, since a host may count a Chinese character as several."""
    pages: list[list[str]] = [[]]
    room = TOOL_OUTPUT_LIMIT - _FOOTER_ROOM
    for line in lines:
        size = len(line.encode()) + 2  # in JSON, a line end takes two
        if size > room:
            pages.append([])
            room = TOOL_OUTPUT_LIMIT - _FOOTER_ROOM
        pages[-1].append(line)
        room -= size
    return ["\n".join(page) for page in pages]
