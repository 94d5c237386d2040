"""Answer one event of Claude Code's hook protocol."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from learnings.contracts.checking import listed
from learnings.contracts.handoffs import FOLDERS, read_handoff
from learnings.guard import rules
from learnings.guard.calls import Call, breaches_of, name_in, writes_of
from learnings.guard.policy import Policy, load_policy, verdict_on
from learnings.guard.replies import long_reply, unchecked_claims
from learnings.guard.transcript import latest_turn
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import nearest_with_logs, open_workspace

Event = dict[str, Any]
Answer = dict[str, Any] | str | None  # JSON, plain text, or no opinion


def answer(data: bytes, folder: Path | None, brief: Callable[[Logbook, str], str]) -> Answer:
    event = json.loads(data.decode("utf-8-sig", "replace"))
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise ValueError("its input is not a hook event")
    handlers = _HANDLERS | {"UserPromptSubmit": partial(_at_prompt, brief)}
    if not (handler := handlers.get(event["hook_event_name"])):
        return None
    event["cwd"] = event.get("cwd") or os.getcwd()
    start = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"])
    chosen = folder or os.environ.get("LEARNINGS_WORKSPACE") or nearest_with_logs(start) or start
    if not os.path.isdir(root := Path(os.path.abspath(os.path.expanduser(chosen)))):
        raise ValueError(f"{root} is not a folder; run `learnings guard install claude-code` again")
    policy = load_policy(root)
    return None if policy.mode == "off" else handler(event, root, policy)


def _specific(event: Event, **fields: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **fields}}


def _context(event: Event, text: str) -> Answer:
    return _specific(event, additionalContext=text) if text else None


def _call(event: Event) -> Call:
    return Call(event["tool_name"], event["tool_input"], event["cwd"])


def _at_start(event: Event, root: Path, policy: Policy) -> Answer:
    from learnings.knowledge.index import current_index

    return _context(event, current_index(Logbook.read(open_workspace(root))))


def _at_prompt(brief: Callable[[Logbook, str], str], event: Event, root: Path, policy: Policy) -> Answer:
    return _context(event, brief(Logbook.read(open_workspace(root)), event["prompt"]))


def _before_tool(event: Event, root: Path, policy: Policy) -> Answer:
    """Never "allow": that would skip the host's own permission prompt."""
    verdict = verdict_on(policy, breaches_of(_call(event), root, policy))
    return (
        _specific(event, permissionDecision=verdict.action, permissionDecisionReason=verdict.message)
        if verdict
        else None
    )


def _after_tool(event: Event, root: Path, policy: Policy) -> Answer:
    real_root, faults = Path(os.path.realpath(root)), []
    for name in dict.fromkeys(name_in(real_root, os.path.realpath(each.path)) for each in writes_of(_call(event))):
        is_handoff = name.endswith(".json") and name.rsplit("/", 2)[0] in FOLDERS and (root / name).exists()
        if is_handoff and (problems := read_handoff(open_workspace(root), name).problems):
            faults.append(f"{name}: {listed(problems)}")
    verdict = verdict_on(policy, [("broken-handoff", "\n".join(faults))] if faults else [])
    return _context(event, verdict.message if verdict else "")


def _at_stop(event: Event, root: Path, policy: Policy) -> Answer:
    if event.get("stop_hook_active"):  # it has been sent back once already
        return None
    is_helper = event["hook_event_name"] == "SubagentStop"
    turn = latest_turn(event.get("agent_transcript_path" if is_helper else "transcript_path") or "", event["cwd"])
    reply = event.get("last_assistant_message") or (turn.reply if turn else "")
    too_long = long_reply(reply, policy.summary_tokens) if is_helper else []
    if not (verdict := verdict_on(policy, too_long + (unchecked_claims(reply, turn.steps) if turn else []))):
        return None
    if verdict.action == "deny":
        return {"decision": "block", "reason": verdict.message}
    return {"systemMessage": verdict.message}


_HANDLERS: dict[str, Callable[[Event, Path, Policy], Answer]] = {
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "SessionStart": _at_start,
    "PreCompact": lambda *_: rules.BEFORE_COMPACTION,  # this event takes plain text, for the summariser
    "SubagentStop": _at_stop,
    "Stop": _at_stop,
}
