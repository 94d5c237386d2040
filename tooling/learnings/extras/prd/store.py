"""What is kept of a run, in a folder of its own under the state folder."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.lock import Busy, lock_folders
from learnings.base.state import find_state_root
from learnings.extras.prd.dispatch import TASK_SECONDS
from learnings.extras.prd.paths import scrub_secrets
from learnings.gate.writer import Rewrite, write_files

VERSION = 2  # 1 had no tasks that run at once, and reads as it is
JOBS = 4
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
    jobs: int = JOBS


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
    state: str = "queued"  # running, checking, unmerged, complete or failed
    attempts: list[Attempt] = field(default_factory=list)
    failures: int = 0  # since it was last queued
    last_failure: str = ""
    summary: str = ""
    decisions: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    commit: str = ""
    place: str = "alone"  # where its last attempt worked: alone in the folder, in the shared folder, or in a worktree
    loose: dict[str, list[str]] = field(default_factory=dict)  # unmerged files on no branch: old and new stamps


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
        return get_runs_folder() / self.id

    @property
    def gate_name(self) -> str:
        """The gate at which it stopped, without its phase."""
        return self.gate.partition("/")[2]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    @property
    def worktrees(self) -> Path:
        return Path(os.path.realpath(self.folder / "worktrees"))

    def name_branch(self, task: str) -> str:
        return f"learnings-{self.id}-{task}"

    def attempt_folder(self, task: str) -> Path:
        return self.folder / "tasks" / task / f"attempt-{len(self.tasks[task].attempts)}"


def get_runs_folder() -> Path:
    return find_state_root() / "runs"


def make_private_folder(folder: Path) -> None:
    try:
        get_runs_folder().mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot keep the run in {folder} ({error.strerror}); set LEARNINGS_STATE_DIR to a writable folder"
        raise LearningsError("write-failed", message) from error


def write_file(path: Path, data: bytes) -> None:
    write_files([Rewrite(path, path.read_bytes() if path.exists() else None, data)])


def write_redacted(path: Path, text: str) -> None:
    """Write the text with its secrets redacted."""
    write_file(path, scrub_secrets(text).encode("utf-8", "replace"))


def save_run(run: Run) -> None:
    write_file(run.folder / "state.json", json.dumps(serialise_run(run), indent=1).encode())


def serialise_run(run: Run) -> dict[str, Any]:
    """The run for JSON. Secrets are redacted everywhere but in its paths, which `resume` needs intact."""
    places = {"cwd": run.cwd, "workspace": run.workspace, "source": run.source}
    return dict(_scrub_strings(asdict(run))) | places


def _scrub_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _scrub_strings(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_scrub_strings, value))
    return scrub_secrets(value) if isinstance(value, str) else value


def load_run(identifier: str) -> Run:
    path = get_runs_folder() / identifier / "state.json"
    try:
        data = json.loads(path.read_bytes())
        if data["version"] not in (1, VERSION):
            raise LearningsError("newer-run", f"run {identifier} is from another version of learnings; use that one")
        for name, task in data["tasks"].items():
            attempts = [Attempt(**attempt) for attempt in task["attempts"]]
            data["tasks"][name] = TaskRecord(**task | {"attempts": attempts})
        options = Options(**data["options"])
        return Run(**data | {"options": options, "version": VERSION})
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise LearningsError("damaged", f"{path} is damaged ({error}); start the run anew") from error


def load_current_run(identifier: str) -> Run:
    """Load a run. One that is saved as running while nobody holds its lock was killed, so it is interrupted."""
    run = load_run(identifier)
    if run.status == "running":
        with suppress(Busy), lock_folders([run.folder], 0):
            run = load_run(identifier)
            if run.status == "running":
                run.status = "interrupted"
    return run


def list_run_ids() -> list[str]:
    """Newest first."""
    states = sorted(get_runs_folder().glob("*/state.json"), key=os.path.getmtime, reverse=True)
    return [path.parent.name for path in states]


def read_runs(workspace: Path | None = None) -> Iterator[Run | LearningsError]:
    """The runs, newest first. For a run that cannot be read, its error is yielded instead."""
    for identifier in list_run_ids():
        try:
            run = load_current_run(identifier)
        except LearningsError as error:
            yield error
        else:
            if not workspace or os.path.realpath(workspace) == os.path.realpath(run.workspace):
                yield run


def find_run(start: str | None, workspace: Path | None = None) -> Run:
    """By the start of its ID; without one, the latest."""
    if start:
        found = [name for name in list_run_ids() if name.startswith(start.strip().lower())]
        if len(found) == 1:
            return load_current_run(found[0])
        problem = f"{len(found)} runs have IDs that start with {start}" if found else f"there is no run {start}"
        raise BadInput("not-found", f"{problem}; see `learnings prd list`")
    if latest := next((run for run in read_runs(workspace) if isinstance(run, Run)), None):
        return latest
    raise BadInput("not-found", "there is no run yet; start one with `learnings prd run FILE`")
