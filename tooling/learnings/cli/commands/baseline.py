from pathlib import Path

from learnings.base.diffs import diff_lines
from learnings.base.errors import LearningsError
from learnings.base.gate import refuse_agent_shell
from learnings.base.secrets import redact
from learnings.cli.asking import YES, confirm
from learnings.cli.common import read_book, subcommand
from learnings.cli.output import emit, say, say_all, warn
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.promote.baseline import boot_changes
from learnings.promote.drift import PROBLEMS, confirm_present_state, placed_rules, unapproved, without_receipt


@subcommand("baseline", writes=True)
@YES
def command(yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Confirm the boot files and their rules as they are today."""
    refuse_agent_shell("learnings baseline")
    book = read_book(find_workspace(folder), dry_run)
    diffs, rules = boot_changes(book), _unconfirmed(book)
    if not as_json:
        say_all(f"{name} {problem}: {redact(words)}" for name, problem, words in rules)
        say_all(diff_lines("".join(diffs.values())) if diffs else [])
    if (diffs or rules) and not dry_run:
        confirm("Confirm all this?", yes, as_json)
        if (diffs, rules) != (boot_changes(book), _unconfirmed(book)):
            raise LearningsError("changed", "a boot file changed since it was shown; run this again")
        confirm_present_state(book)
    if as_json:
        emit({"rules": [name for name, *_ in rules], "files": list(diffs), "dry_run": dry_run})
    elif diffs or rules:
        say("Dry run: nothing was confirmed." if dry_run else "Confirmed.")
    else:
        say("Nothing to confirm.")
    for file, block, marker in unapproved(book):
        warn(f"warning: {file}:{block.line} stays unapproved, as no applied proposal matches {marker}")


def _unconfirmed(book: Logbook) -> list[tuple[str, str, str]]:
    """Each rule's ID, what became of it, and its words."""
    return [
        (proposal.id, PROBLEMS[drift] if drift else "was applied elsewhere", block.words if block else proposal.rule)
        for proposal, _, block, drift, has_receipt in placed_rules(book)
        if drift in ("edited", "removed") or not has_receipt
    ] + [(proposal.id, "was applied elsewhere", proposal.rule) for proposal in without_receipt(book)]
