import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.cli.common import subcommand
from learnings.cli.output import emit
from learnings.logs.workspace import find_workspace, open_workspace
from learnings.mcp.tools import own_tools


@subcommand("mcp")
@click.option("--foundry", is_flag=True, help="Also serve foundry-core's nine tools and its resources.")
def command(foundry: bool, folder: Path | None, as_json: bool) -> None:
    """Serve the agent's commands over MCP, on stdio.

    With --json it only prints the entry for a client's configuration.
    """
    root = find_workspace(folder).root
    if as_json:
        emit({"command": sys.executable, "args": ["-m", "learnings", "mcp", "-w", str(root), *["--foundry"] * foundry]})
        return
    try:
        from learnings.mcp.server import serve
    except ImportError as error:
        remedy = "install the extra, in a checkout: pipx install --force '.[mcp]'"
        raise LearningsError("missing-extra", f"this needs version 2 of the MCP SDK; {remedy}") from error
    os.chdir(root)  # so that answers give short paths
    run, opener = partial(_printed_by, root), partial(open_workspace, root)
    if foundry:
        from learnings.mcp.foundry import foundry_resources, foundry_tools

        serve(own_tools(run) + foundry_tools(run, opener), partial(foundry_resources, opener))
    else:
        serve(own_tools(run))


def _printed_by(root: Path, name: str, options: Sequence[str], words: Sequence[str]) -> str:
    """Standard input is the client's, so a command that would read it gets an empty one."""
    module, *inner = name.split()
    printed, stdin = io.StringIO(), sys.stdin
    sys.stdin = io.TextIOWrapper(io.BytesIO())
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            chosen = import_module(f"learnings.cli.commands.{module}").command
            arguments = [*inner, *options, "-w", str(root), "--", *words]
            chosen.main(arguments, name, standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        raise BadInput("usage", error.format_message()) from error
    except BadInput as error:
        if error.code != "no-logs" or name not in ("search", "brief"):
            raise
        return "Nothing has been logged yet."
    finally:
        sys.stdin = stdin
    return printed.getvalue().rstrip()
