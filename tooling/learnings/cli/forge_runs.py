"""`forge implement` and `forge evolve`, the two that start runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from learnings.base.gate import refuse_agent_shell
from learnings.base.screen import Line
from learnings.cli.asking import YES, confirm_run
from learnings.cli.common import PATH, read_book, subcommand, typed
from learnings.cli.output import emit, say, say_all, warn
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
    kept_back: true              # if no case says so, a third are"""


@subcommand("implement", writes=True)
@click.argument("request", metavar="FEAT-ID")
@click.option("--kind", type=click.Choice(_KINDS), metavar="KIND", help=f"One of {', '.join(_KINDS)}.")
@click.option("--name", help="Its name; for a tool or a handler, that of what it extends.")
@click.option("--executor", metavar="ALIAS", default="default", help="An alias of the settings, or an agent.")
@click.option("--max-escalation", "most_attempts", metavar="N", type=click.IntRange(1, 100), help="Attempts at a task.")
@_TIMEOUT
@_RESTART
@YES
def implement(
    request: str,
    kind: str | None,
    name: str | None,
    executor: str,
    restart: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Have an agent build what a feature request asks."""
    from learnings.cli.midway import maintainer
    from learnings.forge import implementing
    from learnings.runner.views import plan_data, plan_lines, run_data, run_lines

    refuse_agent_shell("learnings forge implement")
    workspace, limits = find_workspace(folder), {key: value for key, value in given.items() if value}
    work = implementing.prepare(read_book(workspace, dry_run), request, executor, kind or "", name or "", restart)
    attempts = limits.get("most_attempts", work.earlier.options.most_attempts if work.earlier else 0)
    shown: dict[str, Any] = plan_data(work.plan, workspace, attempts) | {"cwd": str(work.folder)}
    shown["commands"].append({"for": "trial of a hook or a plugin", "run": _TRIAL, "in": "."})
    shown["resumes"] = work.earlier and work.earlier.id
    lines = [*plan_lines(shown), *[f"\nThis carries on with run {shown['resumes']}."] * bool(work.earlier)]
    if not _agreed(shown, lines, yes, dry_run, as_json):
        return 0
    run, proposal = implementing.implement(work, limits, maintainer(as_json))
    if as_json:
        emit(run_data(run) | {"proposal": proposal and proposal.id})
    elif proposal:
        say_all(
            ["", *run_lines(run), proposal.rule, f"To read it, and decide: {typed(workspace, 'apply', proposal.id)}"]
        )
    else:
        flags = {"--kind": kind, "--name": name, "--executor": executor != "default" and executor}
        words = [word for flag, value in flags.items() if value for word in (flag, value)]
        say_all(["", *run_lines(run), f"Carry on: {typed(workspace, 'forge', 'implement', work.request, *words)}"])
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
    from learnings.forge.evolve import archive, search, views
    from learnings.forge.evolve.subject import subject_name
    from learnings.runner.store import EXIT_CODES

    workspace = find_workspace(folder)
    name = subject_name(workspace, subject)
    if status:
        found = search.as_it_stands(workspace, name)
    else:
        refuse_agent_shell("learnings forge evolve")
        given["cases"] = cases and str(cases.expanduser().absolute())
        setup = search.prepare(workspace, name, {key: value for key, value in given.items() if value}, restart)
        if (found := setup.search).status not in archive.ENDED:
            if not _agreed(shown := views.plan_data(setup), views.plan_lines(shown), yes, dry_run, as_json):
                return 0
            search.evolve(setup, warn if as_json else say)
            say_all([""] * (not as_json))
    data = views.search_data(found, archive.file_of(workspace, name))
    again, applying = typed(workspace, "forge", "evolve", name), typed(workspace, "apply", found.proposal)
    emit(data) if as_json else say_all(views.search_lines(data, again, applying))
    return 0 if status else EXIT_CODES.get(found.status, 0)


def _agreed(shown: dict[str, Any], lines: Iterable[Line | str], yes: bool, dry_run: bool, as_json: bool) -> bool:
    if not as_json:
        say_all(lines)
    return confirm_run(shown, yes, dry_run, as_json)
