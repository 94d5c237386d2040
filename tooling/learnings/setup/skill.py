"""Install, upgrade and remove the skill's files, never losing an edit of the maintainer's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learnings.base.files import hash_content
from learnings.base.skill import SKILL_NAME, read_skill_files
from learnings.base.source import Source
from learnings.gate.writer import Rewrite, make_folder, write_files
from learnings.hosts.registry import find_host
from learnings.setup.manifest import Manifest, make_manifest_rewrite, read_if_present, read_manifest

SET_ASIDE = ".learnings-set-aside"  # outside skills/, so never loaded
_RIVAL_NAMES = (SKILL_NAME, "self-improvement")


def _hash_text(data: bytes) -> str:
    """Hash the text, not the bytes: git may change line ends on another machine, which is no edit."""
    return hash_content(Source(data).text)


def _read_skill_text(folder: Path) -> str:
    path = folder / "SKILL.md"
    return Source(path.read_bytes()).text if path.is_file() and os.access(path, os.R_OK) else ""


def is_ours(folder: Path) -> bool:
    text = _read_skill_text(folder)
    return "memory/learnings" in text and "learnings log" in text


def find_skills(skills: Path, depth: int) -> Iterator[Path]:
    """The folder of each skill. A folder without a SKILL.md is a group, which may hold more."""
    for folder in sorted(skills.glob("[!.]*")):
        if os.path.exists(folder / "SKILL.md"):
            yield folder
        elif depth > 1 and folder.name != "node_modules" and not folder.is_symlink():
            yield from find_skills(folder, depth - 1)


def read_skill_name(folder: Path) -> str:
    """The name in its header, else its folder's. A header need not be valid YAML for a host to load it."""
    header = _read_skill_text(folder).partition("\n---")[0]
    found = re.search(r"""(?m)^name:\s*['"]?([^\s'"]+)""", header)
    return found[1] if found else folder.name


def find_rivals(skills: Path, depth: int) -> list[Path]:
    """The folders of other skills for this job, such as upstream's, which tells the agent to edit its boot files."""
    folders = find_skills(skills, depth)
    named = [folder for folder in folders if folder == skills / SKILL_NAME or read_skill_name(folder) in _RIVAL_NAMES]
    return [folder for folder in named if not is_ours(folder)]


def install_skill(root: Path, skills: str, dry_run: bool) -> Iterator[str]:
    """Install or upgrade the skill, and yield a line for each step. `skills` is relative to `root`, or absolute."""
    manifest = read_manifest(root)
    folder = root / skills / SKILL_NAME
    shipped_before = manifest.skills.get(skills, {})
    to_set_aside = find_rivals(root / skills, find_host(root).skill_depth)
    if shipped_before and folder in to_set_aside:
        to_set_aside.remove(folder)  # it is ours, heavily edited
    for rival in to_set_aside:
        aside = _choose_aside_name(root, rival)
        place = f"{skills}/{rival.relative_to(root / skills).as_posix()}"
        manifest.set_aside[place] = aside
        if not dry_run:
            _move_folder(rival, root / aside)
        yield f"Set the upstream skill {place} aside in {aside}"

    files = read_skill_files()
    rewrites = []
    has_changed = False
    for name in sorted(files.keys() | shipped_before.keys()):
        path, new = folder / name, files.get(name)
        if not _is_inside(path, folder):
            continue
        old = None if folder in to_set_aside else read_if_present(path)  # in a dry run, the rival is still there
        is_edited = old is not None and _hash_text(old) != shipped_before.get(name)
        if not is_edited and not _is_same_text(old, new):
            rewrites.append(Rewrite(path, old, new))
            has_changed = True
        elif is_edited and new and not _is_same_text(old, new) and _hash_text(new) != shipped_before.get(name):
            beside = path.with_name(f"{path.name}.new")
            rewrites.append(Rewrite(beside, read_if_present(beside), new))
            yield f"Kept your edited {name}; this release's version is beside it as {beside.name}"
    manifest.skills[skills] = _hash_files(files)
    if not dry_run:
        write_files([*rewrites, make_manifest_rewrite(root, manifest)], is_own_skill=True)
    if has_changed:
        yield f"{'Upgraded' if shipped_before else 'Installed'} the skill in {skills}/{SKILL_NAME}"


def _choose_aside_name(root: Path, rival: Path) -> str:
    """A free path in the set-aside folder, relative to the workspace."""
    name = f"{SET_ASIDE}/{rival.name}"
    number = 1
    while os.path.lexists(root / name):
        number += 1
        name = f"{SET_ASIDE}/{rival.name}-{number}"
    return name


def _is_same_text(old: bytes | None, new: bytes | None) -> bool:
    """None stands for a file that does not exist."""
    return _hash_text(old) == _hash_text(new) if old and new else old == new


def _hash_files(files: dict[str, bytes]) -> dict[str, str]:
    return {name: _hash_text(data) for name, data in files.items()}


def uninstall_skill(root: Path, dry_run: bool) -> Iterator[str]:
    """Remove the skill and put back the skills that it displaced. Yields a line for each step."""
    manifest = read_manifest(root)
    installed = manifest.skills or {"skills": {}}
    for skills, shipped in installed.items():
        yield from _remove_unedited_files(root, skills, shipped, dry_run)
    for place, aside in manifest.set_aside.items():
        is_free = not os.path.lexists(root / place) or (dry_run and place.endswith(SKILL_NAME))
        if os.path.lexists(root / aside) and is_free and _is_inside(root / aside, root / SET_ASIDE):
            if not dry_run:
                _move_folder(root / aside, root / place)
            yield f"Put the upstream skill back in {place}"
    if not dry_run:
        with suppress(OSError):
            (root / SET_ASIDE).rmdir()
        write_files([make_manifest_rewrite(root, Manifest(scheduled=manifest.scheduled))])


def _remove_unedited_files(root: Path, skills: str, shipped: dict[str, str], dry_run: bool) -> Iterator[str]:
    """A file is unedited if it has the hash that it was shipped with, or this release's."""
    folder = root / skills / SKILL_NAME
    if folder.is_symlink():
        return
    current = _hash_files(read_skill_files())
    removals = []
    for name in sorted(current.keys() | shipped.keys()):
        for path in (folder / name, folder / f"{name}.new"):
            old = read_if_present(path) if _is_inside(path, folder) else None
            if old is None:
                continue
            if _hash_text(old) in (shipped.get(name), current.get(name)):
                removals.append(Rewrite(path, old, None))
            elif shipped:
                yield f"Kept {skills}/{SKILL_NAME}/{name}, which you edited"
    if removals:
        if not dry_run:
            write_files(removals)
            remove_empty_folders(folder)
        yield f"Removed the skill from {skills}/{SKILL_NAME}"


def is_current(folder: Path, shipped: dict[str, str]) -> bool:
    """Whether `init` has nothing newer to offer."""
    hashes = _hash_files(read_skill_files())
    return shipped == hashes or _hash_text(_read_skill_text(folder).encode()) == hashes["SKILL.md"]


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))


def _move_folder(source: Path, target: Path) -> None:
    import shutil

    make_folder(target.parent)
    shutil.move(source, target)


def remove_empty_folders(top: Path) -> None:
    for folder, _, _ in os.walk(top, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)
