"""Where this user's index and history of a workspace live."""

import os
from pathlib import Path

from learnings.base.files import hash_content


def find_state_root() -> Path:
    if configured := os.environ.get("LEARNINGS_STATE_DIR"):
        return Path(configured).expanduser().absolute()
    from platformdirs import user_state_path

    return user_state_path("learnings", appauthor=False)


def locate_state_folder(workspace: Path) -> Path:
    return find_state_root() / hash_content(os.fsencode(os.path.realpath(workspace)))


def make_state_folder(workspace: Path) -> Path | None:
    """The workspace's state folder, made if need be. None if it is unwritable: commands work without it."""
    folder = locate_state_folder(workspace)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
