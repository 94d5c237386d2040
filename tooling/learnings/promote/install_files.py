"""Install a draft's files as copies, and take them out again. Each kind of proposal says where they go."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.secrets import redact
from learnings.gate.writer import Rewrite
from learnings.hosts.registry import MANIFESTS
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.drafts import Files
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.safety import find_injection_signs
from learnings.record.draft import Condition

Place = Callable[[Workspace, str], Path]  # the folder that the draft of this name is copied to
Problems = Callable[[str, Files], Iterable[str]]  # what is wrong with a draft of this name


def install_copies(book: Logbook, proposal: Proposal, place: Place, problems: Problems, replaces: bool = False) -> Plan:
    """Plan to copy the proposal's draft into place. A caller that `replaces` files must keep them for `revert`."""
    workspace = book.workspace
    name = drafts.read_draft_name(proposal)
    if workspace.is_bare:
        raise LearningsError("refused", f"a folder of logs takes no {proposal.kind}; name the workspace with -w")
    files = drafts.read_proposed_files(workspace, proposal)
    if found := list(problems(name, files)):
        raise LearningsError("invalid-draft", f"{name} is not a valid {proposal.kind}: {'; '.join(found)}")
    if not replaces:
        _require_unclaimed(book, proposal, name)
    folder = place(workspace, name)
    source = drafts.locate_draft(workspace, name)
    shown = _display_folder(workspace, folder)
    manifest_last = {file: files[file] for file in sorted(files, key=lambda file: file in MANIFESTS)}
    copied = drafts.plan_replacement(manifest_last, folder) if replaces else drafts.plan_copies(manifest_last, folder)
    rewrites = [rewrite._replace(like=source / rewrite.path.relative_to(folder)) for rewrite in copied]
    return Plan(
        shown,
        tuple(rewrites),
        "".join(diff_whole_file(f"{shown}/{file}", text, "+") for file, text in files.items()),
        warnings=_list_injection_warnings(files),
        undo={"files": {file: hash_content(text) for file, text in files.items()}},
        condition=Condition(str(rewrites[-1].path), "", True),  # a crash before it leaves the proposal waiting
    )


def remove_copies(book: Logbook, proposal: Proposal, place: Place) -> Plan:
    """Plan to take out what the proposal installed. A copy that was edited since is moved to where nothing loads it."""
    workspace = book.workspace
    name = drafts.read_draft_name(proposal)
    folder = place(workspace, name)
    hashes = read_installed_hashes(proposal)
    shown = _display_folder(workspace, folder)
    manifest_first = sorted(hashes, key=lambda file: file not in MANIFESTS)
    found = {file: drafts.read_file(folder, file) for file in manifest_first if os.path.lexists(folder / file)}
    kept_folder = workspace.root / drafts.KEPT_FOLDER / f"{name}-edited-{hash_content(b''.join(found.values()))[:8]}"
    kept, removals, warnings = [], [], []
    diff = ""
    for file, data in found.items():
        text = drafts.as_text(data)
        if hash_content(text) != hashes[file]:
            copy = kept_folder / file
            drafts.refuse_links(workspace.root, workspace.name_of(copy))
            if not copy.exists() or copy.read_bytes() != data:
                kept.append(Rewrite(copy, None, data, folder / file))
            warnings.append(f"{file} was edited after it was installed; it is kept as {workspace.name_of(copy)}.")
        removals.append(Rewrite(folder / file, data, None))
        diff += diff_whole_file(f"{shown}/{file}", redact(text), "-")
    for file in drafts.list_file_names(folder):
        if file not in hashes:
            warnings.append(f"{shown}/{file} was not installed by {proposal.id}, and stays.")
    if not removals:
        warnings.append(f"Its files are gone from {shown} already.")
    condition = Condition(str(removals[-1].path), "", False) if removals else None
    tidy = partial(prune_empty_folders, folder)
    return Plan(shown, (*kept, *removals), diff, warnings=tuple(warnings), condition=condition, afterwards=tidy)


def read_installed_hashes(proposal: Proposal) -> dict[str, str]:
    noted = proposal.undo.get("files")
    if not (isinstance(noted, dict) and noted and all(map(drafts.is_plain_path, noted))):
        remedy = "delete the installed folder yourself, and set its Status to reverted"
        raise LearningsError("damaged", f"the Undo line of {proposal.id} does not list its files; {remedy}")
    return {name: str(hashed) for name, hashed in noted.items()}


def _require_unclaimed(book: Logbook, proposal: Proposal, name: str) -> None:
    for other in list_proposals(book, "applied"):
        if other.kind == proposal.kind and other.undo.get("files") and Path(other.head("draft")).name == name:
            remedy = f"run `learnings revert {other.id}` first"
            raise LearningsError("exists", f"{other.id} has installed the {other.kind} {name}; {remedy}")


def _display_folder(workspace: Workspace, folder: Path) -> str:
    return workspace.name_of(folder) if folder.is_relative_to(workspace.root) else folder.as_posix()


def diff_whole_file(name: str, text: str, sign: str) -> str:
    """The diff of a whole file that is added (`sign` is "+") or removed ("-")."""
    lines = text.removesuffix("\n").split("\n") if text else []
    head = [f"--- {name}", f"+++ {name}", f"@@ {'new file' if sign == '+' else 'removed'} @@"]
    return "".join(f"{line}\n" for line in [*head, *(sign + line for line in lines)])


def _list_injection_warnings(files: Files) -> tuple[str, ...]:
    warnings = []
    for name, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            warnings += [f"{name}:{number} {sign}." for sign in find_injection_signs(line)]
    return tuple(warnings)


def prune_empty_folders(folder: Path) -> None:
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            os.rmdir(inner)
