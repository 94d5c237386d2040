"""The options and steps that commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import shown_path
from learnings.base.screen import quoted
from learnings.cli.output import warn
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace
from learnings.record.session import caught_up, remembering

Function = Callable[..., Any]
PATH = click.Path(path_type=Path, readable=False)


def with_options(*decorators: Any) -> Function:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def subcommand(name: str, writes: bool = False, **settings: Any) -> Callable[[Function], click.Command]:
    """The function takes `folder` and `as_json`, and `dry_run` if it writes. It may return an exit code."""

    def decorate(function: Function) -> click.Command:
        command: click.Command = click.command(name, **settings)(function)
        if writes:
            command.params.append(click.Option(["--dry-run"], is_flag=True, help="Show the result; write nothing."))
        command.params += [
            click.Option(
                ["-w", "--workspace", "folder"],
                type=PATH,
                multiple=True,
                callback=_one_folder,
                help="A workspace, or a folder of logs.",
            ),
            click.Option(["--json", "as_json"], is_flag=True, help="Answer in JSON."),
        ]
        return command

    return decorate


def _one_folder(_context: click.Context, _option: click.Parameter, folders: tuple[Path, ...]) -> Path | None:
    """click would keep the last -w, and drop the others without a word."""
    if len(set(folders)) > 1:
        raise BadInput("usage", "-w takes one workspace; for several, use `learnings review A B` or `lint A B`")
    return folders[0] if folders else None


def filter_options(function: Function) -> Function:
    """Adds keyword arguments for `make_filters`."""
    helps = {
        "since": "Only entries seen on or after this date.",
        "key": "Only this Pattern-Key.",
        "area": "Only this Area.",
        "priority": "low, medium, high or critical.",
        "status": "pending, resolved, promoted and so on.",
        "kind": "learning, error, feature or proposal; `search` also takes fact or runbook.",
    }
    for name, text in helps.items():
        function = click.option(f"--{name}", help=text)(function)
    return function


def read_book(workspace: Workspace, dry_run: bool = False) -> Logbook:
    book = remembering(workspace) if dry_run and not workspace.only else caught_up(workspace)
    if not book.data and not book.skipped:
        from learnings.record.recover import missing

        book.was_emptied = bool(missing(book))
    book.require_readable()
    return book


def open_book(folder: Path | None) -> Logbook:
    return read_book(find_workspace(folder))


def report_skipped(books: Sequence[Logbook]) -> int:
    """Name the files that could not be read, and give the exit code. Scanning finds some, so call this last."""
    if len(books) == 1:
        books[0].require_readable()
    for book in books:
        warn_of_skipped(book)
    return int(any(book.skipped for book in books))


def warn_of_skipped(book: Logbook) -> None:
    """A write that succeeded still exits 0: an agent would repeat it otherwise."""
    for file, _, message in book.skipped:
        warn(f"skipped {path_of(book, file)}: {message}")


def path_of(book: Logbook, file: str) -> str:
    return shown_path(book.workspace.root / file)


def place_of(book: Logbook, entry: Entry) -> str:
    return f"{path_of(book, entry.file)}:{entry.line}"


def typed(workspace: Workspace, *words: str) -> str:
    """The command, as it is to be typed here."""
    return " ".join(map(quoted, ["learnings", *words, *locate(Logbook.read(workspace))]))


def locate(book: Logbook) -> list[str]:
    """The words that make a command, typed here, find this workspace."""
    try:
        if find_workspace().root == book.workspace.root:
            return []
    except LearningsError:
        pass
    return ["-w", shown_path(book.workspace.root)]
