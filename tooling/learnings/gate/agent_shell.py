"""Keep an agent from taking the maintainer's decisions. It stops only accidents: an agent can unset a marker."""

import os
from collections.abc import Mapping

from learnings.base.errors import LearningsError
from learnings.hosts.host import Host
from learnings.hosts.registry import HOSTS

_OWN_MARKER = {"LEARNINGS_IN_RUN": "1"}  # set for the agents that a run starts


def is_agent_shell() -> bool:
    return _is_marked(_OWN_MARKER) or bool(list_shell_hosts())


def list_shell_hosts() -> list[type[Host]]:
    """The hosts that have marked this shell as their agent's."""
    return [host for host in HOSTS if _is_marked(host.shell_markers)]


def _is_marked(markers: Mapping[str, str]) -> bool:
    return any(os.environ.get(name) and os.environ[name].startswith(start) for name, start in markers.items())


def refuse_agent_shell(action: str) -> None:
    if is_agent_shell():
        raise LearningsError(
            "agent-shell", f"`{action}` is the maintainer's decision, and this is an agent's shell; ask them to run it"
        )
