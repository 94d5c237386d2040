"""`init --migrate`: move upstream's .learnings/ into memory/learnings/, keeping every byte."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.git import find_git_folder, run_git
from learnings.base.lock import LOCK_FILE
from learnings.base.skill import read_starter_log
from learnings.base.source import Source
from learnings.base.text import format_count
from learnings.gate.writer import Rewrite
from learnings.hosts.host import Host
from learnings.hosts.registry import choose_inert_name
from learnings.logs.scanner import scan_log
from learnings.logs.vocabulary import LOG_FILES
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER, Workspace
from learnings.record.draft import Draft
from learnings.record.session import change_logs
from learnings.record.transfers import describe_transfer
from learnings.setup.manifest import read_if_present
from learnings.setup.skill import SET_ASIDE, remove_empty_folders

_OLD_PATH = re.compile(r"(?<![A-Za-z0-9_])\.learnings(?![A-Za-z0-9_-])")
_UNSEARCHED = (".git", "node_modules", ".venv", "__pycache__", SET_ASIDE, UPSTREAM_FOLDER)


def migrate_logs(workspace: Workspace, dry_run: bool) -> list[str]:
    """Move the files, and return the lines to tell the maintainer. What git ignored stays ignored."""
    old = workspace.root / UPSTREAM_FOLDER
    if old.is_symlink():
        return [f"{UPSTREAM_FOLDER} is a link, so it stays; it is read where it is"]
    lines = change_logs(workspace, lambda draft: list(_plan_migration(draft)), dry_run)
    if not dry_run:
        remove_empty_folders(old)
    return lines


def _plan_migration(draft: Draft) -> Iterator[str]:
    book = draft.book
    root = book.workspace.root
    old, new = root / UPSTREAM_FOLDER, root / LOG_FOLDER
    paths = sorted(path for path in old.rglob("*") if path.is_symlink() or not path.is_dir())
    paths = [path for path in paths if path.name != LOCK_FILE]
    hidden = [path for path in paths if any(part.startswith(".git") for part in path.relative_to(old).parts)]
    files = [path for path in paths if path.is_file() and not path.is_symlink() and path not in hidden]
    ignored = {path for path in files if _is_ignored(root, path)}
    copies: dict[Path, Rewrite] = {}
    removals, private = [], []
    for path in files:
        data = read_if_present(path) or b""
        copy = _plan_copy(root, path, data, path in ignored, copies)
        copies[copy.path] = copy
        removals.append(Rewrite(path, data, None))
        if path in ignored and not _is_ignored(root, copy.path):
            private.append(copy.path)
        source, target = book.workspace.name_of(path), book.workspace.name_of(copy.path)
        if book.log(source):
            after = book.changed({source: b"", target: copy.new or b""})
            draft.transfers.append(describe_transfer(book, after, source, target))
    # Copies come before removals: a crash then leaves a file in both places, and the next command removes one.
    draft.others += [*_extend_gitignore(new, private), *copies.values(), *removals]
    yield f"Moved {format_count(len(files), 'file')} from {UPSTREAM_FOLDER}/ to {LOG_FOLDER}/"
    if private:
        yield f"Git ignored {format_count(len(private), 'file')}, and still does: see {LOG_FOLDER}/.gitignore"
    if left := [path.relative_to(root).as_posix() for path in paths if path not in files]:
        yield f"Left in place, as links or git's own: {', '.join(left[:5])}"


def _is_ignored(root: Path, path: Path) -> bool:
    if find_git_folder(root) and run_git(root, "rev-parse") is not None:
        return run_git(root, "check-ignore", "-q", "--", str(path)) is not None
    # Without a repository, or without git, .gitignore still says what the maintainer wants kept private.
    if UPSTREAM_FOLDER not in path.parts:
        return False
    gitignore = Source(read_if_present(root / ".gitignore") or b"").text
    return bool(_OLD_PATH.search(gitignore))


def _plan_copy(root: Path, source: Path, data: bytes, is_private: bool, taken: dict[Path, Rewrite]) -> Rewrite:
    """A log is appended to ours of the same name. Where that is unsafe, it gets a name beside it."""
    relative = source.relative_to(root / UPSTREAM_FOLDER)
    standard_names = {name.lower(): name for name in LOG_FILES.values()}
    name = standard_names.get(str(relative).lower(), relative.name)
    path = (root / LOG_FOLDER / relative).with_name(choose_inert_name(name))
    stem = path.stem
    alternatives = map(path.with_stem, chain([f"{stem}-old"], (f"{stem}-old-{number}" for number in count(2))))
    while True:
        there = read_if_present(path)
        is_tracked = there is not None and run_git(root, "ls-files", "--error-unmatch", "--", str(path)) is not None
        if path not in taken and not (is_private and is_tracked):
            if there is None or there == read_starter_log(name):
                return Rewrite(path, there, data, source)
            if data in there:
                return Rewrite(path, there, there)
            if name in LOG_FILES.values() and _can_join_logs(name, there, data):
                return Rewrite(path, there, there + b"\n\n" + data)
        path = next(alternatives)


def _can_join_logs(name: str, first: bytes, second: bytes) -> bool:
    """Whether the two texts, one after the other, hold the same entries as they do apart."""

    def list_refs(data: bytes) -> list[str]:
        return [entry.ref for entry in scan_log(name, data).entries]

    if b"\0" in first + second:
        return False
    return list_refs(first + b"\n\n" + second) == list_refs(first) + list_refs(second)


def _extend_gitignore(folder: Path, paths: list[Path]) -> list[Rewrite]:
    """The rewrite that adds these paths to the folder's .gitignore, if there are any."""
    if not paths:
        return []
    old = read_if_present(folder / ".gitignore")
    names = [re.sub(r"([\[\]*?\\])", r"\\\1", path.relative_to(folder).as_posix()) for path in paths]
    lines = "".join(f"/{name}\n" for name in [*names, "archive/"])  # archiving must not publish them either
    kept = old + b"\n" if old else b""
    return [Rewrite(folder / ".gitignore", old, kept + os.fsencode(lines))]


def find_old_mentions(host: Host) -> Iterator[str]:
    """Yield each file and scheduled job that still names .learnings, and so would start that folder again."""
    root = host.root
    for path in [*host.list_setting_files(), *_list_searched_files(root)]:
        with suppress(OSError):
            if line := _find_mention_line(path):
                name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path
                yield f"{name}:{line}"
    try:
        yield from (f"the scheduled job {name}" for name, text in host.read_jobs() if _OLD_PATH.search(text))
    except LearningsError as error:
        yield f"perhaps a scheduled job: {error.message}"


def _list_searched_files(root: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(root):
        children[:] = sorted(
            name for name in children if name not in _UNSEARCHED and Path(folder, name) != root / LOG_FOLDER
        )
        yield from (Path(folder, name) for name in sorted(names) if name != ".gitignore")


def _find_mention_line(path: Path) -> int | None:
    """The number of the first line that names .learnings. Large files are not searched."""
    if not path.is_file() or path.stat().st_size >= 1_000_000:
        return None
    data = path.read_bytes()
    if b".learnings" not in data:
        return None
    source = Source(data)
    match = _OLD_PATH.search(source.text)
    return source.line_at(match.start()) if match else None
