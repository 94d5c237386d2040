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

from learnings.base.files import hash_content
from learnings.base.text import format_count
from learnings.extras.observe.calls import FAILURE, SUCCESS, UNKNOWN, Call
from learnings.extras.observe.failures import as_local_time
from learnings.extras.observe.judging import STEP_HASH, label_step
from learnings.extras.observe.store import Store
from learnings.recall.term_weights import extract_content_terms
from learnings.recall.tokens import is_cjk

DAY = 86_400
TREND_DAYS, LEAST_FOR_TREND = 7, 5
_MOST_KEYWORDS, _RECENT_RUNS = 5, 20
_FILLER = frozenset("please can could would want need let now today new make get use openclaw redacted".split())  # noqa: SIM905
_WORD_OR_CJK_TEXT = r"[a-zà-ɏа-я]{3,30}|[\u3040-\u9fff\uac00-\ud7af]+"
RUN_COLUMNS = "id, started, ended - started, outcome, call_count"


class Run(NamedTuple):
    turn: str
    started: float
    seconds: float
    outcome: str
    calls: int


class TrackRecord(NamedTuple):
    """How some runs went. A run with an unknown outcome does not count as a success."""

    uses: int
    successes: int
    calls: float

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "TrackRecord":
        successes = sum(run.outcome == SUCCESS for run in runs)
        mean_calls = fmean([run.calls for run in runs] or [0])
        return cls(len(runs), successes, mean_calls)

    @property
    def rate(self) -> float:
        return self.successes / max(self.uses, 1)

    def __str__(self) -> str:
        return f"{self.successes} of {format_count(self.uses, 'run')} succeeded, {self.calls:.1f} calls a run"


@dataclass(frozen=True)
class Workflow:
    store: Store
    route: str
    runs: list[Run]  # oldest first; with those that broke off on the way
    whole: list[Run]  # those that took every step

    @property
    def id(self) -> str:
        return make_workflow_id(self.route)

    @cached_property
    def record(self) -> TrackRecord:
        return TrackRecord.of(self.runs)

    @cached_property
    def _recent_examples(self) -> list[tuple[str, list[Call]]]:
        """The goals and steps of its latest runs that worked, or else of any."""
        runs = [run for run in self.whole if run.outcome == SUCCESS] or self.whole
        query = "SELECT goal, calls FROM turns WHERE id = ?"
        rows = [self.store.execute(query, [run.turn]).fetchone() for run in runs[-_RECENT_RUNS:]]
        return [(goal, _decode_steps(calls)) for goal, calls in rows]

    @property
    def examples(self) -> list[list[Call]]:
        return [steps for _, steps in self._recent_examples]

    @property
    def labels(self) -> list[str]:
        return [label_step(step) for step in self.examples[-1]]

    @cached_property
    def keywords(self) -> list[str]:
        return find_keywords([goal for goal, _ in self._recent_examples])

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
            "last_used": str(as_local_time(self.runs[-1].started)),
        }


def make_workflow_id(route: str) -> str:
    return hash_content(route)[:8]


def _decode_steps(stored: str) -> list[Call]:
    return [
        Call(tool, arguments, 0, outcome, code, is_exact=is_exact)
        for tool, arguments, outcome, code, is_exact, is_step in json.loads(stored)
        if is_step
    ]


def find_workflows(store: Store, least: int = 2) -> list[Workflow]:
    """The workflows with at least that many runs, the most used first."""
    by_route = _read_repeated_routes(store)
    _reassign_broken_runs(store, by_route)
    workflows = [
        Workflow(store, workflow.route, sorted(workflow.runs, key=lambda run: run.started), workflow.whole)
        for workflow in by_route.values()
        if len(workflow.runs) >= least
    ]
    return sorted(workflows, key=lambda workflow: -len(workflow.runs))


