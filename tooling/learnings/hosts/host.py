"""What the rest of the code may ask of a host: the program that runs the agent.

To add a host, subclass `Host` in a module beside this one, and list it in registry.py.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import find_other_spellings

AGENTS_FILE = "AGENTS.md"  # every host that we know can load it
IDENTITY_FILES = ("SOUL.md", "IDENTITY.md")
NO_REPLY = "NO_REPLY"  # the schedulers of OpenClaw and Hermes deliver nothing for this


class Agent(NamedTuple):
    name: str
    workspace: Path
    cwd: Path | None = None  # where its tools start, if not in the workspace; it may be relative


class Obstacle(NamedTuple):
    """Something that keeps a file from the agent."""

    cause: str  # a clause that follows the file's name, such as "which is not loaded in cron"
    fix: str | None  # None where the host is meant to work so
    sessions: tuple[str, ...] = ()  # the kinds of session that it affects; empty for all

    @property
    def affects_unattended_work(self) -> bool:
        return not self.sessions or not {"cron", "heartbeats"}.isdisjoint(self.sessions)


class Check(NamedTuple):
    """One line of `doctor`'s report."""

    name: str
    status: str  # problem, warning, ok or info
    message: str
    fix: str | None = None


class Budget(NamedTuple):
    """How many characters of the boot files reach the prompt."""

    per_file: int
    total: int


class Objection(NamedTuple):
    """Something in a boot file for which the host drops the whole file."""

    line: int
    cause: str  # such as: the words "check in with"
    remedy: str


class Templates(NamedTuple):
    """The files that a host writes into a new workspace, and the placeholders in them."""

    task_files: tuple[str, ...]  # they hold tasks, not standing instructions
    first_chat_file: str  # one of those, which the agent deletes when it is done
    notes_file: str  # the agent's own notes
    fact_files: tuple[str, ...]  # they hold mostly facts
    blank: str  # a regular expression for a line whose value is still missing
    request_to_fill: str  # one for a line that asks for the file to be filled in
    sample: str  # one for an example under `samples_heading`
    samples_heading: str


class Job(NamedTuple):
    """A command to run at intervals, without a model."""

    name: str
    argv: list[str]
    environment: dict[str, str]
    channel: str | None = None  # where its output is announced
    address: str | None = None  # the chat or person on that channel
    hours: int = 1  # between two runs


