"""Claude Code. Its projects can use the skill and the guard; we have not run the loop on it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from learnings.hosts.host import Host

LOCAL_SETTINGS = ".claude/settings.local.json"  # a project's settings that are not shared
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"  # names the project to a hook
_IMPORT = rb"(?<!\S)@([\w./~-]+\.\w+)"


class ClaudeCode(Host):
    name = "Claude Code"
    shell_markers = MappingProxyType({"CLAUDECODE": "1"})
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    rule_files = ("CLAUDE.md", "AGENTS.md")
    nested_instructions = ("**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/rules/")
    setting_patterns = ("**/.claude/settings*.json",)

    @property
    def rule_file(self) -> str:
        """It reads AGENTS.md only where there is no CLAUDE.md."""
        return "CLAUDE.md" if (self.root / "CLAUDE.md").is_file() else "AGENTS.md"

    @property
    def boot_files(self) -> Mapping[str, tuple[str, ...]]:
        names = [self.rule_file, "CLAUDE.local.md"]
        if self.rule_file == "CLAUDE.md" and self._includes_agents_file():
            names.append("AGENTS.md")
        return dict.fromkeys(names, ())

    def _includes_agents_file(self) -> bool:
        """Whether CLAUDE.md imports AGENTS.md, or is a link to it."""
        own, other = self.root / "CLAUDE.md", self.root / "AGENTS.md"
        if not (os.path.isfile(other) and os.access(own, os.R_OK)):
            return False
        return own.samefile(other) or bool(re.search(rb"(?<!\S)@(?:\./)?AGENTS\.md\b", own.read_bytes()))

    def list_imported_files(self) -> list[Path]:
        readable = [self.root / name for name in self.boot_files if os.access(self.root / name, os.R_OK)]
        names = [name for path in readable if path.is_file() for name in re.findall(_IMPORT, path.read_bytes())]
        return [self.root / os.path.expanduser(os.fsdecode(name)) for name in names]

    @property
    def skill_folders(self) -> list[Path]:
        return [self.root / ".claude/skills", Path.home() / ".claude/skills"]
