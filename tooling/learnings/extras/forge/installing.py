"""What `apply`, `revert` and `reject` do with a skill, hook or plugin."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section
from learnings.extras.forge import handing_over
from learnings.extras.forge.backups import (
    Slot,
    fill_slot,
    keep_edited,
    keep_version,
    read_kept_version,
    restore_slot,
    tidy_slot,
)
from learnings.extras.forge.begun import Begun, forget_begun, load_begun, save_begun
from learnings.extras.forge.check import check_files
from learnings.extras.forge.guard_plugin import update_guard_code, warn_of_guard_edits
from learnings.extras.forge.kinds import PACKAGE, locate_installed, parse_json_file, read_installed_files
from learnings.extras.forge.proposing import find_draft_proposals
from learnings.extras.forge.scan import scan_files
from learnings.extras.forge.trial import Trial
from learnings.extras.forge.validation import find_problems
from learnings.hosts import openclaw_extensions, openclaw_switches
from learnings.hosts.openclaw import CLAWHUB_FOLDERS
from learnings.hosts.openclaw_switches import ACCESS, RESTART, Switches
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts, install_files
from learnings.promote.drafts import KEPT_FOLDER, Files, hash_files
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal
from learnings.promote.safety import find_injection_signs

_NO_RESTART = "No restart is due."


def plan_install(book: Logbook, proposal: Proposal) -> Plan:
    slot = Slot(proposal.kind, drafts.read_draft_name(proposal), book.workspace)
    base = proposal.head("base hash")
    place = partial(locate_installed, slot.kind)
    judge = partial(find_problems, slot.kind)
    plan = install_files.install_copies(book, proposal, place, judge, replaces=bool(base))
    files = drafts.read_proposed_files(book.workspace, proposal)
    earlier = _read_replaced_version(slot, proposal, files) if base else {}
    requires = get_section(parse_json_file(files, PACKAGE), "requires") if slot.kind == "plugin" else {}
    if requires and (unmet := list(openclaw_extensions.find_unmet_requirements(requires))):
        raise LearningsError("requires", f"{slot.name} requires {', '.join(unmet)}; supply that, and apply it again")
    before = openclaw_switches.read_switches(slot.kind, slot.name, handing_over.choose_switches(slot.kind, files))
    if begun := load_begun(book.workspace, proposal.id):  # it may have set them already
        before = begun.switches
    return replace(
        plan,
        rewrites=(),  # the action installs them, so that it can take them back
        condition=None,
        warnings=(*plan.warnings, *_list_warnings(slot, proposal, files, earlier)),
        undo=plan.undo | {"earlier": base, "switches": before},
        action=partial(_install_and_verify, slot, proposal.id, files, earlier, before),
        afterwards=partial(forget_begun, book.workspace, proposal.id),
    )


def _read_replaced_version(slot: Slot, proposal: Proposal, files: Files) -> Files:
    """The installed version that the proposal replaces. Raises if it has changed since."""
    present = read_installed_files(slot.kind, slot.workspace, slot.name)
    base = proposal.head("base hash")
    if hash_files(present) == base:
        return present
    if present == files:  # an earlier `apply` was interrupted
        return read_kept_version(slot, base)
    remedy = f"run `learnings forge check {slot.name}` to propose it afresh"
    if load_begun(slot.workspace, proposal.id):
        remedy = f"its `apply` was cut off halfway, so reject it, and then {remedy}"
    raise LearningsError("changed", f"the installed {slot.name} changed after {proposal.id} was proposed; {remedy}")


def _list_warnings(slot: Slot, proposal: Proposal, files: Files, earlier: Files) -> Iterator[str]:
    yield from (f"{each}." for each in scan_files(files, earlier))
    for sign in dict.fromkeys(sign for line in proposal.research.split("\n") for sign in find_injection_signs(line)):
        yield f"The research that it was drafted from has a line that {sign}."
    yield from warn_of_guard_edits(slot, files)
    if untried := proposal.head("untried"):
        yield f"The trial did not run {untried}."
    if ACCESS in handing_over.choose_switches(slot.kind, files):
        yield f"It is granted the agents' prompts and replies ({ACCESS})."
    if slot.kind != "skill":
        yield "It will run inside the gateway, for every agent, with none of the trial's limits."
    if earlier:
        differing = [path for path in sorted({*files, *earlier}) if files.get(path) != earlier.get(path)]
        named = ", ".join(path if path in files else f"{path} (removed)" for path in differing)
        yield f"It replaces the installed {slot.name}, which `revert` puts back. What differs: {named}."
    if any(os.path.exists(slot.folder / each) for each in CLAWHUB_FOLDERS):
        yield "It came from ClawHub. Even after `revert`, `openclaw skills update` skips it until you reinstall it."


def _install_and_verify(slot: Slot, proposal_id: str, files: Files, earlier: Files, before: Switches) -> str:
    """Install and verify it, or roll back. Returns what to tell the maintainer."""
    trial = _repeat_trial(slot, files)
    openclaw_extensions.require_installable(slot.kind, slot.name, slot.workspace.root)
    if earlier:
        keep_version(slot, earlier)
    base = hash_files(earlier) if earlier else ""
    save_begun(slot.workspace, proposal_id, Begun(slot.kind, slot.name, hash_files(files), base, dict(before)))
    try:
        restart = _place_files(slot, files, before)
        return f"{handing_over.verify_loaded(slot.kind, slot.name, slot.workspace.root, trial)} {restart}"
    except (LearningsError, KeyboardInterrupt) as error:
        code, cause = (error.code, error.message) if isinstance(error, LearningsError) else ("cancelled", "cancelled")
        outcome = _roll_back_install(slot, proposal_id, earlier, before)
        raise LearningsError(code, f"{cause.rstrip('.')}. {outcome}") from error


def _repeat_trial(slot: Slot, files: Files) -> Trial | None:
    """Run the trial again: anyone can write a proposal, so its claim that the code passed is not trusted."""
    if slot.kind == "skill":
        return None
    report = check_files(slot.workspace, slot.kind, slot.name, files)
    if not report.passed:
        raise LearningsError("invalid-draft", f"{slot.name} fails `learnings forge check`: {'; '.join(report.errors)}")
    return report.trial


def _place_files(slot: Slot, files: Files, before: Switches) -> str:
    """Returns whether a restart is due, in words."""
    if slot.kind == "plugin":
        return _place_plugin(slot, files, handing_over.choose_switches(slot.kind, files))
    source = drafts.locate_draft(slot.workspace, slot.name)
    is_first = not os.path.exists(slot.folder)
    if slot.kind == "skill" and not openclaw_extensions.has_openclaw_agent(slot.workspace.root):
        fill_slot(slot, files, source)
        return _NO_RESTART
    handing_over.install_folder(slot.kind, slot.name, files, slot.workspace.root, source)
    if read_installed_files(slot.kind, slot.workspace, slot.name) != files:
        raise LearningsError("not-loaded", f"OpenClaw did not leave the approved files in {slot.folder}")
    # A gateway notices a hook's new entry in its configuration, but keeps the modules that it has loaded before.
    is_noticed = slot.kind == "skill" or (
        is_first and before["enabled"] is None and openclaw_switches.is_reload_automatic()
    )
    return _NO_RESTART if is_noticed else RESTART


def _place_plugin(slot: Slot, files: Files, switches: Switches) -> str:
    is_running = handing_over.install_plugin(slot.name, files, slot.workspace.root)
    has_switched = openclaw_switches.set_switches(slot.kind, slot.name, switches)
    if not is_running:
        return "No gateway is running; the next one starts with it."
    return RESTART if has_switched and not openclaw_switches.is_reload_automatic() else _NO_RESTART


def _restore_version(slot: Slot, earlier: Files, before: Switches) -> str:
    """A skill or hook goes back as a plain copy, since OpenClaw's installer may refuse one that came by hand."""
    if slot.kind == "plugin":
        return _place_plugin(slot, earlier, before)
    restore_slot(slot, earlier)
    if slot.kind == "skill":
        return _NO_RESTART
    if before.get("enabled") is not None or not openclaw_switches.has_extra_hook_folders():
        _disable_hook(slot, before)
    return RESTART


