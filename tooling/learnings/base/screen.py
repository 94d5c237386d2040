"""Lines for a terminal. Style is kept apart from text, so that log text can never become an escape code."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from learnings.base.text import printable, width

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36, "mark": "1;33"}


class Styled(NamedTuple):
    text: str
    style: str


Line = Sequence[str | Styled]


def columns() -> int:
    configured = os.environ.get("COLUMNS", "")
    try:
        found = int(configured) if configured.isdecimal() else os.get_terminal_size(sys.stdout.fileno()).columns
    except (OSError, ValueError):
        found = 0
    return max(40, min(found or 80, 110))


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def rendered(line: Line | str, colour: bool = False) -> str:
    parts = []
    for part in [line] if isinstance(line, str) else line:
        text = printable(part if isinstance(part, str) else part.text)
        parts.append(f"\x1b[{_CODES[part.style]}m{text}\x1b[0m" if colour and isinstance(part, Styled) else text)
    return "".join(parts)


def quoted(word: str) -> str:
    """One word of a command for this system's shell."""
    if re.fullmatch(r"[\w <>…./-]*[ <>…][\w <>…./-]*", word):
        return f'"{word}"'
    if os.name == "nt":
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else "'" + word.replace("'", "''") + "'"
    return shlex.quote(word)


def command_lines(words: Iterable[str], most: int) -> list[str]:
    """A command that can be pasted, continued on further lines where it is too wide."""
    lines = [""]
    for word in _with_values([quoted(word) for word in words]):
        if lines[-1] and width(f"{lines[-1]} {word}") > most - 2 and os.name != "nt":
            lines[-1:] = [lines[-1] + " \\", "  " + word]
        else:
            lines[-1] = f"{lines[-1]} {word}" if lines[-1] else word
    return lines


def _with_values(words: list[str]) -> list[str]:
    """Join each option to the value after it."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"-[\w-]+", joined[-1]) and not word.startswith("-"):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined
