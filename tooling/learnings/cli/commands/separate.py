from pathlib import Path

import click

from learnings.cli.common import subcommand
from learnings.cli.output import emit, say
from learnings.logs.entry import Entry
from learnings.logs.workspace import find_workspace
from learnings.record.draft import Draft
from learnings.record.relate import separate
from learnings.record.session import change


@subcommand("separate", writes=True)
@click.argument("a")
@click.argument("b")
def command(a: str, b: str, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Record that two entries are different problems.

    A gets a Distinct-From line, and the two are never grouped again.
    """

    def plan(draft: Draft) -> list[Entry]:
        separate(draft, draft.book.find(a), draft.book.find(b))
        return [draft.book.find(a), draft.book.find(b)]

    entries = change(find_workspace(folder), plan, dry_run)
    if as_json:
        emit({"entries": [entry.pointer() for entry in entries], "dry_run": dry_run})
    else:
        say(f"{'Dry run: ' * dry_run}{a} and {b} are kept apart.")
