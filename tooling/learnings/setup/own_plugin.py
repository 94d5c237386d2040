"""Put a plugin that we ship into OpenClaw, and take it out again. One copy serves all the agents of a gateway."""

import json
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from learnings.base.state import find_state_root
from learnings.gate.writer import make_folder
from learnings.hosts import openclaw_plugins


class OwnPlugin(NamedTuple):
    name: str
    source: Path  # its code, in our package
    data_file: str  # what each build adds to that

    @property
    def built(self) -> Path:
        """Our last build, which OpenClaw copies."""
        return find_state_root() / self.name

    @property
    def installed(self) -> Path:
        return openclaw_plugins.locate_plugin(self.name)

    def is_enabled(self) -> bool:
        return openclaw_plugins.is_plugin_enabled(self.name)

    def build(self, folder: Path, data: dict[str, Any]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.source, folder, copy_function=shutil.copyfile)
        (folder / self.data_file).write_text(json.dumps(data, indent=1), encoding="utf-8")

    def install(self, root: Path, settings: dict[str, Any], folder: Path | None = None) -> bool:
        """Install the last build or `folder`, with these settings. Returns whether a running gateway took it."""
        return openclaw_plugins.enable_plugin(self.name, folder or self.built, root, settings)

    def uninstall(self) -> None:
        openclaw_plugins.remove_plugin(self.name)
        shutil.rmtree(self.built, ignore_errors=True)

    def find_foreign_files(self) -> list[str]:
        """What was added to OpenClaw's copy, or edited in it. Without the last build, an edit looks like old code."""
        installed, built = self.installed, self.built

        def is_ours(name: Path) -> bool:
            if (built / name).is_file():
                return (built / name).read_bytes() == (installed / name).read_bytes()
            return (self.source / name).is_file() or name == Path(self.data_file)

        names = (path.relative_to(installed) for path in sorted(installed.rglob("*")) if path.is_file())
        return [name.as_posix() for name in names if name.parts[0] != "node_modules" and not is_ours(name)]

    def back_up(self, root: Path) -> Path:
        """Back up OpenClaw's copy in the workspace, and return where."""
        from learnings.promote.drafts import KEPT_FOLDER, refuse_links  # not on every `guard hook`

        refuse_links(root, KEPT_FOLDER)
        make_folder(root / KEPT_FOLDER)
        copy = Path(mkdtemp(prefix=f"{self.name}-edited-", dir=root / KEPT_FOLDER))
        return shutil.copytree(self.installed, copy, symlinks=True, dirs_exist_ok=True)
