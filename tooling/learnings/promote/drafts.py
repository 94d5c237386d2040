"""A drafted skill, hook or plugin: a folder that no host loads, and a proposal bound to the hash of its files."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import digest, read_bytes
from learnings.base.writer import SPARE_SUFFIX, Rewrite
from learnings.logs.workspace import Workspace
from learnings.promote.proposal import Proposal
from learnings.promote.propose import add_proposal
from learnings.promote.safety import require_visible
from learnings.record.draft import Draft

DRAFTS_FOLDER = ".learnings-drafts"
KEPT_FOLDER = f"{DRAFTS_FOLDER}/.kept"  # in the workspace, so that losing the state folder breaks no undo
MOST_FILES, MOST_BYTES = 50, 256_000  # the maintainer has to read it all
# OpenClaw notes in these where it installed a skill from. They are no part of it.
ORIGIN_FILES = (".openclaw/source-origin.json", ".clawhub/origin.json", ".clawdhub/origin.json")
_LITTER = (".DS_Store", "Thumbs.db", "__pycache__")
_NAME = r"[a-z0-9][a-z0-9_-]{0,79}"

Files = Mapping[str, str]  # texts by relative path, with forward slashes


def draft_folder(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(_NAME, name):
        raise LearningsError("refused", f"{name!r} is no draft's name; use lower-case letters, digits and hyphens")
    return workspace.root / DRAFTS_FOLDER / name


def draft_name(proposal: Proposal) -> str:
    written = proposal.head("draft").replace("\\", "/")
    if not (found := re.fullmatch(rf"(?:\./)?(?:{re.escape(DRAFTS_FOLDER)}/)?({_NAME})/?", written)):
        remedy = f"give it the line `**Draft**: {DRAFTS_FOLDER}/<name>`, or reject it"
        raise LearningsError("refused", f"{proposal.id} names no folder directly under {DRAFTS_FOLDER}/; {remedy}")
    return found[1]


def files_hash(files: Files) -> str:
    return digest(json.dumps(sorted(files.items())))


def is_plain_path(name: str) -> bool:
    """Whether it stays inside its folder on every system."""
    return all(re.fullmatch(r"[\w.@+ -]*[\w@+-]", part) for part in name.split("/"))


def as_text(data: bytes) -> str:
    """Git and editors add a BOM or CRLF. Neither changes a draft, and either would break a script."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def paths_under(folder: Path) -> Iterator[Path]:
    """Everything but folders and litter. A link is never followed."""
    for path in sorted(folder.iterdir()):
        if not _is_litter(path.parts[-2:]):
            yield from paths_under(path) if path.is_dir() and not path.is_symlink() else [path]


def _is_litter(parts: Sequence[str]) -> bool:
    return parts[-1] in _LITTER or parts[-1].endswith(SPARE_SUFFIX) or "/".join(parts[-2:]) in ORIGIN_FILES


def refuse_links(folder: Path, name: str) -> None:
    parts = name.split("/")
    for path in (folder.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)):
        if path.is_symlink():
            raise LearningsError("refused", f"{path} is a link, and could lead anywhere; put a copy in its place")


def read_file(folder: Path, name: str) -> bytes:
    refuse_links(folder, name)
    try:
        return read_bytes(folder / name, MOST_BYTES)
    except LearningsError as error:
        cause = f"it is over {MOST_BYTES:,} bytes; move it away" if error.code == "over-limit" else error.message
        raise LearningsError(error.code, f"{folder / name}: {cause}") from error


def read_draft(workspace: Workspace, name: str) -> Files:
    return read_folder(draft_folder(workspace, name))


def read_folder(folder: Path) -> Files:
    """Only one that the maintainer can read whole."""
    refuse_links(folder.parent, folder.name)
    names = [path.relative_to(folder).as_posix() for path in paths_under(folder)] if folder.is_dir() else []
    if not names:
        raise LearningsError("not-found", f"the draft {folder} is missing or empty; restore it, or reject its proposal")
    files = {each: as_text(read_file(folder, each)) for each in names[: MOST_FILES + 1]}
    require_readable(files)
    return files


def require_readable(files: Files) -> None:
    if len(files) > MOST_FILES or sum(len(text) for text in files.values()) > MOST_BYTES:
        message = f"a draft may hold {MOST_FILES} files and {MOST_BYTES:,} characters, since all is read; cut it down"
        raise LearningsError("over-limit", message)
    for name, text in files.items():
        require_visible(name, "a file's name in the draft")
        if not is_plain_path(name) or _is_litter(name.split("/")):
            raise LearningsError("refused", f"the draft's {name!r} is no portable file name; rename it")
        if any(other.startswith(f"{name}/") for other in files):
            raise LearningsError("refused", f"the draft's {name} is both a file and a folder; rename one")
        if re.search("[\0\udc80-\udcff]", text):
            raise LearningsError("unsafe-text", f"the draft's {name} is not UTF-8 text; save it so, or remove it")
        require_visible(text, f"the draft's {name}")


def bound_files(workspace: Workspace, proposal: Proposal) -> Files:
    """The draft, if it is still what was proposed."""
    files = read_draft(workspace, name := draft_name(proposal))
    if (written := proposal.head("draft hash")) != (present := files_hash(files)):
        problem = f"changed after {proposal.id} proposed it" if written else f"has no hash in {proposal.id}"
        remedy = f"if you made it so, write `**Draft-Hash**: {present}` in the proposal; if not, reject it"
        raise LearningsError("changed", f"{DRAFTS_FOLDER}/{name} {problem}; {remedy}")
    return files


def propose_draft(
    draft: Draft,
    kind: str,
    name: str,
    summary: str,
    files: Files | None = None,
    fields: Mapping[str, str] | None = None,
    evidence: Sequence[str] = (),
) -> Proposal:
    """With `files`, write them as a new draft. Without, propose the folder that is there."""
    workspace = draft.book.workspace
    folder = draft_folder(workspace, name)
    rewrites = []
    if files is None:
        files = read_draft(workspace, name)
    else:
        require_readable(files)
        refuse_links(folder.parent, name)
        rewrites = copying(files, folder)
    head = {"Draft": f"{DRAFTS_FOLDER}/{name}", "Draft-Hash": files_hash(files), **(fields or {})}
    proposal = add_proposal(draft, kind, head, {"Proposed Change": summary}, list(evidence))
    draft.others += rewrites
    return proposal


def replacing(files: Files, folder: Path) -> list[Rewrite]:
    """Leave the folder with these files and no others."""
    names = [path.relative_to(folder).as_posix() for path in paths_under(folder)] if folder.is_dir() else []
    present = {name: read_file(folder, name) for name in names}
    written = [Rewrite(folder / name, present.get(name), text.encode()) for name, text in files.items()]
    return written + [Rewrite(folder / name, data, None) for name, data in present.items() if name not in files]


def copying(files: Files, folder: Path) -> list[Rewrite]:
    """The folder may hold some of these very files, as after a crash, but nothing else."""
    refuse_links(folder.parent, folder.name)
    found = paths_under(folder) if folder.is_dir() else [folder] * os.path.lexists(folder)
    present = {}
    for name in (path.relative_to(folder).as_posix() for path in found):
        if name not in files or as_text(data := read_file(folder, name)) != files[name]:
            raise LearningsError("exists", f"{folder} exists, and holds something else; move it away first")
        present[name] = data
    return [Rewrite(folder / name, present.get(name), text.encode()) for name, text in files.items()]
