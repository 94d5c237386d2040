"""The `learnings` command: finds the subcommand, and turns every error into a message and an exit code."""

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
from learnings.cli.output import emit, warn

# Each command is the `command` of its module, which is imported only when it runs.
GROUPS = {
    "For the agent": ("log", "search", "show", "list", "resolve", "propose", "brief"),
    "For the maintainer, to read": ("review", "lint", "patterns", "doctor"),
    "For the maintainer, to decide": ("apply", "reject", "revert", "baseline"),
    "For the maintainer, to set up and tidy": ("init", "fold", "separate", "archive", "recover", "upkeep"),
    "Optional": ("observe", "workflows", "fact", "runbook", "contract", "handoff", "mcp", "guard", "prd", "forge"),
}
COMMANDS = tuple(name for names in GROUPS.values() for name in names)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"learnings.cli.commands.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in GROUPS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(f"{name:<8}", each.get_short_help_str(66)) for name, each in commands.items()])

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        # A pasted error such as "-bash: jq: not found" is text: no option has a space in its name.
        words = [re.sub(r"^(?=-[^=\s]*\s)", " ", word) for word in (sys.argv[1:] if args is None else args)]
        try:
            options |= {"standalone_mode": False, "windows_expand_args": False}
            sys.exit(super().main(_options_after_command(words), *more, **options) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except (LearningsError, click.ClickException, click.Abort, OSError) as error:
            failure = _as_failure(error)
            if "--json" in words:
                emit({"error": {"code": failure.code, "message": failure.message}})
            else:
                warn(f"error: {failure.message}")
            sys.exit(failure.exit_code)


def _options_after_command(words: list[str]) -> list[str]:
    """People also type `learnings -w PATH review`."""
    index = 0
    while index < len(words) and re.match("-w|--workspace(=|$)|--json$", words[index]):
        index += 2 if words[index] in ("-w", "--workspace") else 1
    return [words[index], *words[:index], *words[index + 1 :]] if index < len(words) else words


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
            keeps = stream.isatty() and os.name != "nt" and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if keeps else "utf-8", errors="replace")
    enable_progress()
    gc.set_threshold(200_000)  # a large log is many objects and no cycles, which collections would walk in vain
    cli(prog_name="learnings")
