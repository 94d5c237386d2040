"""Put the guards into a host, and take them out again."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.lock import locked
from learnings.base.settings import Settings
from learnings.base.source import Source
from learnings.base.state import state_root
from learnings.base.writer import Rewrite, make_folder, write_files
from learnings.guard import policy
from learnings.hosts import openclaw
from learnings.hosts.calling import ask_openclaw, listed, run_openclaw

PLUGIN = "learnings-guard"
_ENTRY = f"plugins.entries.{PLUGIN}"
_TOOLS = "Bash|Write|Edit|MultiEdit|NotebookEdit"
_EVENTS = {"PreToolUse": _TOOLS, "PostToolUse": _TOOLS}
_EVENTS |= dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreCompact", "SubagentStop", "Stop"), "")
_OUR_COMMAND = r"learnings\S{0,2} guard hook\b"


class Host(NamedTuple):
    place: Callable[[Path], Path]  # the file that changes
    check: Callable[[Path], object]  # raises if an install cannot work
    install: Callable[[Path], None]
    uninstall: Callable[[Path], None]
    is_present: Callable[[Path], bool]


def install(host: str, root: Path, settings: Settings) -> None:
    HOSTS[host].install(root)
    place = {host: str(HOSTS[host].place(root))}
    policy.change_policy(root, lambda old: old.with_settings(settings)._replace(hosts=old.hosts | place))


def uninstall(hosts: list[str], root: Path) -> None:
    for host in hosts:
        HOSTS[host].uninstall(root)
    if policy.policy_path(root).exists():
        left = {host: place for host, place in policy.load_policy(root).hosts.items() if host not in hosts}
        policy.change_policy(root, lambda old: old._replace(hosts=left))


def is_installed(host: str, root: Path) -> bool:
    """The plugin serves every agent, and guards only the workspaces that ask for it."""
    return (host != "openclaw" or host in policy.load_policy(root).hosts) and HOSTS[host].is_present(root)


def has_traces(host: str, root: Path) -> bool:
    """Also of an install that failed half-way, or was partly undone by hand."""
    is_left_over = host == "openclaw" and _plugin_copy().exists() and not _serves_others(root)
    return host in policy.load_policy(root).hosts or is_left_over or is_installed(host, root)


def _claude_file(root: Path) -> Path:
    return root / ".claude/settings.local.json"  # not the shared file: the command names this machine's paths


def _claude_settings(root: Path) -> tuple[bytes | None, dict[str, Any]]:
    path = _claude_file(root)
    try:
        data = read_bytes(path) if os.path.lexists(path) else None
        settings = json.loads(Source(data or b"").text.strip() or "{}")
        _without_ours(settings)
    except (ValueError, TypeError, AttributeError, LearningsError) as error:
        cause = "it is not in Claude Code's format" if isinstance(error, TypeError | AttributeError) else error
        raise BadInput("bad-config", f"cannot edit {path} ({cause}); mend it, and run this again") from error
    return data, settings


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    """Whatever held only our hooks goes with them."""
    events = {}
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list):
            raise TypeError(event)
        kept = []
        for group in groups:
            others = [hook for hook in group.get("hooks", []) if not re.search(_OUR_COMMAND, hook.get("command", ""))]
            if others or not group.get("hooks"):
                kept.append(group | {"hooks": others} if others else group)
        if kept or not groups:
            events[event] = kept
    if events or not settings.get("hooks"):
        return settings | ({"hooks": events} if events else {})
    return {key: value for key, value in settings.items() if key != "hooks"}


def _edit_claude(root: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    with locked([root]):
        old, settings = _claude_settings(root)
        if (changed := change(settings)) == settings:
            return
        indent = re.search(rb"\n([ \t]+)", old or b"")
        text = json.dumps(changed, ensure_ascii=False, indent=indent[1].decode() if indent else 2)
        text += "\n" if not old or old.endswith(b"\n") else ""
        new = text.replace("\n", "\r\n" if b"\r\n" in (old or b"") else "\n").encode("utf-8", "backslashreplace")
        write_files([Rewrite(_claude_file(root), old, new if changed or _claude_file(root).is_symlink() else None)])


def _install_claude(root: Path) -> None:
    words = [Path(sys.executable).as_posix(), "-P", "-m", "learnings", "guard", "hook", "-w", root.as_posix()]
    # Exit code 2 would block the call, and a Python that cannot start may give it.
    command = f"LEARNINGS_STATE_DIR={shlex.quote(state_root().as_posix())} {shlex.join(words)} || exit 1"

    def with_ours(settings: dict[str, Any]) -> dict[str, Any]:
        settings = _without_ours(settings)
        events = dict(settings.get("hooks", {}))
        for event, tools in _EVENTS.items():
            group = {"hooks": [{"type": "command", "command": command, "timeout": 20}]}
            events[event] = [*events.get(event, []), ({"matcher": tools} if tools else {}) | group]
        return settings | {"hooks": events}

    _edit_claude(root, with_ours)


def _uninstall_claude(root: Path) -> None:
    _edit_claude(root, _without_ours)
    with suppress(OSError):
        _claude_file(root).parent.rmdir()


def _is_in_claude(root: Path) -> bool:
    path = _claude_file(root)
    return path.is_file() and bool(re.search(_OUR_COMMAND, Source(read_bytes(path)).text))


def _plugin_copy() -> Path:
    return openclaw.state_folder() / "extensions" / PLUGIN


def additions(root: Path, is_uninstalling: bool) -> list[str]:
    """The files of OpenClaw's copy, as from the forge, that installing or uninstalling would lose."""
    from learnings.guard.bundle import foreign_files

    return [] if is_uninstalling and _serves_others(root) else foreign_files(_plugin_copy(), state_root() / PLUGIN)


