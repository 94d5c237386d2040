from pathlib import Path

from learnings.base.diffs import diff_lines
from learnings.base.gate import refuse_agent_shell
from learnings.base.secrets import redact
from learnings.cli.asking import YES, confirm
from learnings.cli.common import read_book, subcommand
from learnings.cli.output import emit, say, say_all
from learnings.logs.workspace import find_workspace
from learnings.promote.baseline import boot_changes
from learnings.promote.drift import PROBLEMS, confirm_present_state, placed_rules


@subcommand("baseline", writes=True)
@YES
def command(yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Confirm the boot files and their rules as they are today."""
    refuse_agent_shell("learnings baseline")
    book = read_book(find_workspace(folder), dry_run)
    diffs = boot_changes(book)
    rules = [each for each in placed_rules(book) if each.drift in ("edited", "removed") or not each.has_receipt]
    if not as_json:
        for each in rules:
            words = redact(each.block.words if each.block else each.proposal.rule)
            say(f"{each.proposal.id} {PROBLEMS[each.drift] if each.drift else 'was applied elsewhere'}: {words}")
        say_all(diff_lines("".join(diffs.values())) if diffs else [])
    if (diffs or rules) and not dry_run:
        confirm("Confirm all this?", yes, as_json)
        confirm_present_state(book)
    if as_json:
        emit({"rules": [each.proposal.id for each in rules], "files": list(diffs), "dry_run": dry_run})
    elif diffs or rules:
        say("Dry run: nothing was confirmed." if dry_run else "Confirmed.")
    else:
        say("Nothing has changed.")
