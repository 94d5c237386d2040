"""Find transcripts, and tell which have changed. This is all that a pass with nothing new does."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.hosts.openclaw import TRANSCRIPT_DATABASE
from learnings.hosts.openclaw_transcripts import TRANSCRIPT_NAME, find_exported_events
from learnings.logs.workspace import Workspace


def find_own_transcripts(workspace: Workspace) -> list[Path]:
    found: list[Path] = []
    for place in workspace.host.locate_transcripts():
        found += [place] if os.path.isfile(place) else _find_transcripts_under(place)
    return found


def find_named_transcripts(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in (find_exported_events(Path(os.path.abspath(each.expanduser()))) for each in paths):
        if os.path.isdir(path):
            inside = list(_find_transcripts_under(path))
            problem = "holds no transcripts"
        else:
            inside = [path] if os.path.exists(path) else []
            problem = "does not exist"
        if not inside:
            remedy = f"give {TRANSCRIPT_DATABASE}, JSONL or .zst files, or an export"
            raise BadInput("no-transcripts", f"{path} {problem}; {remedy}")
        found += inside
    return list(dict.fromkeys(found))


def _find_transcripts_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in ("node_modules", ".git"))
        yield from (Path(parent, name) for name in sorted(names) if re.fullmatch(TRANSCRIPT_NAME, name))


def read_first_bytes(path: Path) -> bytes:
    if not os.path.isfile(path):
        raise LearningsError("unreadable", "it is not a regular file; save it as one")
    with path.open("rb") as file:
        return file.read(16)


def make_file_mark(path: Path) -> str:
    """A text that changes whenever the file does."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"
