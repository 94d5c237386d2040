"""Tell whether a path leads to a file that the host loads as the agent's instructions, by any name or link."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from learnings.hosts.registry import INSTRUCTION_FILES

SKILL_FILE = "SKILL.md"

# What the workspaces that this process has opened hold. Names alone would miss a link, and a target in learnings.yaml.
_known_files: set[Path] = set()
_inert_folders: set[Path] = set()


def note_workspace(root: Path, inert_folders: Iterable[str], targets: Iterable[str]) -> None:
    _known_files.update(root / name for name in (*INSTRUCTION_FILES, *targets))
    _inert_folders.update(root / folder for folder in inert_folders if folder != ".")


def find_boot_name(path: Path) -> str | None:
    """The name of the boot file or skill that writing to this path would change or create, if there is one."""
    real = Path(os.path.realpath(path))
    for known in _known_files:
        if is_same_file(known, real):
            return known.name
    # A side file called tools.md, or a skill's draft, is loaded by nobody.
    if any(real.is_relative_to(os.path.realpath(folder)) for folder in _inert_folders):
        return None
    spellings = (fold_name(path.name), fold_name(real.name))
    return next((name for name in (*INSTRUCTION_FILES, SKILL_FILE) if fold_name(name) in spellings), None)


def fold_name(name: str) -> str:
    """The name as the most forgiving file system compares it."""
    name = unicodedata.normalize("NFKC", name.replace("\\", "/")).casefold()
    return "".join(char for char in name.partition(":")[0] if char.isprintable()).rstrip(". ")


def is_same_file(a: Path, b: Path) -> bool:
    if os.path.realpath(a) == os.path.realpath(b):
        return True
    return os.path.exists(a) and os.path.exists(b) and a.samefile(b)
