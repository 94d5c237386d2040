"""Put back the entries that vanished from the logs, or accept their loss."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.progress import show_progress
from learnings.base.state import find_state_root
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.entry import Entry
from learnings.logs.history import is_history_kept
from learnings.logs.logbook import Logbook
from learnings.logs.overwritten_entries import GitFindings
from learnings.logs.workspace import Workspace
from learnings.record.recover import (
    choose_named,
    find_lost_in_git,
    find_vanished,
    forget_vanished,
    restore_from_git,
    restore_vanished,
)
from learnings.record.session import change_logs, read_and_remember, read_caught_up_book


class Vanished(NamedTuple):
    book: Logbook  # without them
    entries: list[Entry]


def recover_entries(workspace: Workspace, names: Sequence[str], dry_run: bool = False) -> Vanished:
    """Without names, every entry that vanished."""
    book = read_and_remember(workspace) if dry_run else read_caught_up_book(workspace, only_reads=False)
    gone = find_vanished(book, names)
    if gone and not dry_run:
        gone = change_logs(workspace, lambda draft: restore_vanished(draft, names))
    return Vanished(book, list(gone.values()))


def forget_entries(workspace: Workspace, names: Sequence[str], approves: Callable[[list[Entry]], bool]) -> Vanished:
    """Erase the remembered text, once `approves` has shown the entries to the maintainer."""
    refuse_agent_shell("learnings recover --forget")
    book = read_and_remember(workspace)  # what was deleted on purpose must not be redone first
    gone = find_vanished(book, names)
    if gone and approves(list(gone.values())):
        forget_vanished(book, list(gone.values()))
    return Vanished(book, list(gone.values()))


def recover_from_git(
    workspace: Workspace, names: Sequence[str], approves: Callable[[GitFindings], bool], dry_run: bool = False
) -> Vanished:
    """Put back the entries that earlier commits hold, once `approves` has shown them. An agent must name them."""
    if not names and not dry_run:
        refuse_agent_shell("learnings recover --from-git")
    book = read_and_remember(workspace) if dry_run else read_caught_up_book(workspace, only_reads=False)
    findings = _choose_from_git(book, names)
    entries = [item.entry for item in findings.found]
    if approves(findings) and entries and not dry_run:
        change_logs(workspace, lambda draft: restore_from_git(draft, entries))
    return Vanished(book, entries)


def forget_from_git(workspace: Workspace, names: Sequence[str], approves: Callable[[GitFindings], bool]) -> Vanished:
    """Stop offering the entries that earlier commits hold, once `approves` has shown them."""
    refuse_agent_shell("learnings recover --forget")
    book = read_and_remember(workspace)
    if not is_history_kept(book):
        problem = f"the history in {find_state_root()} is locked, read-only or from a newer release"
        raise LearningsError("write-failed", f"{problem}, so it cannot note what you forget")
    findings = _choose_from_git(book, names)
    entries = [item.entry for item in findings.found]
    if approves(findings) and entries:
        forget_vanished(book, entries)
    return Vanished(book, entries)


def _choose_from_git(book: Logbook, names: Sequence[str]) -> GitFindings:
    with show_progress("Reading git's history"):
        findings = find_lost_in_git(book)
    chosen = choose_named([item.entry for item in findings.found], names, "`learnings recover --from-git --dry-run`")
    return findings._replace(found=[item for item in findings.found if item.entry in chosen])
