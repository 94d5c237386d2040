"""Everything that commands print passes through here."""

import re
from collections.abc import Iterable
from typing import Any

import click

from learnings.base.screen import Line, has_colour, rendered
from learnings.base.secrets import redact


def say(line: Line | str = "") -> None:
    say_all([line])


def say_all(lines: Iterable[Line | str]) -> None:
    colour = has_colour()
    click.echo("".join(rendered(line, colour) + "\n" for line in lines), nl=False, color=colour)


def warn(message: str) -> None:
    click.echo(rendered(redact(message)), err=True)


def emit(answer: dict[str, Any]) -> None:
    """Chinese stays readable, which costs an agent fewer tokens; what a terminal would act on is escaped."""
    import json

    text = json.dumps(answer, ensure_ascii=False)
    unsafe = r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    click.echo(text if text.isascii() and "\x7f" not in text else re.sub(unsafe, lambda m: f"\\u{ord(m[0]):04x}", text))
