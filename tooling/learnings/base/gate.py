"""Keep an agent from taking the maintainer's decisions. This stops accidents: a marker is only a variable."""

import os

from learnings.base.errors import LearningsError

AGENT_MARKERS = {"OPENCLAW_SHELL": "exec", "CLAUDECODE": "1", "LEARNINGS_IN_RUN": "1"}


def in_agent_shell() -> bool:
    return any(os.environ.get(name, "").startswith(value) for name, value in AGENT_MARKERS.items())


def refuse_agent_shell(action: str) -> None:
    if in_agent_shell():
        raise LearningsError(
            "agent-shell", f"`{action}` is the maintainer's decision, and this is an agent's shell; ask them to run it"
        )
