from pathlib import Path

import click

from learnings.cli.common import subcommand
from learnings.cli.output import emit, say
from learnings.logs.workspace import find_workspace
from learnings.recall.patterns import Pattern, find_patterns
from learnings.record.draft import Draft
from learnings.record.relate import fold
from learnings.record.session import change


@subcommand("fold", writes=True)
@click.argument("keep")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
def command(keep: str, others: tuple[str, ...], dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Record that entries are one problem.

    Each OTHER gets a Duplicate-Of line. Nothing is removed, and all still count.
    """

    def plan(draft: Draft) -> Pattern:
        fold(draft, draft.book.find(keep), [draft.book.find(name) for name in others])
        return find_patterns(draft.book).of[draft.book.find(keep)]

    pattern = change(find_workspace(folder), plan, dry_run)
    if as_json:
        emit({**pattern.as_json(), "dry_run": dry_run})
    else:
        say(f"{'Dry run: ' * dry_run}Folded into {keep}. Pattern: {pattern.tally.state}; {pattern.tally}")
