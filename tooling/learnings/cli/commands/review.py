from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.screen import Styled, columns, quoted
from learnings.cli.common import PATH, locate, report_skipped, subcommand
from learnings.cli.interactive import require_maintainer, walk
from learnings.cli.output import emit, say, say_all
from learnings.cli.targets import open_targets
from learnings.parts import full_review, installers
from learnings.review.digest import digest
from learnings.review.items import foremost
from learnings.review.review import Review
from learnings.review.sample import demo_workspace
from learnings.review.terminal import review_lines


@subcommand("review")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--all", "show_all", is_flag=True, help="Every decision, not only the first seven.")
@click.option("--demo", is_flag=True, help="Review an invented workspace.")
@click.option("-i", "--interactive", is_flag=True, help="Walk through the decisions, with one key each.")
@click.option("--html", type=PATH, metavar="FILE", help="Write the review as one self-contained page.")
@click.option("--digest", "as_digest", is_flag=True, help="A chat message of what is new or overdue, or NO_REPLY.")
def command(
    paths: tuple[Path, ...],
    show_all: bool,
    demo: bool,
    interactive: bool,
    html: Path | None,
    as_digest: bool,
    folder: Path | None,
    as_json: bool,
) -> int:
    """See what keeps coming back, and what to do about it.

    Several workspaces give one review, with the problems that they share.
    """
    if demo and (paths or folder):
        raise BadInput("usage", "--demo has its own workspace; leave out either it or the path")
    if interactive + bool(html) + as_digest > 1 or (interactive and as_json):
        raise BadInput("usage", "-i, --html and --digest are different views; choose one")
    if interactive:
        require_maintainer()
    folder = demo_workspace() if demo else folder
    targets, has_skipped = open_targets(paths, folder)
    review = full_review(list(targets))
    code = report_skipped(list(targets)) or int(has_skipped)
    if interactive:
        walk(review, show_all)
    elif html:
        _write_page(review, html)
        emit({"html": str(html)}) if as_json else say(f"Wrote {html}")
    elif as_digest:
        message = digest(review, [])
        emit({"digest": message}) if as_json else say(message)
    elif as_json:
        emit(_as_json(review, show_all))
    else:
        say_all(review_lines(review, show_all, columns(), (lambda book: []) if demo else locate))
        if demo:
            say(["\nTo try these commands on the demo:\n", Styled(f"cd {quoted(str(folder))}", "cyan")])
    return code


def _write_page(review: Review, path: Path) -> None:
    from learnings.review.page import page

    if path.is_dir() or any(each.suffix.lower() in (".md", ".yaml") for each in (path, path.resolve())):
        raise BadInput("usage", f"the page must not replace {path}; give a name such as review.html")
    every_kind = {kind: found for each in review.workspaces for kind, found in installers(each.book).items()}
    path.write_text(page(review, every_kind), encoding="utf-8", errors="replace", newline="\n")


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
        "rules": [
            {**effect.as_json(), "workspace": str(each.book.workspace.root)}
            for each in review.workspaces
            for effect in each.effects
        ],
        "boot_changes": [
            {"file": name, "diff": diff, "workspace": str(each.book.workspace.root)}
            for each in review.workspaces
            for name, diff in each.boot_changes.items()
        ],
        "findings": [
            {**found.as_json(), "workspace": str(each.book.workspace.root)}
            for each in review.workspaces
            for found in each.findings
        ],
    }