def _read_repeated_routes(store: Store) -> dict[str, Workflow]:
    """A workflow for each route of several steps that more than one turn took."""
    routes = f"SELECT route FROM turns WHERE length(route) > {STEP_HASH} GROUP BY route HAVING count(*) > 1"
    runs_of_route = f"SELECT {RUN_COLUMNS} FROM turns WHERE route = ? AND NOT is_open ORDER BY started"
    by_route = {}
    for (route,) in store.execute(f"{routes} ORDER BY count(*) DESC, route").fetchall():
        if runs := [Run(*row) for row in store.execute(runs_of_route, [route])]:
            by_route[route] = Workflow(store, route, runs, list(runs))
    return by_route


def _reassign_broken_runs(store: Store, by_route: dict[str, Workflow]) -> None:
    """Count a turn that failed or stopped partway against the longer workflow that it had begun."""
    by_prefix = defaultdict(list)
    for workflow in by_route.values():
        if workflow.record.successes:
            for end in range(STEP_HASH, len(workflow.route), STEP_HASH):
                by_prefix[workflow.route[:end]].append(workflow)
    query = f"SELECT route, goal, {RUN_COLUMNS} FROM turns WHERE outcome IN (?, ?) AND route != '' AND NOT is_open"
    for route, goal, *row in store.execute(query, [FAILURE, UNKNOWN]):
        own = by_route.get(route)
        if own and any(run.outcome == SUCCESS for run in own.whole):
            continue
        begun = next((longer for longer in by_prefix.get(route, ()) if _is_about(goal, longer, route)), None)
        if begun:
            begun.runs.append(Run(*row))
            if own:
                own.runs.remove(Run(*row))


def _is_about(goal: str, workflow: Workflow, route: str) -> bool:
    """Whether a turn was an attempt at the workflow. After only one step, its goal must hold a keyword too."""
    return len(route) > STEP_HASH or any(word in goal.lower() for word in workflow.keywords)


def find_keywords(goals: Sequence[str]) -> list[str]:
    """The words that most of the goals share, in the order of the latest."""
    counts = Counter(term for goal in goals for term in set(extract_content_terms(goal)))
    shared = {term for term, count in counts.items() if 2 * count > len(goals)}
    found: list[str] = []
    for goal in reversed(goals):
        for word in re.findall(_WORD_OR_CJK_TEXT, goal.lower()):
            if is_cjk(word[0]):
                found += _find_shared_stretches(word, shared)
            elif word not in _FILLER and (terms := shared.intersection(extract_content_terms(word))):
                found.append(word)
                shared -= terms
    return list(dict.fromkeys(found))[:_MOST_KEYWORDS]


def _find_shared_stretches(text: str, pairs: set[str]) -> list[str]:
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
        if change >= 0.1:
            return "worse"
        return "better" if change <= -0.1 else "steady"

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"failure_rate": round(self.failures / self.calls, 3), "trend": self.trend}


def measure_tool_health(store: Store) -> list[ToolHealth]:
    """The last week against all before it. Those that fail most come first."""
    calls: Counter[tuple[str, bool]] = Counter()
    failures: Counter[tuple[str, bool]] = Counter()
    for is_recent, stored in store.execute("SELECT started > ?, calls FROM turns", [time.time() - TREND_DAYS * DAY]):
        for tool, _, outcome, *_ in json.loads(stored):
            if outcome != UNKNOWN:
                calls[tool, is_recent] += 1
            if outcome == FAILURE:
                failures[tool, is_recent] += 1

    def compute_rate(period: tuple[str, bool]) -> float | None:
        return failures[period] / calls[period] if calls[period] >= LEAST_FOR_TREND else None

    found = []
    for tool in {tool for tool, _ in calls}:
        recent, earlier = (tool, True), (tool, False)
        all_calls = calls[recent] + calls[earlier]
        all_failures = failures[recent] + failures[earlier]
        found.append(ToolHealth(tool, all_calls, all_failures, compute_rate(recent), compute_rate(earlier)))
    return sorted(found, key=lambda health: (-health.failures, -health.calls, health.tool))
