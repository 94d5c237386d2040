from pathlib import Path
from typing import Any

import click

from learnings.actions.books import open_targets
from learnings.actions.review import review_books, write_page
from learnings.base.errors import BadInput
from learnings.base.screen import Styled, measure_terminal, quote_word, shell_command
from learnings.cli.common import PATH, aim_finding, locate, report_skipped, subcommand
from learnings.cli.interactive import require_maintainer, walk_decisions
from learnings.cli.output import answer, emit_json, say, say_all, warn
from learnings.extras.registry import find_chat_command
from learnings.review.decisions import choose_first_screen
from learnings.review.demo_copy import make_demo_workspace
from learnings.review.digest import write_digest
from learnings.review.review import Review
from learnings.review.terminal import format_review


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
    if [interactive, bool(html), as_digest].count(True) > 1 or (interactive and as_json):
        raise BadInput("usage", "-i, --html and --digest are different views; choose one")
    if interactive:
        require_maintainer()
    if demo:
        folder = make_demo_workspace()
    targets = open_targets(paths, folder)
    for reason in [*targets.skipped, *targets.sharers]:
        warn(f"skipped: {reason}")
    review = review_books(list(targets.books))
    code = report_skipped(list(targets.books))
    if interactive:
        walk_decisions(review, show_all)
    elif html:
        write_page(review, html, locate)
        answer({"html": str(html)}, f"Wrote {html}", as_json)
    elif as_digest:
        message = write_digest(review, [], locate, find_chat_command)
        answer({"digest": message}, message, as_json)
    elif as_json:
        emit_json(_as_json(review, show_all))
    else:
        _print_review(review, show_all, folder if demo else None)
    return 1 if targets.skipped else code


def _print_review(review: Review, show_all: bool, demo_folder: Path | None) -> None:
    if demo_folder:
        say_all(format_review(review, show_all, measure_terminal(), lambda book: []))
        say(["\nTo try these commands on the demo:\n", Styled(f"cd {quote_word(str(demo_folder))}", "cyan")])
    else:
        say_all(format_review(review, show_all, measure_terminal(), locate))


def _as_json(review: Review, show_all: bool) -> dict[str, Any]:
    shown = review.decisions if show_all else choose_first_screen(review.decisions)
    places = {workspace.book: locate(workspace.book) for workspace in review.workspaces}
    decisions = [
        {
            **decision.as_json(),
            "workspace": str(decision.book.workspace.root),
            "command": shell_command([*decision.command, *places[decision.book]]),
        }
        for decision in shown
    ]
    rules, boot_changes, findings = [], [], []
    for workspace in review.workspaces:
        origin = {"workspace": str(workspace.book.workspace.root)}
        rules += [effect.as_json() | origin for effect in workspace.effects]
        boot_changes += [{"file": name, "diff": diff} | origin for name, diff in workspace.boot_changes.items()]
        findings += [aim_finding(workspace.book, found).as_json() | origin for found in workspace.findings]
    return {
        "decisions": decisions,
        "more": len(review.decisions) - len(shown),
        "rules": rules,
        "boot_changes": boot_changes,
        "findings": findings,
    }
