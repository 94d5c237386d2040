"""The steps that `apply` and `revert` share: show, ask, do."""

from pathlib import Path

from learnings.base.gate import refuse_agent_shell
from learnings.base.screen import columns
from learnings.cli.asking import confirm
from learnings.cli.common import read_book
from learnings.cli.output import emit, say, say_all
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.parts import installers
from learnings.promote.decide import carry_out, preview
from learnings.promote.proposal import find_proposal
from learnings.review.preview import preview_lines


def decide(
    name: str,
    folder: Path | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    reverts: bool = False,
    elsewhere: str = "",
    reason: str = "",
) -> None:
    verb, status = ("revert", "reverted") if reverts else ("apply", "applied")
    refuse_agent_shell(f"learnings {verb}")
    book = read_book(find_workspace(folder), dry_run)
    shown = preview(book, name, installers(book), reverts, elsewhere)
    if not as_json:
        say_all(preview_lines(shown, columns()))
    note = ""
    if not dry_run:
        confirm(f"{verb.title()} it?", yes, as_json)
        note = carry_out(shown, installers(book), reason)
    if as_json:
        decided = {} if dry_run else find_proposal(Logbook.read(book.workspace), shown.proposal.id).as_json()
        emit(shown.as_json() | decided | {"dry_run": dry_run, "note": note or None})
    elif dry_run:
        say("Dry run: nothing was written.")
    else:
        undoing = "" if reverts else f" Undo it with `learnings revert {shown.proposal.id}`."
        say_all(filter(None, [f"{status.title()}.{undoing}", note]))
