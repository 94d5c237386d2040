"""What the plugin runs, once OpenClaw has said that the owner asks: one JSON request in, one JSON answer out."""

import json
import sys
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.extras.chat.card import make_card
from learnings.extras.chat.command import answer_command
from learnings.extras.chat.installing import require_set_up
from learnings.logs.workspace import open_workspace
from learnings.review.digest import defuse_for_chat


def answer_request(request: dict[str, Any]) -> dict[str, Any]:
    try:
        workspace = open_workspace(Path(request["workspace"]))
        require_set_up(workspace)
        if "card" in request:
            return make_card(workspace, request["card"], request.get("channel") or "", request["is_group"])
        return {"text": answer_command(workspace, request["words"])}
    except (LearningsError, OSError) as error:
        return {"text": f"Not done: {defuse_for_chat(redact(str(error)))}."}


if __name__ == "__main__":
    print(json.dumps(answer_request(json.load(sys.stdin.buffer))))
