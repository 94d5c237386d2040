from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import make_printable, shorten_text, wrap_text
from learnings.cli.common import aim_commands, format_log_path, subcommand
from learnings.cli.output import emit_json, say, say_all
from learnings.extras.knowledge import runbooks
from learnings.extras.knowledge.commands.fact import ALL, report_outcome, warn_of_skipped
from learnings.extras.knowledge.facts import Outcome
from learnings.extras.knowledge.notes import Note
from learnings.extras.knowledge.shelf import Shelf, read_shelf
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.recall.patterns import find_patterns
from learnings.record.session import change_logs, read_caught_up_book

_MOST_OFFERS = 5


@subcommand("list")
@ALL
def list_all(show_all: bool, folder: Path | None, as_json: bool) -> int:
    """List the runbooks and their triggers."""
    shelf = read_shelf(read_caught_up_book(find_workspace(folder)))
    notes = [note for note in shelf.notes if note.kind == "runbook"] if show_all else shelf.list_current("runbook")
    if as_json:
        emit_json({"runbooks": [runbooks.runbook_as_json(shelf, note) for note in notes]})
    else:
        say_all(format_runbooks(shelf, notes))
    return warn_of_skipped(shelf, "runbook")


def format_runbooks(shelf: Shelf, notes: Sequence[Note]) -> list[str]:
    lines = [
        "\n  ".join(wrap_text(make_printable(runbooks.format_headline(shelf, note)), measure_terminal() - 2))
        for note in notes
    ]
    return lines or [aim_commands("No runbooks. `learnings runbook new SLUG` starts one.")]


@subcommand("show")
@click.argument("slug")
def show(slug: str, folder: Path | None, as_json: bool) -> None:
    """Print a runbook, and the errors that may be new traps."""
    book = read_caught_up_book(find_workspace(folder))
    shelf = read_shelf(book)
    note = shelf.find(slug, "runbook")
    if as_json:
        offers = [{**error.pointer(), "summary": error.headline} for error in _find_offered_traps(book, note)]
        emit_json(runbooks.runbook_as_json(shelf, note) | {"offered_traps": offers})
    else:
        say_all(format_runbook(book, shelf, note))


def format_runbook(book: Logbook, shelf: Shelf, note: Note) -> Iterator[Line | str]:
    yield [Styled(format_log_path(book, note.file), "dim")]
    yield from (runbooks.format_headline(shelf, note), "", *note.body.split("\n"))
    if errors := _find_offered_traps(book, note):
        yield from (
            "",
            aim_commands(f"Errors that match. Add one with `learnings runbook update {note.name} --trap ID`:"),
        )
        for error in errors[-_MOST_OFFERS:]:
            yield f"  {book.name_of(error)} {shorten_text(make_printable(error.headline), 100)}"


def _find_offered_traps(book: Logbook, note: Note) -> list[Entry]:
    patterns = runbooks.find_offered_traps(book, find_patterns(book), [note])[note]
    return [runbooks.find_last_error(pattern) for pattern in patterns]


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
    outcome = change_logs(find_workspace(folder), lambda draft: runbooks.create_runbook(draft, slug, outline), dry_run)
    _report_runbook(outcome, dry_run, as_json)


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
    outcome = change_logs(
        workspace, lambda draft: runbooks.update_runbook(draft, slug, traps, dismissed, verified), dry_run
    )
    _report_runbook(outcome, dry_run, as_json)


def _report_runbook(outcome: Outcome, dry_run: bool, as_json: bool) -> None:
    report_outcome(outcome, dry_run, as_json)
    if not (as_json or runbooks.list_section_items(outcome.note, "Steps")):
        say(
            aim_commands(
                f"List its steps in {outcome.note.file}, then run `learnings runbook update {outcome.note.name}`."
            )
        )


command = click.Group("runbook", [list_all, show, new, update], help="Keep procedures, with their rollback and traps.")