def keep_plugin(root: Path) -> Path:
    from learnings.promote.drafts import KEPT_FOLDER, refuse_links  # not on every `guard hook`

    refuse_links(root, KEPT_FOLDER)
    make_folder(root / KEPT_FOLDER)
    copy = Path(mkdtemp(prefix=f"{PLUGIN}-edited-", dir=root / KEPT_FOLDER))
    return shutil.copytree(_plugin_copy(), copy, symlinks=True, dirs_exist_ok=True)


def _require_agent(root: Path) -> None:
    if not openclaw.agent_of(openclaw.read_config(), root):
        message = f"no agent in {openclaw.config_path()} works in {root}; name an agent's workspace with -w"
        raise BadInput("no-agent", message)


def _install_openclaw(root: Path) -> None:
    from learnings.guard.bundle import build_plugin

    build_plugin(source := state_root() / PLUGIN, _plugin_copy())
    run_openclaw("plugins", "install", str(source), "--force", "--accept-capabilities", seconds=300)
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}  # to see prompts and replies
    if openclaw.merged(present := _plugin_entry(), entry) != present:
        run_openclaw("config", "set", _ENTRY, json.dumps(openclaw.merged(present, entry)), "--strict-json")
    answer = ask_openclaw("plugins", "inspect", PLUGIN, "--runtime")
    if not any(hook.get("name") == "before_tool_call" for hook in listed(answer, "typedHooks")):
        remedy = f"see `openclaw plugins inspect {PLUGIN} --runtime`, and plugins.allow in its configuration"
        raise LearningsError("openclaw-failed", f"OpenClaw took the plugin but does not load it; {remedy}")


def _serves_others(root: Path) -> bool:
    others = {policy.policy_path(each) for each in openclaw.agent_workspaces(openclaw.read_config()).values()}
    others.discard(policy.policy_path(root))
    return any(path.exists() and "openclaw" in policy.read_policy(path).hosts for path in others)


def _uninstall_openclaw(root: Path) -> None:
    if _serves_others(root):
        return
    if _plugin_copy().exists():
        run_openclaw("plugins", "uninstall", PLUGIN, "--force", seconds=300)
    if _plugin_entry():
        run_openclaw("config", "unset", _ENTRY)
    shutil.rmtree(state_root() / PLUGIN, ignore_errors=True)


def _plugin_entry() -> dict[str, Any]:
    return openclaw.section(openclaw.read_config(), "plugins", "entries", PLUGIN)


def _is_in_openclaw(root: Path) -> bool:
    return _plugin_copy().exists() and bool(_plugin_entry().get("enabled"))


HOSTS = {
    "openclaw": Host(
        lambda _: openclaw.config_path(), _require_agent, _install_openclaw, _uninstall_openclaw, _is_in_openclaw
    ),
    "claude-code": Host(_claude_file, _claude_settings, _install_claude, _uninstall_claude, _is_in_claude),
}
