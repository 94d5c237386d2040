"""The maintainer's side of a run that is under way: its progress, and its questions."""

import os
import sys
import time
from contextlib import suppress

import click

from learnings.base.diffs import diff_lines
from learnings.base.screen import Styled, columns, rendered
from learnings.base.text import plural
from learnings.cli.output import say, say_all, warn
from learnings.runner.job import Maintainer, Ownership

PATIENCE_SECONDS = 60  # until then, what an agent wrote into a boot file stays there
_MOST_LINES = 30
_ANSWERS: dict[str, Ownership] = {"y": "yes", "yes": "yes", "a": "all", "all": "all", "none": "none"}


def maintainer(as_json: bool) -> Maintainer:
    """With --json, progress goes to standard error. --yes answers none of these questions."""
    if as_json:
        return Maintainer(lambda line: warn(rendered(line)))
    return Maintainer(say, _agrees, _owns)


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    click.echo(rendered(f"{question} [y/N] "), nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _owns(change: str, diff: str, waiting: int) -> Ownership:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and _is_in_front()):
        return "none"
    _drop_typed_ahead()
    lines, most = diff.splitlines(), 4 * columns()
    shown = "\n".join(line[:most] + "…" * (len(line) > most) for line in lines[:_MOST_LINES])
    say_all([["\n", Styled(change, "yellow")], *(diff_lines(shown) if shown else ())])
    if len(lines) > _MOST_LINES:
        say([Styled(f"and {plural(len(lines) - _MOST_LINES, 'more line')}", "dim")])
    question = f"Was that you? If not, or after {PATIENCE_SECONDS} s, it counts as the run's."
    choices = "y/N" + f", or all/none of the {waiting}" * (waiting > 1)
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
