"""Tell which agent works in a folder, so that nothing is written to another's workspace."""

import os
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.gate.agent_shell import is_agent_shell, list_shell_hosts
from learnings.hosts.host import AGENTS_FILE, Agent
from learnings.hosts.registry import find_host, is_agents_home, list_all_agents, list_installed_hosts


def choose_own_workspace(start: Path, with_logs: Path | None) -> Path | None:
    """Go up from `start` to a folder that is an agent's, or its `cwd`, or `with_logs`: the nearest that has logs."""
    if with_logs == start and not is_agent_shell():
        return start
    callers_agents = list_all_agents(list_shell_hosts())
    agents = callers_agents or list_all_agents()
    for folder in (start, *start.parents):
        residents = [agent for agent in agents if Path(os.path.realpath(agent.workspace)) == folder]
        visitors = [agent for agent in agents if _starts_in(agent, folder)]
        if folder == with_logs and not (residents or visitors) and _is_anothers_home(folder):
            continue  # the home folder is above nearly everything
        if residents and is_agent_shell():
            _require_one_workspace([*residents, *visitors], f"work in {folder}")
        if residents and not callers_agents:
            _refuse_callers_project(start, folder)
        if folder == with_logs and visitors and callers_agents and type(find_host(folder)) not in list_shell_hosts():
            with_logs = None  # those are the logs of another host's agent, which works in the same project
        if residents or folder == with_logs or is_agents_home(folder):
            return folder
        if visitors:
            _require_one_workspace(visitors, f"work in {folder}")
            return visitors[0].workspace
        if with_logs and os.path.isfile(folder / AGENTS_FILE):
            _require_readable_configuration()  # only that can say whether this is a nested agent's workspace
    return None


def _refuse_callers_project(start: Path, workspace: Path) -> None:
    """Another host's agent may be at work on its own account, in a project that lies within this workspace."""
    inner = [folder for folder in (start, *start.parents) if workspace in folder.parents]
    for host in list_shell_hosts():
        if any(os.path.isfile(folder / host(folder).rule_file) for folder in inner):
            problem = f"found no logs in this project, and {workspace} belongs to another host's agent"
            raise BadInput("unknown-owner", f"{problem}; name the workspace with -w")


def _require_readable_configuration() -> None:
    for host in list_shell_hosts():
        host.list_agents()


def _starts_in(agent: Agent, folder: Path) -> bool:
    """A relative `cwd` starts from the gateway's own folder, which we cannot know, so only its end is compared."""
    if not (agent.cwd and agent.cwd.parts):
        return False
    if agent.cwd.is_absolute():
        return Path(os.path.realpath(agent.cwd)) == folder
    return folder.parts[-len(agent.cwd.parts) :] == agent.cwd.parts


def _is_anothers_home(folder: Path) -> bool:
    """Whether the calling agent has a workspace, and this is the home folder or another host's default workspace."""
    callers = list_shell_hosts()
    if not any(os.path.isdir(agent.workspace) for agent in list_all_agents(callers)):
        return False
    if folder == Path(os.path.realpath(Path.home())):
        return True
    with suppress(LearningsError):  # a configuration is broken, which `doctor` reports
        homes = (host.find_default_workspace() for host in list_installed_hosts() if host not in callers)
        return any(Path(os.path.realpath(home)) == folder for home in homes)
    return False


def require_own_default(default: Path) -> None:
    """The default workspace is a fair guess for the maintainer, but for an agent only if it can be no other's."""
    if not is_agent_shell():
        return
    hosts = list_shell_hosts()
    agents = list_all_agents(hosts) if hosts else list_all_agents()
    _require_one_workspace(agents, f"could be the one in {Path.cwd()}")
    owners = [agent for agent in list_all_agents() if agent.workspace == default and os.path.isdir(default)]
    if owners and not set(owners) & set(agents):
        problem = f"found no logs here, and {default} belongs to another host's agent"
        raise BadInput("unknown-owner", f"{problem}; name the workspace with -w")


def _require_one_workspace(agents: list[Agent], relation: str) -> None:
    if len({os.path.realpath(agent.workspace) for agent in agents}) > 1:
        listing = ", ".join(f"{agent.name} ({agent.workspace})" for agent in dict.fromkeys(agents))
        raise BadInput("unknown-owner", f"several agents {relation}: {listing}; name the workspace with -w")
