"""Answer one event of Claude Code's hook protocol."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from learnings.extras.contracts.checking import format_violations
from learnings.extras.contracts.handoffs import FOLDERS, read_handoff
from learnings.extras.guard import rules
from learnings.extras.guard.calls import Call, find_breaches, find_writes, make_relative_name
from learnings.extras.guard.enforcing import Enforcer
from learnings.extras.guard.policy import Policy, judge_breaches, load_policy
from learnings.extras.guard.replies import check_reply_length, find_unchecked_claims
from learnings.extras.guard.transcript import read_latest_turn
from learnings.hosts.claude_code import PROJECT_VARIABLE
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_nearest_workspace, open_workspace

Event = dict[str, Any]
Answer = dict[str, Any] | str | None  # JSON, plain text, or no opinion


def answer_event(data: bytes, folder: Path | None, brief: Callable[[Logbook, str], str]) -> Answer:
    event = json.loads(data.decode("utf-8-sig", "replace"))
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise ValueError("its input is not a hook event")
    handlers = _HANDLERS | {"UserPromptSubmit": partial(_answer_prompt, brief)}
    if not (handler := handlers.get(event["hook_event_name"])):
        return None
    event["cwd"] = event.get("cwd") or os.getcwd()
    start = Path(os.environ.get(PROJECT_VARIABLE) or event["cwd"])
    chosen = folder or os.environ.get("LEARNINGS_WORKSPACE") or find_nearest_workspace(start) or start
    root = Path(os.path.abspath(os.path.expanduser(chosen)))
    if not os.path.isdir(root):
        raise ValueError(f"{root} is not a folder; run `learnings guard install claude-code` again")
    policy = load_policy(root)
    return None if policy.mode == "off" else handler(event, root, policy)


def _make_hook_output(event: Event, **fields: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **fields}}


def _add_context(event: Event, text: str) -> Answer:
    return _make_hook_output(event, additionalContext=text) if text else None


def _read_call(event: Event) -> Call:
    return Call(event["tool_name"], event["tool_input"], event["cwd"])


def _make_enforcer(event: Event, root: Path, policy: Policy) -> Enforcer:
    return Enforcer(root, policy, str(event.get("session_id")))


def _answer_session_start(event: Event, root: Path, policy: Policy) -> Answer:
    from learnings.extras.knowledge.index import build_current_index

    if policy.checks_only:
        return None
    return _add_context(event, build_current_index(Logbook.read(open_workspace(root))))


def _answer_prompt(brief: Callable[[Logbook, str], str], event: Event, root: Path, policy: Policy) -> Answer:
    briefing = "" if policy.checks_only else brief(Logbook.read(open_workspace(root)), event["prompt"])
    return _add_context(event, _join_texts(_make_enforcer(event, root, policy).take_reminders(), briefing))


def _join_texts(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _answer_compaction(event: Event, root: Path, policy: Policy) -> Answer:
    return None if policy.checks_only else rules.BEFORE_COMPACTION  # this event takes plain text, for the summariser


def _check_tool_call(event: Event, root: Path, policy: Policy) -> Answer:
    """It never answers "allow", because that would skip the host's own permission prompt."""
    call = _read_call(event)
    verdict = judge_breaches(policy, find_breaches(call, root, policy))
    if verdict and verdict.action == "deny":
        return _make_hook_output(event, permissionDecision="deny", permissionDecisionReason=verdict.message)
    can_ask = event.get("permission_mode") != "dontAsk"
    action, broken = _make_enforcer(event, root, policy).judge_call(call.tool, call.arguments, can_ask) or ("", "")
    if action == "stop":
        return _make_hook_output(event, permissionDecision="deny", permissionDecisionReason=broken)
    # The reason for a question is shown only to the person, so the agent is told the rule as well.
    fields = {"additionalContext": f"{rules.REMINDER} {broken}"} if broken else {}
    if question := _join_texts(verdict.message if verdict else "", broken if action == "ask" else ""):
        fields |= {"permissionDecision": "ask", "permissionDecisionReason": question}
    return _make_hook_output(event, **fields) if fields else None


def _answer_tool_result(event: Event, root: Path, policy: Policy) -> Answer:
    """Claude Code sends this event only for a call that succeeded, or that went into the background."""
    call = _read_call(event)
    if not call.arguments.get("run_in_background"):
        _make_enforcer(event, root, policy).note_success(call.tool, call.arguments)
    return _check_handoffs(event, root, policy)


def _check_handoffs(event: Event, root: Path, policy: Policy) -> Answer:
    real_root = Path(os.path.realpath(root))
    names = [make_relative_name(real_root, os.path.realpath(write.path)) for write in find_writes(_read_call(event))]
    faults = []
    for name in dict.fromkeys(names):
        is_handoff = name.endswith(".json") and name.rsplit("/", 2)[0] in FOLDERS and (root / name).exists()
        if is_handoff and (problems := read_handoff(open_workspace(root), name).problems):
            faults.append(f"{name}: {format_violations(problems)}")
    verdict = judge_breaches(policy, [("broken-handoff", "\n".join(faults))] if faults else [])
    return _add_context(event, verdict.message if verdict else "")


def _check_reply(event: Event, root: Path, policy: Policy) -> Answer:
    is_first_answer = not event.get("stop_hook_active")  # a reply goes back only once
    is_helper = event["hook_event_name"] == "SubagentStop"
    turn = read_latest_turn(event.get("agent_transcript_path" if is_helper else "transcript_path") or "", event["cwd"])
    reply = event.get("last_assistant_message") or (turn.reply if turn else "")
    breaches = check_reply_length(reply, policy.summary_tokens) if is_helper else []
    if turn:
        breaches += find_unchecked_claims(reply, turn.steps)
    verdict = judge_breaches(policy, breaches) if is_first_answer else None
    # A helper's reply goes to the agent, so it is no outgoing message.
    reason = "" if is_helper else _make_enforcer(event, root, policy).judge_reply(reply, is_first_answer)
    if verdict and verdict.action != "deny":
        return {"systemMessage": verdict.message}
    reason = _join_texts(reason, verdict.message if verdict else "")
    return {"decision": "block", "reason": reason} if reason else None


_HANDLERS: dict[str, Callable[[Event, Path, Policy], Answer]] = {
    "PreToolUse": _check_tool_call,
    "PostToolUse": _answer_tool_result,
    "SessionStart": _answer_session_start,
    "PreCompact": _answer_compaction,
    "SubagentStop": _check_reply,
    "Stop": _check_reply,
}
