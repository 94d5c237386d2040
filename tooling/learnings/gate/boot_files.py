"""Tell whether a path leads to a file that the host loads as the agent's instructions, by any name or link."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.settings import load_settings
from learnings.hosts.registry import HOSTS, INSTRUCTION_FILES, INSTRUCTION_FOLDERS, OWN_SKILL_FOLDERS, list_all_agents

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
    is_inert = any(real.is_relative_to(os.path.realpath(folder)) for folder in _inert_folders)
    if real.is_file() and real.stat().st_nlink > 1:
        if not is_inert:  # nothing tells where its other names are
            return "a hard-linked file"
        if twin := next((other for other in _list_agents_files() if is_same_file(other, real)), None):
            return twin.name
    if is_inert:  # a side file called tools.md, or a skill's draft, is loaded by nobody
        return None
    spellings = (fold_name(path.name), fold_name(real.name))
    by_name = (name for name in (*INSTRUCTION_FILES, SKILL_FILE) if fold_name(name) in spellings)
    by_folder = (folder for folder in INSTRUCTION_FOLDERS if f"/{folder}" in real.as_posix().lower())
    by_choice = (chosen.name for chosen in _list_chosen_files(real.parents) if is_same_file(chosen, real))
    return next(chain(by_name, by_folder, by_choice), None)


def _list_agents_files() -> Iterator[Path]:
    for root in {agent.workspace for agent in list_all_agents()} | {known.parent for known in _known_files}:
        yield from (root / name for name in INSTRUCTION_FILES)
        yield from (path for folder in OWN_SKILL_FOLDERS for path in (root / folder).glob(f"*/{SKILL_FILE}"))


def _list_chosen_files(folders: Iterable[Path]) -> Iterator[Path]:
    """The targets and imported files of any of these folders that is a workspace, ours or another agent's."""
    for folder in folders:
        with suppress(LearningsError):
            yield from (folder / name for name in load_settings(folder).targets)
        yield from (path for host in HOSTS for path in host(folder).list_imported_files())


def fold_name(name: str) -> str:
    """The name as the most forgiving file system compares it."""
    name = unicodedata.normalize("NFKC", name.replace("\\", "/")).casefold()
    return "".join(char for char in name.partition(":")[0] if char.isprintable()).rstrip(". ")


def is_same_file(a: Path, b: Path) -> bool:
    if os.path.realpath(a) == os.path.realpath(b):
        return True
    return os.path.exists(a) and os.path.exists(b) and a.samefile(b)
