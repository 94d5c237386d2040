"""The checks of how OpenClaw is configured. They read its files, and never start it."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section, get_setting
from learnings.base.skill import SKILL_NAME
from learnings.hosts.command_folder import INSTALL_COMMAND, find_command_folder, read_inherited_path
from learnings.hosts.host import IDENTITY_FILES, Check
from learnings.hosts.openclaw import LEARNS_UNASKED, OpenClaw
from learnings.hosts.openclaw_config import expand_path, find_openclaw_folder
from learnings.hosts.openclaw_obstacles import format_agent_change, format_change

# Each setting, the values with which it changes behaviour unasked (None is unset), what it does, and a safe value.
_SELF_LEARNING = (
    ("skills.workshop.autonomous.mode", (None, "auto"), "a model rewrites Workshop skills", "propose"),
    ("skills.workshop.approvalPolicy", (None, "auto"), "the agent applies its own Workshop proposals", "pending"),
    ("plugins.entries.memory-core.config.dreaming.enabled", (None, True), "dreaming rewrites MEMORY.md", "false"),
    ("agents.defaults.compaction.memoryFlush.enabled", (None, True), "notes are saved before compaction", "false"),
)


def check_skill(host: OpenClaw, folder: Path) -> Iterator[Check]:
    if get_setting(host.config, "skills", "entries", SKILL_NAME, "enabled") is False:
        fix = format_change(f"skills.entries.{SKILL_NAME}.enabled", True)
        yield Check("skill", "problem", "the skill is disabled", fix)
    allowed = host.settings.get("skills")
    if isinstance(allowed, list) and SKILL_NAME not in allowed:
        fix = format_agent_change(host, "skills", [*allowed, SKILL_NAME])
        yield Check("skill", "problem", "the agent's `skills` list leaves it out", fix)
    if host.agent and not _is_searched(host, folder):
        message = f"the skill is in {folder.parent}, where OpenClaw does not look"
        yield Check("skill", "problem", message, "learnings init")
    if folder.parent == host.skill_folders[0] and not folder.resolve().is_relative_to(folder.parent.resolve()):
        message = "the skill is a link that leaves skills/, which OpenClaw skips"
        yield Check("skill", "problem", message, "remove the link, then run `learnings init`")


def _is_searched(host: OpenClaw, skill: Path) -> bool:
    configured = get_setting(host.config, "skills", "load", "extraDirs")
    extra = [expand_path(str(name)) for name in configured] if isinstance(configured, list) else []
    location = skill.parent.resolve() / skill.name  # the skill itself may be a link
    return any(location.is_relative_to(place.resolve()) for place in [*host.skill_folders, *extra])


def check_setup(host: OpenClaw) -> Iterator[Check]:
    for check in (check_path, check_sandbox, check_upstream_hook, check_self_learning, check_boot_permissions):
        yield from check(host)
    yield from check_memory_search(host)


def would_skip_first_chat(host: OpenClaw) -> bool:
    """Whether this is a new workspace, whose first chat would be skipped once it has logs."""
    root = host.root
    if (root / "memory").exists() or ((root / "AGENTS.md").exists() and not (root / "BOOTSTRAP.md").exists()):
        return False
    try:
        return host.agent is not None
    except LearningsError:  # `doctor` reports a broken configuration
        return False


def check_path(host: OpenClaw) -> Iterator[Check]:
    configured = get_setting(host.settings, "tools", "exec", "pathPrepend")
    prepended = [str(expand_path(str(folder))) for folder in configured] if isinstance(configured, list) else []
    if shutil.which("learnings", path=os.pathsep.join(prepended)):
        yield Check("path", "ok", "`learnings` is on the agent's PATH, through tools.exec.pathPrepend")
    elif shutil.which("learnings", path=read_inherited_path()):
        yield Check("path", "ok", "`learnings` is on this account's PATH, which the agent's shell inherits")
    else:
        message = "`learnings` is not on the agent's PATH, so it must log with file tools"
        yield Check("path", "warning", message, _advise_on_path(host, configured if prepended else []))


def _advise_on_path(host: OpenClaw, prepended: list[str]) -> str:
    if not (folder := find_command_folder()):
        return INSTALL_COMMAND
    return format_agent_change(host, "tools.exec.pathPrepend", [*prepended, folder], shared_under="")


def check_memory_search(host: OpenClaw) -> Iterator[Check]:
    logs = host.root / "memory/learnings"
    key = "memory.search.extraPaths" if host.is_at_least((2026, 9)) else "agents.defaults.memorySearch.extraPaths"
    configured = get_setting(host.config, *key.split("."))
    extras = configured if isinstance(configured, list) else []
    written = [str(get_section(extra).get("path", extra)) for extra in extras]
    indexed = [expand_path(path) if path.startswith("~") else os.path.normpath(host.root / path) for path in written]
    links = [path for path in (logs.parent, logs, *sorted(logs.glob("*.md"))) if path.is_symlink() and path.exists()]
    for link in links:
        real = (logs if link.is_dir() else link).resolve()
        if not any(real.is_relative_to(path) for path in indexed):
            message = f"{link.relative_to(host.root).as_posix()} is a link, which OpenClaw's memory search skips"
            yield Check("memory-search", "info", message, format_change(key, [*extras, str(real)]))


def check_sandbox(host: OpenClaw) -> Iterator[Check]:
    settings = get_section(host.settings, "sandbox")
    mode, access = settings.get("mode", "off"), settings.get("workspaceAccess", "none")
    if mode != "off" and access != "rw":
        message = f"the sandbox (mode {mode}) gives the workspace access {access!r}, so logs never arrive here"
        yield Check("sandbox", "problem", message, format_agent_change(host, "sandbox.workspaceAccess", "rw"))
    elif mode != "off":
        message = "the sandbox can write the logs; `learnings` works there only if its image has it"
        yield Check("sandbox", "info", message)


def check_upstream_hook(host: OpenClaw) -> Iterator[Check]:
    hooks = get_section(host.config, "hooks", "internal")
    for name, entry in get_section(hooks, "entries").items():
        if name.startswith("self-improv") and get_section(entry).get("enabled", True) and hooks.get("enabled", True):
            message = f"upstream's hook {name} still tells the agent to use .learnings/"
            fix = format_change(f"hooks.internal.entries.{name}.enabled", False)
            yield Check("upstream-hook", "warning", message, fix)


def check_self_learning(host: OpenClaw) -> Iterator[Check]:
    if not (host.agent or host.is_installed()):
        return
    for name, unasked, effect, safe in _SELF_LEARNING:
        value = get_setting(host.config, *name.split("."))
        is_on_by_default = host.is_at_least(LEARNS_UNASKED) or "memoryFlush" in name
        if value in unasked and (value is not None or is_on_by_default):
            yield Check("self-learning", "info", f"without approval, {effect}", format_change(name, safe))


def check_boot_permissions(host: OpenClaw) -> Iterator[Check]:
    """Can the agent write the boot files? It is taken to run as the owner of OpenClaw's state folder."""
    if sys.platform == "win32":  # every file seems to be root's there
        yield Check("boot-permissions", "info", "on Windows, it is not checked who can write the boot files")
        return
    account = (find_openclaw_folder() if find_openclaw_folder().exists() else host.root).stat()
    names = [name for name in ("AGENTS.md", *IDENTITY_FILES) if (host.root / name).exists()]
    folder = host.root.stat()
    is_sticky = folder.st_mode & stat.S_ISVTX and account.st_uid != folder.st_uid  # it does not bind the owner
    may_replace = _may_write(account, folder) and not is_sticky
    if writable := [name for name in names if may_replace or _may_write(account, (host.root / name).stat())]:
        message = f"the agent's account can write {', '.join(writable)}: the gate detects that, but cannot prevent it"
        fix = "give these files and their folder to another account than the gateway's, and let only that one write"
        if account.st_uid == 0:
            fix = f"run the gateway under an account other than root, and give it {find_openclaw_folder()}; then {fix}"
        yield Check("boot-permissions", "info", message, fix)
    elif names:
        yield Check("boot-permissions", "ok", "the agent's account cannot write the boot files")


def _may_write(account: os.stat_result, status: os.stat_result) -> bool:
    """An owner can always give itself the permission."""
    by_group = account.st_gid == status.st_gid and status.st_mode & stat.S_IWGRP
    return account.st_uid in (0, status.st_uid) or bool(by_group or status.st_mode & stat.S_IWOTH)
