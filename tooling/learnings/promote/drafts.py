"""A drafted skill, hook or plugin: a folder that no host loads, and a proposal bound to the hash of its files."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content, read_bytes
from learnings.gate.writer import SPARE_SUFFIX, Rewrite
from learnings.hosts.registry import ORIGIN_FILES
from learnings.logs.workspace import DRAFTS_FOLDER, Workspace
from learnings.promote.proposal import Proposal
from learnings.promote.propose import add_proposal
from learnings.promote.safety import require_visible
from learnings.record.draft import Draft

KEPT_FOLDER = f"{DRAFTS_FOLDER}/.kept"  # in the workspace, so that losing the state folder breaks no undo
MOST_FILES, MOST_BYTES = 50, 256_000  # the maintainer has to read it all
_LITTER = (".DS_Store", "Thumbs.db", "__pycache__")
_NAME = r"[a-z0-9][a-z0-9_-]{0,79}"

Files = Mapping[str, str]  # texts by relative path, with forward slashes


def locate_draft(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(_NAME, name):
        raise LearningsError("refused", f"{name!r} is no draft's name; use lower-case letters, digits and hyphens")
    return workspace.root / DRAFTS_FOLDER / name


def read_draft_name(proposal: Proposal) -> str:
    """The name of the folder in the proposal's Draft field, such as "tidy" for ".learnings-drafts/tidy"."""
    written = proposal.head("draft").replace("\\", "/")
    found = re.fullmatch(rf"(?:\./)?(?:{re.escape(DRAFTS_FOLDER)}/)?({_NAME})/?", written)
    if not found:
        remedy = f"give it the line `**Draft**: {DRAFTS_FOLDER}/<name>`, or reject it"
        raise LearningsError("refused", f"{proposal.id} names no folder directly under {DRAFTS_FOLDER}/; {remedy}")
    return found[1]


def hash_files(files: Files) -> str:
    return hash_content(json.dumps(sorted(files.items())))


def is_plain_path(name: str) -> bool:
    """Whether it stays inside its folder on every system."""
    return all(re.fullmatch(r"[\w.@+ -]*[\w@+-]", part) for part in name.split("/"))


def as_text(data: bytes) -> str:
    """Git and editors add a BOM or CRLF. Neither changes a draft, and either would break a script."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def walk_files(folder: Path) -> Iterator[Path]:
    """Everything but folders and litter. A link is never followed."""
    for path in sorted(folder.iterdir()):
        if _is_litter(path.parts[-2:]):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from walk_files(path)
        else:
            yield path


def list_file_names(folder: Path) -> list[str]:
    """The relative path of every file under the folder, apart from litter. Empty if there is no such folder."""
    if not folder.is_dir():
        return []
    return [path.relative_to(folder).as_posix() for path in walk_files(folder)]


def _is_litter(parts: Sequence[str]) -> bool:
    return parts[-1] in _LITTER or parts[-1].endswith(SPARE_SUFFIX) or "/".join(parts[-2:]) in ORIGIN_FILES


def refuse_links(folder: Path, name: str) -> None:
    """Raise if the folder, or anything on the way from it to `name`, is a link."""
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
    return read_folder(locate_draft(workspace, name))


def read_folder(folder: Path) -> Files:
    """The folder's texts. It is refused unless the maintainer can read all of it."""
    refuse_links(folder.parent, folder.name)
    names = list_file_names(folder)
    if not names:
        raise LearningsError("not-found", f"the draft {folder} is missing or empty; restore it, or reject its proposal")
    files = {name: as_text(read_file(folder, name)) for name in names[: MOST_FILES + 1]}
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


def read_proposed_files(workspace: Workspace, proposal: Proposal) -> Files:
    """The draft, if it is still what was proposed."""
    name = read_draft_name(proposal)
    files = read_draft(workspace, name)
    written = proposal.head("draft hash")
    present = hash_files(files)
    if written != present:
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
    research: str = "",
) -> Proposal:
    """With `files`, write them as a new draft. Without, propose the folder that is there."""
    workspace = draft.book.workspace
    folder = locate_draft(workspace, name)
    rewrites = []
    if files is None:
        files = read_draft(workspace, name)
    else:
        require_readable(files)
        refuse_links(folder.parent, name)
        rewrites = plan_copies(files, folder)
    head = {"Draft": f"{DRAFTS_FOLDER}/{name}", "Draft-Hash": hash_files(files), **(fields or {})}
    proposal = add_proposal(draft, kind, head, {"Proposed Change": summary}, list(evidence), research=research)
    draft.others += rewrites
    return proposal


def plan_replacement(files: Files, folder: Path) -> list[Rewrite]:
    """The rewrites that leave the folder with these files and no others."""
    present = {name: read_file(folder, name) for name in list_file_names(folder)}
    written = [Rewrite(folder / name, present.get(name), text.encode()) for name, text in files.items()]
    return written + [Rewrite(folder / name, data, None) for name, data in present.items() if name not in files]


def plan_copies(files: Files, folder: Path) -> list[Rewrite]:
    """The rewrites that copy the files in. The folder may hold some of them, as after a crash, but nothing else."""
    refuse_links(folder.parent, folder.name)
    occupied = LearningsError("exists", f"{folder} exists, and holds something else; move it away first")
    if os.path.lexists(folder) and not folder.is_dir():
        raise occupied
    present = {}
    for name in list_file_names(folder):
        if name not in files:
            raise occupied
        present[name] = read_file(folder, name)
        if as_text(present[name]) != files[name]:
            raise occupied
    return [Rewrite(folder / name, present.get(name), text.encode()) for name, text in files.items()]
