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
_FRONT_MATTER = r"(?s)\A---\s*\n.*?\n---\s*\n"
_SHIPPED_PLAYBOOK = r"/learnings/(?:runner|extras/prd)/library/playbooks/([^/]+)$"  # wherever a release has kept them


def find_shipped_playbook(source: str) -> Path | None:
    """Today's copy of the shipped playbook that a run began with. An upgrade may have moved or changed it."""
    match = re.search(_SHIPPED_PLAYBOOK, Path(source).as_posix())
    return _LIBRARY / "playbooks" / match[1] if match else None


def list_available(workspace: Workspace, kind: str) -> dict[str, Path]:
    """The files of one kind, by name."""
    folders = (_LIBRARY, workspace.root / OWN_FOLDER)
    pattern = f"*{KINDS[kind]}"
    return {path.stem: path for folder in folders for path in sorted((folder / kind).glob(pattern))}


def read_text(path: Path) -> str:
    try:
        return Source(read_bytes(path, 1_000_000)).text.replace("\xa0", " ")  # as copied from a web page
    except LearningsError as error:
        cause = error.message
        if error.code == "over-limit":
            cause = "it is over 1 MB; keep long material in files that tasks read"
        raise LearningsError(error.code, f"{path}: {cause}") from error


def read_library_text(workspace: Workspace, kind: str, name: str) -> str:
    """Without its front matter, which definitions written for other hosts have."""
    known = list_available(workspace, kind)
    if name not in known:
        raise BadInput("usage", f"{name!r} is not among the {kind}; they are {', '.join(known)}")
    return re.sub(_FRONT_MATTER, "", read_text(known[name])).strip()
