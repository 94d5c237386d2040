"""The checks of how OpenClaw is configured. They read its files, and never start it."""

import json
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from learnings.base.screen import quoted
from learnings.base.skill import SKILL_NAME
from learnings.hosts.boot import IDENTITY_FILES
from learnings.hosts.openclaw import expanded, section, setting, state_folder
from learnings.setup.checks import Check, Setup
from learnings.setup.manifest import read_manifest
from learnings.setup.skill import is_current, is_ours, rivals

# Each setting, the values with which it changes behaviour unasked (None is unset), what it does, and a safe value.
_SELF_LEARNING = (
    ("skills.workshop.autonomous.mode", (None, "auto"), "a model rewrites Workshop skills", "propose"),
    ("skills.workshop.approvalPolicy", (None, "auto"), "the agent applies its own Workshop proposals", "pending"),
    ("plugins.entries.memory-core.config.dreaming.enabled", (None, True), "dreaming rewrites MEMORY.md", "false"),
    ("agents.defaults.compaction.memoryFlush.enabled", (None, True), "notes are saved before compaction", "false"),
)


def skill(setup: Setup) -> Iterator[Check]:
    installed = read_manifest(setup.root).skills
    # In OpenClaw's order of precedence, then other hosts'.
    places = [setup.root / "skills", setup.root / ".agents/skills", Path.home() / ".agents/skills"]
    places = list(dict.fromkeys([*places, state_folder() / "skills", *(setup.root / name for name in installed)]))
    ours = next((place for place in places if is_ours(place / SKILL_NAME)), None)
    if not ours:
        yield Check("skill", "problem", "the skill is not installed", "learnings init")
        return
    folder, allowed = ours / SKILL_NAME, setup.settings.get("skills")
    shipped = next((files for name, files in installed.items() if setup.root / name == ours), {})
    found = []
    for place in places:
        for rival in rivals(place):
            if places.index(place) <= places.index(ours) or rival.name != SKILL_NAME:
                verb = "shadows" if rival.name == SKILL_NAME else "competes with"
                fix = "learnings init" if place == places[0] else "move it out of that folder"
                found.append(Check("skill", "problem", f"{rival} {verb} the skill", fix))
    if setting(setup.config, "skills", "entries", SKILL_NAME, "enabled") is False:
        fix = f"openclaw config set skills.entries.{SKILL_NAME}.enabled true"
        found.append(Check("skill", "problem", "the skill is disabled", fix))
    if isinstance(allowed, list) and SKILL_NAME not in allowed:
        found.append(Check("skill", "problem", "the agent's `skills` list leaves it out", f"add {SKILL_NAME} to it"))
    if ours == places[0] and not folder.resolve().is_relative_to(ours.resolve()):
        message = "the skill is a link that leaves skills/, which OpenClaw skips"
        found.append(Check("skill", "problem", message, "remove the link, then run `learnings init`"))
    if not is_current(folder, shipped):
        found.append(Check("skill", "warning", "the installed skill is not this release's", "learnings init"))
    yield from found or [Check("skill", "ok", "the skill is installed, and nothing shadows it")]


def command_on_path(setup: Setup) -> Iterator[Check]:
    configured = setting(setup.settings, "tools", "exec", "pathPrepend")
    prepended = [str(expanded(str(each))) for each in configured] if isinstance(configured, list) else []
    # The gateway does not see a virtual environment that is only activated in this shell.
    activated = os.environ.get("VIRTUAL_ENV")
    inherited = [each for each in os.get_exec_path() if not (activated and each.startswith(activated))]
    if shutil.which("learnings", path=os.pathsep.join(prepended)):
        yield Check("path", "ok", "`learnings` is on the agent's PATH, through tools.exec.pathPrepend")
    elif shutil.which("learnings", path=os.pathsep.join(inherited)):
        yield Check("path", "ok", "`learnings` is on this account's PATH, which the agent's shell inherits")
    else:
        folders = json.dumps(
            [*(configured or []), str(Path(sys.executable).parent)] if prepended else [str(Path(sys.executable).parent)]
        )
        message = "`learnings` is not on the agent's PATH, so it must log with file tools"
        yield Check("path", "warning", message, f"openclaw config set tools.exec.pathPrepend {quoted(folders)}")


def sandbox(setup: Setup) -> Iterator[Check]:
    settings = section(setup.settings, "sandbox")
    mode, access = settings.get("mode", "off"), settings.get("workspaceAccess", "none")
    if mode != "off" and access != "rw":
        message = f"the sandbox (mode {mode}) gives the workspace access {access!r}, so logs never arrive here"
        yield Check("sandbox", "problem", message, "set the agent's sandbox.workspaceAccess to rw")
    elif mode != "off":
        yield Check(
            "sandbox", "info", "the sandbox can write the logs; `learnings` works there only if its image has it"
        )


def upstream_hook(setup: Setup) -> Iterator[Check]:
    hooks = section(setup.config, "hooks", "internal")
    for name, entry in section(hooks, "entries").items():
        if name.startswith("self-improv") and section(entry).get("enabled", True) and hooks.get("enabled", True):
            message = f"upstream's hook {name} still tells the agent to use .learnings/"
            yield Check("upstream-hook", "warning", message, f"openclaw hooks disable {quoted(name)}")


def self_learning(setup: Setup) -> Iterator[Check]:
    for name, unasked, effect, safe in _SELF_LEARNING if setup.has_openclaw else ():
        if setting(setup.config, *name.split(".")) in unasked:
            yield Check("self-learning", "info", f"without approval, {effect}", f"openclaw config set {name} {safe}")


def boot_permissions(setup: Setup) -> Iterator[Check]:
    """The agent runs as whoever owns OpenClaw's state."""
    account = (state_folder() if state_folder().exists() else setup.root).stat()
    names = [name for name in ("AGENTS.md", *IDENTITY_FILES) if (setup.root / name).exists()]
    folder = setup.root.stat()
    may_replace = _may_write(account, folder) and not folder.st_mode & stat.S_ISVTX
    if writable := [name for name in names if may_replace or _may_write(account, (setup.root / name).stat())]:
        message = f"the agent's account can write {', '.join(writable)}: the gate detects that, but cannot prevent it"
        fix = "give these files and their folder to another account than the gateway's"
        yield Check("boot-permissions", "info", message, fix)
    elif names:
        yield Check("boot-permissions", "ok", "the agent's account cannot write the boot files")


def _may_write(account: os.stat_result, status: os.stat_result) -> bool:
    """An owner can always give itself the permission."""
    by_group = account.st_gid == status.st_gid and status.st_mode & stat.S_IWGRP
    return account.st_uid in (0, status.st_uid) or bool(by_group or status.st_mode & stat.S_IWOTH)
