"""Lines for a terminal. Style is kept apart from text, so that log text can never become an escape code."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from learnings.base.text import make_printable, measure_width, wrap_text

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36, "mark": "1;33"}
# A command in backticks, or one that ends the line. Text in curly quotes is the user's, and is matched to pass over it.
_SUGGESTION = r"“.*”|(?<=`)learnings [^`]+(?=`)|(?:^|(?<=: ))learnings [a-z][^`“”\n]*$"
# What cmd.exe, PowerShell or the program's own start-up acts on between double quotes.
_ACTIVE_ON_WINDOWS = r'["$`“”„\r\n]|%.*%|\\$'
_NOTHING = "$()"  # PowerShell drops this from quoted text, so a word that still has it came through cmd.exe


class Styled(NamedTuple):
    text: str
    style: str


Line = Sequence[str | Styled]


def measure_terminal() -> int:
    """The terminal's width, kept between 40 and 110."""
    configured = os.environ.get("COLUMNS", "")
    try:
        found = int(configured) if configured.isdecimal() else os.get_terminal_size(sys.stdout.fileno()).columns
    except (OSError, ValueError):
        found = 0
    return max(40, min(found or 80, 110))


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def render_line(line: Line | str, colour: bool = False) -> str:
    """The line as text that is safe to print."""
    parts = [line] if isinstance(line, str) else line
    return "".join(_render_part(part, colour) for part in parts)


def _render_part(part: str | Styled, colour: bool) -> str:
    if isinstance(part, str):
        return make_printable(part)
    text = make_printable(part.text)
    return f"\x1b[{_CODES[part.style]}m{text}\x1b[0m" if colour else text


def quote_word(word: str) -> str:
    """One word of a command for this system's shell."""
    if _is_windows_shell():
        if re.search(_ACTIVE_ON_WINDOWS, word):  # no quotes suit both shells, so these are PowerShell's
            return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
        return word if re.fullmatch(r"[\w.:/-]+", word) else f'"{word}"'
    is_safe_in_double_quotes = not re.search(r'["$`\\!%“”„\n]', word)
    if re.search("[ <>…]", word) and is_safe_in_double_quotes:
        return f'"{word}"'
    return shlex.quote(word)


def quote_argument(word: str) -> str:
    """One word of a `learnings` command. On Windows, cmd.exe and PowerShell both read it back whole."""
    if not (_is_windows_shell() and re.search(_ACTIVE_ON_WINDOWS, word)):
        return quote_word(word)
    word = re.sub("[`$“”„]", r"`\g<0>", re.sub(r"[\r\n]+", " ", word))
    word = re.sub(r'%|\\(?="|$)', rf"\g<0>{_NOTHING}", word)  # breaks up %PATH%, and keeps a backslash off a quote
    word = word.replace('"', '""')
    return f'"{_NOTHING}{word}"'


def unquote_argument(word: str) -> str:
    """Undo the escapes of `quote_argument`, which PowerShell undoes itself but cmd.exe hands on."""
    if os.name == "nt" and word.startswith(_NOTHING):
        return re.sub(rf"{re.escape(_NOTHING)}|`(.)", r"\1", word)
    return word


def _is_windows_shell() -> bool:
    return os.name == "nt" and "MSYSTEM" not in os.environ  # Git Bash sets it


def shell_command(words: Iterable[str]) -> str:
    return " ".join(map(quote_argument, ["learnings", *words]))


def add_place(text: str, place: Sequence[str]) -> str:
    """Our own text, with the words that name a workspace added to each command that it suggests."""

    def complete(match: re.Match[str]) -> str:
        if re.search("^“| (-w|--help|--demo)( |$)", match[0]):
            return match[0]
        return " ".join([match[0], *map(quote_argument, place)])

    return re.sub(_SUGGESTION, complete, text) if place else text


def wrap_command(words: Iterable[str], most: int) -> list[str]:
    """A command that can be pasted, continued on further lines where it is too wide."""
    if _is_windows_shell():  # cmd.exe and PowerShell continue a line in different ways
        return [" ".join(map(quote_argument, words))]
    lines = [""]
    previous = ""
    for word in _join_option_values([quote_word(word) for word in words]):
        if lines[-1] and measure_width(f"{lines[-1]} {word}") > most - 2:
            lines[-1] += " \\"
            lines.append("  " + word)
        else:
            lines[-1] = f"{lines[-1]} {word}" if lines[-1] else word
        if previous == "propose":
            lines[-1:] = _wrap_rule(lines[-1], most - 2)
        previous = word
    return lines


def _wrap_rule(line: str, most: int) -> list[str]:
    """A quoted rule may run over lines, which `propose` joins. Each must start with a letter, not with a list mark."""
    parts = wrap_text(line, most - 2) if measure_width(line) > most else []
    if len(parts) < 2 or not all(part[0].isalpha() or part[0] in "`(（“" for part in parts[1:]):
        return [line]
    return [f"  {part}" for part in parts]


def _join_option_values(words: list[str]) -> list[str]:
    """Join each option to the value after it."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"-[\w-]+", joined[-1]) and not word.startswith("-"):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined
