"""What `apply` and `revert` do with a skill, hook or plugin."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.lock import locked
from learnings.base.writer import make_folder, write_files
from learnings.forge import loading
from learnings.forge.check import check_files
from learnings.forge.kinds import installed_files, installed_folder, is_installed
from learnings.forge.proposing import proposals_for
from learnings.forge.scan import scan
from learnings.forge.trial import Trial
from learnings.forge.validity import problems
from learnings.hosts.openclaw import section
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import copies, drafts
from learnings.promote.drafts import KEPT_FOLDER, Files, files_hash
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal


@dataclass(frozen=True)
class _Slot:
    """The place of one skill, hook or plugin."""

    kind: str
    name: str
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return installed_folder(self.kind, self.workspace, self.name)

    def kept(self, hashed: str) -> Path:
        return self.workspace.root / KEPT_FOLDER / f"{self.name}-{digest(hashed)[:8]}"


def install(book: Logbook, proposal: Proposal) -> Plan:
    slot, base = _Slot(proposal.kind, drafts.draft_name(proposal), book.workspace), proposal.head("base hash")
    place, judge = partial(installed_folder, slot.kind), partial(problems, slot.kind)
    plan = copies.install_copies(book, proposal, place, judge, replaces=bool(base))
    files = drafts.bound_files(book.workspace, proposal)
    earlier = _earlier(slot, proposal, files) if base else {}
    if slot.kind == "plugin" and (unmet := list(loading.unmet_requirements(files))):
        raise LearningsError("requires", f"{slot.name} requires {', '.join(unmet)}; supply that, and apply it again")
    before = loading.present_switches(slot.kind, slot.name, loading.wanted_switches(slot.kind, files))
    return replace(
        plan,
        rewrites=(),  # the action copies them, so that it can take them back
        condition=None,
        warnings=(*plan.warnings, *_cautions(slot, proposal, files, earlier)),
        undo=plan.undo | {"earlier": base, "switches": before},
        action=partial(_install, slot, files, earlier, before),
    )


def _earlier(slot: _Slot, proposal: Proposal, files: Files) -> Files:
    present = installed_files(slot.kind, slot.workspace, slot.name)
    if files_hash(present) == (base := proposal.head("base hash")):
        return present
    if present == files:  # an earlier `apply` was interrupted
        return _kept_version(slot, base)
    remedy = f"run `learnings forge check {slot.name}` to propose it afresh"
    raise LearningsError("changed", f"the installed {slot.name} changed after {proposal.id} was proposed; {remedy}")


def _cautions(slot: _Slot, proposal: Proposal, files: Files, earlier: Files) -> Iterator[str]:
    yield from (f"{each}." for each in scan(files, earlier))
    if untried := proposal.head("untried"):
        yield f"The trial did not run {untried}."
    if loading.ACCESS in loading.wanted_switches(slot.kind, files):
        yield f"It is granted the agents' prompts and replies ({loading.ACCESS})."
    if slot.kind != "skill":
        yield "It will run inside the gateway, for every agent, with none of the trial's limits."
    if earlier:
        differing = [path for path in sorted({*files, *earlier}) if files.get(path) != earlier.get(path)]
        named = ", ".join(path + " (removed)" * (path not in files) for path in differing)
        yield f"It replaces the installed {slot.name}, which `revert` puts back. What differs: {named}."


def _install(slot: _Slot, files: Files, earlier: Files, before: loading.Switches) -> str:
    trial = _tried(slot, files)
    loading.require_possible(slot.kind, slot.name, slot.workspace)
    if earlier and not os.path.exists(kept := slot.kept(files_hash(earlier))):
        _copy_whole(slot, kept)
    try:
        source = drafts.draft_folder(slot.workspace, slot.name)
        restart = _put(slot, files, source, loading.wanted_switches(slot.kind, files))
        return f"{loading.verify(slot.kind, slot.name, slot.workspace, trial)} {restart}"
    except (LearningsError, KeyboardInterrupt) as error:
        code, cause = (error.code, error.message) if isinstance(error, LearningsError) else ("cancelled", "cancelled")
        raise LearningsError(code, f"{cause.rstrip('.')}. {_rolled_back(slot, earlier, before)}") from error


def _tried(slot: _Slot, files: Files) -> Trial | None:
    """Anyone can write a proposal, so its word that the code passed is not taken."""
    if slot.kind == "skill":
        return None
    if not (report := check_files(slot.workspace, slot.kind, slot.name, files)).passed:
        raise LearningsError("invalid-draft", f"{slot.name} fails `learnings forge check`: {'; '.join(report.errors)}")
    return report.trial


def _put(slot: _Slot, files: Files, source: Path, switches: loading.Switches) -> str:
    """Returns whether a restart is due, in words."""
    was_there, is_running = is_installed(slot.kind, slot.workspace, slot.name), True
    if slot.kind == "plugin":
        is_running = loading.install_plugin(slot.name, files)
    else:
        _write(slot, files, source)
    has_switched = loading.set_switches(slot.kind, slot.name, switches)
    if not is_running:
        return "No gateway is running; the next one starts with it."
    # A gateway notices a change of configuration, but not one of a hook's files.
    is_unnoticed = slot.kind == "hook" and (was_there or not has_switched)
    return loading.RESTART if is_unnoticed or (has_switched and not loading.reloads_itself()) else "No restart is due."


def _write(slot: _Slot, files: Files, source: Path) -> None:
    with locked([slot.workspace.root]):
        rewrites = drafts.replacing(files, slot.folder)
        write_files([each._replace(like=source / each.path.relative_to(slot.folder)) for each in rewrites])
        copies.remove_empty(slot.folder)


def _rolled_back(slot: _Slot, earlier: Files, before: loading.Switches) -> str:
    try:
        if earlier:
            _put(slot, earlier, slot.kept(files_hash(earlier)), before)
        else:
            _take_out(slot, before)
    except LearningsError as error:
        return f"Rolling back failed too ({error.message}); look at {slot.folder}"
    return "It was rolled back, and the proposal still waits"


def _take_out(slot: _Slot, before: loading.Switches) -> None:
    if slot.kind != "plugin":
        _write(slot, {}, slot.folder)
    if slot.kind == "plugin" and os.path.exists(slot.folder):
        loading.uninstall_plugin(slot.name, before)
    else:
        loading.set_switches(slot.kind, slot.name, before)


def uninstall(book: Logbook, proposal: Proposal) -> Plan:
    slot = _Slot(proposal.kind, drafts.draft_name(proposal), book.workspace)
    for later in proposals_for(book, slot.name, "applied"):
        is_built_on = later.kind == slot.kind and later.noted("earlier") == proposal.head("draft hash")
        if is_built_on and not is_as_applied(book.workspace, proposal):
            raise LearningsError("refused", f"{later.id} has replaced it; run `learnings revert {later.id}` first")
    noted = section(proposal.undo, "switches") if slot.kind != "skill" else {}
    before = {key: noted[key] if isinstance(noted[key], bool) else None for key in noted.keys() & loading.SWITCHES}
    plan = copies.remove_copies(book, proposal, partial(installed_folder, slot.kind))
    if not (base := proposal.noted("earlier")) and slot.kind != "plugin":
        return replace(plan, action=partial(_switch_off, slot, before) if slot.kind == "hook" else None)
    earlier = _kept_version(slot, base) if base else {}
    is_edited = os.path.exists(slot.folder) and not is_as_applied(book.workspace, proposal)
    warnings = [f"It was edited after it was installed; a copy is kept in {KEPT_FOLDER}/."] * is_edited
    warnings += ["The version that it replaced is put back."] * bool(earlier)
    diff = plan.diff + "".join(copies.whole(f"{plan.destination}/{path}", text, "+") for path, text in earlier.items())
    action = partial(_restore, slot, earlier, before, is_edited)
    return Plan(plan.destination, diff=diff, warnings=tuple(warnings), action=action)


def _switch_off(slot: _Slot, before: loading.Switches) -> str:
    has_switched = loading.set_switches(slot.kind, slot.name, before)
    return "No restart is due." if has_switched and loading.reloads_itself() else loading.RESTART


def _restore(slot: _Slot, earlier: Files, before: loading.Switches, is_edited: bool) -> str:
    note = ""
    if is_edited:
        make_folder(parent := slot.workspace.root / KEPT_FOLDER)
        _copy_whole(slot, copy := Path(mkdtemp(prefix=f"{slot.name}-edited-", dir=parent)))
        note = f"The edited copy is {slot.workspace.name_of(copy)}. "
    if earlier:
        return note + _put(slot, earlier, slot.kept(files_hash(earlier)), before)
    _take_out(slot, before)
    return f"{note}No restart is due."


def _copy_whole(slot: _Slot, copy: Path) -> None:
    drafts.refuse_links(slot.workspace.root, slot.workspace.name_of(copy))
    make_folder(copy.parent)
    shutil.copytree(slot.folder, copy, symlinks=True, dirs_exist_ok=True)


def _kept_version(slot: _Slot, hashed: str) -> Files:
    with suppress(LearningsError):
        if files_hash(files := drafts.read_folder(slot.kept(hashed))) == hashed:
            return files
    message = f"the version of {slot.name} that was replaced is missing or changed; restore {slot.kept(hashed)}"
    raise LearningsError("damaged", message)


def is_as_applied(workspace: Workspace, proposal: Proposal) -> bool:
    with suppress(LearningsError):
        files = installed_files(proposal.kind, workspace, drafts.draft_name(proposal))
        return files_hash(files) == proposal.head("draft hash")
    return False
