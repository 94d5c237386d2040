"""Hand a draft's files to OpenClaw."""

import re
from contextlib import suppress
from pathlib import Path

from learnings.extras.forge.scan import is_script
from learnings.extras.forge.trial import Trial, stage_files
from learnings.hosts import openclaw_extensions, openclaw_plugins
from learnings.hosts.openclaw_formats import CONVERSATION_EVENTS
from learnings.hosts.openclaw_switches import ACCESS, Switches
from learnings.promote.drafts import Files


def choose_switches(kind: str, files: Files) -> Switches:
    """The keys of OpenClaw's configuration that must be set for it to run."""
    if kind == "plugin":
        code = "\n".join(text for path, text in files.items() if is_script(path))
        listens = re.search(rf"['\"`](?:{'|'.join(CONVERSATION_EVENTS)})['\"`]", code)
        return {"enabled": True, ACCESS: True} if listens else {"enabled": True}
    return {"enabled": True} if kind == "hook" else {}


def install_folder(kind: str, name: str, files: Files, root: Path, source: Path) -> None:
    """A skill or a hook, with the modes that it has in `source`."""
    with stage_files(name, files) as folder:
        for path in files:
            _copy_mode(source / path, folder / path)
        openclaw_extensions.install_skill_or_hook(kind, name, root, folder)
    # OpenClaw leaves it closed to other accounts, a sandbox's among them.
    _copy_mode(source, openclaw_extensions.locate_extension(kind, name, root))


def _copy_mode(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.chmod(source.stat().st_mode & 0o755 | 0o600)


def install_plugin(name: str, files: Files, root: Path) -> bool:
    """Whether a running gateway took it."""
    with stage_files(name, files) as folder:
        return openclaw_plugins.install_plugin(folder, root)


def verify_loaded(kind: str, name: str, root: Path, trial: Trial | None) -> str:
    """Say what OpenClaw has loaded, or raise."""
    if trial and kind == "plugin":
        return openclaw_extensions.verify_plugin(name, [*trial.tools, *trial.events])
    return openclaw_extensions.verify_skill_or_hook(kind, name, root)
