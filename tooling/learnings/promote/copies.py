"""Install a draft's files as copies, and take them out again. Each kind of proposal says where they go."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.secrets import redact
from learnings.base.writer import Rewrite
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.drafts import Files
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal, proposals_of
from learnings.promote.safety import injection_signs
from learnings.record.draft import Condition

Place = Callable[[Workspace, str], Path]  # the folder that the draft of this name is copied to
Problems = Callable[[str, Files], Iterable[str]]  # what is wrong with a draft of this name
_MANIFESTS = ("SKILL.md", "HOOK.md", "openclaw.plugin.json")  # a host loads nothing without one


def install_copies(book: Logbook, proposal: Proposal, place: Place, problems: Problems, replaces: bool = False) -> Plan:
    """A caller that `replaces` what is there must keep it, for reverting."""
    workspace, name = book.workspace, drafts.draft_name(proposal)
    if workspace.is_bare:
        raise LearningsError("refused", f"a folder of logs takes no {proposal.kind}; name the workspace with -w")
    files = drafts.bound_files(workspace, proposal)
    if found := list(problems(name, files)):
        raise LearningsError("invalid-draft", f"{name} is not a valid {proposal.kind}: {'; '.join(found)}")
    if not replaces:
        _require_unclaimed(book, proposal, name)
    folder, source = place(workspace, name), drafts.draft_folder(workspace, name)
    shown = _shown(workspace, folder)
    last_manifest = dict(sorted(files.items(), key=lambda each: each[0] in _MANIFESTS))
    copied = (drafts.replacing if replaces else drafts.copying)(last_manifest, folder)
    rewrites = [each._replace(like=source / each.path.relative_to(folder)) for each in copied]
    return Plan(
        shown,
        tuple(rewrites),
        "".join(whole(f"{shown}/{each}", text, "+") for each, text in files.items()),
        warnings=_suspicions(files),
        undo={"files": {each: digest(text) for each, text in files.items()}},
        condition=Condition(str(rewrites[-1].path), "", True),  # a crash before it leaves the proposal waiting
    )


def remove_copies(book: Logbook, proposal: Proposal, place: Place) -> Plan:
    """A copy that was edited since is moved to where nothing loads it."""
    workspace, name = book.workspace, drafts.draft_name(proposal)
    folder, noted = place(workspace, name), installed_hashes(proposal)
    shown, kept, removals, diff, warnings = _shown(workspace, folder), [], [], "", []
    names = sorted(noted, key=lambda each: each not in _MANIFESTS)
    found = {each: drafts.read_file(folder, each) for each in names if os.path.lexists(folder / each)}
    keeping = workspace.root / drafts.KEPT_FOLDER / f"{name}-edited-{digest(b''.join(found.values()))[:8]}"
    for each, data in found.items():
        if digest(text := drafts.as_text(data)) != noted[each]:
            copy = keeping / each
            drafts.refuse_links(workspace.root, workspace.name_of(copy))
            kept += [Rewrite(copy, None, data, folder / each)] * (not copy.exists() or copy.read_bytes() != data)
            warnings.append(f"{each} was edited after it was installed; it is kept as {workspace.name_of(copy)}.")
        removals.append(Rewrite(folder / each, data, None))
        diff += whole(f"{shown}/{each}", redact(text), "-")
    present = [path.relative_to(folder).as_posix() for path in drafts.paths_under(folder)] if folder.is_dir() else []
    warnings += [
        f"{shown}/{each} was not installed by {proposal.id}, and stays." for each in present if each not in noted
    ]
    warnings += [f"Its files are gone from {shown} already."] * (not removals)
    condition = Condition(str(removals[-1].path), "", False) if removals else None
    tidy = partial(remove_empty, folder)
    return Plan(shown, (*kept, *removals), diff, warnings=tuple(warnings), condition=condition, afterwards=tidy)


def installed_hashes(proposal: Proposal) -> dict[str, str]:
    noted = proposal.undo.get("files")
    if not (isinstance(noted, dict) and noted and all(map(drafts.is_plain_path, noted))):
        remedy = "delete the installed folder yourself, and set its Status to reverted"
        raise LearningsError("damaged", f"the Undo line of {proposal.id} does not list its files; {remedy}")
    return {name: str(hashed) for name, hashed in noted.items()}


def _require_unclaimed(book: Logbook, proposal: Proposal, name: str) -> None:
    for other in proposals_of(book, "applied"):
        if other.kind == proposal.kind and other.undo.get("files") and Path(other.head("draft")).name == name:
            remedy = f"run `learnings revert {other.id}` first"
            raise LearningsError("exists", f"{other.id} has installed the {other.kind} {name}; {remedy}")


def _shown(workspace: Workspace, folder: Path) -> str:
    return workspace.name_of(folder) if folder.is_relative_to(workspace.root) else folder.as_posix()


def whole(name: str, text: str, sign: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    head = [f"--- {name}", f"+++ {name}", f"@@ {'new file' if sign == '+' else 'removed'} @@"]
    return "".join(f"{line}\n" for line in [*head, *(sign + line for line in lines)])


def _suspicions(files: Files) -> tuple[str, ...]:
    lines = [(name, number, line) for name, text in files.items() for number, line in enumerate(text.split("\n"), 1)]
    return tuple(f"{name}:{number} {sign}." for name, number, line in lines for sign in injection_signs(line))


def remove_empty(folder: Path) -> None:
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            os.rmdir(inner)
