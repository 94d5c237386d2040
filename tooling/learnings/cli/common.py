"""The options and steps that commands share."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path
from learnings.base.screen import add_place, shell_command
from learnings.base.state import find_state_root
from learnings.cli.output import warn
from learnings.hosts.registry import find_default_workspace
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace

if TYPE_CHECKING:
    from learnings.lint.findings import Finding

Function = Callable[..., Any]
PATH = click.Path(path_type=Path, readable=False)


def with_options(*decorators: Any) -> Function:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


class _Subcommand(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LearningsError as error:
            error.message = aim_commands(error.message)
            raise


def subcommand(name: str, writes: bool = False, **settings: Any) -> Callable[[Function], click.Command]:
    """The function takes `folder` and `as_json`, and `dry_run` if it writes. It may return an exit code."""

    def decorate(function: Function) -> click.Command:
        settings.setdefault("cls", _Subcommand)
        command: click.Command = click.command(name, **settings)(function)
        if writes:
            command.params.append(click.Option(["--dry-run"], is_flag=True, help="Show the result; write nothing."))
        command.params += [
            click.Option(
                ["-w", "--workspace", "folder"],
                type=PATH,
                multiple=True,
                callback=_require_one_folder,
                help="A workspace, or a folder of logs.",
            ),
            click.Option(["--json", "as_json"], is_flag=True, help="Answer in JSON."),
        ]
        return command

    return decorate


def _require_one_folder(_context: click.Context, _option: click.Parameter, folders: tuple[Path, ...]) -> Path | None:
    """click would keep the last -w, and drop the others without a word."""
    if len(set(folders)) > 1:
        raise BadInput(
            "usage", "-w takes one workspace; for several, use `learnings review A B` or `learnings lint A B`"
        )
    return folders[0] if folders else None


def add_filter_options(function: Function) -> Function:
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


def report_skipped(books: Sequence[Logbook]) -> int:
    """Name the files that could not be read, and give the exit code. Scanning finds some, so call this last."""
    if len(books) == 1:
        books[0].require_readable()
    for book in books:
        warn_of_skipped(book)
    return 1 if any(book.skipped for book in books) else 0


def warn_of_skipped(book: Logbook) -> None:
    """Name the files that could not be read. A write that worked must still exit 0, or an agent would repeat it."""
    for line in describe_skipped(book):
        warn(line)


def warn_of_missing_history(book: Logbook, effect: str) -> None:
    from learnings.logs.history import is_history_kept

    if not is_history_kept(book):
        warn(f"warning: {effect}: the history in {find_state_root()} is locked, read-only or from a newer release")


def describe_skipped(book: Logbook) -> list[str]:
    causes = [(file, message) for file, _, message in book.skipped]
    causes += [(file, "it is a conflict copy; merge it with `learnings lint --fix`") for file in book.copies]
    root = book.workspace.root
    return [f"skipped {format_log_path(book, file)}: {aim_commands(cause, root)}" for file, cause in causes]


def format_log_path(book: Logbook, file: str) -> str:
    """The path of one of the workspace's files, as it is shown to the user."""
    return format_path(book.workspace.root / file)


def format_place(book: Logbook, entry: Entry) -> str:
    """Where the entry is, as PATH:LINE."""
    return f"{format_log_path(book, entry.file)}:{entry.line}"


def format_command_here(workspace: Workspace, *words: str) -> str:
    """The `learnings` command with these words, and with -w if the current folder would not find the workspace."""
    return shell_command([*words, *locate(Logbook.read(workspace))])


def aim_commands(text: str, root: Path | None = None) -> str:
    """Add -w to the commands that our text suggests, if they need it. The workspace is `root`, else the one of -w."""
    context = click.get_current_context(silent=True)
    root = root or (context.params.get("folder") if context else None)
    if not root or "learnings " not in text:
        return text
    if profile := context and context.params.get("profile"):  # only this process knows of it
        text = add_place(text, ["-w", format_path(root)])
        return re.sub(r"\blearnings (?:init|doctor)\b", rf"\g<0> --profile {profile}", text)
    return add_place(text, _locate_root(root))


def aim_finding(book: Logbook, finding: "Finding") -> "Finding":
    return finding._replace(remedy=aim_commands(finding.remedy, book.workspace.root))


def locate(book: Logbook) -> list[str]:
    """The words that point a command at this workspace: -w PATH, or none if it is found from here."""
    return _locate_root(book.workspace.root)


def _locate_root(root: Path) -> list[str]:
    return [] if _is_found_by(root, lambda: find_workspace().root) else ["-w", format_path(root)]


def locate_from_anywhere(book: Logbook) -> list[str]:
    """Like `locate`, for a message that is read elsewhere. Only the default workspace needs no -w there."""
    return [] if _is_found_by(book.workspace.root, find_default_workspace) else ["-w", str(book.workspace.root)]


def _is_found_by(root: Path, find_root: Callable[[], Path]) -> bool:
    try:
        return os.path.realpath(find_root()) == os.path.realpath(root)
    except LearningsError:
        return False
