"""Have OpenClaw take a skill, hook or plugin, and ask it whether it did."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.forge.kinds import CONVERSATION_EVENTS, PACKAGE, installed_folder, json_file
from learnings.forge.scan import is_script
from learnings.forge.trial import Trial, staged
from learnings.forge.validity import names_in
from learnings.hosts.calling import ask_openclaw, listed, openclaw_command, run_openclaw
from learnings.hosts.openclaw import agent_of, read_config, section, setting, state_folder
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files

ACCESS = "hooks.allowConversationAccess"
SWITCHES = {"enabled", ACCESS}
RESTART = "A restart is due: run `openclaw gateway restart`."
Switches = Mapping[str, bool | None]  # by key in its entry of OpenClaw's configuration; None for unset
_ENTRIES = {"hook": ("hooks", "internal", "entries"), "plugin": ("plugins", "entries")}
_SECONDS = 300


def entry_of(kind: str, name: str) -> dict[str, object]:
    return section(read_config(), *_ENTRIES[kind], name) if kind in _ENTRIES else {}


def wanted_switches(kind: str, files: Files) -> Switches:
    if kind == "plugin":
        code = "\n".join(text for path, text in files.items() if is_script(path))
        listens = re.search(rf"['\"`](?:{'|'.join(CONVERSATION_EVENTS)})['\"`]", code)
        return {"enabled": True} | ({ACCESS: True} if listens else {})
    return {"enabled": True} if kind == "hook" else {}


def present_switches(kind: str, name: str, keys: Switches) -> Switches:
    return {key: setting(entry_of(kind, name), *key.split(".")) for key in keys}


def set_switches(kind: str, name: str, switches: Switches) -> bool:
    """Whether any changed."""
    present = present_switches(kind, name, switches)
    changed = {key: value for key, value in switches.items() if value != present[key]}
    for key, value in changed.items():
        path = ".".join([*_ENTRIES[kind], name])
        if value is not None:
            run_openclaw("config", "set", f"{path}.{key}", json.dumps(value), "--strict-json")
        else:
            run_openclaw("config", "unset", path if list(entry_of(kind, name)) == [key] else f"{path}.{key}")
    return bool(changed)


def reloads_itself() -> bool:
    return bool(setting(read_config(), "gateway", "reload", "mode") != "off")


def require_possible(kind: str, name: str, workspace: Workspace) -> None:
    """A plugin or hook with the name of one of OpenClaw's own would take its place."""
    if kind == "hook":
        _require_hooks_by_name()
    if kind == "skill" or os.path.exists(installed_folder(kind, workspace, name)):
        return
    answer = ask_openclaw(f"{kind}s", "list", *_agent(workspace) * (kind == "hook"))
    if any(each.get("id" if kind == "plugin" else "name") == name for each in listed(answer, f"{kind}s")):
        raise LearningsError("exists", f"OpenClaw has a {kind} named {name} already; draft it under another name")


def _require_hooks_by_name() -> None:
    """Installing a hook switches hooks on, and makes OpenClaw load only those that are named."""
    hooks = section(read_config(), "hooks", "internal")
    if hooks.get("enabled") is False:
        remedy = "run `openclaw config unset hooks.internal.enabled` first"
        raise LearningsError("refused", f"OpenClaw's configuration switches all hooks off; {remedy}")
    if hooks.get("enabled") and not (hooks.get("entries") or loads_unnamed_hooks()):
        problem = "OpenClaw's configuration loads every hook, and installing one would switch the others off"
        remedy = "first run `openclaw hooks enable NAME` for each that you want from `openclaw hooks list`"
        raise LearningsError("refused", f"{problem}; {remedy}")


def loads_unnamed_hooks() -> bool:
    return bool(setting(read_config(), "hooks", "internal", "load", "extraDirs"))


def serves(workspace: Workspace) -> bool:
    """OpenClaw installs skills only into its agents' workspaces."""
    return bool(openclaw_command() and _agent(workspace))


def install_folder(kind: str, name: str, files: Files, workspace: Workspace, source: Path) -> None:
    """A skill or a hook, with the modes that it has in `source`."""
    target = installed_folder(kind, workspace, name)
    with staged(name, files) as folder:
        for path in files:
            _copy_mode(source / path, folder / path)
        if kind == "hook":  # --force also is the consent to a local source
            run_openclaw("plugins", "install", str(folder), "--force", seconds=_SECONDS)
        else:
            flags = ["--as", name, *_agent(workspace), *["--force"] * os.path.exists(target)]
            run_openclaw("skills", "install", str(folder), *flags, seconds=_SECONDS)
    _copy_mode(source, target)  # OpenClaw leaves it closed to other accounts, a sandbox's among them


