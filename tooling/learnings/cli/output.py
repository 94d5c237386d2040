"""Everything that commands print passes through here."""

import re
from collections.abc import Iterable
from typing import Any

import click

from learnings.base.screen import Line, has_colour, render_line
from learnings.base.secrets import redact

# Control and direction-changing characters that JSON leaves as they are, and lone surrogates.
_UNSAFE = r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def say(line: Line | str = "") -> None:
    say_all([line])


def say_all(lines: Iterable[Line | str]) -> None:
    colour = has_colour()
    click.echo("".join(render_line(line, colour) + "\n" for line in lines), nl=False, color=colour)


def warn(message: str) -> None:
    click.echo(render_line(redact(message)), err=True)


def answer(data: dict[str, Any], text: str, as_json: bool) -> None:
    """Print the data as JSON, or else the text."""
    if as_json:
        emit_json(data)
    else:
        say(text)


def emit_json(data: dict[str, Any]) -> None:
    """Print JSON. Chinese stays readable, which costs an agent fewer tokens; what a terminal acts on is escaped."""
    import json

    text = json.dumps(data, ensure_ascii=False)
    if not text.isascii() or "\x7f" in text:
        text = re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text)
    click.echo(text)
