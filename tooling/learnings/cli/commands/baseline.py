from pathlib import Path

from learnings.actions.baseline import Unconfirmed, confirm_baseline
from learnings.actions.books import open_book
from learnings.base.diffs import colour_diff
from learnings.base.secrets import redact
from learnings.cli.common import subcommand, warn_of_missing_history
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say, say_all, warn
from learnings.promote.drift import find_unapproved_markers


@subcommand("baseline", writes=True)
@YES
def command(yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Confirm the boot files and their rules as they are today."""

    def show_and_ask(shown: Unconfirmed) -> bool:
        if not as_json:
            say_all(f"{name} {fate}: {redact(words)}" for name, fate, words in shown.rules)
            if shown.diffs:
                say_all(colour_diff("".join(shown.diffs.values())))
        confirm("Confirm all this?", yes or dry_run, as_json)
        return not dry_run

    book = open_book(folder, dry_run)
    warn_of_missing_history(book, "nothing can be compared or confirmed")
    rules, diffs = confirm_baseline(book, show_and_ask)
    if as_json:
        emit_json({"rules": [rule.name for rule in rules], "files": list(diffs), "dry_run": dry_run})
    elif diffs or rules:
        say("Dry run: nothing was confirmed." if dry_run else "Confirmed.")
    else:
        say("Nothing to confirm.")
    for file, block, marker in find_unapproved_markers(book):
        warn(f"warning: {file}:{block.line} stays unapproved, as no applied proposal matches {marker}")
