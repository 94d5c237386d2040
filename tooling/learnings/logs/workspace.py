"""Find a workspace and the Markdown files in its log folders."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from learnings.base.errors import BadInput
from learnings.base.settings import Settings, load_settings
from learnings.gate.boot_files import note_workspace
from learnings.hosts.host import AGENTS_FILE, Host
from learnings.hosts.registry import find_default_workspace, find_host, list_other_residents
from learnings.logs.owners import choose_own_workspace, require_own_default
from learnings.logs.vocabulary import ID, LOG_FILES, infer_file_kind

LOG_FOLDER = "memory/learnings"
UPSTREAM_FOLDER = ".learnings"
DRAFTS_FOLDER = ".learnings-drafts"


@dataclass(frozen=True)
class Workspace:
    root: Path
    folders: tuple[str, ...]  # relative to the root; new entries go to the first
    settings: Settings = field(compare=False)
    only: str | None = None  # a lone file that was named, whose neighbours are no logs

    def __post_init__(self) -> None:
        note_workspace(self.root, (*self.folders, "memory", DRAFTS_FOLDER), self.settings.targets)

    @cached_property
    def host(self) -> Host:
        return find_host(self.root)

    @cached_property
    def hosts(self) -> list[Host]:
        """Its host, and any other that loads its boot files too."""
        return [self.host, *list_other_residents(self.host)]

    @property
    def is_bare(self) -> bool:
        """A folder of logs alone, with no boot files."""
        return self.folders == (".",)

    @property
    def log_folder(self) -> Path:
        return self.root / self.folders[0]

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def folder_of(self, name: str) -> str:
        """The log folder that holds the named file, else the first log folder."""
        return next((folder for folder in self.folders if name.startswith(f"{folder}/")), self.folders[0])

    def log_name(self, kind: str, beside: str = "") -> str:
        """The file that takes new entries of a kind: an existing one in any letter case, else the standard one."""
        folder = self.root / self.folder_of(beside)
        standard = LOG_FILES[kind]
        names = [name for name in sorted(_list_folder(folder)) if name.lower() == standard.lower()]
        return self.name_of(folder / (names[0] if names else standard))

    def files(self) -> list[str]:
        """The names of all Markdown files, and of folders that could not be listed."""
        if self.only:
            return [self.only]
        visited: set[str] = set()
        paths = [path for folder in self.folders for path in _walk_markdown(self.root / folder, visited)]
        # Two names for one file must not double its entries. A link comes last, unless it is named like a log.
        paths.sort(key=lambda path: (os.path.islink(path) and not infer_file_kind(path.name), path))
        by_target: dict[str, str] = {}
        for path in paths:
            name = self.name_of(path)
            if not self.is_ignored(name):
                by_target.setdefault(os.path.realpath(path), name)
        return sorted(by_target.values())

    def is_ignored(self, name: str) -> bool:
        patterns = [pattern.replace("\\", "/").strip("/") for pattern in self.settings.ignore.files]
        return any(fnmatch(f"/{name}/", f"*/{pattern}/*") for pattern in patterns)


def open_workspace(path: Path) -> Workspace:
    root = Path(os.path.abspath(path.expanduser()))
    if not os.path.isdir(root):
        problem = "is not a folder" if os.path.lexists(root) else "does not exist"
        raise BadInput("no-workspace", f"{path} {problem}; give a workspace or a folder of logs with -w")
    folders = _find_log_folders(root)
    if not folders:
        folders = (".",) if _is_log_folder(root) else (LOG_FOLDER,)
    return Workspace(root, folders, load_settings(root))


def find_workspace(path: Path | None = None) -> Workspace:
    """The given folder, else LEARNINGS_WORKSPACE, else the current folder's workspace, else the host's default."""
    chosen = path or os.environ.get("LEARNINGS_WORKSPACE") or find_own_workspace(Path.cwd())
    if not chosen:
        chosen = find_default_workspace()
        require_own_default(chosen)
        if not os.path.isdir(chosen):
            raise BadInput(
                "no-workspace",
                f"found no logs here or in a parent folder, and {chosen} does not exist; "
                "name a workspace with -w, or try `learnings review --demo`",
            )
    return open_workspace(Path(chosen))


def find_own_workspace(start: Path) -> Path | None:
    """The workspace of whoever works in this folder, if that can be told."""
    start = Path(os.path.realpath(start))
    return choose_own_workspace(start, find_nearest_workspace(start))


def find_nearest_workspace(start: Path) -> Path | None:
    """The nearest workspace at or above `start`, or `start` itself if it is a separate folder of logs."""
    parents = [start, *start.parents]
    workspace = next((folder for folder in parents if _find_log_folders(folder)), None)
    if not _has_standard_log(start):
        return workspace
    if workspace and any(start.is_relative_to(workspace / name) for name in _find_log_folders(workspace)):
        return workspace
    return start


def _has_standard_log(folder: Path) -> bool:
    return any(name in LOG_FILES.values() for name in _list_folder(folder))


def _find_log_folders(root: Path) -> tuple[str, ...]:
    folders = [name for name in (LOG_FOLDER, UPSTREAM_FOLDER) if os.path.isdir(root / name)]
    undotted = root / "learnings"
    if root.name != "memory" and _has_standard_log(undotted):
        folders.append(undotted.name)
    return tuple(folders)


def _list_folder(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _is_log_folder(folder: Path) -> bool:
    names = [name for name in _list_folder(folder) if name.lower().endswith(".md")]
    if folder.name in ("learnings", UPSTREAM_FOLDER) or any(map(infer_file_kind, names)):
        return True
    if AGENTS_FILE in names or os.path.isdir(folder / "memory"):
        return False
    return any(_has_entry_near_top(path) for pattern in ("*.md", "archive/*.md") for path in folder.glob(pattern))


def _has_entry_near_top(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.search(rf"(?m)^\ufeff?#+ \[?{ID}", file.read(20_000).decode(errors="replace")))


def _walk_markdown(folder: Path, visited: set[str]) -> Iterator[Path]:
    """Yield the Markdown files at any depth, and the unreadable folders and broken links that may hide some."""
    real = os.path.realpath(folder)
    if real in visited or not os.path.lexists(folder):
        return
    visited.add(real)
    try:
        children = sorted(os.listdir(folder))
    except OSError:
        yield folder
        return
    for name in children:
        path = folder / name
        if name.startswith((".", "~$")) or name == "node_modules":
            continue
        if name.lower().endswith((".md", ".markdown")):
            yield path
        elif os.path.isdir(path):
            # A link to a parent would pull in the whole workspace.
            if not Path(real).is_relative_to(os.path.realpath(path)):
                yield from _walk_markdown(path, visited)
        elif os.path.islink(path) and not os.path.exists(path) and not path.suffix:
            yield path
