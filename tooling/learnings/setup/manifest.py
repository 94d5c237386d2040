"""What `init` installed, kept with the workspace so that upgrading and uninstalling work on any machine."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.base.writer import Rewrite
from learnings.logs.workspace import LOG_FOLDER

FILE_NAME = f"{LOG_FOLDER}/.installed.json"


@dataclass
class Manifest:
    version: int = 1
    skills: dict[str, dict[str, str]] = field(default_factory=dict)  # by skills folder: each file's hash as shipped
    set_aside: dict[str, str] = field(default_factory=dict)  # from where to where
    scheduled: bool = False


def existing(path: Path) -> bytes | None:
    try:
        return read_bytes(path) if os.path.lexists(path) else None
    except LearningsError as error:
        raise LearningsError(error.code, f"{path}: {error.message}") from error


def read_manifest(root: Path) -> Manifest:
    """A damaged one reads as empty: every differing file then counts as a local edit, and is kept."""
    try:
        stored = json.loads(Source(existing(root / FILE_NAME) or b"{}").text)
        skills = {folder: dict(files) for folder, files in stored.get("skills", {}).items()}
        return Manifest(1, skills, dict(stored.get("set_aside", {})), bool(stored.get("scheduled")))
    except (ValueError, TypeError, AttributeError):
        return Manifest()


def manifest_rewrite(root: Path, manifest: Manifest) -> Rewrite:
    text = json.dumps(asdict(manifest), indent=1, sort_keys=True) + "\n"
    return Rewrite(root / FILE_NAME, existing(root / FILE_NAME), None if manifest == Manifest() else text.encode())
