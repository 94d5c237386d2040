from pathlib import Path

import click

from learnings.base.screen import Styled, columns
from learnings.base.text import printable, shorten, wrap
from learnings.cli.commands.fact import ALL, report, warn_of_skipped
from learnings.cli.common import path_of, subcommand
from learnings.cli.output import emit, say, say_all
from learnings.knowledge import runbooks
from learnings.knowledge.facts import Outcome
from learnings.knowledge.shelf import read_shelf
from learnings.logs.workspace import find_workspace
from learnings.recall.patterns import find_patterns
from learnings.record.session import caught_up, change

_MOST_OFFERS = 5


@subcommand("list")
@ALL
def list_all(show_all: bool, folder: Path | None, as_json: bool) -> int:
    """List the runbooks and their triggers."""
    shelf = read_shelf(caught_up(find_workspace(folder)))
    notes = [note for note in shelf.notes if note.kind == "runbook"] if show_all else shelf.current("runbook")
    if as_json:
        emit({"runbooks": [runbooks.described(shelf, note) for note in notes]})
    else:
        lines = ["\n  ".join(wrap(printable(runbooks.headline(shelf, note)), columns() - 2)) for note in notes]
        say_all(lines or ["No runbooks. `learnings runbook new SLUG` starts one."])
    return warn_of_skipped(shelf, "runbook")


@subcommand("show")
@click.argument("slug")
def show(slug: str, folder: Path | None, as_json: bool) -> None:
    """Print a runbook, and the errors that may be new traps."""
    book = caught_up(find_workspace(folder))
    shelf = read_shelf(book)
    note = shelf.find(slug, "runbook")
    errors = list(map(runbooks.error_of, runbooks.offered_traps(book, find_patterns(book), [note])[note]))
    if as_json:
        offers = [{**each.pointer(), "summary": each.headline} for each in errors]
        emit(runbooks.described(shelf, note) | {"offered_traps": offers})
        return
    say_all([[Styled(path_of(book, note.file), "dim")], runbooks.headline(shelf, note), "", *note.body.split("\n")])
    if errors:
        say_all(["", f"Errors that match. Add one with `learnings runbook update {note.name} --trap ID`:"])
        say_all(f"  {book.name_of(each)} {shorten(printable(each.headline), 100)}" for each in errors[-_MOST_OFFERS:])


@subcommand("new", writes=True)
@click.argument("slug")
@click.option("--title", default="", help="What it achieves.")
@click.option("--trigger", "triggers", multiple=True, help="A word or phrase of the tasks that call for it.")
@click.option("--step", "steps", multiple=True, help="One step. Repeat it, in order.")
@click.option("--rollback", multiple=True, help="How to undo it.")
@click.option("--trap", "traps", multiple=True, help="Something that goes wrong.")
@click.option("--owner", default="", help="Who keeps it true.")
@click.option("--risk", type=click.Choice(["low", "medium", "high"]), help="What a mistake costs.")
def new(
    slug: str,
    title: str,
    owner: str,
    risk: str | None,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **lists: tuple[str, ...],
) -> None:
    """Write a runbook; without steps, a skeleton to fill in."""
    outline = runbooks.Outline(title=title, owner=owner, risk=risk or "", **lists)
    outcome = change(find_workspace(folder), lambda draft: runbooks.new_runbook(draft, slug, outline), dry_run)
    _report(outcome, dry_run, as_json)


@subcommand("update", writes=True)
@click.argument("slug")
@click.option("--trap", "traps", metavar="ID|TEXT", multiple=True, help="Add this error, or these words, as a trap.")
@click.option("--not-trap", "dismissed", metavar="ID", multiple=True, help="Stop offering this error.")
@click.option("--verified", is_flag=True, help="Its steps were followed today, and worked.")
def update(
    slug: str,
    traps: tuple[str, ...],
    dismissed: tuple[str, ...],
    verified: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Add a trap, note a run, or propose it after an edit."""
    workspace = find_workspace(folder)
    outcome = change(workspace, lambda draft: runbooks.update_runbook(draft, slug, traps, dismissed, verified), dry_run)
    _report(outcome, dry_run, as_json)


def _report(outcome: Outcome, dry_run: bool, as_json: bool) -> None:
    report(outcome, dry_run, as_json)
    if not (as_json or runbooks.items_of(outcome.note, "Steps")):
        say(f"List its steps in {outcome.note.file}, then run `learnings runbook update {outcome.note.name}`.")


command = click.Group("runbook", [list_all, show, new, update], help="Keep procedures, with their rollback and traps.")
