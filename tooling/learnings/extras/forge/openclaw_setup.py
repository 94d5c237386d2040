"""Have OpenClaw take a skill, hook or plugin, and ask it whether it did."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.extras.forge.kinds import CONVERSATION_EVENTS, PACKAGE, locate_installed, parse_json_file
from learnings.extras.forge.scan import is_script
from learnings.extras.forge.trial import Trial, stage_files
from learnings.extras.forge.validation import as_strings
from learnings.hosts.openclaw import OpenClaw
from learnings.hosts.openclaw_cli import ask_openclaw, get_objects, locate_openclaw, run_openclaw
from learnings.hosts.openclaw_config import (
    find_workspace_agent,
    get_section,
    get_setting,
    read_config,
    read_variables,
)
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files

ACCESS = "hooks.allowConversationAccess"
SWITCHES = {"enabled", ACCESS}
RESTART = "A restart is due: run `openclaw gateway restart`."
Switches = Mapping[str, bool | None]  # by key in its entry of OpenClaw's configuration; None for unset
_ENTRIES = {"hook": ("hooks", "internal", "entries"), "plugin": ("plugins", "entries")}
_SECONDS = 300


def read_config_entry(kind: str, name: str) -> dict[str, object]:
    """The hook's or plugin's entry in OpenClaw's configuration. A skill has none."""
    return get_section(read_config(), *_ENTRIES[kind], name) if kind in _ENTRIES else {}


def choose_switches(kind: str, files: Files) -> Switches:
    """The keys of OpenClaw's configuration that must be set for it to run."""
    if kind == "plugin":
        code = "\n".join(text for path, text in files.items() if is_script(path))
        listens = re.search(rf"['\"`](?:{'|'.join(CONVERSATION_EVENTS)})['\"`]", code)
        return {"enabled": True, ACCESS: True} if listens else {"enabled": True}
    return {"enabled": True} if kind == "hook" else {}


def read_switches(kind: str, name: str, keys: Switches) -> Switches:
    return {key: get_setting(read_config_entry(kind, name), *key.split(".")) for key in keys}


def set_switches(kind: str, name: str, switches: Switches) -> bool:
    """Whether any changed."""
    present = read_switches(kind, name, switches)
    changed = {key: value for key, value in switches.items() if value != present[key]}
    for key, value in changed.items():
        path = ".".join([*_ENTRIES[kind], name])
        if value is not None:
            run_openclaw("config", "set", f"{path}.{key}", json.dumps(value), "--strict-json")
        else:
            run_openclaw("config", "unset", path if list(read_config_entry(kind, name)) == [key] else f"{path}.{key}")
    return bool(changed)


def is_reload_automatic() -> bool:
    return bool(get_setting(read_config(), "gateway", "reload", "mode") != "off")


def require_installable(kind: str, name: str, workspace: Workspace) -> None:
    """Refuse an install that would take the place of one of OpenClaw's own, or that its hook settings forbid."""
    if kind == "hook":
        _require_hooks_by_name()
    if kind == "skill" or os.path.exists(locate_installed(kind, workspace, name)):
        return
    flags = _make_agent_flags(workspace) if kind == "hook" else []
    answer = ask_openclaw(f"{kind}s", "list", *flags)
    name_key = "id" if kind == "plugin" else "name"
    if any(item.get(name_key) == name for item in get_objects(answer, f"{kind}s")):
        raise LearningsError("exists", f"OpenClaw has a {kind} named {name} already; draft it under another name")


def _require_hooks_by_name() -> None:
    """Installing a hook switches hooks on, and makes OpenClaw load only those that are named."""
    hooks = get_section(read_config(), "hooks", "internal")
    if hooks.get("enabled") is False:
        remedy = "run `openclaw config unset hooks.internal.enabled` first"
        raise LearningsError("refused", f"OpenClaw's configuration switches all hooks off; {remedy}")
    if hooks.get("enabled") and not (hooks.get("entries") or has_extra_hook_folders()):
        problem = "OpenClaw's configuration loads every hook, and installing one would switch the others off"
        remedy = "first run `openclaw hooks enable NAME` for each that you want from `openclaw hooks list`"
        raise LearningsError("refused", f"{problem}; {remedy}")


def has_extra_hook_folders() -> bool:
    return bool(get_setting(read_config(), "hooks", "internal", "load", "extraDirs"))


def has_openclaw_agent(workspace: Workspace) -> bool:
    """Whether an OpenClaw agent works in this workspace. OpenClaw installs skills nowhere else."""
    return bool(locate_openclaw() and _make_agent_flags(workspace))


