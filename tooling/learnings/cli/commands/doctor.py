from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from learnings.actions.doctor import check_workspace
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, make_printable, wrap_text
from learnings.cli.common import aim_commands, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.hosts.host import Check
from learnings.setup.workspace_choice import choose_agent_workspace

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
    workspace = choose_agent_workspace(folder, agent, profile)
    checks = check_workspace(workspace, asks_host=not quick, lists_surface=surface)
    checks = [check._replace(fix=check.fix and aim_commands(check.fix, workspace.root)) for check in checks]
    if as_json:
        emit_json({"workspace": str(workspace.root), "checks": [check._asdict() for check in checks]})
        return
    counts = Counter(check.status for check in checks)
    total = f"{format_count(counts['problem'], 'problem')}, {format_count(counts['warning'], 'warning')}."
    lines = [line for check in checks for line in _format_check(check)]
    say_all([f"Workspace: {workspace.root}", *lines, total])


def _format_check(check: Check) -> Iterator[Line]:
    for index, line in enumerate(wrap_text(make_printable(check.message), measure_terminal() - _MARGIN)):
        label = check.status if index == 0 else ""
        yield [Styled(label.ljust(_MARGIN), _COLOURS[check.status]), line]
    if check.fix:
        yield [" " * _MARGIN, Styled(check.fix, "cyan")]
