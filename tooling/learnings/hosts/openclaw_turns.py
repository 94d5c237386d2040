"""Give OpenClaw's agent a turn, through the running gateway."""

import uuid

from learnings.base.errors import BadInput, LearningsError
from learnings.base.nested import get_section
from learnings.hosts.openclaw import OpenClaw
from learnings.hosts.openclaw_cli import ask_openclaw
from learnings.hosts.openclaw_config import find_config_path

_SECONDS = 510  # with the time to start, it stays within the ten minutes that a scheduled command gets
_SECONDS_TO_START = 60


def require_agent(host: OpenClaw) -> str:
    if not (agent := host.agent):
        problem = f"no agent in {find_config_path()} has the workspace {host.root}"
        raise BadInput("no-agent", f"{problem}, so none can take the weekly pass; name one with --agent")
    return agent


def run_turn(host: OpenClaw, prompt: str) -> str:
    """OpenClaw fails a turn that a command started if the model answers NO_REPLY."""
    agent = require_agent(host)
    # Under a cron key, the turn does not get MEMORY.md, which its reply could carry to a group.
    session = f"agent:{agent}:cron:learnings-{uuid.uuid4().hex[:12]}"
    options = ["--agent", agent, "--session-key", session, "--timeout", str(_SECONDS), "--message", prompt]
    answer = ask_openclaw("agent", *options, seconds=_SECONDS + _SECONDS_TO_START)
    meta = get_section(answer, "result", "meta")
    reply = meta.get("finalAssistantVisibleText")  # the payloads also hold the host's warnings of failed tool calls
    was_cut_short = meta.get("aborted") or meta.get("error") or meta.get("stopReason") in ("error", "toolUse")
    if answer.get("status") != "ok" or was_cut_short or not reply:
        raise LearningsError("openclaw-failed", "the agent did not finish its turn; see `openclaw logs`")
    return str(reply)
