"""The `learnings` command: finds the subcommand, and turns every error into a message and an exit code."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.progress import enable_progress
from learnings.base.screen import unquote_argument
from learnings.cli.output import emit_json, warn
from learnings.extras.registry import EXTRAS

# Each command is the `command` of its module in commands/, which is imported only when it runs.
GROUPS = {
    "For the agent": {
        "log": "Record a learning, an error or a feature request.",
        "search": "Find entries, best first.",
        "show": "Print an entry, and the others about the same problem.",
        "list": "List entries, archived ones too.",
        "resolve": "Close entries, or settle or snooze a pattern.",
        "propose": "Draft a rule for the maintainer to approve.",
        "brief": "Before a task: the few lessons that bear on it.",
    },
    "For the maintainer, to read": {
        "review": "See what keeps coming back, and what to do about it.",
        "rules": "See which rules are ignored, repeated or never loaded.",
        "lint": "Check the logs.",
        "patterns": "Group the entries that are about one problem, and count them.",
        "doctor": "Check that the agent is really learning.",
    },
    "For the maintainer, to decide": {
        "apply": "Approve a proposal, after seeing its evidence, diff and cost.",
        "reject": "Turn a proposal down.",
        "revert": "Undo an applied proposal, keeping every later edit.",
        "baseline": "Confirm the boot files and their rules as they are today.",
    },
    "For the maintainer, to set up and tidy": {
        "init": "Set up a workspace, or upgrade it: logs, skill and pointer.",
        "fold": "Record that entries are one problem.",
        "separate": "Record that entries are different problems.",
        "archive": "Move entries that have been closed for 30 days to archive/.",
        "recover": "Put back entries that vanished from the logs.",
        "upkeep": "The unattended pass: archive, then print the digest.",
    },
    "Optional": {name: summary for extra in EXTRAS for name, summary in extra.commands.items()},
}
COMMANDS = tuple(name for group in GROUPS.values() for name in group)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        extra = next((extra for extra in EXTRAS if cmd_name in extra.commands), None)
        package = f"extras.{extra.folder}" if extra else "cli"
        command: click.Command = import_module(f"learnings.{package}.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, summaries in GROUPS.items():
            if summaries:
                with formatter.section(title):
                    formatter.write_dl([(f"{name:<8}", summary) for name, summary in summaries.items()])

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        given = sys.argv[1:] if args is None else args
        words = [_protect_dashed_text(unquote_argument(word)) for word in given]
        try:
            options |= {"standalone_mode": False, "windows_expand_args": False}
            exit_code = super().main(_move_command_first(words), *more, **options)
            sys.exit(exit_code or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except (LearningsError, click.ClickException, click.Abort, OSError) as error:
            failure = _as_failure(error)
            if "--json" in words:
                emit_json({"error": {"code": failure.code, "message": failure.message}})
            else:
                warn(f"error: {failure.message}")
            sys.exit(failure.exit_code)


def _protect_dashed_text(word: str) -> str:
    """Put a space before text such as "-bash: jq: not found", which click would take for an option."""
    has_space_in_name = re.match(r"-[^=\s]*\s", word)
    return f" {word}" if has_space_in_name else word


def _move_command_first(words: list[str]) -> list[str]:
    """Turn `-w PATH review`, which people also type, into `review -w PATH`."""
    index = 0
    while index < len(words) and re.match("-w|--workspace(=|$)|--json$", words[index]):
        index += 2 if words[index] in ("-w", "--workspace") else 1
    if index >= len(words):
        return words
    return [words[index], *words[:index], *words[index + 1 :]]


def _as_failure(error: Exception) -> LearningsError:
    if isinstance(error, LearningsError):
        return error
    if isinstance(error, click.ClickException):
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path if context else 'learnings'} --help`."
        message = " ".join(error.format_message().split())
        if message.startswith("Got unexpected extra argument"):
            message += "; put text that has spaces in quotes."
        return BadInput("usage", message + hint)
    if isinstance(error, OSError):
        return LearningsError("system", f"{error.filename or 'the system'}: {error.strerror or error}")
    return LearningsError("cancelled", "cancelled")


@click.group("learnings", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="self-improving-agent")
def cli() -> None:
    """Find the mistakes that an agent repeats, approve a rule, and see whether it worked.

    Start with `learnings init`, or look first with `learnings review --demo`.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows, or under LANG=C, would otherwise fail on the first Chinese character.
            keeps_encoding = stream.isatty() and os.name != "nt" and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="replace")
    if sys.platform == "win32" and sys.stdout.isatty():
        from colorama import just_fix_windows_console

        just_fix_windows_console()  # or the console prints colour codes as text
    enable_progress()
    gc.set_threshold(1_000_000)  # a large log is many objects and no cycles, which collections would walk in vain
    atexit.register(gc.freeze)  # so would the last one, as Python exits
    cli(prog_name="learnings")
