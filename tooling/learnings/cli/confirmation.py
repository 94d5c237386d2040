"""Ask the maintainer before a decision."""

import sys

import click

from learnings.base.errors import LearningsError

YES = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool, as_json: bool) -> None:
    """Ask the question unless `yes` is given, and raise an error unless the answer is yes."""
    if yes:
        return
    if not as_json:
        click.echo(f"{question} [y/N] ", nl=False)
        reply = sys.stdin.readline()
        has_ended_line = bool(reply) and sys.stdin.isatty()  # a terminal shows the user's own Enter
        click.echo(nl=not has_ended_line)
        if reply.strip().lower() in ("y", "yes"):
            return
        if reply:
            raise LearningsError("cancelled", "cancelled; nothing was changed")
    raise LearningsError("needs-yes", "nobody confirmed this; run it in a terminal, or add --yes")
