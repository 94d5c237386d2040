from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from learnings.actions.recover import forget_entries, forget_from_git, recover_entries, recover_from_git
from learnings.base.screen import measure_terminal
from learnings.base.text import format_entry_count, make_printable, mark_dry_run, shorten_text
from learnings.cli.common import aim_commands, subcommand, warn_of_missing_history
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say, warn
from learnings.gate.agent_shell import is_agent_shell
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.overwritten_entries import GitFindings, Overwritten
from learnings.logs.workspace import Workspace, find_workspace

_MOST_LISTED = 20


@subcommand("recover", writes=True)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--from-git", is_flag=True, help="Look in earlier commits for entries that were overwritten.")
@click.option("--forget", is_flag=True, help="Accept the deletion, and erase the remembered text.")
@YES
def command(
    names: tuple[str, ...], from_git: bool, forget: bool, yes: bool, dry_run: bool, folder: Path | None, as_json: bool
) -> None:
    """Put back entries that vanished from the logs."""
    workspace = find_workspace(folder)
    recover = _recover_from_git if from_git else _recover_remembered
    recover(workspace, names, forget, yes or dry_run, dry_run, as_json)


def _recover_remembered(
    workspace: Workspace, names: Sequence[str], forget: bool, yes: bool, dry_run: bool, as_json: bool
) -> None:
    def show_and_ask(entries: list[Entry]) -> bool:
        if not as_json:
            _list_entries(entries)
        confirm(f"Erase the remembered text of {format_entry_count(len(entries))}?", yes, as_json)
        return not dry_run

    if forget:
        book, gone = forget_entries(workspace, names, show_and_ask)
    else:
        book, gone = recover_entries(workspace, names, dry_run)
    if not gone:
        warn_of_missing_history(book, "nothing is remembered")
    if as_json:
        emit_json({"forgotten" if forget else "recovered": list(map(_entry_as_json, gone)), "dry_run": dry_run})
    elif not gone:
        say("No entry has vanished.")
    else:
        if not forget:
            _list_entries(gone)
        _report_outcome(book, gone, forget, dry_run)


def _recover_from_git(
    workspace: Workspace, names: Sequence[str], forget: bool, yes: bool, dry_run: bool, as_json: bool
) -> None:
    shown: list[Overwritten] = []

    def show_and_ask(findings: GitFindings) -> bool:
        shown.extend(findings.found)
        for gap in findings.gaps:
            warn(f"warning: {gap}")
        if not as_json:
            _list_by_commit(shown)
        if shown and not names and not as_json and (dry_run or not yes):
            say("To choose among them, add their IDs or refs to the command.")
        if shown and (forget or not names):
            confirm(f"{'Forget' if forget else 'Put back'} {format_entry_count(len(shown))}?", yes, as_json)
        return not dry_run

    if forget:
        book, gone = forget_from_git(workspace, names, show_and_ask)
    else:
        book, gone = recover_from_git(workspace, names, show_and_ask, dry_run)
    if as_json:
        entries = [{**_entry_as_json(item.entry), "commit": item.commit, "lost": item.day} for item in shown]
        emit_json({"forgotten" if forget else "recovered": entries, "dry_run": dry_run})
    elif gone:
        _report_outcome(book, gone, forget, dry_run)
    else:
        say("Found no overwritten entry in git.")


def _entry_as_json(entry: Entry) -> dict[str, Any]:
    return {**entry.pointer(), "line": None, "summary": entry.headline}


def _report_outcome(book: Logbook, entries: list[Entry], forget: bool, dry_run: bool) -> None:
    say(mark_dry_run(f"{'Forgot' if forget else 'Put back'} {format_entry_count(len(entries))}.", dry_run))
    ids = [entry.id for entry in entries if entry.id]
    if not forget and (len(set(ids)) < len(ids) or any(map(book.named, ids))):
        say(aim_commands("Some of their IDs were used again; `learnings lint --fix` renames the newer entries."))


def _list_entries(entries: list[Entry]) -> None:
    for entry in entries[:_MOST_LISTED]:
        _say_entry(entry.id or entry.ref, entry)
    if len(entries) > _MOST_LISTED:
        say(f"… and {len(entries) - _MOST_LISTED:,} more")


def _list_by_commit(found: list[Overwritten]) -> None:
    """The maintainer sees all, to choose from. An agent pays for every line."""
    listed = found[:_MOST_LISTED] if is_agent_shell() else found
    uses = Counter(item.entry.id for item in found)
    for (commit, day), items in groupby(listed, key=lambda item: (item.commit, item.day)):
        say(f"Lost on {day}, in commit {commit[:8]}:" if commit else "Lost since the last commit:")
        for entry, _, _ in items:
            _say_entry(entry.id if entry.id and uses[entry.id] == 1 else entry.ref, entry)
    if len(found) > len(listed):
        say(f"… and {len(found) - len(listed):,} more")


def _say_entry(name: str, entry: Entry) -> None:
    say(shorten_text(f"{name} {make_printable(entry.headline)}", measure_terminal()))
