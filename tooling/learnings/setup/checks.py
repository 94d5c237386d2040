"""What `doctor` reports."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from learnings.hosts.openclaw import Config, agent_of, agent_settings, config_path
from learnings.logs.logbook import Logbook


class Check(NamedTuple):
    name: str
    status: str  # problem, warning, ok or info
    message: str
    fix: str | None = None


@dataclass(frozen=True)
class Setup:
    """A workspace, and OpenClaw's configuration of it."""

    book: Logbook
    config: Config

    @property
    def root(self) -> Path:
        return self.book.workspace.root

    @cached_property
    def agent(self) -> str | None:
        return agent_of(self.config, self.root)

    @property
    def has_openclaw(self) -> bool:
        return self.agent is not None or config_path().exists()

    @cached_property
    def settings(self) -> Config:
        return agent_settings(self.config, self.root)
