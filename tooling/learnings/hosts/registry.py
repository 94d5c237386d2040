"""The hosts that we know, and which of them runs a workspace."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.skill import SKILL_NAME
from learnings.hosts import openclaw_config
from learnings.hosts.claude_code import ClaudeCode
from learnings.hosts.hermes import Hermes
from learnings.hosts.host import Agent, Host, Obstacle
from learnings.hosts.openclaw import OpenClaw

HOSTS: tuple[type[Host], ...] = (OpenClaw, ClaudeCode, Hermes)
# People take a workspace from one host to another, so these and the next three functions speak for all hosts.
INSTRUCTION_FILES = tuple(dict.fromkeys(name for host in HOSTS for name in host.instruction_files))
RULE_FILES = tuple(dict.fromkeys(name for host in HOSTS for name in host.rule_files))
MANIFESTS = frozenset(name for host in HOSTS for name in host.manifests)
ORIGIN_FILES = tuple(name for host in HOSTS for name in host.origin_files)
INSTRUCTION_FOLDERS = tuple(
    pattern.removeprefix("**/") for host in HOSTS for pattern in host.nested_instructions if pattern.endswith("/")
)
OWN_SKILL_FOLDERS = tuple(name for host in HOSTS for name in host.own_skill_folders)
TEMPLATES = OpenClaw.templates  # no other host writes any


def defuse_directives(text: str) -> str:
    for host in HOSTS:
        text = host.defuse_directives(text)
    return text


def is_stock_advice(line: str) -> bool:
    return any(host.is_stock_advice(line) for host in HOSTS)


def choose_inert_name(name: str) -> str:
    for host in HOSTS:
        name = host.choose_inert_name(name)
    return name


def find_host(root: Path) -> Host:
    """The host whose agent works here, else the one that our skill was installed for, else one that is installed."""
    hosts = [host(root) for host in HOSTS]
    for is_likelier in (_has_agent, _is_possible, _has_our_skill, lambda host: host.is_installed()):
        hosts = [host for host in hosts if is_likelier(host)] or hosts
    return hosts[0]


def list_other_residents(host: Host) -> list[Host]:
    """The other hosts whose agent works in this workspace, as after a move from one host to another."""
    others = [other(host.root) for other in list_installed_hosts() if not isinstance(host, other)]
    return [other for other in others if _is_listed(host.root, [type(other)])]


def find_other_profile(root: Path) -> tuple[str, str] | None:
    """If only another profile has an agent in this workspace, the variable and the value that choose that profile."""
    profiles = [(host, choice) for host in HOSTS for choice in host.list_other_profiles()]
    if not profiles or _is_listed(root, HOSTS):
        return None
    for host, choice in profiles:
        with _set_variable(*choice):
            if _is_listed(root, [host]):
                return choice
    return None


def list_obstacles_in_own_profile(host: Host, name: str) -> list[Obstacle]:
    if choice := find_other_profile(host.root):
        with _set_variable(*choice):
            return find_host(host.root).list_obstacles(name)
    return host.list_obstacles(name)


@contextmanager
def _set_variable(name: str, value: str) -> Iterator[None]:
    """A host finds all its files through the environment. The variable was unset or empty before."""
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]


def _is_listed(root: Path, hosts: Iterable[type[Host]]) -> bool:
    return any(os.path.realpath(agent.workspace) == os.path.realpath(root) for agent in list_all_agents(hosts))


def list_all_agents(hosts: Iterable[type[Host]] = HOSTS) -> list[Agent]:
    agents = []
    for host in hosts:
        with suppress(LearningsError):  # its configuration is broken, which `doctor` reports
            agents += host.list_agents()
    return agents


def is_agents_home(folder: Path) -> bool:
    """Whether its files alone prove that it is an agent's workspace. Other hosts' files are in any repository."""
    return OpenClaw(folder).is_workspace


def list_installed_hosts() -> list[type[Host]]:
    return [host for host in HOSTS if host.is_installed()]


def find_default_host() -> type[Host]:
    """The installed host whose agent is calling us, else the first that is installed, else OpenClaw."""
    installed = list_installed_hosts()
    calling = [host for host in installed if any(map(os.environ.get, host.shell_markers))]
    return (calling or installed or HOSTS)[0]


def find_default_workspace() -> Path:
    return find_default_host().find_default_workspace()


def find_named_workspace(folder: Path | None, agent: str | None, profile: str | None) -> Path | None:
    """Only OpenClaw's agents and profiles can be named. The profile stays in use for this process."""
    if profile:
        openclaw_config.use_profile(profile)
    if folder:
        return folder
    if agent:
        return openclaw_config.find_agent_workspace(agent)
    return OpenClaw.find_default_workspace() if profile else None


def _is_possible(host: Host) -> bool:
    """The first release put the skill in OpenClaw's folder on any host, so it is no sign where only another is."""
    return not isinstance(host, OpenClaw) or host.is_installed() or not list_installed_hosts()


def _has_agent(host: Host) -> bool:
    try:
        return host.agent is not None
    except LearningsError:  # its configuration is broken, which `doctor` reports
        return True


def _has_our_skill(host: Host) -> bool:
    return os.path.isdir(host.skill_folders[0] / SKILL_NAME)
