"""Make untrusted text safe to show, and fit it to a terminal's columns."""

import re
import unicodedata

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NEVER_FIRST = "，。、；：！？）」』】》”"  # no line starts with these


def make_printable(text: str) -> str:
    """Drop escape sequences, and show other control and direction-changing characters as U+FFFD."""
    return _CONTROL.sub("\ufffd", strip_escapes(text))


def strip_escapes(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def format_count(number: int, noun: str, nouns: str = "") -> str:
    """The number with its noun, as in "1 file" or "1,200 files". `nouns` is an irregular plural."""
    if number != 1:
        noun = nouns or noun + "s"
    return f"{number:,} {noun}"


def format_entry_count(number: int) -> str:
    return format_count(number, "entry", "entries")


def mark_dry_run(outcome: str, dry_run: bool) -> str:
    return f"Dry run: {outcome}" if dry_run else outcome


def measure_width(text: str) -> int:
    """The terminal columns that the text takes. A Chinese character takes two."""
    return len(text) if text.isascii() else sum(map(_measure_char, text))


def _measure_char(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def _count_fitting(text: str, columns: int) -> int:
    """Count the leading characters that fit."""
    for index, char in enumerate(text):
        columns -= _measure_char(char)
        if columns < 0:
            return index
    return len(text)


def shorten_text(text: str, columns: int) -> str:
    text = collapse_whitespace(text)
    if _count_fitting(text, columns) == len(text):
        return text
    return text[: _count_fitting(text, columns - 1)].rstrip() + "…"


def wrap_text(text: str, columns: int, most_lines: int | None = None) -> list[str]:
    """Break at spaces and beside wide characters: Chinese has no spaces, which defeats textwrap."""
    lines: list[str] = []
    rest = collapse_whitespace(text)
    while rest:
        limit = max(_count_fitting(rest, columns), 1)
        if limit >= len(rest):
            return [*lines, rest]
        if len(lines) + 1 == most_lines:
            return [*lines, shorten_text(rest, columns)]
        cut = next((index for index in range(limit, 0, -1) if _is_break_point(rest, index)), limit)
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return lines


def _is_break_point(text: str, index: int) -> bool:
    before, after = text[index - 1], text[index]
    return after not in _NEVER_FIRST and (after == " " or _measure_char(before) == 2 or _measure_char(after) == 2)


def choose_fence(text: str, least: int = 3) -> str:
    """A run of backticks that nothing in the text can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, least)
