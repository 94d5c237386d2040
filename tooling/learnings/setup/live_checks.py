"""The checks that ask OpenClaw itself, which takes seconds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.skill import SKILL_NAME
from learnings.hosts.calling import ask_openclaw, listed, openclaw_command
from learnings.hosts.openclaw import section, setting
from learnings.setup.checks import Check, Setup
from learnings.setup.skill import is_ours

# Each setting, the values that let the agent do more (None is unset), and what it then may do.
_LOOSE = (
    ("tools.exec.mode", (None, "full"), "commands run without approval"),
    ("tools.exec.security", ("full",), "any command may run"),
    ("tools.fs.workspaceOnly", (None, False), "file tools reach outside the workspace"),
    ("tools.elevated.enabled", (True,), "commands may leave the sandbox"),
    ("tools.profile", ("full",), "every tool is offered"),
    ("sandbox.mode", (None, "off"), "there is no sandbox"),
)


def visibility(setup: Setup) -> Iterator[Check]:
    if not setup.agent or not openclaw_command():
        cause = "`openclaw` is not on the PATH" if setup.agent else "no OpenClaw agent has this workspace"
        yield Check("visible", "info", f"not checked whether the model sees the skill: {cause}")
        return
    try:
        skill = ask_openclaw("skills", "info", SKILL_NAME, "--agent", setup.agent)
    except LearningsError as error:
        if f'"{SKILL_NAME}" not found' in error.message:
            yield Check("visible", "problem", "OpenClaw does not list the skill", "learnings init")
        else:
            yield Check("visible", "problem", error.message, "openclaw doctor")
        return
    if not is_ours(Path(str(skill.get("baseDir")))):
        yield Check("visible", "problem", f"OpenClaw loads {skill.get('filePath')} in its place", "learnings init")
    elif not skill.get("modelVisible"):
        yield Check(
            "visible", "problem", "OpenClaw hides the skill from the model", f"openclaw skills info {SKILL_NAME}"
        )
    else:
        yield Check("visible", "ok", "OpenClaw shows the skill to the model")


def surface(setup: Setup) -> Iterator[Check]:
    """What else can act for, or instruct, the agent."""
    for kind in ("plugins", "hooks"):
        yield from _extensions(setup, kind)
    servers = [
        name for name, each in section(setup.config, "mcp", "servers").items() if section(each).get("enabled", True)
    ]
    yield Check("surface", "info", f"MCP servers: {', '.join(servers) or 'none'}")
    for name, loose, effect in _LOOSE:
        if (value := setting(setup.settings, *name.split("."))) in loose:
            yield Check("surface", "info", f"{effect} ({name} is {'unset' if value is None else str(value).lower()})")
    for name, each in section(setup.config, "plugins", "entries").items():
        if setting(each, "hooks", "allowConversationAccess"):
            yield Check("surface", "info", f"the plugin {name} may read conversations and add to the prompt")


def _extensions(setup: Setup, kind: str) -> Iterator[Check]:
    try:
        scope = ["--agent", setup.agent] if kind == "hooks" and setup.agent else []
        found = listed(ask_openclaw(kind, "list", *scope), kind)
    except LearningsError as error:
        entries = section(setup.config, *(["plugins"] if kind == "plugins" else ["hooks", "internal"]), "entries")
        names = [name for name, each in entries.items() if section(each).get("enabled", True)]
        yield Check("surface", "info", f"{kind} in the configuration: {', '.join(names) or 'none'} ({error.message})")
        return
    active = [each for each in found if (each.get("enabled") if kind == "plugins" else _runs(setup, each))]
    added = [each for each in active if "bundled" not in str(each.get("origin") or each.get("source"))]
    listing = ", ".join(str(each.get("id") or each.get("name")) for each in added) or "none"
    yield Check("surface", "info", f"{kind} added: {listing}; OpenClaw's own: {len(active) - len(added)}")


def _runs(setup: Setup, hook: dict[str, Any]) -> bool:
    """`hooks list` calls a hook loadable even if the configuration does not select it."""
    internal = section(setup.config, "hooks", "internal")
    if not hook.get("loadable") or hook.get("managedByPlugin"):
        return bool(hook.get("loadable"))
    entries = section(internal, "entries")
    takes_all = setting(internal, "load", "extraDirs") or (internal.get("enabled") and not entries)
    return internal.get("enabled") is not False and bool(takes_all or hook.get("name") in entries)
