"""Give the agent its weekly pass, if anything new was logged."""

from datetime import date
from typing import NamedTuple

from learnings.actions.books import read_book
from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.hosts.host import NO_REPLY
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.review.weekly_pass import (
    FAILED,
    NOTHING,
    count_by_ref,
    has_news,
    read_pass_record,
    save_pass_record,
    write_prompt,
)


class WeeklyPass(NamedTuple):
    has_news: bool
    message: str  # for the owner, or NO_REPLY; in a dry run, what the agent would be told


def do_weekly_pass(workspace: Workspace, dry_run: bool = False) -> WeeklyPass:
    """What was logged stays new until a pass has finished with it."""
    refuse_agent_shell("learnings upkeep --reflect")
    book = read_book(workspace, dry_run)
    record = read_pass_record(book)
    counts = count_by_ref(book)  # before the turn, so that what is logged during it is new next time
    is_due = has_news(counts, record)
    if dry_run:
        return WeeklyPass(is_due, write_prompt(book) if is_due else NO_REPLY)
    record.checked, record.error = str(date.today()), ""
    message = NO_REPLY
    if is_due:
        try:
            message = _ask_agent(book)
        except LearningsError as error:
            record.error = error.message
            save_pass_record(book, record)
            raise
        record.ran, record.counts = record.checked, dict(counts)
    save_pass_record(book, record)
    return WeeklyPass(is_due, message)


def _ask_agent(book: Logbook) -> str:
    reply = redact(book.workspace.host.run_turn(write_prompt(book))).strip()
    bare = reply.strip("*`.")
    if bare.startswith(FAILED):  # a host calls a turn a success even if its every command failed
        raise LearningsError("pass-failed", f"the agent replied: {collapse_whitespace(reply)[:400]}")
    return NO_REPLY if bare.upper() == NOTHING else reply
