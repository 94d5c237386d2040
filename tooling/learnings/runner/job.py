"""A run in progress: what every step needs, and the ways in which a step can fail."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from learnings.base.screen import Line
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import Workspace
from learnings.runner.paths import PROTECTED_FILES, is_protected, real_name
from learnings.runner.plan import Plan
from learnings.runner.routing import Executor
from learnings.runner.store import Run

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


@dataclass(frozen=True)
class Job:
    run: Run
    plan: Plan
    workspace: Workspace
    executors: Mapping[str, list[Executor]]  # by alias: the primary, then any fallback
    maintainer: Maintainer
    boot_files: frozenset[str]  # where they really are, since they may be links
    logged: set[str] = field(default_factory=set)

    @property
    def root(self) -> Path:
        return Path(self.run.cwd)

    @property
    def orphan_note(self) -> Path:
        """Its time says when an interrupted attempt ended."""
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

    def note(self, text: str) -> None:
        if text not in self.run.notes:
            self.run.notes.append(text)
            self.maintainer.tell([f"  note: {text}"])


def boot_files(workspace: Workspace, root: Path) -> frozenset[str]:
    folders = (root, Path(os.path.realpath(workspace.root)))
    links = {folder / name for folder in folders for name in PROTECTED_FILES}
    own = {(path.relative_to(root) if path.is_relative_to(root) else path).as_posix() for path in links}
    return frozenset(own | {real_name(root, path) for path in links})


def log_files(workspace: Workspace, root: Path) -> set[str]:
    """A run writes to these, and so may an agent that keeps its habit of logging."""
    paths = (workspace.root / workspace.log_name(kind) for kind in LOG_FILES)
    return {Path(real_name(root, path.parent), path.name).as_posix() for path in paths}
