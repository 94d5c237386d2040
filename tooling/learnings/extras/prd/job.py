"""A run in progress: what every step needs, and the ways in which a step can fail."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from learnings.base.screen import Line
from learnings.extras.prd.paths import PROTECTED_FILES, is_protected, resolve_name
from learnings.extras.prd.plan import Plan
from learnings.extras.prd.routing import Executor
from learnings.extras.prd.store import Run
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import Workspace

SECURITY = ("scope", "boot-file", "secret")
Ownership = Literal["yes", "no", "all", "none"]  # the last two answer for the waiting changes too


class Failure(NamedTuple):
    kind: str
    detail: str  # one line, and then any output

    @property
    def headline(self) -> str:
        return self.detail.partition("\n")[0]


class Halt(Exception):
    def __init__(self, reason: str, status: str = "halted") -> None:
        super().__init__(reason)
        self.reason, self.status = reason, status


class Maintainer(NamedTuple):
    """By default nobody is there: progress goes nowhere, a pause stops the run, and every change is the task's."""

    tell: Callable[[Line], None] = lambda line: None
    agrees: Callable[[str], bool] = lambda question: False
    owns: Callable[[str, str, int], Ownership] = lambda change, diff, waiting: "none"
    show_live: Callable[[Sequence[str]], None] = lambda lines: None  # each call replaces the lines of the last


@dataclass(frozen=True)
class Job:
    run: Run
    plan: Plan
    workspace: Workspace
    executors: Mapping[str, list[Executor]]  # by alias: the primary, then any fallback
    maintainer: Maintainer
    boot_files: frozenset[str]  # where they really are, since they may be links
    logged: set[str] = field(default_factory=set)
    root_in_worktree: Path | None = None  # only in the copy that judges a task there

    @property
    def root(self) -> Path:
        return self.root_in_worktree or Path(self.run.cwd)

    @property
    def orphan_note(self) -> Path:
        """A file whose time says when an interrupted attempt ended."""
        return self.run.folder / "before/ended"

    def is_protected(self, name: str) -> bool:
        return is_protected(name) or name in self.boot_files

    def ask_whose(self, change: str, diff: str, waiting: int = 1) -> Ownership:
        """Ctrl-C is a no, since what an agent wrote must not stay unjudged. `stop_if_asked` then ends the run."""
        try:
            return "none" if self.run.status == "interrupted" else self.maintainer.owns(change, diff, waiting)
        except KeyboardInterrupt:
            self.run.status = "interrupted"
            return "none"

    def stop_if_asked(self) -> None:
        if self.run.status == "interrupted":
            raise KeyboardInterrupt

    def drop_task(self, name: str) -> None:
        """Forget an unfinished task that the plan no longer has, and say what remains of its work."""
        record, folder = self.run.tasks[name], self.run.attempt_folder(name)
        if record.state in ("running", "checking"):
            fate = "its worktree is discarded" if record.place == "worktree" else "its changes are not undone"
            self.note(f"task {name} was cut off and has left the plan, so {fate}")
        elif record.state == "unmerged":
            branch = f"the branch {self.run.name_branch(name)} and " if record.commit else ""
            self.note(f"task {name} has left the plan unmerged; its work is in {branch}{folder}")
        del self.run.tasks[name]

    def note(self, text: str) -> None:
        if text not in self.run.notes:
            self.run.notes.append(text)
            self.maintainer.tell([f"  note: {text}"])


def list_boot_files(workspace: Workspace, root: Path) -> frozenset[str]:
    """The names of the protected files in the run's folder and the workspace, and of what they link to."""
    folders = (root, Path(os.path.realpath(workspace.root)))
    links = {folder / name for folder in folders for name in PROTECTED_FILES}
    own = {(path.relative_to(root) if path.is_relative_to(root) else path).as_posix() for path in links}
    return frozenset(own | {resolve_name(root, path) for path in links})


def list_log_files(workspace: Workspace, root: Path) -> set[str]:
    """The names of the logs, which both a run and its agents may write to."""
    paths = (workspace.root / workspace.log_name(kind) for kind in LOG_FILES)
    return {Path(resolve_name(root, path.parent), path.name).as_posix() for path in paths}
