import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.secrets import find_secrets
from learnings.base.text import plural, printable, shorten
from learnings.cli.common import place_of, subcommand, warn_of_skipped
from learnings.cli.output import emit, say_all, warn
from learnings.cli.reports import read_report
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PROMOTED
from learnings.logs.workspace import find_workspace
from learnings.recall.counting import Tally
from learnings.recall.nearby import Near, pattern_around
from learnings.recall.patterns import Pattern
from learnings.record.compose import Report
from learnings.record.draft import Draft
from learnings.record.escaping import mangling
from learnings.record.log import Logged, log
from learnings.record.session import change

_WORTH_NAMING = 0.02  # a reworded repeat may share one word, and the agent is the better judge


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

    One call searches first. It adds a sighting to a sure match; otherwise it writes an entry and names near matches.
    """
    if same_as and is_new:
        raise BadInput("usage", "--same-as and --new contradict each other; give one")
    if owner_asked and not rule:
        raise BadInput("usage", "--owner-asked goes with --rule")
    texts["suggestion"] = texts["suggestion"] or rule or ""  # so that the review can offer it later
    report = read_report(kind, texts, from_file, day, untrusted)
    warnings = list(_warnings(report, texts))

    def plan(draft: Draft) -> tuple[Logbook, Logged]:
        logged = log(draft, report, same_as, is_new)
        return draft.book, logged

    book, logged = change(find_workspace(folder), plan, dry_run)
    pattern = pattern_around(book, logged.entry)
    proposal, advice = None, _advice(book, logged, pattern)
    if rule and (owner_asked or pattern.tally.state == "ready") and not report.untrusted:
        proposal, advice = _propose(book, logged, rule, owner_asked, dry_run)
    elif rule and not advice:
        advice = ["No rule is proposed: the pattern is not ready."]
    warn_of_skipped(book)
    if as_json:
        more = {"proposal": proposal, "advice": advice, "warnings": warnings, "dry_run": dry_run}
        emit(_as_json(logged, pattern.tally) | more)
        return
    notes = ["untrusted, so not counted"] * report.untrusted
    say_all([f"{'Dry run: ' * dry_run}{_outcome(book, logged, notes)}", *_lines(logged, pattern.tally, advice)])
    for warning in warnings:
        warn(f"warning: {warning}")


def _warnings(report: Report, arguments: dict[str, str]) -> Iterator[str]:
    if sign := next(filter(None, (mangling(arguments[name]) for name in ("summary", "suggestion", "details"))), None):
        yield f"the text has {sign}; if the shell changed it, use single quotes or --from-file"
    elif re.search(r"\ufffd|\?{4}", report.summary + report.details):  # as PowerShell pipes Chinese
        yield "the text has characters that were lost on the way; save it as UTF-8, and use --from-file"
    if any(find_secrets(value) for value in report if isinstance(value, str)):
        yield "a secret was redacted"


def _name(book: Logbook, logged: Logged) -> str:
    """The index knows whether an ID is shared, which spares a scan of the other logs."""
    entry = logged.entry
    if entry.id and (logged.action == "created" or any(each.name == entry.id for each in logged.similar)):
        return entry.id
    return book.name_of(entry)


def _advice(book: Logbook, logged: Logged, pattern: Pattern) -> list[str]:
    if any(entry.status in PROMOTED for entry in pattern.entries):
        return ["A rule for this exists already: follow it. If it is unclear, reword it with `propose --replaces`."]
    if pattern.tally.state == "persistent":
        return ["One task keeps failing: it wants a fix. Tell the maintainer."]
    if pattern.tally.state != "ready":
        return []
    names = {name for entry in pattern.entries for name in (entry.id, entry.ref)}
    log = book.log(book.workspace.log_name("proposal"))
    for proposal in log.entries if log else ():
        if proposal.status == "pending" and names.intersection(proposal.evidence):
            return [f"{proposal.id} awaits approval."]
    return [f'It wants a rule: learnings propose "<rule>" --from {_name(book, logged)}']


def _propose(
    book: Logbook, logged: Logged, rule: str, owner_asked: bool, dry_run: bool
) -> tuple[dict[str, Any] | None, list[str]]:
    """The entry is logged already, so a refusal here is only a line of the reply."""
    from learnings.cli.commands.propose import proposed_json, proposed_lines
    from learnings.promote.propose import Request, propose

    basis = "owner-asked" * owner_asked
    request = Request(rule, (book.name_of(logged.entry),), basis=basis, one_per_pattern=not owner_asked)
    try:
        proposed = (
            propose(Draft(book), request) if dry_run else change(book.workspace, partial(propose, request=request))
        )
    except LearningsError as error:
        return None, [f"No rule is proposed: {error.message}"]
    return proposed_json(proposed), list(proposed_lines(proposed, dry_run))


def _pointer(near: Near) -> dict[str, Any]:
    return {**near.entry.pointer(), "name": near.name, "summary": near.entry.headline, "score": round(near.score, 3)}


def _as_json(logged: Logged, counted: Tally) -> dict[str, Any]:
    return {
        **logged.entry.pointer(),
        "action": logged.action,
        "count": logged.entry.count,
        **counted.as_json(),
        "linked": logged.linked and _pointer(logged.linked),
        "similar": list(map(_pointer, logged.similar)),
        "retry": logged.is_retry,
        "reopened": logged.reopened,
        "folded": logged.folded,
    }


def _outcome(book: Logbook, logged: Logged, notes: list[str]) -> str:
    verbs = {"created": "Created", "bumped": "Added a sighting to"}
    verb = "Already logged as" if logged.is_retry else verbs[logged.action]
    parts = [
        f"{verb} {_name(book, logged)} at {place_of(book, logged.entry)}",
        "reopened" * logged.reopened,
        f"folded in {logged.folded}" * bool(logged.folded),
        f"see also {logged.linked.name}" if logged.linked else "",
    ]
    return "; ".join(filter(None, [*parts, *notes]))


def _lines(logged: Logged, counted: Tally, advice: list[str]) -> Iterator[str]:
    names = ", ".join(shorten(task, 30) for task in counted.task_names[-6:])
    tasks = f"{plural(len(counted.task_names), 'task')} ({names})" if names else "tasks unknown"
    if counted.occurrences:
        state = counted.state if counted.occurrences > 1 or counted.state != "repeat" else "new"
        yield f"Pattern: {state}; {plural(counted.occurrences, 'time')}, {tasks}"
    yield from advice
    near = [each for each in logged.similar if each.score >= _WORTH_NAMING]
    if near and logged.action == "created" and not logged.linked and not logged.is_retry:
        yield "If one of these is the same problem, repeat with --same-as ID:"
        yield from (f"  {each.name} {shorten(printable(each.entry.headline), 100)}" for each in near)
