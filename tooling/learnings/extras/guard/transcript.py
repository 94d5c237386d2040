"""Read the latest turn from a Claude Code transcript."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from learnings.extras.guard.calls import Call
from learnings.extras.guard.replies import Step

_TAIL_BYTES = 8_000_000


class Turn(NamedTuple):
    reply: str
    steps: list[Step]


def read_latest_turn(path: str, folder: str) -> Turn | None:
    """The latest turn, or None if its start cannot be seen, since it might then hold a check that we miss."""
    reply: str | None = None
    steps: list[Step] = []
    results: dict[str, dict[str, Any]] = {}
    for record in _read_records_backwards(path):
        blocks = _list_blocks(record["message"].get("content"))
        if record.get("type") == "assistant":
            reply = _join_text(blocks) if reply is None else reply
            for block in reversed(blocks):
                if block.get("type") == "tool_use" and (result := results.get(block["id"])):
                    call = Call(block["name"], block["input"], folder)
                    steps.append(
                        Step(call, bool(result.get("is_error")), _join_text(_list_blocks(result.get("content"))))
                    )
        elif found := {each["tool_use_id"]: each for each in blocks if each.get("type") == "tool_result"}:
            results |= found
        elif record.get("isCompactSummary"):
            break
        elif not record.get("isMeta"):
            return Turn(reply or "", steps[::-1])
    return None


def _read_records_backwards(path: str) -> Iterator[dict[str, Any]]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        lines = file.read().splitlines()
    for line in reversed(lines):
        try:
            record = json.loads(line)
        except ValueError:  # the first may be cut, and the last half written
            continue
        if isinstance(record, dict) and isinstance(record.get("message"), dict):
            yield record


def _list_blocks(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"text": content}]
    return [block for block in content or () if isinstance(block, dict)]


def _join_text(blocks: list[dict[str, Any]]) -> str:
    return "\n".join(block["text"] for block in blocks if "text" in block)
