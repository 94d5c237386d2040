"""The three things that OpenClaw loads: how each is recognised, where it is installed, and what it can listen to."""

import json
import os
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.hosts.openclaw_config import find_openclaw_folder
from learnings.hosts.skills import SKILL_FILE, SKILLS_FOLDER
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files, read_folder

HOOK_FILE = "HOOK.md"
MANIFEST = "openclaw.plugin.json"
PACKAGE = "package.json"
EXAMPLES = "examples.json"
KINDS = {"plugin": MANIFEST, "hook": HOOK_FILE, "skill": SKILL_FILE}  # in this order, as a plugin may hold the others
UNWRITTEN = "TODO(forge)"  # marks what a scaffold leaves to its author

HOOK_EVENTS = (
    *("command", "command:new", "command:reset", "command:stop", "agent", "agent:bootstrap"),
    *("session", "session:auto-reset", "session:compact:before", "session:compact:after", "session:patch"),
    *("gateway", "gateway:startup", "gateway:shutdown", "gateway:pre-restart"),
    *("message", "message:received", "message:transcribed", "message:preprocessed", "message:sent"),
)
# OpenClaw withholds these from a plugin until its configuration grants them.
CONVERSATION_EVENTS = (
    *("before_model_resolve", "agent_turn_prepare", "before_prompt_build", "before_agent_reply", "llm_input"),
    *("llm_output", "before_agent_finalize", "agent_end", "before_agent_run"),
)
PLUGIN_EVENTS = (
    *CONVERSATION_EVENTS,
    *("before_tool_call", "after_tool_call", "tool_result_persist", "resolve_exec_env", "before_message_write"),
    *("model_call_started", "model_call_ended", "before_compaction", "after_compaction", "before_reset"),
    *("inbound_claim", "channel_pairing_requested", "message_received", "message_sending", "message_sent"),
    *("reply_payload_sending", "before_dispatch", "reply_dispatch", "session_start", "session_end"),
    *("subagent_delivery_target", "subagent_spawned", "subagent_progress", "subagent_ended", "before_install"),
    *("gateway_start", "gateway_stop", "heartbeat_prompt_contribution", "cron_reconciled", "cron_changed"),
    *("skill_proposal_evaluate", "skill_proposal_changed", "skill_changed"),
)
EVENTS = {"hook": HOOK_EVENTS, "plugin": PLUGIN_EVENTS}


def detect_kind(name: str, files: Files) -> str:
    if kind := next((kind for kind, manifest in KINDS.items() if manifest in files), None):
        return kind
    raise LearningsError(
        "invalid-draft", f"{name} holds none of {', '.join(KINDS.values())}; add the one that it needs"
    )


def locate_installed(kind: str, workspace: Workspace, name: str) -> Path:
    if kind == "skill":
        return workspace.root / SKILLS_FOLDER / name
    return find_openclaw_folder() / ("hooks" if kind == "hook" else "extensions") / name


def is_installed(kind: str, workspace: Workspace, name: str) -> bool:
    return os.path.exists(locate_installed(kind, workspace, name) / KINDS[kind])


def read_installed_files(kind: str, workspace: Workspace, name: str) -> Files:
    """Empty if there is none."""
    folder = locate_installed(kind, workspace, name)
    try:
        return read_folder(folder) if is_installed(kind, workspace, name) else {}
    except LearningsError as error:  # its remedy is meant for a draft, not for the maintainer's own files
        cause = error.message.partition(";")[0].replace("the draft's ", "its ")
        message = f"no draft can take the place of {folder} ({cause}); use another name, or edit it by hand"
        raise LearningsError(error.code, message) from error


def parse_json_file(files: Files, name: str, shape: type = dict) -> Any:
    """Empty if there is none."""
    try:
        value = json.loads(files[name]) if name in files else shape()
    except (ValueError, RecursionError) as error:
        raise LearningsError("invalid-draft", f"{name} is not valid JSON ({error}); mend it") from error
    if not isinstance(value, shape):
        raise LearningsError("invalid-draft", f"{name} must hold a JSON {'list' if shape is list else 'object'}")
    return value


def format_json_file(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
