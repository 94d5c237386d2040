"""Put the guards into a host, and take them out again."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.lock import lock_folders
from learnings.base.settings import Settings
from learnings.base.source import Source
from learnings.base.state import find_state_root
from learnings.extras.guard import policy
from learnings.extras.guard.additions import carry_additions, find_edits, read_contents
from learnings.gate.writer import Rewrite, write_files
from learnings.hosts import openclaw_config
from learnings.hosts.claude_code import LOCAL_SETTINGS
from learnings.hosts.openclaw_plugins import READS_CONVERSATIONS, list_other_workspaces, require_agent
from learnings.setup.own_plugin import OwnPlugin

PLUGIN = OwnPlugin("learnings-guard", Path(__file__).parent / "plugin", "rules.json")
_TOOLS = ".*"  # a check that is approved later may name any tool
_EVENTS = {"PreToolUse": _TOOLS, "PostToolUse": _TOOLS}
_EVENTS |= dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreCompact", "SubagentStop", "Stop"), "")
_OUR_COMMAND = r'learnings\S{0,2}\s+"?guard\S{0,2}\s+"?hook\b'  # as one text, or as a list in JSON


class Host(NamedTuple):
    place: Callable[[Path], Path]  # the file that changes
    check: Callable[[Path], object]  # raises if an install cannot work
    install: Callable[[Path], None]
    uninstall: Callable[[Path], None]
    is_present: Callable[[Path], bool]
    runs_checks: Callable[[Path], bool]  # false for an install from before there were checks


def install_guards(host: str, root: Path, settings: Settings, checks_only: bool) -> None:
    HOSTS[host].install(root)
    place = {host: str(HOSTS[host].place(root))}
    policy.change_policy(
        root, lambda old: old.with_settings(settings)._replace(hosts=old.hosts | place, checks_only=checks_only)
    )


def uninstall_guards(hosts: list[str], root: Path) -> None:
    for host in hosts:
        HOSTS[host].uninstall(root)
    if policy.locate_policy(root).exists():
        left = {host: place for host, place in policy.load_policy(root).hosts.items() if host not in hosts}
        policy.change_policy(root, lambda old: old._replace(hosts=left))


def is_installed(host: str, root: Path) -> bool:
    """The plugin serves every agent, and guards only the workspaces that ask for it."""
    return (host != "openclaw" or host in policy.load_policy(root).hosts) and HOSTS[host].is_present(root)


def has_traces(host: str, root: Path) -> bool:
    """Whether it is installed, or something is left of an install that failed or was partly undone by hand."""
    is_left_over = host == "openclaw" and PLUGIN.installed.exists() and not _is_serving_others(root)
    return host in policy.load_policy(root).hosts or is_left_over or is_installed(host, root)


def _locate_claude_file(root: Path) -> Path:
    return root / LOCAL_SETTINGS  # not the shared file: the command names this machine's paths


def _read_claude_settings(root: Path) -> tuple[bytes | None, dict[str, Any]]:
    path = _locate_claude_file(root)
    try:
        data = read_bytes(path) if os.path.lexists(path) else None
        settings = json.loads(Source(data or b"").text.strip() or "{}")
        _remove_our_hooks(settings)  # it raises if the hooks are malformed
    except (ValueError, TypeError, AttributeError, LearningsError) as error:
        cause = "it is not in Claude Code's format" if isinstance(error, TypeError | AttributeError) else error
        raise BadInput("bad-config", f"cannot edit {path} ({cause}); mend it, and run this again") from error
    return data, settings


def _remove_our_hooks(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings without our hooks, and without any group or event that held only ours."""
    events = {}
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list):
            raise TypeError(event)
        kept = []
        for group in groups:
            others = [hook for hook in group.get("hooks", []) if not _is_our_hook(hook)]
            if others or not group.get("hooks"):
                kept.append(group | {"hooks": others} if others else group)
        if kept or not groups:
            events[event] = kept
    if events or not settings.get("hooks"):
        return settings | ({"hooks": events} if events else {})
    return {key: value for key, value in settings.items() if key != "hooks"}


def _is_our_hook(hook: dict[str, Any]) -> bool:
    return bool(re.search(_OUR_COMMAND, " ".join([hook.get("command", ""), *hook.get("args", [])])))