class Host:
    """One host, as it treats one workspace. The defaults suit a host with one boot file and no limits."""

    name: ClassVar[str]
    creates_rule_file: ClassVar[bool] = True  # if it does not, `init` offers to
    unsupported_parts: ClassVar[tuple[str, ...]] = ()  # the optional parts that do not work on it
    shell_markers: ClassVar[Mapping[str, str]]  # each variable that marks its agent's shell, and how its value starts
    instruction_files: ClassVar[tuple[str, ...]]  # every file of a workspace that any version of it may load
    rule_files: ClassVar[tuple[str, ...]] = (AGENTS_FILE,)  # where its users usually keep their rules
    manifests: ClassVar[tuple[str, ...]] = ("SKILL.md",)  # it loads no skill, hook or plugin without one
    nested_instructions: ClassVar[tuple[str, ...]] = ()  # patterns for the instructions that it loads from subfolders
    setting_patterns: ClassVar[tuple[str, ...]] = ()  # for the files, in any folder, that say what its agent may do
    own_skill_folders: ClassVar[tuple[str, ...]] = ()  # those of `skill_folders` that are within the workspace
    retired_section: ClassVar[str] = ""  # the section of the rule file that takes a retired file's rules
    origin_files: ClassVar[tuple[str, ...]] = ()  # where it notes, in a skill's folder, where the skill came from
    newest_known: ClassVar[str | None] = None  # the newest version whose facts we hold
    skill_depth: ClassVar[int] = 1  # how many levels down a folder of skills it looks
    longest_read: ClassVar[tuple[int, int]] = (50_000, 2_000)  # the bytes and lines that its agent reads at once

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def list_agents(cls) -> list[Agent]:
        """The agents that are configured on this machine, the default one first."""
        return []

    @classmethod
    def list_other_profiles(cls) -> list[tuple[str, str]]:
        """The variable and the value that choose each of its other profiles. Empty if one is chosen already."""
        return []

    @classmethod
    def is_installed(cls) -> bool:
        """Whether to assume it for a workspace that shows no sign of any host."""
        return False

    @classmethod
    def find_default_workspace(cls) -> Path:
        """The workspace that is meant when none is named or near."""
        raise NotImplementedError

    @classmethod
    def defuse_directives(cls, text: str) -> str:
        """Break up the words that it would take as an order in an outgoing message."""
        return text

    @classmethod
    def is_stock_advice(cls, line: str) -> bool:
        """Whether this is its template's advice to write lessons straight into a boot file."""
        return False

    @classmethod
    def choose_inert_name(cls, name: str) -> str:
        """A name, this one if possible, under which it leaves a file among the logs alone."""
        return name

    def list_imported_files(self) -> list[Path]:
        """The files that its boot files pull into the prompt."""
        return []

    @property
    def is_workspace(self) -> bool:
        """Whether its files show that the agent works in this folder, even if it has no logs yet."""
        return False

    def require_support(self, part: str) -> None:
        if part in self.unsupported_parts:
            raise BadInput("unsupported-host", f"`{part}` does not support {self.name}")

    @property
    def agent(self) -> str | None:
        """The name of the configured agent that works in this workspace."""
        real = os.path.realpath(self.root)
        return next((agent.name for agent in self.list_agents() if os.path.realpath(agent.workspace) == real), None)

    @property
    def version(self) -> str | None:
        """Found without starting the host. None if it cannot be told; we then assume the newest that we know."""
        return None

    @property
    def rule_file(self) -> str:
        """Where rules go by default."""
        return AGENTS_FILE

    @property
    def boot_files(self) -> Mapping[str, tuple[str, ...]]:
        """The files that this version loads, in order, each with the kinds of session that do not get it."""
        return {self.rule_file: ()}

    @property
    def retired_files(self) -> Mapping[str, str]:
        """The files that an earlier version loaded, each with what to do about the advice in it."""
        return {}

    @property
    def unfit_targets(self) -> Mapping[str, str]:
        """The other files that must not take a rule, each with why."""
        return {}

    @property
    def skill_folders(self) -> list[Path]:
        """Where it finds skills, in order of precedence. `init` installs into the first."""
        raise NotImplementedError

    def list_obstacles(self, name: str) -> list[Obstacle]:
        """What keeps this file of the workspace from the agent, and how each thing is mended. The worst come first.

        The file is loaded, in some sessions at least, unless an obstacle has no `sessions`.
        """
        if reach := self.describe_reach(name):
            sessions = ("most sessions",) if name.endswith("SKILL.md") else self.boot_files.get(name)
            if sessions:
                return [Obstacle(reach, None, sessions)]
            return [Obstacle(reach, self.retired_files.get(name, f"move its rules to {self.rule_file}"))]
        path = self.root / name
        if not os.path.lexists(path) and (spellings := find_other_spellings(path)):
            cause = f"which {self.name} does not find, because it is named {spellings[0]}"
            return [Obstacle(cause, f"rename {spellings[0]} to {path.name}")]
        return []

    def describe_reach(self, name: str) -> str | None:
        """For `list_obstacles`: where a file of this name is never loaded. None if it is, or the host has no say."""
        if name.endswith("SKILL.md"):
            return "which the agent reads only when it picks that skill"
        if name in self.boot_files:
            missing = self.boot_files[name]
            return f"which is not loaded in {', '.join(missing)}" if missing else None
        is_known = name.lower() in map(str.lower, self.instruction_files)
        return f"which {self.name} does not load" if is_known else None

    def scan_file(self, data: bytes) -> list[Objection]:
        """Why it would drop a boot file that holds this."""
        return []

    def measure_text(self, text: str) -> int:
        """The text's length, as the host counts it against its limits."""
        return len(text)

    def read_budget(self) -> Budget | None:
        return None

    def limit_file(self, name: str, budget: Budget) -> int:
        return min(budget.per_file, budget.total)

    def allot_budget(self, lengths: Mapping[str, int]) -> dict[str, int]:
        """What each boot file may hold, once those loaded before it have taken their share. Empty without limits."""
        budget = self.read_budget()
        if not budget:
            return {}
        left, limits = budget.total, {}
        for name in self.boot_files:
            limits[name] = min(self.limit_file(name, budget), left)
            left -= min(lengths.get(name, 0), limits[name])
        return limits

    def measure_kept_ends(self, name: str, limit: int) -> tuple[int, int]:
        """How much of the start and of the end of an overlong file surely reaches the prompt."""
        return limit, 0

    def pick_digest_lines(self, name: str, text: str, limit: int) -> set[int]:
        """The numbers of the lines of an overlong file that reach the prompt even from its middle."""
        return set()

    def require_safe_folder(self, folder: Path) -> None:
        """Refuse a folder that we must not create, because the host would then stop working as it does."""

    def warn_before_setup(self) -> Iterator[str]:
        """What the maintainer should know before the logs and the skill are added."""
        yield from ()

    def check_skill(self, folder: Path) -> Iterator[Check]:
        """Whatever keeps the host from loading our skill, which is installed in `folder`."""
        yield from ()

    def check_setup(self) -> Iterator[Check]:
        """The checks of its configuration. They read files, and never start the host."""
        yield from ()

    def check_live(self, folder: Path | None) -> Iterator[Check]:
        """Ask the host itself whether the model sees our skill, which is in `folder`. This may take seconds."""
        yield from ()

    def list_surface(self) -> Iterator[Check]:
        """What else can act for the agent, or instruct it."""
        yield from ()

    def schedule(self, job: Job) -> tuple[Job, bool]:
        """Have exactly one such job. Returns it, with the channel that it keeps, and whether anything changed."""
        raise LearningsError("no-scheduler", f"{self.name} has no scheduler; run `learnings upkeep` from cron")

    def unschedule(self, name: str) -> None:
        """Remove the jobs of this name, if there are any."""

    def require_turns(self) -> dict[str, str]:
        """Refuse unless `run_turn` works here. Returns the variables that a scheduled job needs for it."""
        raise BadInput("unsupported-host", f"--reflect does not support {self.name}; ask the agent for a review")

    def run_turn(self, prompt: str) -> str:
        """Give the agent an unattended turn in a new session, and return its reply. A failed turn raises an error."""
        self.require_turns()
        raise NotImplementedError

    def read_jobs(self) -> list[tuple[str, str]]:
        """The name and the whole definition of each scheduled job. This may start the host."""
        return []

    def list_setting_files(self) -> list[Path]:
        """Its own files that may hold prompts or commands."""
        return []

    def locate_transcripts(self) -> list[Path]:
        """The files and folders that may hold the transcripts of this workspace's agent."""
        raise BadInput("no-transcripts", f"`observe` does not support {self.name}; it reads OpenClaw's transcripts")


def parse_version(version: str) -> tuple[int, ...]:
    """(2026, 9, 6) for "2026.9.6-beta.1"."""
    numbers = version.lstrip("v").replace("+", "-").partition("-")[0].split(".")
    return tuple(int(number) for number in numbers if number.isdecimal())
