"""What observing adds to the review: apparent corrections, and whether each skill helped."""

import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.text import one_line, plural
from learnings.logs.dates import When
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.observe.crystallize import proposals_by_workflow
from learnings.observe.failures import local_time
from learnings.observe.store import Store, open_store
from learnings.observe.workflows import DAY, RUN_COLUMNS, Record, Run, workflow_id
from learnings.promote.proposal import Proposal
from learnings.record.compose import Report
from learnings.record.log import log
from learnings.record.session import change
from learnings.review.items import Item

SHOWN_DAYS = 14
LEAST_RUNS = 3  # with a skill, before a verdict


class Correction(NamedTuple):
    turn: str
    when: When
    task: str
    text: str


def corrections(store: Store, workspace: Workspace) -> list[Correction]:
    """The newest first, but for those that somebody has logged."""
    query = (
        "SELECT id, started, task, goal FROM turns WHERE is_correction AND NOT is_open AND started > ? ORDER BY 2 DESC"
    )
    rows = store.execute(query, [time.time() - SHOWN_DAYS * DAY]).fetchall()
    entries = Logbook.read(workspace).entries if rows else []
    found = [Correction(turn, local_time(started), task, one_line(goal)) for turn, started, task, goal in rows]
    times = {seen.when for entry in entries if entry.kind == "learning" for seen in entry.seen}
    return [each for each in found if each.when not in times]


def dismiss(workspace: Workspace, turn: str, dry_run: bool = False) -> None:
    with open_store(workspace) as store:
        query = "UPDATE turns SET is_correction = 0 WHERE is_correction AND substr(id, 1, ?) = ?"
        if store.execute(query, [len(turn), turn]).rowcount != 1:
            raise BadInput("not-found", f"{turn} names no single suggested correction; see `learnings review --all`")
        if not dry_run:
            store.commit()


def correction_items(store: Store, book: Logbook) -> Iterator[Item]:
    for turn, when, task, text in corrections(store, book.workspace):
        report = Report("learning", text, task, when, source="user_feedback")
        yield Item(
            "correction",
            book,
            text,
            f"{when.day}; if it was none: learnings observe --dismiss {turn[:13]}",
            ("log", "learning", text, "--task", task, "--date", str(when)),
            subject=turn,
            extra={"turn": turn},
            choices={
                "l": ("log it", partial(change, book.workspace, partial(log, report=report))),
                "d": ("dismiss", partial(dismiss, book.workspace, turn)),
            },
        )


class Comparison(NamedTuple):
    name: str
    before: Record | None  # None if the proposal's line was edited away
    after: Record
    by_hand: int  # runs of the old steps since, without the skill

    @property
    def verdict(self) -> str:
        if not self.before or self.after.uses < LEAST_RUNS:
            return "too early to tell" if self.after.uses else "not used yet"
        if self.after.rate < self.before.rate - 0.1:
            return "fails more often"
        is_better = self.after.calls < self.before.calls or self.after.rate > self.before.rate
        return "helps" if is_better else "no better"


def compared(store: Store, proposal: Proposal) -> Comparison:
    """The earlier figures are the proposal's own, so they outlast the store."""
    name = PurePosixPath(proposal.head("draft")).name
    noted = re.match(r"(\d+) of ([\d,]+) runs? succeeded, (\d+\.\d) calls", proposal.head("before"))
    before = Record(int(noted[2].replace(",", "")), int(noted[1]), float(noted[3])) if noted else None
    since = proposal.decided.instant.timestamp() if proposal.decided else 0
    runs, by_hand = [], 0
    query = f"SELECT skills, route, {RUN_COLUMNS} FROM turns WHERE started >= ? AND NOT is_open"
    for skills, route, *row in store.execute(query, [since]):
        if name in skills.split() and route:  # without a route, the skill was only read
            runs.append(Run(*row))
        else:
            by_hand += workflow_id(route) == proposal.head("workflow")
    return Comparison(name, before, Record.of(runs), by_hand)


def skill_items(store: Store, book: Logbook) -> Iterator[Item]:
    for proposal in proposals_by_workflow(book).values():
        if proposal.status != "applied" or proposal.head("elsewhere"):
            continue
        found = compared(store, proposal)
        facts = [f"before: {found.before}"] * bool(found.before) + [f"since: {found.after}"] * bool(found.after.uses)
        yield Item(
            "skill",
            book,
            f"{found.name}: {found.verdict}",
            "; ".join(facts + [f"{plural(found.by_hand, 'run')} without it"] * bool(found.by_hand)),
            ("revert", proposal.id) if found.verdict == "fails more often" else ("workflows",),
            subject=proposal.id,
            extra={
                "id": proposal.id,
                "verdict": found.verdict,
                "before": found.before and found.before._asdict(),
                "after": found.after._asdict(),
                "by_hand": found.by_hand,
            },
        )
