"""What `init` installed, kept with the workspace so that upgrading and uninstalling work on any machine."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.gate.writer import Rewrite
from learnings.logs.workspace import LOG_FOLDER

FILE_NAME = f"{LOG_FOLDER}/.installed.json"


@dataclass
class Manifest:
    version: int = 1
    skills: dict[str, dict[str, str]] = field(default_factory=dict)  # by skills folder: each file's hash as shipped
    set_aside: dict[str, str] = field(default_factory=dict)  # from where to where
    scheduled: bool = False
    reflects: bool = False  # the weekly pass is scheduled too


def read_if_present(path: Path) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        return read_bytes(path) if os.path.lexists(path) else None
    except LearningsError as error:
        raise LearningsError(error.code, f"{path}: {error.message}") from error


def read_manifest(root: Path) -> Manifest:
    """A damaged one reads as empty: every differing file then counts as a local edit, and is kept."""
    try:
        stored = json.loads(Source(read_if_present(root / FILE_NAME) or b"{}").text)
        skills = {folder: dict(files) for folder, files in stored.get("skills", {}).items()}
        scheduled, reflects = bool(stored.get("scheduled")), bool(stored.get("reflects"))
        return Manifest(1, skills, dict(stored.get("set_aside", {})), scheduled, reflects)
    except (ValueError, TypeError, AttributeError):
        return Manifest()


def make_manifest_rewrite(root: Path, manifest: Manifest) -> Rewrite:
    """The rewrite that stores the manifest, or removes its file if the manifest is empty."""
    text = json.dumps(asdict(manifest), indent=1, sort_keys=True) + "\n"
    new = None if manifest == Manifest() else text.encode()
    return Rewrite(root / FILE_NAME, read_if_present(root / FILE_NAME), new)
