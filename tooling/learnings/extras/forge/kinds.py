"""The three things that OpenClaw loads: how each is recognised, and how an installed one is read."""

import json
import os
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.hosts.openclaw_extensions import locate_extension
from learnings.hosts.openclaw_formats import HOOK_FILE, MANIFEST
from learnings.hosts.skills import SKILL_FILE
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files, read_folder

PACKAGE = "package.json"
EXAMPLES = "examples.json"
KINDS = {"plugin": MANIFEST, "hook": HOOK_FILE, "skill": SKILL_FILE}  # in this order, as a plugin may hold the others
UNWRITTEN = "TODO(forge)"  # marks what a scaffold leaves to its author


def detect_kind(name: str, files: Files) -> str:
    if kind := next((kind for kind, manifest in KINDS.items() if manifest in files), None):
        return kind
    raise LearningsError(
        "invalid-draft", f"{name} holds none of {', '.join(KINDS.values())}; add the one that it needs"
    )


def locate_installed(kind: str, workspace: Workspace, name: str) -> Path:
    return locate_extension(kind, name, workspace.root)


def is_installed(kind: str, workspace: Workspace, name: str) -> bool:
    return os.path.exists(locate_installed(kind, workspace, name) / KINDS[kind])


def read_installed_files(kind: str, workspace: Workspace, name: str) -> Files:
    """Empty if there is none."""
    folder = locate_installed(kind, workspace, name)
    try:
        return read_folder(folder) if is_installed(kind, workspace, name) else {}
    except LearningsError as error:  # its remedy is meant for a draft, not for the maintainer's own files
        cause = error.message.partition(";")[0].replace("the draft's ", "its ")
        message = f"no draft can take the place of {folder} ({cause}); use another name, or edit it by hand"
        raise LearningsError(error.code, message) from error


def parse_json_file(files: Files, name: str, shape: type = dict) -> Any:
    """Empty if there is none."""
    try:
        value = json.loads(files[name]) if name in files else shape()
    except (ValueError, RecursionError) as error:
        raise LearningsError("invalid-draft", f"{name} is not valid JSON ({error}); mend it") from error
    if not isinstance(value, shape):
        raise LearningsError("invalid-draft", f"{name} must hold a JSON {'list' if shape is list else 'object'}")
    return value


def format_json_file(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
