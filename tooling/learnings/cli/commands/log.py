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
from learnings.logs.workspace import find_workspace
from learnings.recall.counting import Tally
from learnings.recall.nearby import Near, pattern_around
from learnings.record.draft import Draft
from learnings.record.escaping import mangling
from learnings.record.log import Logged, log
from learnings.record.session import change

_WORTH_NAMING = 0.12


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
    warnings = []
    if sign := next(filter(None, map(mangling, (texts["summary"], texts["suggestion"], texts["details"]))), None):
        warnings.append(f"the text has {sign}; if the shell changed it, use single quotes or --from-file")
    if any(find_secrets(value) for value in report if isinstance(value, str)):
        warnings.append("a secret was redacted")

    def plan(draft: Draft) -> tuple[Logbook, Logged]:
        logged = log(draft, report, same_as, is_new)
        return draft.book, logged

    book, logged = change(find_workspace(folder), plan, dry_run)
    counted = pattern_around(book, logged.entry).tally
    proposal, about_rule = None, _advice(book, logged, counted)
    if rule and (owner_asked or counted.state == "ready") and not report.untrusted:
        proposal, about_rule = _propose(book, logged, rule, owner_asked, dry_run)
    elif rule and not about_rule:
        about_rule = ["No rule is proposed: the pattern is not ready."]
    warn_of_skipped(book)
    if as_json:
        emit(
            {
                **_as_json(logged, counted),
                "proposal": proposal,
                "advice": about_rule,
                "warnings": warnings,
                "dry_run": dry_run,
            }
        )
        return
    say_all(_lines(book, logged, counted, about_rule, dry_run))
    for warning in warnings:
        warn(f"warning: {warning}")


def _advice(book: Logbook, logged: Logged, counted: Tally) -> list[str]:
    if counted.state == "persistent":
        return ["One task keeps failing: it wants a fix. Tell the maintainer."]
    if counted.state != "ready":
        return []
    name = logged.entry.id or logged.entry.ref
    log = book.log(book.workspace.log_name("proposal"))
    waiting = [each.id for each in (log.entries if log else []) if each.status == "pending" and name in each.evidence]
    return [
        f"{waiting[0]} awaits approval." if waiting else f'It wants a rule: learnings propose "<rule>" --from {name}'
    ]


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


def _lines(book: Logbook, logged: Logged, counted: Tally, advice: list[str], dry_run: bool) -> Iterator[str]:
    entry = logged.entry
    name = entry.id if entry.id and logged.action == "created" else book.name_of(entry)
    verb = (
        "Already logged as" if logged.is_retry else "Created" if logged.action == "created" else "Added a sighting to"
    )
    notes = [
        "reopened" * logged.reopened,
        "untrusted, so not counted" * entry.is_untrusted,
        f"folded in {logged.folded}" * bool(logged.folded),
        f"see also {logged.linked.name}" if logged.linked else "",
    ]
    yield "; ".join(filter(None, [f"{'Dry run: ' * dry_run}{verb} {name} at {place_of(book, entry)}", *notes]))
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
