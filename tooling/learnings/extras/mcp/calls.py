"""What each tool does: it calls the action of its name, and answers in the words of that command."""

from collections.abc import Iterable, Mapping
from typing import Any

from learnings.actions.books import read_book
from learnings.actions.brief import brief_task
from learnings.actions.log import LogRequest, log_report
from learnings.actions.propose import propose_rule
from learnings.actions.resolve import close_entries
from learnings.actions.search import search_workspace
from learnings.actions.show import look_up_names
from learnings.base.errors import BadInput
from learnings.base.screen import Line, render_line
from learnings.base.secrets import redact
from learnings.cli.commands.log import format_reply
from learnings.cli.commands.resolve import format_outcome
from learnings.cli.commands.search import format_hits
from learnings.cli.commands.show import format_shown
from learnings.cli.common import describe_skipped
from learnings.logs.dates import now, require_date
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.propose import Request
from learnings.recall.brief import DEFAULT_BUDGET
from learnings.recall.filters import make_filters
from learnings.record.compose import Report

Arguments = Mapping[str, Any]
_NO_LOGS = "Nothing has been logged yet."


def call_log(workspace: Workspace, arguments: Arguments) -> str:
    when = require_date("date", arguments["date"]) if arguments.get("date") else now()
    fields = {name: value for name, value in arguments.items() if name in Report._fields}
    fields |= {name: "" for name, value in fields.items() if value == "-"}  # as on a command line, it is no text
    request = LogRequest(
        Report(when=when, **fields),
        same_as=arguments.get("same_as"),
        is_new=arguments.get("new", False),
        rule=arguments.get("rule"),
        owner_asked=arguments.get("owner_asked", False),
    )
    result = log_report(workspace, request)
    return _format_answer(result.book, [*format_reply(result), *(f"warning: {warning}" for warning in result.warnings)])


def call_search(workspace: Workspace, arguments: Arguments) -> str:
    if not (book := _read_any_logs(workspace)):
        return _NO_LOGS
    filters = make_filters(kind=arguments.get("kind"), status=arguments.get("status"))
    hits = search_workspace(book, arguments["query"], filters, int(arguments.get("limit", 5)))
    return _format_answer(book, format_hits(book, hits))


def call_show(workspace: Workspace, arguments: Arguments) -> str:
    book = read_book(workspace)
    return _format_answer(book, format_shown(book, look_up_names(book, [arguments["id"]])))


def call_resolve(workspace: Workspace, arguments: Arguments) -> str:
    result = close_entries(workspace, [arguments["id"]], arguments.get("status", "resolved"), arguments.get("note", ""))
    return _format_answer(result.book, [format_outcome(result)])


def call_propose(workspace: Workspace, arguments: Arguments) -> str:
    request = Request(
        arguments["rule"],
        tuple(arguments["from"]),
        section=arguments.get("section", ""),
        replaces=arguments.get("replaces", ""),
        basis="owner-asked" if arguments.get("owner_asked") else "",
    )
    return join_lines(propose_rule(workspace, request).describe(dry_run=False))


def call_brief(workspace: Workspace, arguments: Arguments) -> str:
    if not (book := _read_any_logs(workspace)):
        return _NO_LOGS
    briefing = brief_task(book, arguments["task"], int(arguments.get("budget", DEFAULT_BUDGET)))
    return _format_answer(book, briefing.text.splitlines()) or "Nothing bears on this task."


def _read_any_logs(workspace: Workspace) -> Logbook | None:
    """None if there are no logs yet. An agent may ask before its first entry, and that is not an error."""
    try:
        return read_book(workspace)
    except BadInput as error:
        if error.code != "no-logs":
            raise
        return None


def _format_answer(book: Logbook, lines: Iterable[Line | str]) -> str:
    book.require_readable()
    return join_lines([*map(redact, describe_skipped(book)), *lines])


def join_lines(lines: Iterable[Line | str]) -> str:
    return "\n".join(map(render_line, lines)).rstrip()
