"""Hermes, the `hermes-agent` package. Every command loads this module, so its methods import what they need."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from learnings.base.errors import LearningsError
from learnings.base.nested import get_setting
from learnings.hosts import hermes_config as configuration
from learnings.hosts.host import Agent, Budget, Check, Host, Job, Objection, Obstacle
from learnings.hosts.openclaw_config import Config

DATABASE_TABLES = frozenset({"schema_version", "sessions", "messages"})  # of state.db, which holds its transcripts
SMALLEST_LIMIT, _LARGEST_LIMIT = 20_000, 500_000
_OWN_FILES = (".hermes.md", "HERMES.md")
_BORROWED_FILES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")


class Hermes(Host):
    name = "Hermes"
    # Only the second reaches `execute_code` and scheduled scripts.
    shell_markers = MappingProxyType({"HERMES_SESSION_ID": "", "HERMES_REAL_HOME": ""})
    instruction_files = (*_OWN_FILES, "AGENTS.md", "CLAUDE.md", ".cursorrules")
    nested_instructions = ("**/.cursor/rules/",)
    newest_known = "0.19.0"
    creates_rule_file = False
    unsupported_parts = ("observe", "guard")

    @classmethod
    def list_agents(cls) -> list[Agent]:
        """Without `terminal.cwd`, no folder is the agent's own: it works wherever it is started."""
        workspace = configuration.find_configured_workspace(configuration.read_config())
        return [Agent("hermes", workspace)] if workspace else []

    @classmethod
    def list_other_profiles(cls) -> list[tuple[str, str]]:
        return configuration.list_other_profiles()

    @classmethod
    def is_installed(cls) -> bool:
        return os.path.isdir(configuration.find_hermes_home())

    @classmethod
    def find_default_workspace(cls) -> Path:
        """Where the gateway works."""
        return configuration.find_configured_workspace(configuration.read_config()) or Path.home()

    @cached_property
    def config(self) -> Config:
        return configuration.read_config()

    @cached_property
    def version(self) -> str | None:
        return configuration.read_version()

    @property
    def is_workspace(self) -> bool:
        return (self.root / self.rule_file).is_file()

    def list_context_files(self) -> list[Path]:
        """The instruction files that have text, in order of precedence. Only the first is loaded."""
        root = Path(os.path.realpath(self.root))
        folders = [root, *root.parents]
        top = next((index for index, folder in enumerate(folders) if os.path.exists(folder / ".git")), 0)
        own = [folder / name for folder in folders[: top + 1] for name in _OWN_FILES if os.path.isfile(folder / name)]
        paths = [*own[:1], *(root / name for name in _BORROWED_FILES), *sorted(root.glob(".cursor/rules/*.mdc"))]
        return [path for path in paths if configuration.read_text_or_nothing(path).strip()]

    @cached_property
    def loaded_file(self) -> str:
        """Relative to the workspace, which it may lie above. With no file yet, it is the one that would load."""
        found = self.list_context_files()
        if not found:
            return "AGENTS.md"
        if found[0].suffix == ".mdc":  # these load together, and any other file would displace them
            return ".cursorrules"
        return Path(os.path.relpath(found[0], os.path.realpath(self.root))).as_posix()

    @property
    def rule_file(self) -> str:
        return "AGENTS.md" if self.loaded_file.startswith("../") else self.loaded_file

    @property
    def boot_files(self) -> Mapping[str, tuple[str, ...]]:
        if self.rule_file != self.loaded_file:
            return {}
        return {self.rule_file: ("subagents", "cron jobs without --workdir")}

    @property
    def skill_folders(self) -> list[Path]:
        home = configuration.find_hermes_home()
        external = []
        with suppress(LearningsError):  # `doctor` reports a broken configuration
            external = configuration.get_names(self.config, "skills", "external_dirs")
        return [home / "skills", *(home / configuration.expand_path(name) for name in external)]

    def describe_reach(self, name: str) -> str | None:
        if name == self.loaded_file:
            return None
        if name in self.instruction_files:
            return f"which Hermes does not load, because it takes {self.loaded_file} instead"
        if name.endswith("SKILL.md") and (self.root / name).parent.parent in self.skill_folders:
            return super().describe_reach(name)
        return "which Hermes does not load"

    def list_obstacles(self, name: str) -> list[Obstacle]:
        found = super().list_obstacles(name)
        if not self.boot_files and name in self.instruction_files:
            return [obstacle._replace(fix=self.advise_on_outer_file()) for obstacle in found]
        path = self.root / name
        if (
            name in self.boot_files
            and path.is_file()
            and os.access(path, os.R_OK)
            and self.scan_file(path.read_bytes())
        ):
            # `doctor` and `lint` give the line and its remedy in checks of their own.
            found.insert(0, Obstacle("which Hermes's scanner drops", None))
        if name in self.boot_files:
            found += self._list_project_obstacles()
        return found

    def _list_project_obstacles(self) -> list[Obstacle]:
        """A project below the workspace may have an instruction file of its own, and no logs."""
        with suppress(FileNotFoundError):  # the current folder was deleted
            here = Path.cwd()
            if self.root.resolve() in here.parents and Hermes(here).is_workspace:
                cause = f"which is in {self.root}, so Hermes does not load it when it is started in {here}"
                return [Obstacle(cause, None, ("sessions in this project",))]
        return []

    def advise_on_outer_file(self) -> str:
        """For a file above the workspace, which displaces every file in it."""
        return f"rename {self.list_context_files()[0]}, so that Hermes loads the workspace's own file"

    def scan_file(self, data: bytes) -> list[Objection]:
        from learnings.hosts.hermes_scanner import scan_file

        return scan_file(data)

    def measure_text(self, text: str) -> int:
        """The heading that Hermes puts above the file counts too."""
        return len(f"## {self.loaded_file}\n\n{text}")

    def read_configured_limit(self) -> int | None:
        """None if it depends on a context window that only the model's provider knows."""
        fixed, window = self.config.get("context_file_max_chars"), get_setting(self.config, "model", "context_length")
        if isinstance(fixed, int | float) and 0 < fixed < float("inf"):
            return int(fixed)
        if str(window).isdecimal():
            return max(SMALLEST_LIMIT, min(int(window) * 24 // 100, _LARGEST_LIMIT))
        return None

    def read_budget(self) -> Budget:
        limit = self.read_configured_limit() or SMALLEST_LIMIT
        return Budget(limit, limit)

    def measure_kept_ends(self, name: str, limit: int) -> tuple[int, int]:
        return int(0.7 * limit), int(0.2 * limit)

    def check_skill(self, folder: Path) -> Iterator[Check]:
        from learnings.hosts.hermes_checks import check_skill

        return check_skill(self, folder)

    def check_setup(self) -> Iterator[Check]:
        from learnings.hosts.hermes_checks import check_setup

        return check_setup(self)

    def list_surface(self) -> Iterator[Check]:
        yield Check("surface", "info", "--surface does not support Hermes; its plugins and hooks are not listed")

    def schedule(self, job: Job) -> tuple[Job, bool]:
        from learnings.hosts.hermes_scheduler import schedule_job

        return schedule_job(job)

    def unschedule(self, name: str) -> None:
        from learnings.hosts.hermes_scheduler import unschedule_job

        unschedule_job(name)
