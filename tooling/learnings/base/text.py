"""Make untrusted text safe to show, and fit it to a terminal's columns."""

import re
import unicodedata

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NEVER_FIRST = "，。、；：！？）」』】》”"


def printable(text: str) -> str:
    """Drop escape sequences, and show other control and direction-changing characters as U+FFFD."""
    return _CONTROL.sub("\ufffd", without_escapes(text))


def without_escapes(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def plural(number: int, noun: str, nouns: str = "") -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def entries_phrase(number: int) -> str:
    return plural(number, "entry", "entries")


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def _fitting(text: str, columns: int) -> int:
    """Count the leading characters that fit."""
    for index, char in enumerate(text):
        columns -= _cells(char)
        if columns < 0:
            return index
    return len(text)


def shorten(text: str, columns: int) -> str:
    text = one_line(text)
    if _fitting(text, columns) == len(text):
        return text
    return text[: _fitting(text, columns - 1)].rstrip() + "…"


def wrap(text: str, columns: int, most_lines: int | None = None) -> list[str]:
    """Break at spaces and beside wide characters: Chinese has no spaces, which defeats textwrap and rich."""
    lines: list[str] = []
    rest = one_line(text)
    while (limit := max(_fitting(rest, columns), 1)) < len(rest):
        if len(lines) + 1 == most_lines:
            return [*lines, shorten(rest, columns)]
        cut = next((index for index in range(limit, 0, -1) if _may_break(rest, index)), limit)
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return [*lines, rest] if rest else lines


def _may_break(text: str, index: int) -> bool:
    before, after = text[index - 1], text[index]
    return after not in _NEVER_FIRST and (after == " " or _cells(before) == 2 or _cells(after) == 2)
