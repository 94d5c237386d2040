"""Read one key, or one edited line, from the terminal."""

import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from learnings.base.errors import LearningsError
from learnings.base.screen import Styled, measure_terminal
from learnings.base.text import make_printable, wrap_text
from learnings.cli.output import say, say_all

SKIP, QUIT = "[s]kip", "[q]uit"


def read_choice(choices: Iterable[str]) -> str:
    """Each choice has its key in brackets, as "[a]pply" has. Skipping and quitting are always offered."""
    by_key = {choice[1]: choice for choice in [*choices, SKIP, QUIT]}
    say_all([Styled(line, "cyan")] for line in wrap_text(", ".join(by_key.values()), measure_terminal()))
    key = None
    while key not in by_key:
        try:
            key = click.getchar().lower() or "q"
        except (KeyboardInterrupt, EOFError):
            return QUIT
    assert key
    after_key = by_key[key][3:]
    label = after_key.strip() if after_key.startswith(" ") else key + after_key
    say([Styled(f"> {label}", "dim")])
    return by_key[key]


def read_line(question: str, start: str = "") -> str:
    """The line begins as `start`, for the user to edit."""
    if sys.platform != "win32":
        with suppress(ImportError):  # without readline, the line starts empty
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(make_printable(start)))
    try:
        answer = input(f"{question}: ").strip()
    except (KeyboardInterrupt, EOFError):
        answer = ""
        say()
    if not answer:
        raise LearningsError("cancelled", "nothing was typed, so nothing was changed")
    return answer
