from pathlib import Path

import click

from learnings.base.gate import refuse_agent_shell
from learnings.base.screen import columns
from learnings.base.state import state_root
from learnings.base.text import entries_phrase, printable, shorten
from learnings.cli.asking import YES, confirm
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say, say_all, warn
from learnings.logs.history import is_kept
from learnings.logs.remembered import Remembered
from learnings.logs.workspace import find_workspace
from learnings.record.recover import forget_vanished, missing, recover
from learnings.record.session import caught_up, change, remembering

_MOST_LISTED = 20


@subcommand("recover", writes=True)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--forget", is_flag=True, help="Accept the deletion, and erase the remembered text.")
@YES
def command(names: tuple[str, ...], forget: bool, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Put back entries that vanished from the logs."""
    if forget:
        refuse_agent_shell("learnings recover --forget")
    workspace = find_workspace(folder)
    # What was deleted on purpose must not be redone first.
    book = remembering(workspace) if forget or dry_run else caught_up(workspace)
    gone = missing(book, names)
    if not gone and not is_kept(book):
        warn(f"warning: nothing is remembered: the history in {state_root()} is read-only, or from a newer release")
    if not as_json:
        _list(gone)
    if gone and not dry_run:
        if forget:
            confirm(f"Erase the remembered text of {entries_phrase(len(gone))}?", yes, as_json)
            forget_vanished(book, gone)
        else:
            gone = change(workspace, lambda draft: recover(draft, names))
    if as_json:
        listed = [{**entry.pointer(), "line": None, "summary": entry.headline} for entry in gone.values()]
        emit({"forgotten" if forget else "recovered": listed, "dry_run": dry_run})
    elif gone:
        say(f"{'Dry run: ' * dry_run}{'Forgot' if forget else 'Put back'} {entries_phrase(len(gone))}.")
        if not forget and any(entry.id and book.named(entry.id) for entry in gone.values()):
            say("Some of their IDs were used again; `learnings lint --fix` renames the newer entries.")
    else:
        say("No entry has vanished.")


def _list(gone: Remembered) -> None:
    lines = [f"{entry.id or entry.ref:<17} {printable(entry.headline)}" for entry in gone.values()]
    say_all(shorten(line, columns()) for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        say(f"… and {len(lines) - _MOST_LISTED:,} more")
