"""Find a workspace and the Markdown files in its log folders."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from learnings.base.errors import BadInput
from learnings.base.settings import Settings, load_settings
from learnings.logs.vocabulary import ID, LOG_FILES, kind_of_file

LOG_FOLDER = "memory/learnings"
UPSTREAM_FOLDER = ".learnings"


@dataclass(frozen=True)
class Workspace:
    root: Path
    folders: tuple[str, ...]  # relative to the root; new entries go to the first
    settings: Settings = field(compare=False)
    only: str | None = None  # a lone file that was named, whose neighbours are no logs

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
        return next((folder for folder in self.folders if name.startswith(f"{folder}/")), self.folders[0])

    def log_name(self, kind: str, beside: str = "") -> str:
        """The file that takes new entries of a kind: an existing one in any letter case, else the standard one."""
        folder, standard = self.root / self.folder_of(beside), LOG_FILES[kind]
        names = [name for name in sorted(_listing(folder)) if name.lower() == standard.lower()]
        return self.name_of(folder / (names[0] if names else standard))

    def files(self) -> list[str]:
        """The names of all Markdown files, and of folders that could not be listed."""
        if self.only:
            return [self.only]
        visited: set[str] = set()
        paths = [path for folder in self.folders for path in _markdown_under(self.root / folder, visited)]
        by_target: dict[str, str] = {}
        for path in sorted(paths, key=lambda path: (os.path.islink(path) and not kind_of_file(path.name), path)):
            if not self._is_ignored(name := self.name_of(path)):
                by_target.setdefault(os.path.realpath(path), name)  # two names for one file must not double its entries
        return sorted(by_target.values())

    def _is_ignored(self, name: str) -> bool:
        patterns = [pattern.replace("\\", "/").strip("/") for pattern in self.settings.ignore.files]
        return any(fnmatch(f"/{name}/", f"*/{pattern}/*") for pattern in patterns)


def open_workspace(path: Path) -> Workspace:
    root = Path(os.path.abspath(path.expanduser()))
    if not os.path.isdir(root):
        problem = "is not a folder" if os.path.lexists(root) else "does not exist"
        raise BadInput("no-workspace", f"{path} {problem}; give a workspace or a folder of logs with -w")
    folders = _log_folders(root) or ((".",) if _holds_logs(root) else (LOG_FOLDER,))
    return Workspace(root, folders, load_settings(root))


def find_workspace(path: Path | None = None) -> Workspace:
    """The given folder, else LEARNINGS_WORKSPACE, else the nearest parent with logs, else OpenClaw's default."""
    chosen = path or os.environ.get("LEARNINGS_WORKSPACE") or nearest_with_logs(Path.cwd())
    if not chosen:
        from learnings.hosts.openclaw import default_workspace

        chosen = default_workspace()
        if not os.path.isdir(chosen):
            raise BadInput(
                "no-workspace",
                f"found no logs here or in a parent folder, and {chosen} does not exist; "
                "name a workspace with -w, or try `learnings review --demo`",
            )
    return open_workspace(Path(chosen))


def nearest_with_logs(start: Path) -> Path | None:
    parents = [start, *start.parents]
    workspace = next((folder for folder in parents if _log_folders(folder)), None)
    is_bare = any(name in LOG_FILES.values() for name in _listing(start))
    if workspace and (not is_bare or any(start.is_relative_to(workspace / name) for name in _log_folders(workspace))):
        return workspace
    return start if is_bare else None


def _log_folders(root: Path) -> tuple[str, ...]:
    folders = [name for name in (LOG_FOLDER, UPSTREAM_FOLDER) if os.path.isdir(root / name)]
    undotted = root / "learnings"
    if root.name != "memory" and any(name in LOG_FILES.values() for name in _listing(undotted)):
        folders.append(undotted.name)
    return tuple(folders)


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _holds_logs(folder: Path) -> bool:
    names = [name for name in _listing(folder) if name.lower().endswith(".md")]
    if folder.name in ("learnings", UPSTREAM_FOLDER) or any(map(kind_of_file, names)):
        return True
    if "AGENTS.md" in names or os.path.isdir(folder / "memory"):
        return False
    return any(_starts_with_entries(path) for pattern in ("*.md", "archive/*.md") for path in folder.glob(pattern))


def _starts_with_entries(path: Path) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.search(rf"(?m)^\ufeff?#+ \[?{ID}", file.read(20_000).decode(errors="replace")))


def _markdown_under(folder: Path, visited: set[str]) -> Iterator[Path]:
    if (real := os.path.realpath(folder)) in visited or not os.path.lexists(folder):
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
                yield from _markdown_under(path, visited)
        elif os.path.islink(path) and not os.path.exists(path) and not path.suffix:
            yield path