def _copy_mode(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.chmod(source.stat().st_mode & 0o755 | 0o600)


def install_plugin(name: str, files: Files) -> bool:
    """Whether a running gateway took it."""
    with staged(name, files) as folder:
        said = run_openclaw("plugins", "install", str(folder), "--force", "--accept-capabilities", seconds=_SECONDS)
    return "next Gateway start" not in said


def uninstall_plugin(name: str, before: Switches) -> None:
    """OpenClaw deletes the plugin's entry, so what the maintainer had set in it is put back."""
    entry = {key: value for key, value in entry_of("plugin", name).items() if key != "enabled"}
    if ACCESS in before and not before[ACCESS]:
        entry["hooks"] = {key: value for key, value in section(entry, "hooks").items() if f"hooks.{key}" != ACCESS}
    entry = {key: value for key, value in entry.items() if value}
    run_openclaw("plugins", "uninstall", name, "--force", seconds=_SECONDS)
    if entry or entry_of("plugin", name):
        patch = {"plugins": {"entries": {name: entry | {"enabled": None} if entry else None}}}
        with staged(name, {"patch.json": json.dumps(patch)}) as folder:  # not as an argument: it may hold a secret
            run_openclaw("config", "patch", "--file", str(folder / "patch.json"))


def unmet_requirements(files: Files) -> Iterator[str]:
    """A plugin's. OpenClaw itself gates only skills and hooks."""
    requires, config = section(json_file(files, PACKAGE), "requires"), read_config()
    dotenv = Source(read_bytes(path)).text if os.path.isfile(path := state_folder() / ".env") else ""
    variables = {**section(config, "env"), **section(config, "env", "vars"), **os.environ}
    variables |= dict.fromkeys(re.findall(r"(?m)^\s*(?:export\s+)?(\w+)[ \t]*=[ \t]*\S", dotenv), True)
    yield from (f"the program {each}" for each in names_in(requires.get("bins")) if not shutil.which(each))
    yield from (f"the variable {each}" for each in names_in(requires.get("env")) if not variables.get(each))
    yield from (f"the setting {e}" for e in names_in(requires.get("config")) if not setting(config, *e.split(".")))


def verify(kind: str, name: str, workspace: Workspace, trial: Trial | None) -> str:
    """Say what OpenClaw has loaded, or raise."""
    if trial and kind == "plugin":
        return _verified_plugin(name, trial)
    if kind == "skill" and not serves(workspace):
        return "No OpenClaw works in this workspace, so it is a plain copy, and none was asked whether it loads."
    info = ask_openclaw(f"{kind}s", "info", name, *_agent(workspace))
    if os.path.realpath(str(info.get("baseDir"))) != os.path.realpath(installed_folder(kind, workspace, name)):
        raise _not_loaded(f"it uses the {kind} in {info.get('baseDir')} instead")
    if info.get("eligible"):
        return f"OpenClaw lists the {kind} as ready."
    missing = [f"{each} ({key})" for key, names in section(info, "missing").items() for each in names_in(names)]
    if missing and not info.get("disabled"):
        return f"OpenClaw has the {kind}, and holds it back until there is {', '.join(missing)}."
    raise _not_loaded(str(info.get("blockedReason") or "its configuration switches it off"))


def _verified_plugin(name: str, trial: Trial) -> str:
    answer = ask_openclaw("plugins", "inspect", name, "--runtime")
    plugin = section(answer, "plugin")
    loaded = [*names_in(plugin.get("toolNames")), *(str(each.get("name")) for each in listed(answer, "typedHooks"))]
    absent = [each for each in (*trial.tools, *trial.events) if each not in loaded]
    said = [plugin.get("error"), *(each.get("message") for each in listed(answer, "diagnostics"))]
    is_faulty = any(each.get("level") == "error" for each in listed(answer, "diagnostics"))
    if plugin.get("status") != "loaded" or absent or is_faulty:
        cause = f"its status is {plugin.get('status')}" + f", without {', '.join(absent)}" * bool(absent)
        raise _not_loaded("; ".join(map(str, dict.fromkeys(filter(None, said)))) or cause)
    return f"OpenClaw loads the plugin{' with ' * bool(loaded)}{', '.join(dict.fromkeys(loaded))}."


def _not_loaded(cause: str) -> LearningsError:
    return LearningsError("not-loaded", f"OpenClaw does not load it: {cause}")


def _agent(workspace: Workspace) -> list[str]:
    return ["--agent", agent] if (agent := agent_of(read_config(), workspace.root)) else []
