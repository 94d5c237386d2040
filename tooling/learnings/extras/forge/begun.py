"""A note of an install that `apply` has begun and not yet recorded, so that one that was cut off can be undone.

It lies in the state folder. A proposal and the files beside it are anyone's to write, and so cannot justify a change.
"""

import json
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.state import locate_state_folder, make_state_folder
from learnings.extras.prd.store import write_file
from learnings.logs.workspace import Workspace

VERSION = 1


class Begun(NamedTuple):
    kind: str
    name: str
    draft_hash: str
    base_hash: str  # of the version that it replaces; empty if there was none
    switches: dict[str, bool | None]  # as OpenClaw's configuration had them before
    version: int = VERSION


def _locate_note(workspace: Workspace, proposal_id: str) -> Path:
    return locate_state_folder(workspace.root) / f"applying-{hash_content(proposal_id)}.json"


def save_begun(workspace: Workspace, proposal_id: str, begun: Begun) -> None:
    if make_state_folder(workspace.root):
        write_file(_locate_note(workspace, proposal_id), json.dumps(begun._asdict()).encode())


def load_begun(workspace: Workspace, proposal_id: str) -> Begun | None:
    path = _locate_note(workspace, proposal_id)
    if not path.is_file():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise ValueError("it is from another version of learnings")
        return Begun(**data)
    except (OSError, ValueError, TypeError, KeyError) as error:
        remedy = "delete it, and see `learnings forge list` for what is installed"
        raise LearningsError("damaged", f"{path} cannot be read ({error}); {remedy}") from error


def forget_begun(workspace: Workspace, proposal_id: str) -> None:
    if (path := _locate_note(workspace, proposal_id)).is_file():
        path.unlink()