def install_folder(kind: str, name: str, files: Files, workspace: Workspace, source: Path) -> None:
    """A skill or a hook, with the modes that it has in `source`."""
    target = locate_installed(kind, workspace, name)
    with stage_files(name, files) as folder:
        for path in files:
            _copy_mode(source / path, folder / path)
        if kind == "hook":  # --force also is the consent to a local source
            run_openclaw("plugins", "install", str(folder), "--force", seconds=_SECONDS)
        else:
            flags = ["--as", name, *_make_agent_flags(workspace)]
            if os.path.exists(target):
                flags.append("--force")
            run_openclaw("skills", "install", str(folder), *flags, seconds=_SECONDS)
    _copy_mode(source, target)  # OpenClaw leaves it closed to other accounts, a sandbox's among them


def _copy_mode(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.chmod(source.stat().st_mode & 0o755 | 0o600)


def install_plugin(name: str, files: Files, workspace: Workspace) -> bool:
    """Whether a running gateway took it."""
    with stage_files(name, files) as folder:
        said = OpenClaw(workspace.root).install_plugin(folder)
    return "next Gateway start" not in said


def uninstall_plugin(name: str, before: Switches) -> None:
    """OpenClaw deletes the plugin's entry, so what the maintainer had set in it is put back."""
    entry = {key: value for key, value in read_config_entry("plugin", name).items() if key != "enabled"}
    if ACCESS in before and not before[ACCESS]:
        entry["hooks"] = {key: value for key, value in get_section(entry, "hooks").items() if f"hooks.{key}" != ACCESS}
    entry = {key: value for key, value in entry.items() if value}
    run_openclaw("plugins", "uninstall", name, "--force", seconds=_SECONDS)
    if entry or read_config_entry("plugin", name):
        restored = entry | {"enabled": None} if entry else None  # in a patch, None removes the key
        patch = {"plugins": {"entries": {name: restored}}}
        with stage_files(name, {"patch.json": json.dumps(patch)}) as folder:  # not as an argument: it may hold a secret
            run_openclaw("config", "patch", "--file", str(folder / "patch.json"))


def find_unmet_requirements(files: Files) -> Iterator[str]:
    """What a plugin requires and lacks. OpenClaw itself checks this only for skills and hooks."""
    requires = get_section(parse_json_file(files, PACKAGE), "requires")
    config = read_config()
    variables = read_variables(config)
    for program in as_strings(requires.get("bins")):
        if not shutil.which(program):
            yield f"the program {program}"
    for variable in as_strings(requires.get("env")):
        if not variables.get(variable):
            yield f"the variable {variable}"
    for key in as_strings(requires.get("config")):
        if not get_setting(config, *key.split(".")):
            yield f"the setting {key}"


def verify_loaded(kind: str, name: str, workspace: Workspace, trial: Trial | None) -> str:
    """Say what OpenClaw has loaded, or raise."""
    if trial and kind == "plugin":
        return _verify_plugin(name, trial)
    if kind == "skill" and not has_openclaw_agent(workspace):
        return "No OpenClaw works in this workspace, so it is a plain copy, and none was asked whether it loads."
    info = ask_openclaw(f"{kind}s", "info", name, *_make_agent_flags(workspace))
    if os.path.realpath(str(info.get("baseDir"))) != os.path.realpath(locate_installed(kind, workspace, name)):
        raise _make_load_error(f"it uses the {kind} in {info.get('baseDir')} instead")
    if info.get("eligible"):
        return f"OpenClaw lists the {kind} as ready."
    missing = [f"{each} ({key})" for key, names in get_section(info, "missing").items() for each in as_strings(names)]
    if missing and not info.get("disabled"):
        return f"OpenClaw has the {kind}, and holds it back until there is {', '.join(missing)}."
    raise _make_load_error(str(info.get("blockedReason") or "its configuration switches it off"))


def _verify_plugin(name: str, trial: Trial) -> str:
    answer = ask_openclaw("plugins", "inspect", name, "--runtime")
    plugin = get_section(answer, "plugin")
    loaded = [
        *as_strings(plugin.get("toolNames")),
        *(str(each.get("name")) for each in get_objects(answer, "typedHooks")),
    ]
    absent = [each for each in (*trial.tools, *trial.events) if each not in loaded]
    said = [plugin.get("error"), *(each.get("message") for each in get_objects(answer, "diagnostics"))]
    is_faulty = any(each.get("level") == "error" for each in get_objects(answer, "diagnostics"))
    if plugin.get("status") != "loaded" or absent or is_faulty:
        cause = f"its status is {plugin.get('status')}"
        if absent:
            cause += f", without {', '.join(absent)}"
        messages = dict.fromkeys(filter(None, said))
        raise _make_load_error("; ".join(map(str, messages)) or cause)
    if not loaded:
        return "OpenClaw loads the plugin."
    return f"OpenClaw loads the plugin with {', '.join(dict.fromkeys(loaded))}."


def _make_load_error(cause: str) -> LearningsError:
    return LearningsError("not-loaded", f"OpenClaw does not load it: {cause}")


def _make_agent_flags(workspace: Workspace) -> list[str]:
    agent = find_workspace_agent(read_config(), workspace.root)
    return ["--agent", agent] if agent else []