def _edit_claude(root: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    with lock_folders([root]):
        old, settings = _read_claude_settings(root)
        changed = change(settings)
        if changed == settings:
            return
        new = _encode_like(changed, old or b"")
        path = _locate_claude_file(root)
        keeps_file = changed or path.is_symlink()
        write_files([Rewrite(path, old, new if keeps_file else None)])


def _encode_like(settings: dict[str, Any], old: bytes) -> bytes:
    """The settings as JSON, with the old file's indentation and line ends."""
    indent = re.search(rb"\n([ \t]+)", old)
    text = json.dumps(settings, ensure_ascii=False, indent=indent[1].decode() if indent else 2)
    if not old or old.endswith(b"\n"):
        text += "\n"
    if b"\r\n" in old:
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8", "backslashreplace")


def _build_hook_command(root: Path) -> dict[str, Any]:
    words = [sys.executable, "-P", "-m", "learnings", "guard", "hook", "-w", str(root)]
    state = str(find_state_root())
    if os.name == "nt":  # its shell may be Git Bash or PowerShell; with `args`, Claude Code uses neither
        return {"command": words[0], "args": [*words[1:], "--state-dir", state]}
    # Exit code 2 would block the call, and a Python that cannot start may give it.
    return {"command": f"LEARNINGS_STATE_DIR={shlex.quote(state)} {shlex.join(words)} || exit 1"}


def _install_claude(root: Path) -> None:
    def add_our_hooks(settings: dict[str, Any]) -> dict[str, Any]:
        settings = _remove_our_hooks(settings)
        events = dict(settings.get("hooks", {}))
        for event, tools in _EVENTS.items():
            group = {"hooks": [{"type": "command", **_build_hook_command(root), "timeout": 20}]}
            events[event] = [*events.get(event, []), ({"matcher": tools} if tools else {}) | group]
        return settings | {"hooks": events}

    _edit_claude(root, add_our_hooks)


def _uninstall_claude(root: Path) -> None:
    _edit_claude(root, _remove_our_hooks)
    with suppress(OSError):
        _locate_claude_file(root).parent.rmdir()


def _is_in_claude(root: Path) -> bool:
    path = _locate_claude_file(root)
    return path.is_file() and bool(re.search(_OUR_COMMAND, Source(read_bytes(path)).text))


def _sends_every_tool(root: Path) -> bool:
    groups = _read_claude_settings(root)[1].get("hooks", {}).get("PreToolUse", [])
    return any(group.get("matcher") == _TOOLS and re.search(_OUR_COMMAND, str(group)) for group in groups)


def find_lost_by_uninstall(root: Path) -> list[str]:
    """The files that were added to OpenClaw's copy or edited in it, unless it stays for another agent."""
    return [] if _is_serving_others(root) else PLUGIN.find_foreign_files()


def find_lost_by_install() -> list[str]:
    """Our own files that were edited in OpenClaw's copy. Additions are not lost."""
    if not PLUGIN.find_foreign_files():
        return []
    ours = {**read_contents(PLUGIN.source), **read_contents(PLUGIN.built)}
    return list(find_edits(read_contents(PLUGIN.installed), ours))


def list_plugin_additions() -> list[str]:
    ours = {*read_contents(PLUGIN.source), *read_contents(PLUGIN.built)}
    return [name for name in PLUGIN.find_foreign_files() if name not in ours]


def _install_openclaw(root: Path) -> None:
    from learnings.extras.guard.bundle import build_plugin

    has_additions = bool(list_plugin_additions())
    build_plugin(PLUGIN.built, PLUGIN.installed)
    if has_additions:
        _install_with_additions(root)
    else:
        PLUGIN.install(root, READS_CONVERSATIONS)


def _install_with_additions(root: Path) -> None:
    """The last build stays as we made it, since it is what tells our code from the rest."""
    files = carry_additions(read_contents(PLUGIN.installed), read_contents(PLUGIN.built))
    with TemporaryDirectory(prefix="learnings-") as scratch:
        folder = Path(scratch, PLUGIN.name)
        write_files([Rewrite(folder / name, None, data) for name, data in files.items()])
        try:
            PLUGIN.install(root, READS_CONVERSATIONS, folder)
        except LearningsError as error:
            remedy = "If an addition is at fault, revert its proposal or mend it in"
            raise LearningsError(error.code, f"{error.message.rstrip('.')}. {remedy} {PLUGIN.installed}") from error


def _is_serving_others(root: Path) -> bool:
    """Whether another agent's workspace still uses the plugin."""
    others = map(policy.locate_policy, list_other_workspaces(root))
    return any(path.exists() and "openclaw" in policy.read_policy(path).hosts for path in others)


def _uninstall_openclaw(root: Path) -> None:
    if not _is_serving_others(root):
        PLUGIN.uninstall()


HOSTS = {
    "openclaw": Host(
        lambda _: openclaw_config.find_config_path(),
        require_agent,
        _install_openclaw,
        _uninstall_openclaw,
        lambda _: PLUGIN.is_enabled(),
        lambda _: (PLUGIN.installed / "enforcing.js").exists(),
    ),
    "claude-code": Host(
        _locate_claude_file, _read_claude_settings, _install_claude, _uninstall_claude, _is_in_claude, _sends_every_tool
    ),
}
