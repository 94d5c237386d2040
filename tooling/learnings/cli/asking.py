"""Ask the maintainer before a decision."""

import sys

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.logs.dates import When, parse_when

YES = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool, as_json: bool) -> None:
    if yes:
        return
    if not as_json:
        click.echo(f"{question} [y/N] ", nl=False)
        answer = sys.stdin.readline()
        click.echo(nl=not (answer and sys.stdin.isatty()))
        if answer.strip().lower() in ("y", "yes"):
            return
        if answer:
            raise LearningsError("cancelled", "cancelled; nothing was changed")
    raise LearningsError("needs-yes", "nobody confirmed this; run it in a terminal, or add --yes")


def read_date(option: str, written: str) -> When:
    if not (when := parse_when(written.strip())):
        raise BadInput("usage", f"{option} takes a date such as 2026-03-02, not {written!r}")
    return when
