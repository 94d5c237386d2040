"""Sequences of tool calls that turns have in common, and how each tool fares."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from learnings.base.files import digest
from learnings.base.text import plural
from learnings.observe.calls import FAILURE, SUCCESS, UNKNOWN, Call
from learnings.observe.failures import local_time
from learnings.observe.judging import STEP_HASH, label
from learnings.observe.store import Store
from learnings.recall.profile import content_terms
from learnings.recall.tokens import is_cjk

DAY = 86_400
TREND_DAYS, LEAST_FOR_TREND = 7, 5
_MOST_KEYWORDS, _RECENT_RUNS = 5, 20
_FILLER = frozenset("please can could would want need let now today new make get use openclaw redacted".split())  # noqa: SIM905
RUN_COLUMNS = "id, started, ended - started, outcome, call_count"


class Run(NamedTuple):
    turn: str
    started: float
    seconds: float
    outcome: str
    calls: int


class Record(NamedTuple):
    """How some runs went. Unknown is not success."""

    uses: int
    successes: int
    calls: float

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Record":
        return cls(len(runs), sum(run.outcome == SUCCESS for run in runs), fmean([run.calls for run in runs] or [0]))

    @property
    def rate(self) -> float:
        return self.successes / max(self.uses, 1)

    def __str__(self) -> str:
        return f"{self.successes} of {plural(self.uses, 'run')} succeeded, {self.calls:.1f} calls a run"


@dataclass(frozen=True)
class Workflow:
    store: Store
    route: str
    runs: list[Run]  # oldest first; with those that broke off on the way
    whole: list[Run]  # those that took every step

    @property
    def id(self) -> str:
        return workflow_id(self.route)

    @cached_property
    def record(self) -> Record:
        return Record.of(self.runs)

    @cached_property
    def _recent(self) -> list[tuple[str, list[Call]]]:
        """The goals and steps of its latest runs that worked, or else of any."""
        runs = [run for run in self.whole if run.outcome == SUCCESS] or self.whole
        query = "SELECT goal, calls FROM turns WHERE id = ?"
        rows = [self.store.execute(query, [run.turn]).fetchone() for run in runs[-_RECENT_RUNS:]]
        return [(goal, _steps(calls)) for goal, calls in rows]

    @property
    def examples(self) -> list[list[Call]]:
        return [steps for _, steps in self._recent]

    @property
    def labels(self) -> list[str]:
        return [label(step) for step in self.examples[-1]]

    @cached_property
    def keywords(self) -> list[str]:
        return keywords([goal for goal, _ in self._recent])

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "keywords": self.keywords,
            "steps": self.labels,
            "uses": self.record.uses,
            "success_rate": round(self.record.rate, 3),
            "outcomes": dict(Counter(run.outcome for run in self.runs)),
            "mean_seconds": round(fmean(run.seconds for run in self.runs), 2),
            "mean_calls": round(self.record.calls, 2),
            "last_used": str(local_time(self.runs[-1].started)),
        }


def workflow_id(route: str) -> str:
    return digest(route)[:8]


def _steps(stored: str) -> list[Call]:
    return [
        Call(tool, arguments, 0, outcome, code, is_exact=is_exact)
        for tool, arguments, outcome, code, is_exact, is_step in json.loads(stored)
        if is_step
    ]


def find_workflows(store: Store, least: int = 2) -> list[Workflow]:
    """The most used first. A turn that failed or stopped partway counts against the workflow that it had begun."""
    query = f"SELECT route FROM turns WHERE length(route) > {STEP_HASH} GROUP BY route HAVING count(*) > 1"
    found = {}
    for (route,) in store.execute(f"{query} ORDER BY count(*) DESC, route").fetchall():
        rows = store.execute(
            f"SELECT {RUN_COLUMNS} FROM turns WHERE route = ? AND NOT is_open ORDER BY started", [route]
        )
        if runs := [Run(*row) for row in rows]:
            found[route] = Workflow(store, route, runs, list(runs))
    longer = defaultdict(list)
    for workflow in found.values():
        for end in range(STEP_HASH, len(workflow.route), STEP_HASH) if workflow.record.successes else ():
            longer[workflow.route[:end]].append(workflow)
    query = f"SELECT route, goal, {RUN_COLUMNS} FROM turns WHERE outcome IN (?, ?) AND route != '' AND NOT is_open"
    for route, goal, *row in store.execute(query, [FAILURE, UNKNOWN]):
        if route in found and any(run.outcome == SUCCESS for run in found[route].whole):
            continue
        if begun := next((each for each in longer.get(route, ()) if _is_about(goal, each, route)), None):
            begun.runs.append(Run(*row))
            if route in found:
                found[route].runs.remove(Run(*row))
    done = [
        Workflow(store, each.route, sorted(each.runs, key=lambda run: run.started), each.whole)
        for each in found.values()
    ]
    return sorted((each for each in done if len(each.runs) >= least), key=lambda each: -len(each.runs))


def _is_about(goal: str, workflow: Workflow, route: str) -> bool:
    """One step alone begins many things."""
    return len(route) > STEP_HASH or any(word in goal.lower() for word in workflow.keywords)


def keywords(goals: Sequence[str]) -> list[str]:
    """The words that most of the goals share, in the order of the latest."""
    counts = Counter(term for goal in goals for term in set(content_terms(goal)))
    shared = {term for term, count in counts.items() if 2 * count > len(goals)}
    found: list[str] = []
    for goal in reversed(goals):
        for word in re.findall(r"[a-zà-ɏа-я]{3,30}|[\u3040-\u9fff\uac00-\ud7af]+", goal.lower()):
            if is_cjk(word[0]):
                found += _shared_runs(word, shared)
            elif word not in _FILLER and (terms := shared.intersection(content_terms(word))):
                found.append(word)
                shared -= terms
    return list(dict.fromkeys(found))[:_MOST_KEYWORDS]


def _shared_runs(text: str, pairs: set[str]) -> list[str]:
    """Chinese has no spaces, so a keyword is a stretch of shared pairs."""
    is_shared = [text[max(i - 1, 0) : i + 1] in pairs or text[i : i + 2] in pairs for i in range(len(text))]
    return "".join(char if keep else " " for char, keep in zip(text, is_shared, strict=True)).split()


class ToolHealth(NamedTuple):
    tool: str
    calls: int
    failures: int
    recent_rate: float | None  # None if there were too few calls to say
    earlier_rate: float | None

    @property
    def trend(self) -> str | None:
        if self.recent_rate is None or self.earlier_rate is None:
            return None
        change = round(self.recent_rate - self.earlier_rate, 6)
        return "worse" if change >= 0.1 else "better" if change <= -0.1 else "steady"

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"failure_rate": round(self.failures / self.calls, 3), "trend": self.trend}


def tool_health(store: Store) -> list[ToolHealth]:
    """The last week against all before it. Those that fail most come first."""
    calls: Counter[tuple[str, bool]] = Counter()
    failures: Counter[tuple[str, bool]] = Counter()
    for is_recent, stored in store.execute("SELECT started > ?, calls FROM turns", [time.time() - TREND_DAYS * DAY]):
        for tool, _, outcome, *_ in json.loads(stored):
            calls[tool, is_recent] += outcome != UNKNOWN
            failures[tool, is_recent] += outcome == FAILURE
    found = []
    for tool in {tool for tool, _ in +calls}:
        spans = [(tool, True), (tool, False)]
        recent, earlier = (failures[span] / calls[span] if calls[span] >= LEAST_FOR_TREND else None for span in spans)
        found.append(ToolHealth(tool, sum(calls[s] for s in spans), sum(failures[s] for s in spans), recent, earlier))
    return sorted(found, key=lambda each: (-each.failures, -each.calls, each.tool))
