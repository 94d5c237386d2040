"""Install, upgrade and remove the skill's files, never losing an edit of the maintainer's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from learnings.base.files import digest
from learnings.base.skill import SKILL_NAME, skill_files
from learnings.base.source import Source
from learnings.base.writer import Rewrite, make_folder, write_files
from learnings.setup.manifest import Manifest, existing, manifest_rewrite, read_manifest

SET_ASIDE = ".learnings-set-aside"  # outside skills/, so never loaded


def _hash(data: bytes) -> str:
    """Git may change line ends on another machine, which is no edit."""
    return digest(Source(data).text)


def _skill_text(folder: Path) -> str:
    path = folder / "SKILL.md"
    return Source(path.read_bytes()).text if path.is_file() and os.access(path, os.R_OK) else ""


def is_ours(folder: Path) -> bool:
    text = _skill_text(folder)
    return "memory/learnings" in text and "learnings log" in text


def rivals(skills: Path) -> list[Path]:
    """Other skills for this job, such as upstream's, which tells the agent to edit its boot files."""
    named = re.compile(rf"(?m)^name:\s*['\"]?(?:{SKILL_NAME}|self-improvement)['\"]?\s*$")
    folders = sorted(path.parent for path in skills.glob("*/SKILL.md"))
    found = [each for each in folders if each.name == SKILL_NAME or named.search(_skill_text(each)[:3000])]
    return [folder for folder in found if not is_ours(folder)]


def install_skill(root: Path, skills: str, dry_run: bool) -> Iterator[str]:
    """`skills` is relative to the workspace, or absolute."""
    manifest, folder = read_manifest(root), root / skills / SKILL_NAME
    shipped_before, is_taken = manifest.skills.get(skills, {}), False
    for rival in rivals(root / skills):
        if rival == folder and shipped_before:
            continue  # ours, heavily edited
        is_taken |= rival == folder
        names = (f"{SET_ASIDE}/{rival.name}" + f"-{number}" * (number > 1) for number in count(1))
        aside = next(name for name in names if not os.path.lexists(root / name))
        manifest.set_aside[f"{skills}/{rival.name}"] = aside
        if not dry_run:
            _move(rival, root / aside)
        yield f"Set the upstream skill {skills}/{rival.name} aside in {aside}"
    files, rewrites, written = skill_files(), [], 0
    for name in sorted(files.keys() | shipped_before.keys()):
        path, new = folder / name, files.get(name)
        if not _is_inside(path, folder):
            continue
        old = None if is_taken else existing(path)
        if old is None or _hash(old) == shipped_before.get(name):
            if (old and _hash(old)) != (new and _hash(new)):
                rewrites.append(Rewrite(path, old, new))
                written += 1
        elif new and _hash(new) not in (_hash(old), shipped_before.get(name)):
            beside = path.with_name(f"{path.name}.new")
            rewrites.append(Rewrite(beside, existing(beside), new))
            yield f"Kept your edited {name}; this release's version is beside it as {beside.name}"
    manifest.skills[skills] = {name: _hash(data) for name, data in files.items()}
    if not dry_run:
        write_files([*rewrites, manifest_rewrite(root, manifest)])
    if written:
        yield f"{'Upgraded' if shipped_before else 'Installed'} the skill in {skills}/{SKILL_NAME}"


def uninstall_skill(root: Path, dry_run: bool) -> Iterator[str]:
    manifest, files = read_manifest(root), skill_files()
    for skills, hashes in (manifest.skills or {"skills": {}}).items():
        folder, rewrites = root / skills / SKILL_NAME, []
        for name in sorted(files.keys() | hashes.keys()) if not folder.is_symlink() else ():
            unedited = (hashes.get(name), name in files and _hash(files[name]))
            for path in (folder / name, folder / f"{name}.new"):
                if _is_inside(path, folder) and (old := existing(path)) is not None:
                    if _hash(old) in unedited:
                        rewrites.append(Rewrite(path, old, None))
                    elif hashes:
                        yield f"Kept {skills}/{SKILL_NAME}/{name}, which you edited"
        if rewrites and not dry_run:
            write_files(rewrites)
            remove_empty_folders(folder)
        if rewrites:
            yield f"Removed the skill from {skills}/{SKILL_NAME}"
    for place, aside in manifest.set_aside.items():
        is_free = not os.path.lexists(root / place) or (dry_run and place.endswith(SKILL_NAME))
        if os.path.lexists(root / aside) and is_free and _is_inside(root / aside, root / SET_ASIDE):
            if not dry_run:
                _move(root / aside, root / place)
            yield f"Put the upstream skill back in {place}"
    if not dry_run:
        with suppress(OSError):
            (root / SET_ASIDE).rmdir()
        write_files([manifest_rewrite(root, Manifest(scheduled=manifest.scheduled))])


def is_current(folder: Path, shipped: dict[str, str]) -> bool:
    """Whether `init` has nothing newer to offer."""
    hashes = {name: _hash(data) for name, data in skill_files().items()}
    return shipped == hashes or _hash(_skill_text(folder).encode()) == hashes["SKILL.md"]


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))


def _move(source: Path, target: Path) -> None:
    import shutil

    make_folder(target.parent)
    shutil.move(source, target)


def remove_empty_folders(top: Path) -> None:
    for folder, _, _ in os.walk(top, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)
