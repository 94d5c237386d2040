import os
import sys
from pathlib import Path

import click

from learnings.base.errors import LearningsError
from learnings.cli.common import subcommand
from learnings.cli.output import emit_json
from learnings.extras.mcp.tools import list_own_tools
from learnings.logs.workspace import find_workspace


@subcommand("mcp")
@click.option("--foundry", is_flag=True, help="Also serve foundry-core's nine tools and its resources.")
def command(foundry: bool, folder: Path | None, as_json: bool) -> None:
    """Serve the agent's commands over MCP, on stdio.

    With --json it only prints the entry for a client's configuration.
    """
    root = find_workspace(folder).root
    if as_json:
        arguments = ["-m", "learnings", "mcp", "-w", str(root)]
        if foundry:
            arguments.append("--foundry")
        emit_json({"command": sys.executable, "args": arguments})
        return
    try:
        from learnings.extras.mcp.server import serve_tools
    except ImportError as error:
        remedy = "install the extra, in a checkout: pipx install --force '.[mcp]'"
        raise LearningsError("missing-extra", f"this needs version 2 of the MCP SDK; {remedy}") from error
    os.chdir(root)  # so that answers give short paths
    if foundry:
        from learnings.extras.mcp.foundry import list_foundry_resources, list_foundry_tools

        serve_tools(root, list_own_tools() + list_foundry_tools(), list_foundry_resources)
    else:
        serve_tools(root, list_own_tools())
