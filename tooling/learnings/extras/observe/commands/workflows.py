from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, make_printable, wrap_text
from learnings.cli.common import aim_commands, subcommand
from learnings.cli.output import emit_json, say, say_all
from learnings.extras.observe.skill_drafts import find_skill_proposals
from learnings.extras.observe.store import open_store
from learnings.extras.observe.workflows import TREND_DAYS, ToolHealth, find_workflows, measure_tool_health
from learnings.logs.workspace import find_workspace
from learnings.record.session import read_caught_up_book

_FEW = 10


@subcommand("workflows")
@click.option("--all", "show_all", is_flag=True, help="Every workflow and tool, not only the first ten.")
def command(show_all: bool, folder: Path | None, as_json: bool) -> None:
    """List repeated tool sequences, and how often each tool fails."""
    workspace = find_workspace(folder)
    most = None if show_all or as_json else _FEW
    proposals = find_skill_proposals(read_caught_up_book(workspace))
    with open_store(workspace) as store:
        found = find_workflows(store)
        tools = measure_tool_health(store)
        shown = [each.as_json() for each in found[:most]]
    for each in shown:
        proposal = proposals.get(each["id"])
        each["proposal"] = proposal and {"id": proposal.id, "status": proposal.status}
    if as_json:
        emit_json({"workflows": shown, "tools": [tool.as_json() for tool in tools]})
    elif not tools:
        say(aim_commands("No tool call has been observed yet; run `learnings observe`."))
    else:
        say_all([line for each in shown for line in _format_workflow(each)] or ["No sequence has been repeated.", ""])
        say_all(_format_tools(tools[:most]))
        if most is not None and max(len(found), len(tools)) > most:
            say("More with --all.")


def _format_workflow(found: dict[str, Any]) -> Iterator[Line]:
    yield [Styled(found["id"], "cyan"), " ", Styled(" ".join(found["keywords"]) or "(no shared goal)", "bold")]
    yield from (
        [f"  {line}"] for line in wrap_text(make_printable(" → ".join(found["steps"])), measure_terminal() - 2, 3)
    )
    uses = format_count(found["uses"], "use")
    facts = f"{uses}, {found['success_rate']:.0%} success, {found['mean_seconds']:.1f} s a run"
    yield [Styled(f"  {facts}; last {found['last_used'][:10]}", "dim")]
    if proposal := found["proposal"]:
        yield [Styled(f"  skill {proposal['id']}, {proposal['status']}", "dim")]
    yield []


def _format_tools(tools: list[ToolHealth]) -> Iterator[Line]:
    room = max(len(tool.tool) for tool in tools) + 4
    yield [Styled(f"{'Tool':<{room}}{'Calls':>7}{'Failed':>8}  Last {TREND_DAYS} days", "bold")]
    for tool in tools:
        trend = (
            f"{tool.trend}: {tool.recent_rate:.0%}, from {tool.earlier_rate:.0%}" if tool.trend else "too few to say"
        )
        yield [f"{tool.tool:<{room}}{tool.calls:>7,}{tool.failures / tool.calls:>8.0%}  {trend}"]
