"""Have OpenClaw take a skill, hook or plugin, and ask it whether it did."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.nested import as_strings, get_section, get_setting
from learnings.hosts.openclaw_cli import ask_openclaw, get_objects, locate_openclaw, run_openclaw
from learnings.hosts.openclaw_config import find_openclaw_folder, find_workspace_agent, read_config, read_variables
from learnings.hosts.openclaw_plugins import locate_plugin
from learnings.hosts.openclaw_switches import ACCESS, Switches, read_config_entry, require_hooks_by_name
from learnings.hosts.skills import SKILLS_FOLDER

_SECONDS = 300


def locate_extension(kind: str, name: str, root: Path) -> Path:
    if kind == "skill":
        return root / SKILLS_FOLDER / name
    return find_openclaw_folder() / "hooks" / name if kind == "hook" else locate_plugin(name)


def require_installable(kind: str, name: str, root: Path) -> None:
    """Refuse an install that would take the place of one of OpenClaw's own, or that its hook settings forbid."""
    if kind == "hook":
        require_hooks_by_name()
    if kind == "skill" or os.path.exists(locate_extension(kind, name, root)):
        return
    flags = _make_agent_flags(root) if kind == "hook" else []
    answer = ask_openclaw(f"{kind}s", "list", *flags)
    name_key = "id" if kind == "plugin" else "name"
    if any(item.get(name_key) == name for item in get_objects(answer, f"{kind}s")):
        raise LearningsError("exists", f"OpenClaw has a {kind} named {name} already; draft it under another name")


def has_openclaw_agent(root: Path) -> bool:
    """Whether an OpenClaw agent works in this workspace. OpenClaw installs skills nowhere else."""
    return bool(locate_openclaw() and _make_agent_flags(root))


def install_skill_or_hook(kind: str, name: str, root: Path, folder: Path) -> None:
    if kind == "hook":  # --force also is the consent to a local source
        run_openclaw("plugins", "install", str(folder), "--force", seconds=_SECONDS)
        return
    flags = ["--as", name, *_make_agent_flags(root)]
    if os.path.exists(locate_extension(kind, name, root)):
        flags.append("--force")
    run_openclaw("skills", "install", str(folder), *flags, seconds=_SECONDS)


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
        with TemporaryDirectory(prefix="learnings-") as folder:
            file = Path(folder, "patch.json")  # not an argument, since it may hold a secret
            file.write_text(json.dumps(patch), encoding="utf-8")
            run_openclaw("config", "patch", "--file", str(file))


def find_unmet_requirements(requires: dict[str, Any]) -> Iterator[str]:
    """What a plugin requires and lacks. OpenClaw itself checks this only for skills and hooks."""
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


def verify_skill_or_hook(kind: str, name: str, root: Path) -> str:
    """Say what OpenClaw has loaded, or raise."""
    if kind == "skill" and not has_openclaw_agent(root):
        return "No OpenClaw works in this workspace, so it is a plain copy, and none was asked whether it loads."
    info = ask_openclaw(f"{kind}s", "info", name, *_make_agent_flags(root))
    if os.path.realpath(str(info.get("baseDir"))) != os.path.realpath(locate_extension(kind, name, root)):
        raise _make_load_error(f"it uses the {kind} in {info.get('baseDir')} instead")
    if info.get("eligible"):
        return f"OpenClaw lists the {kind} as ready."
    missing = [f"{each} ({key})" for key, names in get_section(info, "missing").items() for each in as_strings(names)]
    if missing and not info.get("disabled"):
        return f"OpenClaw has the {kind}, and holds it back until there is {', '.join(missing)}."
    raise _make_load_error(str(info.get("blockedReason") or "its configuration switches it off"))


def verify_plugin(name: str, wanted: Sequence[str]) -> str:
    """Say what OpenClaw has loaded, or raise. `wanted` names its tools and events."""
    answer = ask_openclaw("plugins", "inspect", name, "--runtime")
    plugin = get_section(answer, "plugin")
    loaded = [
        *as_strings(plugin.get("toolNames")),
        *(str(each.get("name")) for each in get_objects(answer, "typedHooks")),
    ]
    absent = [each for each in wanted if each not in loaded]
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


def _make_agent_flags(root: Path) -> list[str]:
    agent = find_workspace_agent(read_config(), root)
    return ["--agent", agent] if agent else []
