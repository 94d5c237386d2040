"""What `apply` and `revert` do with a skill, hook or plugin."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from learnings.base.errors import LearningsError
from learnings.forge import loading
from learnings.forge.check import check_files
from learnings.forge.keeping import Slot, fill, keep_edited, keep_version, kept_version, restore, tidy
from learnings.forge.kinds import installed_files, installed_folder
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

_NO_RESTART = "No restart is due."


def install(book: Logbook, proposal: Proposal) -> Plan:
    slot, base = Slot(proposal.kind, drafts.draft_name(proposal), book.workspace), proposal.head("base hash")
    place, judge = partial(installed_folder, slot.kind), partial(problems, slot.kind)
    plan = copies.install_copies(book, proposal, place, judge, replaces=bool(base))
    files = drafts.bound_files(book.workspace, proposal)
    earlier = _earlier(slot, proposal, files) if base else {}
    if slot.kind == "plugin" and (unmet := list(loading.unmet_requirements(files))):
        raise LearningsError("requires", f"{slot.name} requires {', '.join(unmet)}; supply that, and apply it again")
    before = loading.present_switches(slot.kind, slot.name, loading.wanted_switches(slot.kind, files))
    return replace(
        plan,
        rewrites=(),  # the action installs them, so that it can take them back
        condition=None,
        warnings=(*plan.warnings, *_cautions(slot, proposal, files, earlier)),
        undo=plan.undo | {"earlier": base, "switches": before},
        action=partial(_install, slot, files, earlier, before),
    )


def _earlier(slot: Slot, proposal: Proposal, files: Files) -> Files:
    present = installed_files(slot.kind, slot.workspace, slot.name)
    if files_hash(present) == (base := proposal.head("base hash")):
        return present
    if present == files:  # an earlier `apply` was interrupted
        return kept_version(slot, base)
    remedy = f"run `learnings forge check {slot.name}` to propose it afresh"
    raise LearningsError("changed", f"the installed {slot.name} changed after {proposal.id} was proposed; {remedy}")


def _cautions(slot: Slot, proposal: Proposal, files: Files, earlier: Files) -> Iterator[str]:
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
    if any(os.path.exists(slot.folder / each) for each in (".clawhub", ".clawdhub")):
        yield "It came from ClawHub. Even after `revert`, `openclaw skills update` skips it until you reinstall it."


def _install(slot: Slot, files: Files, earlier: Files, before: loading.Switches) -> str:
    trial = _tried(slot, files)
    loading.require_possible(slot.kind, slot.name, slot.workspace)
    if earlier:
        keep_version(slot, earlier)
    try:
        restart = _put(slot, files, before)
        return f"{loading.verify(slot.kind, slot.name, slot.workspace, trial)} {restart}"
    except (LearningsError, KeyboardInterrupt) as error:
        code, cause = (error.code, error.message) if isinstance(error, LearningsError) else ("cancelled", "cancelled")
        raise LearningsError(code, f"{cause.rstrip('.')}. {_rolled_back(slot, earlier, before)}") from error


def _tried(slot: Slot, files: Files) -> Trial | None:
    """Anyone can write a proposal, so its word that the code passed is not taken."""
    if slot.kind == "skill":
        return None
    if not (report := check_files(slot.workspace, slot.kind, slot.name, files)).passed:
        raise LearningsError("invalid-draft", f"{slot.name} fails `learnings forge check`: {'; '.join(report.errors)}")
    return report.trial


def _put(slot: Slot, files: Files, before: loading.Switches) -> str:
    """Returns whether a restart is due, in words."""
    if slot.kind == "plugin":
        return _put_plugin(slot, files, loading.wanted_switches(slot.kind, files))
    source, is_first = drafts.draft_folder(slot.workspace, slot.name), not os.path.exists(slot.folder)
    if slot.kind == "skill" and not loading.serves(slot.workspace):
        fill(slot, files, source)
        return _NO_RESTART
    loading.install_folder(slot.kind, slot.name, files, slot.workspace, source)
    if installed_files(slot.kind, slot.workspace, slot.name) != files:
        raise LearningsError("not-loaded", f"OpenClaw did not leave the approved files in {slot.folder}")
    # A gateway notices a hook's new entry in its configuration, but keeps the modules that it has loaded before.
    is_noticed = slot.kind == "skill" or (is_first and before["enabled"] is None and loading.reloads_itself())
    return _NO_RESTART if is_noticed else loading.RESTART


def _put_plugin(slot: Slot, files: Files, switches: loading.Switches) -> str:
    is_running = loading.install_plugin(slot.name, files)
    has_switched = loading.set_switches(slot.kind, slot.name, switches)
    if not is_running:
        return "No gateway is running; the next one starts with it."
    return loading.RESTART if has_switched and not loading.reloads_itself() else _NO_RESTART


def _put_back(slot: Slot, earlier: Files, before: loading.Switches) -> str:
    """A skill or hook as a plain copy: it may have come by hand, in a shape that OpenClaw's installer refuses."""
    if slot.kind == "plugin":
        return _put_plugin(slot, earlier, before)
    restore(slot, earlier)
    if slot.kind == "skill":
        return _NO_RESTART
    if before.get("enabled") is not None or not loading.loads_unnamed_hooks():
        _switch_off(slot, before)
    return loading.RESTART