def _roll_back_install(slot: Slot, proposal_id: str, earlier: Files, before: Switches) -> str:
    """Undo a failed install, and return a sentence on how that went."""
    try:
        if earlier:
            _restore_version(slot, earlier, before)
        else:
            _remove_installed(slot, before)
    except LearningsError as error:
        return f"Rolling back failed too ({error.message}); look at {slot.folder}"
    forget_begun(slot.workspace, proposal_id)
    return "It was rolled back, and the proposal still waits"


def _remove_installed(slot: Slot, before: Switches) -> None:
    if slot.kind != "plugin":
        fill_slot(slot, {}, slot.folder)
    if slot.kind == "hook":
        _disable_hook(slot, before)
    elif slot.kind == "plugin" and os.path.exists(slot.folder):
        openclaw_extensions.uninstall_plugin(slot.name, before)
    else:
        openclaw_switches.set_switches(slot.kind, slot.name, before)


def plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    slot = Slot(proposal.kind, drafts.read_draft_name(proposal), book.workspace)
    for waiting in find_draft_proposals(book, slot.name, "pending"):
        if load_begun(book.workspace, waiting.id):  # rejecting it later would put this version back
            raise LearningsError("refused", f"the `apply` of {waiting.id} was cut off; apply or reject that first")
    if not is_as_applied(book.workspace, proposal) and (later := _find_successor(book, slot, proposal)):
        raise LearningsError("refused", f"{later.id} has replaced it; run `learnings revert {later.id}` first")
    noted = get_section(proposal.undo, "switches") if slot.kind != "skill" else {}
    before = {
        key: noted[key] if isinstance(noted[key], bool) else None for key in noted.keys() & openclaw_switches.SWITCHES
    }
    plan = install_files.remove_copies(book, proposal, partial(locate_installed, slot.kind))
    base = proposal.noted("earlier")
    if not base and slot.kind != "plugin":
        switching = partial(_disable_hook, slot, before) if slot.kind == "hook" else None
        return replace(plan, action=switching, afterwards=partial(tidy_slot, slot))
    earlier = read_kept_version(slot, base) if base else {}
    is_edited = os.path.exists(slot.folder) and not is_as_applied(book.workspace, proposal)
    warnings = []
    if is_edited:
        earlier = update_guard_code(slot, earlier)
        warnings.append(f"It was edited after it was installed; a copy is kept in {KEPT_FOLDER}/.")
    if earlier:
        warnings.append("The version that it replaced is put back.")
    diff = plan.diff + "".join(
        install_files.diff_whole_file(f"{plan.destination}/{path}", text, "+") for path, text in earlier.items()
    )
    action = partial(_revert_install, slot, earlier, before, is_edited)
    return Plan(plan.destination, diff=diff, warnings=tuple(warnings), action=action)


