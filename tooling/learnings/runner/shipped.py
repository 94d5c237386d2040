"""The templates, playbooks, agent definitions and voices. A workspace's own file of the same name comes first."""

import re
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.logs.workspace import Workspace

KINDS = {"templates": ".md", "playbooks": ".yaml", "agents": ".md", "voices": ".md"}
OWN_FOLDER = "prds"
_LIBRARY = Path(__file__).parent / "library"


def available(workspace: Workspace, kind: str) -> dict[str, Path]:
    folders = (_LIBRARY, workspace.root / OWN_FOLDER)
    return {path.stem: path for folder in folders for path in sorted((folder / kind).glob(f"*{KINDS[kind]}"))}


def read_text(path: Path) -> str:
    try:
        return Source(read_bytes(path, 1_000_000)).text.replace("\xa0", " ")  # as copied from a web page
    except LearningsError as error:
        cause = "it is over 1 MB; keep long material in files that tasks read" * (error.code == "over-limit")
        raise LearningsError(error.code, f"{path}: {cause or error.message}") from error


def text_named(workspace: Workspace, kind: str, name: str) -> str:
    """Without its front matter, which definitions written for other hosts have."""
    if name not in (known := available(workspace, kind)):
        raise BadInput("usage", f"{name!r} is not among the {kind}; they are {', '.join(known)}")
    return re.sub(r"(?s)\A---\s*\n.*?\n---\s*\n", "", read_text(known[name])).strip()
