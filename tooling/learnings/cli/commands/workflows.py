from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.screen import Line, Styled, columns
from learnings.base.text import plural, printable, wrap
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say, say_all
from learnings.logs.workspace import find_workspace
from learnings.observe.crystallize import proposals_by_workflow
from learnings.observe.store import open_store
from learnings.observe.workflows import TREND_DAYS, ToolHealth, find_workflows, tool_health
from learnings.record.session import caught_up

_FEW = 10


@subcommand("workflows")
@click.option("--all", "show_all", is_flag=True, help="Every workflow and tool, not only the first ten.")
def command(show_all: bool, folder: Path | None, as_json: bool) -> None:
    """List repeated tool sequences, and how often each tool fails."""
    workspace, most = find_workspace(folder), None if show_all or as_json else _FEW
    proposals = proposals_by_workflow(caught_up(workspace))
    with open_store(workspace) as store:
        found, tools = find_workflows(store), tool_health(store)
        shown = [each.as_json() for each in found[:most]]
    for each in shown:
        proposal = proposals.get(each["id"])
        each["proposal"] = proposal and {"id": proposal.id, "status": proposal.status}
    if as_json:
        emit({"workflows": shown, "tools": [tool.as_json() for tool in tools]})
    elif not tools:
        say("No tool call has been observed yet; run `learnings observe`.")
    else:
        say_all([line for each in shown for line in _workflow_lines(each)] or ["No sequence has been repeated.", ""])
        say_all(_tool_lines(tools[:most]))
        say_all(["More with --all."] * (most is not None and max(len(found), len(tools)) > most))


def _workflow_lines(found: dict[str, Any]) -> Iterator[Line]:
    yield [Styled(found["id"], "cyan"), " ", Styled(" ".join(found["keywords"]) or "(no shared goal)", "bold")]
    yield from ([f"  {line}"] for line in wrap(printable(" → ".join(found["steps"])), columns() - 2, 3))
    facts = f"{plural(found['uses'], 'use')}, {found['success_rate']:.0%} success, {found['mean_seconds']:.1f} s a run"
    yield [Styled(f"  {facts}; last {found['last_used'][:10]}", "dim")]
    if proposal := found["proposal"]:
        yield [Styled(f"  skill {proposal['id']}, {proposal['status']}", "dim")]
    yield []


def _tool_lines(tools: list[ToolHealth]) -> Iterator[Line]:
    room = max(len(tool.tool) for tool in tools) + 4
    yield [Styled(f"{'Tool':<{room}}{'Calls':>7}{'Failed':>8}  Last {TREND_DAYS} days", "bold")]
    for tool in tools:
        trend = (
            f"{tool.trend}: {tool.recent_rate:.0%}, from {tool.earlier_rate:.0%}" if tool.trend else "too few to say"
        )
        yield [f"{tool.tool:<{room}}{tool.calls:>7,}{tool.failures / tool.calls:>8.0%}  {trend}"]
