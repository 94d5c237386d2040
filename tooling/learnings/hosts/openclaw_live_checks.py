"""The checks that ask OpenClaw itself, which takes seconds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section, get_setting
from learnings.base.skill import SKILL_NAME
from learnings.hosts.host import Check
from learnings.hosts.openclaw import HOOKS_BY_AGENT, OpenClaw
from learnings.hosts.openclaw_cli import ask_openclaw, get_objects, locate_openclaw

# Each setting, the values that let the agent do more (None is unset), and what it then may do.
_LOOSE = (
    ("tools.exec.mode", (None, "full"), "commands run without approval"),
    ("tools.exec.security", ("full",), "any command may run"),
    ("tools.fs.workspaceOnly", (None, False), "file tools reach outside the workspace"),
    ("tools.elevated.enabled", (True,), "commands may leave the sandbox"),
    ("tools.profile", ("full",), "every tool is offered"),
    ("sandbox.mode", (None, "off"), "there is no sandbox"),
)


def check_visibility(host: OpenClaw, folder: Path | None) -> Iterator[Check]:
    if not host.agent or not locate_openclaw():
        cause = "`openclaw` is not on the PATH" if host.agent else "no OpenClaw agent has this workspace"
        yield Check("visible", "info", f"not checked whether the model sees the skill: {cause}")
        return
    try:
        skill = ask_openclaw("skills", "info", SKILL_NAME, "--agent", host.agent)
    except LearningsError as error:
        if f'"{SKILL_NAME}" not found' in error.message:
            yield Check("visible", "problem", "OpenClaw does not list the skill", _advise_reinstalling(folder))
        else:
            yield Check("visible", "problem", error.message, "mend what `openclaw doctor` reports")
        return
    loaded = Path(str(skill.get("baseDir")))
    if not folder or loaded.resolve() != folder.resolve():
        # A skill from a later folder wins only if OpenClaw cannot read ours.
        first = host.skill_folders[0]
        is_outranked = folder and (loaded.resolve().is_relative_to(first.resolve()) or not folder.is_relative_to(first))
        fix = _advise_reinstalling(loaded if is_outranked else folder)
        yield Check("visible", "problem", f"OpenClaw loads {skill.get('filePath')} in its place", fix)
    elif not skill.get("modelVisible"):
        # If no setting hides it, an edit of its header does.
        fixes = [check.fix for check in host.check_skill(folder) if check.fix] or [_advise_reinstalling(folder)]
        yield from (Check("visible", "problem", "OpenClaw hides the skill from the model", fix) for fix in fixes)
    else:
        yield Check("visible", "ok", "OpenClaw shows the skill to the model")


def _advise_reinstalling(in_the_way: Path | None) -> str:
    """`init` alone would keep an edited copy."""
    return f"move {in_the_way} away, then run `learnings init`" if in_the_way else "learnings init"


def check_surface(host: OpenClaw) -> Iterator[Check]:
    """What else can act for, or instruct, the agent."""
    for kind in ("plugins", "hooks"):
        yield from _check_extensions(host, kind)
    yield Check("surface", "info", f"MCP servers: {_name_enabled(get_section(host.config, 'mcp', 'servers'))}")
    for name, loose, effect in _LOOSE:
        value = get_setting(host.settings, *name.split("."))
        if value in loose:
            shown = "unset" if value is None else str(value).lower()
            yield Check("surface", "info", f"{effect} ({name} is {shown})")
    for name, plugin in get_section(host.config, "plugins", "entries").items():
        if get_setting(plugin, "hooks", "allowConversationAccess"):
            yield Check("surface", "info", f"the plugin {name} may read conversations and add to the prompt")


def _name_enabled(entries: dict[str, Any]) -> str:
    """The names of the entries that the configuration does not disable, such as "a, b", or "none"."""
    names = [name for name, entry in entries.items() if get_section(entry).get("enabled", True)]
    return ", ".join(names) or "none"


def _check_extensions(host: OpenClaw, kind: str) -> Iterator[Check]:
    """List the active plugins or hooks. If OpenClaw does not answer, list those in its configuration."""
    try:
        scope = ["--agent", host.agent] if kind == "hooks" and host.agent and host.is_at_least(HOOKS_BY_AGENT) else []
        found = get_objects(ask_openclaw(kind, "list", *scope), kind)
    except LearningsError as error:
        keys = ["plugins"] if kind == "plugins" else ["hooks", "internal"]
        names = _name_enabled(get_section(host.config, *keys, "entries"))
        yield Check("surface", "info", f"{kind} in the configuration: {names} ({error.message})")
        return
    if kind == "plugins":
        active = [plugin for plugin in found if plugin.get("enabled")]
    else:
        active = [hook for hook in found if _is_hook_active(host, hook)]
    added = [item for item in active if "bundled" not in str(item.get("origin") or item.get("source"))]
    listing = ", ".join(str(item.get("id") or item.get("name")) for item in added) or "none"
    yield Check("surface", "info", f"{kind} added: {listing}; OpenClaw's own: {len(active) - len(added)}")


def _is_hook_active(host: OpenClaw, hook: dict[str, Any]) -> bool:
    """`hooks list` calls a hook loadable even if the configuration does not select it."""
    internal = get_section(host.config, "hooks", "internal")
    if not hook.get("loadable") or hook.get("managedByPlugin"):
        return bool(hook.get("loadable"))
    entries = get_section(internal, "entries")
    takes_all = get_setting(internal, "load", "extraDirs") or (internal.get("enabled") and not entries)
    return internal.get("enabled") is not False and bool(takes_all or hook.get("name") in entries)
