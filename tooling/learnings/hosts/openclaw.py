"""OpenClaw, from 2026.4 on. Every command loads this module, so its methods import what they need."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from learnings.base.errors import BadInput, LearningsError
from learnings.base.nested import get_setting
from learnings.hosts import openclaw_config as configuration
from learnings.hosts.host import Agent, Budget, Check, Host, Job, Obstacle, Templates, parse_version
from learnings.hosts.openclaw_config import Config

# The first version that we know to have each change.
LARGER_BOOT_FILES = (2026, 7)  # 20,000 characters a file, not 12,000
FEWER_BOOT_FILES = (2026, 8)  # TOOLS.md and HEARTBEAT.md are retired, and USER.md is capped
COMMAND_JOBS = (2026, 7)  # a scheduled job can run a command without a model
AUTOMATIONS = (2026, 8)  # the scheduler's command is `automations`, not `cron`
PLUGIN_CONSENT = (2026, 8)  # a plugin's capabilities must be accepted
HOOKS_BY_AGENT = (2026, 8)  # `hooks list` takes --agent
LEARNS_UNASKED = (2026, 8)  # dreaming and the Workshop act without approval by default
OWNER_IN_PLUGINS = (2026, 9)  # a plugin is told whether the owner asks

TRANSCRIPT_DATABASE = "openclaw-agent.sqlite"
SECRET_FILES = ("auth-profiles.json", "openclaw.json")
SECRET_PLACES = r"\bauth-profiles\b|\bopenclaw-agent\.sqlite|\.openclaw[/\\]+(?:credentials|openclaw\.json)"  # in code
OWN_ORIGIN_FILE = ".openclaw/source-origin.json"
CLAWHUB_FOLDERS = (".clawhub", ".clawdhub")  # in a skill that came from there
_DIRECTIVE = r"(?i)(no|heartbeat)_(reply|ok)|(media):"  # NO_REPLY, HEARTBEAT_OK or MEDIA:
_USER_FILE_LIMIT = 4_000
_LONGEST_DIGEST_LINE = 240
# The digest of an overlong AGENTS.md takes the lines with these words first.
_DIGEST_FAVOURITES = (
    r"(?i)\b(?:must|never|do not|required|scoped|secret|security|credential|agents\.md)\b"
    r"|禁止|嚴禁|不得|切勿|絕對?不|🔴"
)
_RETIRED = {
    "TOOLS.md": "move it under `## Tools` in AGENTS.md, as `openclaw doctor --fix` does",
    "HEARTBEAT.md": "move it to the heartbeat's scratch, as `openclaw doctor --fix` does",
}
# In loading order, each with the sessions that do not get it.
_NOT_LOADED_IN = {
    "AGENTS.md": (),
    "SOUL.md": ("subagents",),
    "TOOLS.md": (),
    "IDENTITY.md": ("subagents",),
    "USER.md": ("subagents",),
    "HEARTBEAT.md": ("cron", "subagents"),
    "MEMORY.md": ("cron", "groups", "subagents"),
}
_TEMPLATES = Templates(
    task_files=("BOOT.md", "BOOTSTRAP.md"),
    first_chat_file="BOOTSTRAP.md",
    notes_file="MEMORY.md",
    fact_files=("MEMORY.md", "USER.md", "TOOLS.md"),
    # A hint in italics and brackets where a value belongs, a field with no value, or an order that trails off.
    blank=(
        r"(?:\*\*[^*:]{1,30}:\*\* )?[_*]\((?:optional|[^()]*\?.*|.*\b(?:pick|your|path)\b.*)\)[_*]"
        r"|\*\*(?:Name|What to call them|Pronouns|Timezone|Notes|Creature|Vibe|Emoji|Avatar):\*\*"
        r"|(?:Prefer|Always|Never) (?:\.\.\.|…)"
    ),
    request_to_fill=(
        r"fill this in\b|replace the example below\b|add whatever helps\b|add short, explicit\b"
        r"|(?:this is a starting point\. )?add your own\b"
    ),
    sample=r"(?:camera|ssh|preferred voices|speaker|device|anything environment)[a-z /-]*",
    samples_heading="what goes here",
)


def _find_cwd(config: Config, agent: str) -> Path | None:
    shared = get_setting(config, "agents", "defaults", "cwd")
    written = str(configuration.read_agents(config)[agent].get("cwd") or shared or "")
    if written.startswith(("~", "$")) or os.path.isabs(written):
        return configuration.expand_path(written)
    return Path(written) if written else None


class OpenClaw(Host):
    name = "OpenClaw"
    # Under the Codex runtime, the agent's shell has only Codex's variable.
    shell_markers = MappingProxyType({"OPENCLAW_SHELL": "exec", "CODEX_THREAD_ID": ""})
    instruction_files = (*_NOT_LOADED_IN, *_TEMPLATES.task_files)
    templates = _TEMPLATES
    manifests = ("SKILL.md", "HOOK.md", "openclaw.plugin.json")
    setting_patterns = ("**/openclaw.json",)
    own_skill_folders = ("skills", ".agents/skills")
    retired_section = "Tools"
    origin_files = (OWN_ORIGIN_FILE, *(f"{folder}/origin.json" for folder in CLAWHUB_FOLDERS))
    newest_known = "2026.9.6"
    skill_depth = 6

    @classmethod
    def list_agents(cls) -> list[Agent]:
        config = configuration.read_config()
        workspaces = configuration.find_agent_workspaces(config)
        return [Agent(name, workspace, _find_cwd(config, name)) for name, workspace in workspaces.items()]

    @classmethod
    def list_other_profiles(cls) -> list[tuple[str, str]]:
        return configuration.list_other_profiles()

    @classmethod
    def is_installed(cls) -> bool:
        return os.path.exists(configuration.find_config_path())

    @classmethod
    def find_default_workspace(cls) -> Path:
        return configuration.find_default_workspace()

    @classmethod
    def defuse_directives(cls, text: str) -> str:
        return re.sub(_DIRECTIVE, r"\1\3 \2", text.replace("[[", "[ ["))

    @classmethod
    def is_stock_advice(cls, line: str) -> bool:
        """Its releases word it differently."""
        return "AGENTS.md" in line and all(word in line.lower() for word in ("learn", "a lesson", "update"))

    @classmethod
    def choose_inert_name(cls, name: str) -> str:
        """It takes a file under memory/ that starts with a date for a daily note, which it fades and promotes from."""
        return f"note-{name}" if re.match(r"\d{4}-\d\d-\d\d", name) else name

    @property
    def is_workspace(self) -> bool:
        return (self.root / "AGENTS.md").is_file() and (self.root / "SOUL.md").is_file()

    @cached_property
    def config(self) -> Config:
        return configuration.read_config()

    @cached_property
    def settings(self) -> Config:
        """Those of this workspace's agent, merged over the defaults."""
        return configuration.read_agent_settings(self.config, self.root)

    @cached_property
    def version(self) -> str | None:
        return configuration.read_installed_version() or configuration.read_last_used_version()

    def is_at_least(self, version: tuple[int, ...]) -> bool:
        return parse_version(self.version or self.newest_known) >= version

    @property
    def boot_files(self) -> Mapping[str, tuple[str, ...]]:
        return {name: missing for name, missing in _NOT_LOADED_IN.items() if name not in self.retired_files}

    @property
    def retired_files(self) -> Mapping[str, str]:
        return _RETIRED if self.is_at_least(FEWER_BOOT_FILES) else {}

    @property
    def unfit_targets(self) -> Mapping[str, str]:
        return {
            "MEMORY.md": "rewritten by OpenClaw, so a rule would not last there; use AGENTS.md",
            "BOOT.md": "run once when the gateway starts, and is in no other prompt; use AGENTS.md",
        }

    @property
    def skill_folders(self) -> list[Path]:
        own = [self.root / name for name in self.own_skill_folders]
        return [*own, Path.home() / ".agents/skills", configuration.find_openclaw_folder() / "skills"]

    def list_obstacles(self, name: str) -> list[Obstacle]:
        from learnings.hosts.openclaw_obstacles import list_link_obstacles, list_setting_obstacles

        found = super().list_obstacles(name)
        with suppress(LearningsError):  # `doctor` reports a broken configuration
            if name in self.boot_files:
                found += list_link_obstacles(self, name)
                found += list_setting_obstacles(self, name)
            # Without an agent, OpenClaw is only our guess. A hook of its own can load a boot file of a subfolder.
            elif not found and self.agent and Path(name).name not in self.boot_files:
                found.append(Obstacle("which OpenClaw does not load", f"move its rules to {self.rule_file}"))
        return sorted(found, key=lambda obstacle: bool(obstacle.sessions))

    def describe_reach(self, name: str) -> str | None:
        return "which is run only when the gateway starts" if name == "BOOT.md" else super().describe_reach(name)

    def measure_text(self, text: str) -> int:
        """In UTF-16 units."""
        return len(text.encode("utf-16-le", "replace")) // 2

    def read_budget(self) -> Budget:
        per_file = 20_000 if self.is_at_least(LARGER_BOOT_FILES) else 12_000
        return Budget(
            self._read_limit("bootstrapMaxChars", per_file), self._read_limit("bootstrapTotalMaxChars", 60_000)
        )

    def _read_limit(self, key: str, default: int) -> int:
        value = self.settings.get(key, default)
        if not isinstance(value, int | float) or value <= 0:
            raise BadInput("bad-config", f"{key} in OpenClaw's configuration must be a number above 0, not {value!r}")
        return int(value)

    def limit_file(self, name: str, budget: Budget) -> int:
        limit = super().limit_file(name, budget)
        is_capped = name == "USER.md" and self.is_at_least(FEWER_BOOT_FILES)
        return min(limit, _USER_FILE_LIMIT) if is_capped else limit

    def measure_kept_ends(self, name: str, limit: int) -> tuple[int, int]:
        if name == "AGENTS.md":  # a digest of the middle takes the rest, and may leave out any line
            return int(0.45 * limit), int(0.15 * limit)
        return int(0.75 * (limit - 100)), int(0.25 * (limit - 100))

    def pick_digest_lines(self, name: str, text: str, limit: int) -> set[int]:
        picked: set[int] = set()
        room = int(0.35 * limit) if name == "AGENTS.md" else 0
        for number, line in enumerate(text.split("\n"), 1):
            length = min(len(line), _LONGEST_DIGEST_LINE) + 1
            if length <= room and re.search(_DIGEST_FAVOURITES, line):
                picked.add(number)
                room -= length
        return picked

    def require_safe_folder(self, folder: Path) -> None:
        preferred, used = configuration.list_state_folders()[0], configuration.find_openclaw_folder()
        if used != preferred and Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(preferred)):
            problem = f"OpenClaw keeps its state in {used}, and would abandon it once {preferred} exists"
            raise LearningsError("refused", f"{problem}; choose another folder, or run `openclaw doctor` to move it")

    def warn_before_setup(self) -> Iterator[str]:
        from learnings.hosts.openclaw_checks import would_skip_first_chat

        if would_skip_first_chat(self):
            yield (
                "OpenClaw takes a workspace with logs or skills for one that is set up, so it will skip the first chat "
                "in which the agent gets its name. Fill in IDENTITY.md and USER.md yourself."
            )

    def check_skill(self, folder: Path) -> Iterator[Check]:
        from learnings.hosts.openclaw_checks import check_skill

        return check_skill(self, folder)

    def check_setup(self) -> Iterator[Check]:
        from learnings.hosts.openclaw_checks import check_setup

        return check_setup(self)

    def check_live(self, folder: Path | None) -> Iterator[Check]:
        from learnings.hosts.openclaw_live_checks import check_visibility

        return check_visibility(self, folder)

    def list_surface(self) -> Iterator[Check]:
        from learnings.hosts.openclaw_live_checks import check_surface

        return check_surface(self)

    def schedule(self, job: Job) -> tuple[Job, bool]:
        from learnings.hosts.openclaw_scheduler import schedule_job

        return schedule_job(self, job)

    def unschedule(self, name: str) -> None:
        from learnings.hosts.openclaw_scheduler import unschedule_job

        unschedule_job(self, name)

    def require_turns(self) -> dict[str, str]:
        from learnings.hosts.openclaw_cli import locate_openclaw
        from learnings.hosts.openclaw_turns import require_agent

        require_agent(self)
        command = locate_openclaw()  # the gateway's own PATH may lack it
        return {"OPENCLAW_BIN": os.path.abspath(command)} if command else {}

    def run_turn(self, prompt: str) -> str:
        from learnings.hosts.openclaw_turns import run_turn

        return run_turn(self, prompt)

    def read_jobs(self) -> list[tuple[str, str]]:
        from learnings.hosts.openclaw_scheduler import read_jobs

        return read_jobs(self)

    def list_setting_files(self) -> list[Path]:
        return [configuration.find_openclaw_folder() / "cron/jobs.json", configuration.find_config_path()]

    def locate_transcripts(self) -> list[Path]:
        if not (agent := self.agent):
            problem = f"no agent in {configuration.find_config_path()} has the workspace {self.root}"
            raise BadInput("no-transcripts", f"{problem}; name its transcripts: `learnings observe PATH`")
        home = configuration.find_openclaw_folder() / "agents" / agent
        folders = [home / "agent"]
        if moved := configuration.read_agents(self.config)[agent].get("agentDir"):
            folders.append(configuration.expand_path(str(moved)))
        return [*(folder / TRANSCRIPT_DATABASE for folder in dict.fromkeys(folders)), home / "sessions"]