def _find_successor(book: Logbook, slot: Slot, proposal: Proposal) -> Proposal | None:
    """The applied proposal that replaced this one. Hashes alone miss it if the files were edited in between."""
    applied = [each for each in find_draft_proposals(book, slot.name, "applied") if each.kind == slot.kind]
    newer = takewhile(lambda each: each.id != proposal.id, reversed(applied))
    built_on = (each for each in applied if each.noted("earlier") == proposal.head("draft hash"))
    return next((each for each in (*newer, *built_on) if each.noted("earlier")), None)


def _disable_hook(slot: Slot, before: Switches) -> str:
    """Disable the hook's entry. Without an entry, OpenClaw would load the next hook of that name."""
    is_enabled = openclaw_switches.read_config_entry(slot.kind, slot.name).get("enabled")
    is_our_doing = is_enabled and not before.get("enabled")
    has_switched = is_our_doing and openclaw_switches.set_switches(slot.kind, slot.name, {"enabled": False})
    return _NO_RESTART if has_switched and openclaw_switches.is_reload_automatic() else RESTART


def _revert_install(slot: Slot, earlier: Files, before: Switches, is_edited: bool) -> str:
    note = f"The edited copy is {slot.workspace.name_of(keep_edited(slot))}. " if is_edited else ""
    if earlier:
        is_off = (
            slot.kind == "plugin" and openclaw_switches.read_config_entry(slot.kind, slot.name).get("enabled") is False
        )
        return note + _restore_version(slot, earlier, {**before, "enabled": False} if is_off else before)
    _remove_installed(slot, before)
    return note + _NO_RESTART


def plan_withdrawal(book: Logbook, proposal: Proposal) -> Plan | None:
    """What rejecting it must do or say about its draft's files, if they are installed."""
    begun = load_begun(book.workspace, proposal.id)
    if not begun:
        return _plan_leaving(book, proposal)
    slot = Slot(begun.kind, begun.name, book.workspace)
    earlier = read_kept_version(slot, begun.base_hash) if begun.base_hash else {}
    deed = "puts back the version that it replaced" if earlier else "takes it out"
    warning = f"An `apply` was cut off while it installed the {slot.kind} {slot.name}. Rejecting {deed}."
    return Plan(slot.name, warnings=(warning,), action=partial(_withdraw_install, slot, proposal.id, begun, earlier))


def _plan_leaving(book: Logbook, proposal: Proposal) -> Plan | None:
    """Only a warning, since nothing shows that `apply` put the files there."""
    if not is_as_applied(book.workspace, proposal):
        return None
    slot = Slot(proposal.kind, drafts.read_draft_name(proposal), book.workspace)
    warning = f"Its files are installed in {slot.folder}, and rejecting leaves them there."
    return Plan(slot.name, warnings=(warning,))


def _withdraw_install(slot: Slot, proposal_id: str, begun: Begun, earlier: Files) -> str:
    is_edited = os.path.exists(slot.folder) and _hash_installed(slot) not in (begun.draft_hash, begun.base_hash)
    note = _revert_install(slot, earlier, begun.switches, is_edited)
    forget_begun(slot.workspace, proposal_id)
    return note


def _hash_installed(slot: Slot) -> str | None:
    """None if its files cannot be read."""
    with suppress(LearningsError):
        return hash_files(read_installed_files(slot.kind, slot.workspace, slot.name))
    return None


def is_as_applied(workspace: Workspace, proposal: Proposal) -> bool:
    with suppress(LearningsError):
        slot = Slot(proposal.kind, drafts.read_draft_name(proposal), workspace)
        return _hash_installed(slot) == proposal.head("draft hash")
    return False
