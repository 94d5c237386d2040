"""`init --migrate`: move upstream's .learnings/ into memory/learnings/, keeping every byte."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import git, git_folder
from learnings.base.lock import locked
from learnings.base.skill import starter_log
from learnings.base.source import Source
from learnings.base.text import plural
from learnings.base.writer import Rewrite, write_files
from learnings.hosts.calling import ask_openclaw, listed, openclaw_command
from learnings.hosts.openclaw import config_path, state_folder
from learnings.logs.scanner import scan
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER
from learnings.setup.manifest import existing
from learnings.setup.skill import SET_ASIDE, remove_empty_folders

_OLD_PATH = re.compile(r"(?<!\w)\.learnings(?![\w-])")
_UNSEARCHED = (".git", "node_modules", ".venv", "__pycache__", SET_ASIDE, UPSTREAM_FOLDER)


def migrate(root: Path, dry_run: bool) -> Iterator[str]:
    old, new = root / UPSTREAM_FOLDER, root / LOG_FOLDER
    if old.is_symlink():
        yield f"{UPSTREAM_FOLDER} is a link, so it stays; it is read where it is"
        return
    with locked([old, new]):
        paths = sorted(path for path in old.rglob("*") if path.is_symlink() or not path.is_dir())
        hidden = [path for path in paths if any(part.startswith(".git") for part in path.relative_to(old).parts)]
        files = [path for path in paths if path.is_file() and not path.is_symlink() and path not in hidden]
        ignored = {path for path in files if _is_ignored(root, path)}
        copies: dict[Path, Rewrite] = {}
        removals, private = [], []
        for path in files:
            data = existing(path) or b""
            copy = _copy(root, path, data, path in ignored, copies)
            copies[copy.path] = copy
            removals.append(Rewrite(path, data, None))
            private += [copy.path] * (path in ignored and not _is_ignored(root, copy.path))
        if not dry_run:  # in this order, a crash leaves a file in both places, and the next run ends that
            write_files([*_ignoring(new, private), *copies.values(), *removals])
            remove_empty_folders(old)
    yield f"Moved {plural(len(files), 'file')} from {UPSTREAM_FOLDER}/ to {LOG_FOLDER}/"
    if private:
        yield f"Git ignored {plural(len(private), 'file')}, and still does: see {LOG_FOLDER}/.gitignore"
    if left := [path.relative_to(root).as_posix() for path in paths if path not in files]:
        yield f"Left in place, as links or git's own: {', '.join(left[:5])}"


def _is_ignored(root: Path, path: Path) -> bool:
    if git_folder(root) and git(root, "rev-parse") is not None:
        return git(root, "check-ignore", "-q", "--", str(path)) is not None
    # No repository yet, or no git: the file of patterns still says what is meant.
    return UPSTREAM_FOLDER in path.parts and bool(_OLD_PATH.search(Source(existing(root / ".gitignore") or b"").text))


def _copy(root: Path, source: Path, data: bytes, is_private: bool, taken: dict[Path, Rewrite]) -> Rewrite:
    """A log joins ours of the same name. Where that is unsafe, it gets a name beside it."""
    relative = source.relative_to(root / UPSTREAM_FOLDER)
    name = next((each for each in LOG_FILES.values() if each.lower() == str(relative).lower()), relative.name)
    # OpenClaw lets day-dated files under memory/ fade, and promotes from them.
    first = (root / LOG_FOLDER / relative).with_name(re.sub(r"^(?=\d{4}-\d\d-\d\d)", "note-", name))
    others = (first.with_stem(f"{first.stem}-old" + f"-{number}" * (number > 1)) for number in count(1))
    path = first
    while True:
        there = existing(path)
        is_tracked = there is not None and git(root, "ls-files", "--error-unmatch", "--", str(path)) is not None
        if path not in taken and not (is_private and is_tracked):
            if there is None or there == starter_log(name):
                return Rewrite(path, there, data, source)
            if data in there:
                return Rewrite(path, there, there)
            if name in LOG_FILES.values() and _joins_cleanly(name, there, data):
                return Rewrite(path, there, there + b"\n\n" + data)
        path = next(others)


def _joins_cleanly(name: str, first: bytes, second: bytes) -> bool:
    def refs(data: bytes) -> list[str]:
        return [entry.ref for entry in scan(name, data).entries]

    return b"\0" not in first + second and refs(first + b"\n\n" + second) == refs(first) + refs(second)


def _ignoring(folder: Path, paths: list[Path]) -> list[Rewrite]:
    if not paths:
        return []
    old = existing(folder / ".gitignore")
    names = [re.sub(r"([\[\]*?\\])", r"\\\1", path.relative_to(folder).as_posix()) for path in paths]
    lines = "".join(f"/{name}\n" for name in [*names, "archive/"])  # archiving must not publish them either
    return [Rewrite(folder / ".gitignore", old, (old + b"\n" if old else b"") + os.fsencode(lines))]


def old_path_mentions(root: Path) -> Iterator[str]:
    """Whatever still names .learnings would start that folder again."""
    found = [state_folder() / "cron/jobs.json", config_path()]
    for folder, children, names in os.walk(root):
        children[:] = sorted(
            name for name in children if name not in _UNSEARCHED and Path(folder, name) != root / LOG_FOLDER
        )
        found += [Path(folder, name) for name in sorted(names) if name != ".gitignore"]
    for path in found:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size < 1_000_000 and b".learnings" in (data := path.read_bytes()):
                source = Source(data)
                if match := _OLD_PATH.search(source.text):
                    name = path.relative_to(root) if path.is_relative_to(root) else path
                    yield f"{name}:{source.line_at(match.start())}"
    if openclaw_command():
        try:
            jobs = listed(ask_openclaw("automations", "list", "--all"), "jobs")
        except LearningsError:
            yield "perhaps a scheduled job: with the gateway running, see `openclaw automations list`"
            return
        yield from (f"the scheduled job {job.get('name')}" for job in jobs if _OLD_PATH.search(json.dumps(job)))
