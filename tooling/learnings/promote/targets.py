"""Which files may take a rule, and whether the host will load it."""

import os
import posixpath
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.settings import FILE_NAME
from learnings.hosts.boot import (
    IDENTITY_FILES,
    NOT_LOADED_IN,
    RETIRED_FILES,
    allowances,
    configured_budget,
    estimated_tokens,
    prompt_length,
)
from learnings.logs.workspace import Workspace
from learnings.promote.proposal import DEFAULT_TARGET
from learnings.promote.standing import read_text

_NEVER = {
    **dict.fromkeys(
        IDENTITY_FILES, ("identity-target", "an identity file, which only your own identity review changes")
    ),
    "MEMORY.md": ("forbidden-target", "rewritten by OpenClaw, so a rule would not last there; use AGENTS.md"),
    **dict.fromkeys(
        (*RETIRED_FILES, "BOOT.md"),
        ("retired-target", "no longer loaded by OpenClaw; use `## Tools` in AGENTS.md (--section Tools)"),
    ),
}


def boot_file(workspace: Workspace) -> str | None:
    """AGENTS.md, or on another host the first allowed target that exists."""
    names = (DEFAULT_TARGET, *workspace.settings.targets)
    return next((name for name in names if (workspace.root / name).is_file()), None)


def allowed_target(workspace: Workspace, written: str) -> str:
    """The target's name as it is allowed, or a refusal."""
    root, path = workspace.root, workspace.root / written.strip().replace("\\", "/")
    _require_ordinary(root, path, written)
    name = _folded(os.path.relpath(path, root))
    allowed = [DEFAULT_TARGET, *(posixpath.normpath(each.replace("\\", "/")) for each in workspace.settings.targets)]
    chosen = next((each for each in allowed if _folded(each) == name), None)
    if not chosen:
        remedy = f"use {' or '.join(allowed)}, or add it to `targets` in {FILE_NAME}"
        raise LearningsError("forbidden-target", f"{written} is not an allowed target; {remedy}")
    _require_ordinary(root, root / chosen, written)
    return chosen


def _folded(name: str) -> str:
    """As the most forgiving file system compares names."""
    name = unicodedata.normalize("NFKC", name.replace("\\", "/")).casefold()
    return "".join(char for char in name.partition(":")[0] if char.isprintable()).rstrip(". ")


def _require_ordinary(root: Path, path: Path, written: str) -> None:
    if "\0" in written:
        raise LearningsError("forbidden-target", "the target's name holds a NUL character; use AGENTS.md")
    real = Path(os.path.realpath(path))
    siblings = [root / name for name in os.listdir(root)]
    for name, (code, reason) in _NEVER.items():
        is_named = _folded(name) in (_folded(path.name), _folded(real.name))
        # TOOLS.md may be a link to AGENTS.md, but the reverse is named above.
        twins = [each for each in siblings if _folded(each.name) == _folded(name) and code != "retired-target"]
        if is_named or any(_is_same_file(each, real) for each in twins):
            subject = f"{written} is" if _folded(path.name) == _folded(name) else f"{written} is {name}, which is"
            raise LearningsError(code, f"{subject} {reason}")
    if not real.is_relative_to(os.path.realpath(root)):
        raise LearningsError("forbidden-target", f"{written} leads outside the workspace; use a file inside it")
    if os.path.lexists(real) and not (real.is_file() and real.stat().st_nlink == 1):
        problem = "has a second name (a hard link)" if real.is_file() else "is not a file"
        raise LearningsError("forbidden-target", f"{written} {problem}; make it a plain file of its own")


def _is_same_file(a: Path, b: Path) -> bool:
    return os.path.realpath(a) == os.path.realpath(b) or (a.exists() and b.exists() and a.samefile(b))


class Cost(NamedTuple):
    file: str
    characters: int  # that the change adds
    tokens: int
    length: int  # of the file afterwards
    limit: int | None  # None where OpenClaw has no say

    def __str__(self) -> str:
        added = f"{self.characters:+,} characters (about {self.tokens:+,} tokens) in every prompt"
        return added + (f"; {self.file} would hold {self.length:,} of {self.limit:,}" if self.limit else "")

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def boot_lengths(workspace: Workspace) -> dict[str, int]:
    texts = {name: read_text(workspace, name) for name in NOT_LOADED_IN}
    return {name: loaded_length(workspace, name, text) for name, text in texts.items() if text is not None}


def loaded_length(workspace: Workspace, name: str, text: str) -> int:
    """OpenClaw counts the carriage returns that our text leaves out."""
    path = workspace.root / name
    has_returns = path.is_file() and b"\r\n" in path.read_bytes()[:4000]
    return prompt_length(text.rstrip()) + text.rstrip().count("\n") * has_returns


def boot_limits(workspace: Workspace) -> dict[str, int]:
    return allowances(boot_lengths(workspace), configured_budget(workspace.root))


def affordable_cost(workspace: Workspace, name: str, old: str, new: str) -> Cost:
    """Refuses a change after which OpenClaw would cut this file short, or another."""
    before, after = (loaded_length(workspace, name, text) for text in (old, new))
    tokens = estimated_tokens(new) - estimated_tokens(old)
    if name not in NOT_LOADED_IN:
        return Cost(name, after - before, tokens, after, None)
    lengths, budget = boot_lengths(workspace), configured_budget(workspace.root)
    earlier, limits = allowances(lengths, budget), allowances(lengths | {name: after}, budget)
    for file, length in (lengths | {name: after}).items():
        if length > limits[file] and (file == name or limits[file] < earlier[file]):
            whose = "" if limits[file] == budget.limit_for(file) else f" (what is left of {budget.total:,} in all)"
            problem = f"{file} would hold {length:,} characters, and OpenClaw loads {limits[file]:,}{whose}"
            raise LearningsError("over-budget", f"{problem}; shorten the boot files, or revert a rule that is quiet")
    return Cost(name, after - before, tokens, after, limits[name])
