"""Ask the maintainer before a decision."""

import sys
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.cli.output import emit, say
from learnings.logs.dates import When, parse_when

YES = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
_RUN_QUESTION = "\nThis is not a sandbox: the agents and commands have your rights. Go ahead?"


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


def confirm_run(shown: dict[str, Any], yes: bool, dry_run: bool, as_json: bool) -> bool:
    """`shown` is the plan, which a terminal has been given already. False for a dry run."""
    if dry_run:
        emit(shown | {"dry_run": True}) if as_json else say("\nDry run: nothing was run.")
        return False
    confirm(_RUN_QUESTION, yes, as_json)
    if yes and not as_json:
        say()
    return True


def read_date(option: str, written: str) -> When:
    if not (when := parse_when(written.strip())):
        raise BadInput("usage", f"{option} takes a date such as 2026-03-02, not {written!r}")
    return when
