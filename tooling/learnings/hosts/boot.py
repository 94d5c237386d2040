"""Which workspace files OpenClaw 2026.9 puts into the prompt, in which sessions, and how much of them."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.hosts.openclaw import agent_settings, read_config

IDENTITY_FILES = ("SOUL.md", "IDENTITY.md")
RETIRED_FILES = ("TOOLS.md", "HEARTBEAT.md")
# In loading order, each with the sessions that do not get it.
NOT_LOADED_IN = {
    "AGENTS.md": (),
    "SOUL.md": ("subagents",),
    "IDENTITY.md": ("subagents",),
    "USER.md": ("subagents",),
    "MEMORY.md": ("cron", "groups", "subagents"),
}
_USER_FILE_LIMIT = 4_000
# A syllable or two, a pair of capitals, an indent, a space that no word absorbs, or any other single character.
ASCII_TOKEN = r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,8}| (?![!-/:-~])|[\x00-\x1f!-\x7f]"


class Budget(NamedTuple):
    """In UTF-16 units, as OpenClaw counts."""

    per_file: int = 20_000
    total: int = 60_000

    def limit_for(self, name: str) -> int:
        return min(self.per_file, self.total, _USER_FILE_LIMIT if name == "USER.md" else self.per_file)


def prompt_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def reach(name: str) -> str | None:
    """Say where a file is not loaded. None if every session gets it, or OpenClaw has no say."""
    if name in RETIRED_FILES or name == "BOOT.md":
        return "which OpenClaw does not load"
    if name.endswith("SKILL.md"):
        return "which the agent reads only when it picks that skill"
    missing = NOT_LOADED_IN.get(name)
    return f"which is not loaded in {', '.join(missing)}" if missing else None


def configured_budget(workspace: Path) -> Budget:
    values = agent_settings(read_config(), workspace)
    limits = []
    for key, default in zip(("bootstrapMaxChars", "bootstrapTotalMaxChars"), Budget(), strict=True):
        if not isinstance(value := values.get(key, default), int | float) or value <= 0:
            raise BadInput("bad-config", f"{key} in OpenClaw's configuration must be a number above 0, not {value!r}")
        limits.append(int(value))
    return Budget(*limits)


def kept_ends(name: str, limit: int) -> tuple[int, int]:
    """How much of the start and of the end of an overlong file surely reaches the prompt."""
    if name == "AGENTS.md":  # a digest of the middle takes the rest, and may leave out any line
        return int(0.45 * limit), int(0.15 * limit)
    return int(0.75 * (limit - 100)), int(0.25 * (limit - 100))


def allowances(lengths: dict[str, int], budget: Budget) -> dict[str, int]:
    """What each boot file may hold, once those loaded before it have taken their share of the total."""
    left, found = budget.total, {}
    for name in NOT_LOADED_IN:
        found[name] = min(budget.limit_for(name), left)
        left -= min(lengths.get(name, 0), found[name])
    return found


def estimated_tokens(text: str) -> int:
    """On the high side, for any script. tests/bench/tokens.py compares it with real tokenizers."""
    others = "" if text.isascii() else re.sub(r"[\x00-\x7f]+", "", text)
    return len(re.findall(ASCII_TOKEN, text)) + math.ceil(sum(map(_tokens_of, others)))


def _tokens_of(char: str) -> float:
    if "\u3000" <= char <= "\u9fff" or "\uff00" <= char <= "\uffef":  # Chinese and Japanese
        return 1.5
    if "\u0400" <= char <= "\u04ff":  # Cyrillic
        return 0.7
    return 1 if char < "\u0800" else 2 if char <= "\uffff" else 3
