"""`forge implement` and `forge evolve`, the two that start runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from learnings.actions.books import read_book
from learnings.base.screen import Line
from learnings.cli.common import PATH, format_command_here, subcommand
from learnings.cli.confirmation import YES
from learnings.cli.output import emit_json, say, say_all, warn
from learnings.extras.prd.commands.asking import confirm_run
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.workspace import find_workspace

_COUNT = click.IntRange(1, 10**6)
_TIMEOUT = click.option(
    "--task-timeout", "task_seconds", metavar="SECONDS", type=_COUNT, help="Of one call; 600 if not given."
)
_RESTART = click.option("--restart", is_flag=True, help="Start afresh, rather than carry on.")
_KINDS = ["skill", "api-skill", "browser-skill", "hook", "plugin", "tool", "handler"]
_TRIAL = "node --permission trial.mjs  # on a copy of the draft, with no network and no other files"
_CASES = """\b
The cases are a YAML or JSON list. A case passes if all its checks do:
  - input: "Write a subject line: the ferry is back on Monday."
    contains: [ferry, Monday]    # or lacks, equals, matches (a regex)
    run: test $(wc -w) -le 8     # gets the answer on standard input
    kept_back: true              # if no case says so, a third are

A winner must pass a sign test, which takes at least 5 kept-back cases."""


@subcommand("implement", writes=True)
@click.argument("request", metavar="FEAT-ID")
@click.option("--kind", type=click.Choice(_KINDS), metavar="KIND", help=f"One of {', '.join(_KINDS)}.")
@click.option("--name", help="Its name; for a tool or a handler, that of what it extends.")
@click.option("--research", is_flag=True, help="First have the agent search and read the web, with its own tools.")
@click.option("--executor", metavar="ALIAS", default="default", help="An alias of the settings, or an agent.")
@click.option("--max-escalation", "most_attempts", metavar="N", type=click.IntRange(1, 100), help="Attempts at a task.")
@_TIMEOUT
@_RESTART
@YES
def implement(
    request: str,
    kind: str | None,
    name: str | None,
    research: bool,
    executor: str,
    restart: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Have an agent build what a feature request asks."""
    from learnings.extras.forge import implementing
    from learnings.extras.prd.commands.run_progress import make_maintainer
    from learnings.extras.prd.views import format_plan, format_run, plan_as_json, run_as_json

    refuse_agent_shell("learnings forge implement")
    workspace = find_workspace(folder)
    limits = {key: value for key, value in given.items() if value}
    book = read_book(workspace, dry_run)
    work = implementing.prepare_work(book, request, executor, kind or "", name or "", restart, research)
    attempts = limits.get("most_attempts", work.earlier.options.most_attempts if work.earlier else 0)
    shown: dict[str, Any] = plan_as_json(work.plan, workspace, attempts) | {"cwd": str(work.folder)}
    shown["commands"].append({"for": "trial of a hook or a plugin", "run": _TRIAL, "in": "."})
    shown["resumes"] = work.earlier and work.earlier.id
    lines = list(format_plan(shown))
    if research:
        lines.append("\nThe agent will read strangers' pages with your rights, and may send words of the request out.")
    if work.earlier:
        lines.append(f"\nThis carries on with run {work.earlier.id}.")
    if not _show_and_confirm(shown, lines, yes, dry_run, as_json):
        return 0
    run, proposal = implementing.implement_request(work, limits, make_maintainer(as_json))
    cited = proposal.as_json()["research"] if proposal else None
    if as_json:
        emit_json(run_as_json(run) | {"proposal": proposal and proposal.id, "research": cited})
    elif proposal:
        say_all(
            [
                "",
                *format_run(run),
                proposal.rule,
                f"To read it, and decide: {format_command_here(workspace, 'apply', proposal.id)}",
            ]
        )
    else:
        flags = {"--kind": kind, "--name": name, "--executor": None if executor == "default" else executor}
        words = [word for flag, value in flags.items() if value for word in (flag, value)]
        if research:
            words.append("--research")
        say_all(
            [
                "",
                *format_run(run),
                f"Carry on: {format_command_here(workspace, 'forge', 'implement', work.request, *words)}",
            ]
        )
    return run.exit_code


@subcommand("evolve", writes=True, epilog=_CASES)
@click.argument("subject", metavar="SKILL|FILE")
@click.option("--cases", type=PATH, metavar="FILE", help="What it is tried on, with checks; see below.")
@click.option("--generations", metavar="N", type=_COUNT, help="How many variants to write; 5 if not given.")
@click.option("--max-calls", "most_calls", metavar="N", type=_COUNT, help="Model calls in all; 100 if not given.")
@click.option("--repeats", metavar="N", type=click.IntRange(1, 100), help="Runs of each case; 1 if not given.")
@click.option("--writer", metavar="ALIAS", help="Who writes variants: an alias of the settings, or an agent.")
@click.option("--executor", metavar="ALIAS", help="Who runs the cases.")
@_TIMEOUT
@click.option("--status", is_flag=True, help="Only show how the search stands; needs no model.")
@_RESTART
@YES
def evolve(
    subject: str,
    cases: Path | None,
    status: bool,
    restart: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Find a better wording of a skill or a prompt."""
    from learnings.extras.forge.evolve import archive, search, views
    from learnings.extras.forge.evolve.subject import resolve_subject_name
    from learnings.extras.prd.store import EXIT_CODES

    workspace = find_workspace(folder)
    name = resolve_subject_name(workspace, subject)
    if status:
        found = search.load_current_search(workspace, name)
    else:
        refuse_agent_shell("learnings forge evolve")
        given["cases"] = cases and str(cases.expanduser().absolute())
        setup = search.prepare_search(workspace, name, {key: value for key, value in given.items() if value}, restart)
        found = setup.search
        if found.status not in archive.ENDED:
            shown = views.setup_as_json(setup)
            if not _show_and_confirm(shown, views.format_setup(shown), yes, dry_run, as_json):
                return 0
            search.run_search(setup, warn if as_json else say)
            if not as_json:
                say()
    data = views.search_as_json(found, archive.locate_search_file(workspace, name))
    again = format_command_here(workspace, "forge", "evolve", name)
    applying = format_command_here(workspace, "apply", found.proposal)
    if as_json:
        emit_json(data)
    else:
        say_all(views.format_search(data, again, applying))
    return 0 if status else EXIT_CODES.get(found.status, 0)


def _show_and_confirm(
    shown: dict[str, Any], lines: Iterable[Line | str], yes: bool, dry_run: bool, as_json: bool
) -> bool:
    if not as_json:
        say_all(lines)
    return confirm_run(shown, yes, dry_run, as_json)