def _rolled_back(slot: Slot, earlier: Files, before: loading.Switches) -> str:
    try:
        if earlier:
            _put_back(slot, earlier, before)
        else:
            _take_out(slot, before)
    except LearningsError as error:
        return f"Rolling back failed too ({error.message}); look at {slot.folder}"
    return "It was rolled back, and the proposal still waits"


def _take_out(slot: Slot, before: loading.Switches) -> None:
    if slot.kind != "plugin":
        fill(slot, {}, slot.folder)
    if slot.kind == "hook":
        _switch_off(slot, before)
    elif slot.kind == "plugin" and os.path.exists(slot.folder):
        loading.uninstall_plugin(slot.name, before)
    else:
        loading.set_switches(slot.kind, slot.name, before)


def uninstall(book: Logbook, proposal: Proposal) -> Plan:
    slot = Slot(proposal.kind, drafts.draft_name(proposal), book.workspace)
    if not is_as_applied(book.workspace, proposal) and (later := _successor(book, slot, proposal)):
        raise LearningsError("refused", f"{later.id} has replaced it; run `learnings revert {later.id}` first")
    noted = section(proposal.undo, "switches") if slot.kind != "skill" else {}
    before = {key: noted[key] if isinstance(noted[key], bool) else None for key in noted.keys() & loading.SWITCHES}
    plan = copies.remove_copies(book, proposal, partial(installed_folder, slot.kind))
    if not (base := proposal.noted("earlier")) and slot.kind != "plugin":
        switching = partial(_switch_off, slot, before) if slot.kind == "hook" else None
        return replace(plan, action=switching, afterwards=partial(tidy, slot))
    earlier = kept_version(slot, base) if base else {}
    is_edited = os.path.exists(slot.folder) and not is_as_applied(book.workspace, proposal)
    warnings = [f"It was edited after it was installed; a copy is kept in {KEPT_FOLDER}/."] * is_edited
    warnings += ["The version that it replaced is put back."] * bool(earlier)
    diff = plan.diff + "".join(copies.whole(f"{plan.destination}/{path}", text, "+") for path, text in earlier.items())
    action = partial(_restore, slot, earlier, before, is_edited)
    return Plan(plan.destination, diff=diff, warnings=tuple(warnings), action=action)


def _successor(book: Logbook, slot: Slot, proposal: Proposal) -> Proposal | None:
    """What it replaced may have been edited by hand, and so have another hash."""
    applied = [each for each in proposals_for(book, slot.name, "applied") if each.kind == slot.kind]
    newer = takewhile(lambda each: each.id != proposal.id, reversed(applied))
    built_on = (each for each in applied if each.noted("earlier") == proposal.head("draft hash"))
    return next((each for each in (*newer, *built_on) if each.noted("earlier")), None)


def _switch_off(slot: Slot, before: loading.Switches) -> str:
    """OpenClaw never forgets that it installed a hook, so without an entry it would load the next of that name."""
    is_our_doing = loading.entry_of(slot.kind, slot.name).get("enabled") and not before.get("enabled")
    has_switched = is_our_doing and loading.set_switches(slot.kind, slot.name, {"enabled": False})
    return _NO_RESTART if has_switched and loading.reloads_itself() else loading.RESTART


def _restore(slot: Slot, earlier: Files, before: loading.Switches, is_edited: bool) -> str:
    note = f"The edited copy is {slot.workspace.name_of(keep_edited(slot))}. " if is_edited else ""
    if earlier:
        is_off = slot.kind == "plugin" and loading.entry_of(slot.kind, slot.name).get("enabled") is False
        return note + _put_back(slot, earlier, {**before, "enabled": False} if is_off else before)
    _take_out(slot, before)
    return note + _NO_RESTART


def is_as_applied(workspace: Workspace, proposal: Proposal) -> bool:
    with suppress(LearningsError):
        files = installed_files(proposal.kind, workspace, drafts.draft_name(proposal))
        return files_hash(files) == proposal.head("draft hash")
    return False
