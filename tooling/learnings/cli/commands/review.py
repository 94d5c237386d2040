from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.screen import Styled, columns, quoted
from learnings.cli.common import PATH, locate, report_skipped, subcommand
from learnings.cli.output import emit, say, say_all
from learnings.cli.targets import open_targets
from learnings.review.items import foremost
from learnings.review.review import Review, review_of
from learnings.review.sample import demo_workspace
from learnings.review.terminal import review_lines


@subcommand("review")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--all", "show_all", is_flag=True, help="Every decision, not only the first seven.")
@click.option("--demo", is_flag=True, help="Review an invented workspace.")
def command(paths: tuple[Path, ...], show_all: bool, demo: bool, folder: Path | None, as_json: bool) -> int:
    """See what keeps coming back, and what to do about it.

    Several workspaces give one review, with the problems that they share.
    """
    if demo and (paths or folder):
        raise BadInput("usage", "--demo has its own workspace; leave out either it or the path")
    folder = demo_workspace() if demo else folder
    targets, has_skipped = open_targets(paths, folder)
    review = review_of(list(targets))
    code = report_skipped(list(targets)) or int(has_skipped)
    if as_json:
        emit(_as_json(review, show_all))
    else:
        say_all(review_lines(review, show_all, columns(), (lambda book: []) if demo else locate))
        if demo:
            say(["\nTo try these commands on the demo:\n", Styled(f"cd {quoted(str(folder))}", "cyan")])
    return code


def _as_json(review: Review, show_all: bool) -> dict[str, Any]:
    shown = review.items if show_all else foremost(review.items)
    places = {each.book: locate(each.book) for each in review.workspaces}
    return {
        "decisions": [
            {
                **item.as_json(),
                "workspace": str(item.book.workspace.root),
                "command": " ".join(map(quoted, ["learnings", *item.command, *places[item.book]])),
            }
            for item in shown
        ],
        "more": len(review.items) - len(shown),
        "findings": [
            {**found.as_json(), "workspace": str(each.book.workspace.root)}
            for each in review.workspaces
            for found in each.findings
        ],
    }
