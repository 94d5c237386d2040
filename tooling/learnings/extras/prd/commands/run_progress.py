"""The maintainer's side of a run that is under way: its progress, and its questions."""

import os
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import click

from learnings.base.diffs import colour_diff
from learnings.base.screen import Styled, measure_terminal, render_line
from learnings.base.text import format_count, shorten_text
from learnings.cli.output import say, say_all, warn
from learnings.extras.prd.job import Maintainer, Ownership

PATIENCE_SECONDS = 60  # until then, what an agent wrote into a boot file stays there
_MOST_LINES = 30
_ERASE_BELOW = "\r\x1b[J"
_LINE_UP = "\x1b[A"
_ANSWERS: dict[str, Ownership] = {"y": "yes", "yes": "yes", "a": "all", "all": "all", "none": "none"}


def make_maintainer(as_json: bool) -> Maintainer:
    """With --json, progress goes to standard error. --yes answers none of these questions."""
    if as_json:
        return Maintainer(lambda line: warn(render_line(line)))
    return Maintainer(say, _ask_yes_or_no, _ask_whose_change, _show_live)


def _show_live(lines: Sequence[str]) -> None:
    """Draw the lines below the cursor and leave it where it was, so that the next call can erase them."""
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb" or not _is_in_front():
        return
    columns, rows = shutil.get_terminal_size()
    fitting = [[Styled(f"  {shorten_text(line, columns - 3)}", "dim")] for line in lines[: rows - 1]]
    click.echo(_ERASE_BELOW, nl=False)
    say_all(fitting)
    click.echo(_LINE_UP * len(fitting), nl=False)


def _ask_yes_or_no(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    click.echo(render_line(f"{question} [y/N] "), nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _ask_whose_change(change: str, diff: str, waiting: int) -> Ownership:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and _is_in_front()):
        return "none"
    _drop_typed_ahead()
    lines = diff.splitlines()
    most = 4 * measure_terminal()
    shown = "\n".join(f"{line[:most]}…" if len(line) > most else line for line in lines[:_MOST_LINES])
    say_all([["\n", Styled(change, "yellow")], *(colour_diff(shown) if shown else ())])
    if len(lines) > _MOST_LINES:
        say([Styled(f"and {format_count(len(lines) - _MOST_LINES, 'more line')}", "dim")])
    question = f"Was that you? If not, or after {PATIENCE_SECONDS} s, it counts as the run's."
    choices = f"y/N, or all/none of the {waiting}" if waiting > 1 else "y/N"
    answer = ""
    try:
        click.echo(f"{question} [{choices}] ", nl=False)
        answer = sys.stdin.readline() if _is_typed_within(PATIENCE_SECONDS) else ""
    finally:
        if not answer:
            say()
    return _ANSWERS.get(answer.strip().lower(), "no") if answer else "none"


if sys.platform == "win32":
    import msvcrt

    def _is_in_front() -> bool:
        return True

    def _drop_typed_ahead() -> None:
        while msvcrt.kbhit():
            msvcrt.getwch()

    def _is_typed_within(seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not msvcrt.kbhit() and time.monotonic() < deadline:
            time.sleep(0.1)
        return msvcrt.kbhit()

else:
    import select
    import termios

    def _is_in_front() -> bool:
        """A background job that reads its terminal is stopped."""
        with suppress(OSError):
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
        return False

    def _drop_typed_ahead() -> None:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def _is_typed_within(seconds: float) -> bool:
        return bool(select.select([sys.stdin], [], [], seconds)[0])
