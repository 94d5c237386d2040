"""What observing adds to the review: apparent corrections, and whether each skill helped."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from learnings.actions.log import LogRequest, log_report
from learnings.base.errors import BadInput
from learnings.base.text import collapse_whitespace, format_count
from learnings.extras.observe.failures import as_local_time
from learnings.extras.observe.skill_drafts import find_skill_proposals
from learnings.extras.observe.store import Store, open_store
from learnings.extras.observe.workflows import DAY, RUN_COLUMNS, Run, TrackRecord, make_workflow_id
from learnings.logs.dates import When
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.proposal import Proposal
from learnings.record.compose import Report
from learnings.review.decisions import Choice, Decision

FAILS_MORE = "fails more often"
SHOWN_DAYS = 14
LEAST_RUNS = 3  # with a skill, before a verdict
_RECORD_TEXT = r"(\d{1,9}) of (\d[\d,]{0,11}) runs? succeeded, (\d{1,9}\.\d) calls"  # 4 of 5 runs succeeded, 3.0 calls


class Correction(NamedTuple):
    turn: str
    when: When
    task: str
    text: str


def find_corrections(store: Store, workspace: Workspace) -> list[Correction]:
    """The recent apparent corrections that nobody has logged, the newest first."""
    query = (
        "SELECT id, started, task, goal FROM turns WHERE is_correction AND NOT is_open AND started > ? ORDER BY 2 DESC"
    )
    rows = store.execute(query, [time.time() - SHOWN_DAYS * DAY]).fetchall()
    entries = Logbook.read(workspace).entries if rows else []
    found = [
        Correction(turn, as_local_time(started), task, collapse_whitespace(goal)) for turn, started, task, goal in rows
    ]
    times = {seen.when for entry in entries if entry.kind == "learning" for seen in entry.seen}
    return [each for each in found if each.when not in times]


def dismiss_correction(workspace: Workspace, turn: str, dry_run: bool = False) -> None:
    with open_store(workspace) as store:
        query = "UPDATE turns SET is_correction = 0 WHERE is_correction AND substr(id, 1, ?) = ?"
        if store.execute(query, [len(turn), turn]).rowcount != 1:
            raise BadInput("not-found", f"{turn} names no single suggested correction; see `learnings review --all`")
        if not dry_run:
            store.commit()


@dataclass(frozen=True, eq=False, kw_only=True)
class UnloggedCorrection(Decision):
    section = "correction"
    heading = "Did you correct the agent here? Nothing was logged"
    count_name = "possible corrections"
    position = 100
    most_on_first_screen = 2

    report: Report

    @property
    def own_choices(self) -> dict[str, Callable[[], object]]:
        workspace = self.book.workspace
        return {
            "[l]og it": partial(log_report, workspace, LogRequest(self.report)),
            "[d]ismiss": partial(dismiss_correction, workspace, self.subject),
        }

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "turn": self.subject}


def decide_on_corrections(store: Store, book: Logbook) -> Iterator[UnloggedCorrection]:
    for turn, when, task, text in find_corrections(store, book.workspace):
        yield UnloggedCorrection(
            book,
            text,
            f"{when.day}; if it was none: learnings observe --dismiss {turn[:13]}",
            ("log", "learning", text, "--task", task, "--date", str(when)),
            subject=turn,
            report=Report("learning", text, task, when, source="user_feedback"),
        )


class Comparison(NamedTuple):
    name: str
    before: TrackRecord | None  # None if the proposal's line was edited away
    after: TrackRecord
    by_hand: int  # runs of the old steps since, without the skill

    @property
    def verdict(self) -> str:
        if not self.before or self.after.uses < LEAST_RUNS:
            return "too early to tell" if self.after.uses else "not used yet"
        if self.after.rate < self.before.rate - 0.1:
            return FAILS_MORE
        is_better = self.after.calls < self.before.calls or self.after.rate > self.before.rate
        return "helps" if is_better else "no better"


def compare_runs(store: Store, proposal: Proposal) -> Comparison:
    """Compare runs before and since the skill. The earlier figures come from the proposal, which outlasts the store."""
    name = PurePosixPath(proposal.head("draft")).name
    before = _parse_record(proposal.head("before"))
    since = proposal.decided.instant.timestamp() if proposal.decided else 0
    runs = []
    by_hand = 0
    query = f"SELECT skills, route, {RUN_COLUMNS} FROM turns WHERE started >= ? AND NOT is_open"
    for skills, route, *row in store.execute(query, [since]):
        if name in skills.split() and route:  # without a route, the skill was only read
            runs.append(Run(*row))
        elif make_workflow_id(route) == proposal.head("workflow"):
            by_hand += 1
    return Comparison(name, before, TrackRecord.of(runs), by_hand)


def _parse_record(text: str) -> TrackRecord | None:
    if not (found := re.match(_RECORD_TEXT, text)):
        return None
    successes, uses, calls = found.groups()
    return TrackRecord(int(uses.replace(",", "")), int(successes), float(calls))


class SkillReport(Decision):
    section = "skill"
    heading = "Skills from workflows: before and after"
    count_name = "on skills"
    position = 110
    most_on_first_screen = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class SkillVerdict(SkillReport):
    comparison: Comparison

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.REVERT,) if self.comparison.verdict == FAILS_MORE else ()

    def as_json(self) -> dict[str, Any]:
        _, before, after, by_hand = self.comparison
        figures = {"before": before and before._asdict(), "after": after._asdict(), "by_hand": by_hand}
        return {**super().as_json(), "id": self.subject, "verdict": self.comparison.verdict, **figures}


def decide_on_skills(store: Store, book: Logbook) -> Iterator[SkillVerdict]:
    for proposal in find_skill_proposals(book).values():
        if proposal.status != "applied" or proposal.head("elsewhere"):
            continue
        found = compare_runs(store, proposal)
        facts = [
            f"before: {found.before}" if found.before else "",
            f"since: {found.after}" if found.after.uses else "",
            f"{format_count(found.by_hand, 'run')} without it" if found.by_hand else "",
        ]
        yield SkillVerdict(
            book,
            f"{found.name}: {found.verdict}",
            "; ".join(filter(None, facts)),
            ("revert", proposal.id) if found.verdict == FAILS_MORE else ("workflows",),
            subject=proposal.id,
            comparison=found,
        )
