from collections.abc import Iterator
from pathlib import Path

import click

from learnings.base.errors import BadInput
from learnings.base.screen import Line, Styled, columns
from learnings.base.secrets import redact
from learnings.base.text import plural, printable, wrap
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say_all
from learnings.parts import gathered
from learnings.record.session import caught_up
from learnings.setup.checks import Check
from learnings.setup.doctor import diagnose
from learnings.setup.locating import agent_workspace

_COLOURS = {"problem": "red", "warning": "yellow", "ok": "green", "info": "dim"}
_MARGIN = 9


@subcommand("doctor")
@click.option("--agent", help="The OpenClaw agent to check.")
@click.option("--profile", help="The OpenClaw profile.")
@click.option("--quick", is_flag=True, help="Do not ask OpenClaw whether the model sees the skill.")
@click.option("--surface", is_flag=True, help="Also list the agent's plugins, hooks, MCP servers and permissions.")
def command(
    agent: str | None, profile: str | None, quick: bool, surface: bool, folder: Path | None, as_json: bool
) -> None:
    """Check that the agent is really learning."""
    workspace = agent_workspace(folder, agent, profile)
    if not workspace.root.is_dir():
        raise BadInput("no-workspace", f"{workspace.root} does not exist; name a workspace with -w or --agent")
    book = caught_up(workspace)
    found = diagnose(book, not quick, surface, gathered("doctor_checks", workspace, book))
    checks = [each._replace(message=redact(each.message)) for each in found]
    if as_json:
        emit({"workspace": str(workspace.root), "checks": [check._asdict() for check in checks]})
        return
    counts = [plural(sum(check.status == each for check in checks), each) for each in ("problem", "warning")]
    say_all(
        [f"Workspace: {workspace.root}", *(line for check in checks for line in _lines(check)), ", ".join(counts) + "."]
    )


def _lines(check: Check) -> Iterator[Line]:
    for index, line in enumerate(wrap(printable(check.message), columns() - _MARGIN)):
        yield [Styled(f"{'' if index else check.status:<{_MARGIN}}", _COLOURS[check.status]), line]
    if check.fix:
        yield [" " * _MARGIN, Styled(check.fix, "cyan")]
