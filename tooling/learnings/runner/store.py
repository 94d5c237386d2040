"""What is kept of a run, in a folder of its own under the state folder."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.lock import Busy, locked
from learnings.base.state import state_root
from learnings.base.writer import Rewrite, write_files
from learnings.runner.dispatch import TASK_SECONDS
from learnings.runner.paths import scrubbed

VERSION = 1
EXIT_CODES = {"completed": 0, "halted": 3, "paused": 3, "security": 6, "interrupted": 130}


@dataclass
class Options:
    is_lenient: bool = False
    values: dict[str, str] = field(default_factory=dict)  # for a playbook's placeholders
    produces: list[str] = field(default_factory=list)
    voice: str = ""
    phases: list[str] = field(default_factory=list)
    skipped_phases: list[str] = field(default_factory=list)
    forced_alias: str = ""
    most_attempts: int = 0  # 0: the primary twice, and the fallback once
    task_seconds: int = TASK_SECONDS
    allows_dirty: bool = False


@dataclass
class Attempt:
    agent: str
    tier: str
    outcome: str = "running"  # then passed, interrupted, or the kind of failure
    detail: str = ""
    seconds: float = 0
    tokens: int | None = None
    cost: float | None = None


@dataclass
class TaskRecord:
    phase: str
    state: str = "queued"  # running, checking, complete or failed
    attempts: list[Attempt] = field(default_factory=list)
    failures: int = 0  # since it was last queued
    last_failure: str = ""
    summary: str = ""
    decisions: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    commit: str = ""


@dataclass
class Run:
    id: str
    title: str
    cwd: str
    workspace: str
    started: str
    options: Options
    source: str = ""  # none if the plan was built in code
    source_digest: str = ""
    status: str = "running"
    reason: str = ""
    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    passed: list[str] = field(default_factory=list)  # phases, and gates as phase/name
    redispatched: list[str] = field(default_factory=list)
    gate: str = ""  # the one at which it stopped, as phase/name
    notes: list[str] = field(default_factory=list)
    version: int = VERSION

    @property
    def folder(self) -> Path:
        return runs_folder() / self.id

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def attempt_folder(self, task: str) -> Path:
        return self.folder / "tasks" / task / f"attempt-{len(self.tasks[task].attempts)}"


def runs_folder() -> Path:
    return state_root() / "runs"


def make_private(folder: Path) -> None:
    try:
        runs_folder().mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot keep the run in {folder} ({error.strerror}); set LEARNINGS_STATE_DIR to a writable folder"
        raise LearningsError("write-failed", message) from error


def put(path: Path, data: bytes) -> None:
    write_files([Rewrite(path, path.read_bytes() if path.exists() else None, data)])


def keep_text(path: Path, text: str) -> None:
    put(path, scrubbed(text).encode("utf-8", "replace"))


def save(run: Run) -> None:
    put(run.folder / "state.json", json.dumps(as_data(run), indent=1).encode())


def as_data(run: Run) -> dict[str, Any]:
    places = {"cwd": run.cwd, "workspace": run.workspace, "source": run.source}
    return dict(_scrubbed(asdict(run))) | places


def _scrubbed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_scrubbed, value))
    return scrubbed(value) if isinstance(value, str) else value


def load(identifier: str) -> Run:
    path = runs_folder() / identifier / "state.json"
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise LearningsError("newer-run", f"run {identifier} is from another version of learnings; use that one")
        for name, task in data["tasks"].items():
            data["tasks"][name] = TaskRecord(**task | {"attempts": [Attempt(**each) for each in task["attempts"]]})
        return Run(**data | {"options": Options(**data["options"])})
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise LearningsError("damaged", f"{path} is damaged ({error}); start the run anew") from error


def as_it_stands(identifier: str) -> Run:
    """A run that calls itself running, while nobody holds its lock, was killed."""
    if (run := load(identifier)).status == "running":
        with suppress(Busy), locked([run.folder], 0):
            run = load(identifier)
            run.status = "interrupted" if run.status == "running" else run.status
    return run


def run_ids() -> list[str]:
    """Newest first."""
    states = sorted(runs_folder().glob("*/state.json"), key=os.path.getmtime, reverse=True)
    return [path.parent.name for path in states]


def all_runs(workspace: Path | None = None) -> Iterator[Run | LearningsError]:
    for identifier in run_ids():
        try:
            run = as_it_stands(identifier)
        except LearningsError as error:
            yield error
        else:
            if not workspace or os.path.realpath(workspace) == os.path.realpath(run.workspace):
                yield run


def find_run(start: str | None, workspace: Path | None = None) -> Run:
    """By the start of its ID; without one, the latest."""
    if start:
        found = [name for name in run_ids() if name.startswith(start.strip().lower())]
        if len(found) == 1:
            return as_it_stands(found[0])
        problem = f"{len(found)} runs have IDs that start with {start}" if found else f"there is no run {start}"
        raise BadInput("not-found", f"{problem}; see `learnings prd list`")
    if latest := next((run for run in all_runs(workspace) if isinstance(run, Run)), None):
        return latest
    raise BadInput("not-found", "there is no run yet; start one with `learnings prd run FILE`")
