import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.actions.log import LogRequest, LogResult, log_report
from learnings.base.text import format_count, mark_dry_run, shorten_text
from learnings.cli.common import aim_commands, format_place, subcommand, warn_of_skipped
from learnings.cli.input_text import gather_texts
from learnings.cli.output import emit_json, say_all, warn
from learnings.logs.dates import now, require_date
from learnings.logs.workspace import find_workspace
from learnings.recall.counting import Tally
from learnings.recall.nearby import Near
from learnings.record.compose import Report
from learnings.record.escaping import detect_mangling


@subcommand("log", writes=True)
@click.argument("kind", type=click.Choice(["learning", "error", "feature"], case_sensitive=False))
@click.argument("summary", default="")
@click.option("--task", required=True, help="A job's name, a piece of writing, or a chat and its day.")
@click.option("--title", default="", help="A word or two for the heading, such as correction.")
@click.option("--key", default="", help="A Pattern-Key, such as newsletter.dead-links.")
@click.option("--area", default="", help="The part of the work.")
@click.option("--priority", default="", help="low, medium (the default), high or critical.")
@click.option("--details", default="", help="What happened. `-` reads standard input.")
@click.option("--error", default="", help="The error message. `-` reads standard input.")
@click.option("--suggestion", default="", help="What would prevent it.")
@click.option("--source", default="", help="Where it came from, such as user_feedback.")
@click.option("--untrusted", is_flag=True, help="It came from a stranger or a web page, and is not counted.")
@click.option("--date", "day", metavar="DATE", help="When it happened, if not now.")
@click.option(
    "--from-file", metavar="FILE", help="Read the summary (the first line) and details. `-` is standard input."
)
@click.option("--same-as", metavar="ID", help="It is this entry's problem.")
@click.option("--new", "is_new", is_flag=True, help="It is no existing entry's problem.")
@click.option("--rule", metavar="TEXT", help="Also propose this rule, once the pattern is ready.")
@click.option("--owner-asked", is_flag=True, help='With --rule: the owner said "from now on", so propose it at once.')
def command(
    kind: str,
    untrusted: bool,
    day: str | None,
    from_file: str | None,
    same_as: str | None,
    is_new: bool,
    rule: str | None,
    owner_asked: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
    **texts: str,
) -> None:
    """Record a learning, an error or a feature request.

    One call searches first. It adds a sighting to a sure match; otherwise it writes an entry and lists open problems.
    """
    when = require_date("--date", day) if day else now()
    workspace = find_workspace(folder)
    told = gather_texts(texts, from_file, workspace.settings.encoding)
    report = Report(kind=kind, when=when, untrusted=untrusted, **told)
    result = log_report(workspace, LogRequest(report, same_as, is_new, rule, owner_asked, dry_run))
    result = result._replace(advice=list(map(aim_commands, result.advice)))
    typed_texts = [texts["summary"], texts["suggestion"] or rule or "", texts["details"]]
    warnings = [*_warn_of_damage(typed_texts, report), *result.warnings]
    warn_of_skipped(result.book)
    if as_json:
        emit_json(_as_json(result) | {"warnings": warnings, "dry_run": dry_run})
        return
    say_all(format_reply(result, dry_run))
    for warning in warnings:
        warn(f"warning: {warning}")


def _warn_of_damage(typed_texts: list[str], report: Report) -> Iterator[str]:
    """A shell or a pipe may have changed the text on its way here."""
    signs = list(filter(None, map(detect_mangling, typed_texts)))
    if signs:
        yield f"the text has {signs[0]}; if the shell changed it, use single quotes or --from-file"
    elif re.search(r"\ufffd|\?{4}", report.summary + report.details):  # as PowerShell pipes Chinese
        yield "the text has characters that were lost on the way; save it as UTF-8, and use --from-file"


def _as_json(result: LogResult) -> dict[str, Any]:
    logged = result.logged
    return {
        **logged.entry.pointer(),
        "action": logged.action,
        "count": logged.entry.count,
        **result.tally.as_json(),
        "linked": logged.linked and _near_as_json(logged.linked),
        "similar": [_near_as_json(near) for near in logged.similar],
        "open_problems": [_near_as_json(problem.match) for problem in result.open_problems],
        "retry": logged.is_retry,
        "reopened": logged.reopened,
        "folded": logged.folded,
        "proposal": result.proposed and result.proposed.as_json(),
        "advice": result.advice,
    }


def _near_as_json(near: Near) -> dict[str, Any]:
    return {**near.entry.pointer(), "name": near.name, "summary": near.entry.headline, "score": round(near.score, 3)}


def format_reply(result: LogResult, dry_run: bool = False) -> Iterator[str]:
    yield mark_dry_run(_describe_outcome(result), dry_run)
    if result.tally.occurrences:
        yield _describe_pattern(result.tally)
    yield from result.advice
    if result.open_problems:
        yield "If one of these is the same problem, repeat with --same-as ID:"
        for problem in result.open_problems:
            yield f"  {problem.line}"


def _describe_outcome(result: LogResult) -> str:
    logged = result.logged
    verb = "Created" if logged.action == "created" else "Added a sighting to"
    if logged.is_retry:
        verb = "Already logged as"
    parts = [f"{verb} {result.name} at {format_place(result.book, logged.entry)}"]
    if logged.reopened:
        parts.append("reopened")
    if logged.folded:
        parts.append(f"folded in {logged.folded}")
    if logged.linked:
        parts.append(f"see also {logged.linked.name}")
    if result.is_untrusted:
        parts.append("untrusted, so not counted")
    return "; ".join(parts)


def _describe_pattern(counted: Tally) -> str:
    names = ", ".join(shorten_text(task, 30) for task in counted.task_names[-6:])
    tasks = f"{format_count(len(counted.task_names), 'task')} ({names})" if names else "tasks unknown"
    state = "new" if counted.occurrences == 1 and counted.state == "repeat" else counted.state
    return f"Pattern: {state}; {format_count(counted.occurrences, 'time')}, {tasks}"
