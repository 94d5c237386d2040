"""Who does a task: from an alias to its agents, and from an agent to a model or a command."""

from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.screen import quoted
from learnings.base.secrets import find_secrets
from learnings.base.settings import FILE_NAME
from learnings.hosts import openclaw
from learnings.hosts.calling import openclaw_command
from learnings.logs.workspace import Workspace
from learnings.runner.plan import TIER_BUDGETS, Alias, Plan, tier_in

DEFAULT = "default"


class Executor(NamedTuple):
    agent: str
    tier: str
    budget: int  # characters of a prompt
    model: str = ""
    command: str | tuple[str, ...] = ""  # from the settings; without one, OpenClaw

    @property
    def shown_command(self) -> str:
        if isinstance(self.command, str) and self.command:
            return self.command
        return " ".join(map(quoted, self.command or ["openclaw", "agent", "exec", *self.model_option]))

    @property
    def model_option(self) -> list[str]:
        return ["--model", self.model] if self.model else []


def bad_setting(workspace: Workspace, name: str, demand: str) -> BadInput:
    return BadInput("bad-settings", f"{workspace.root / FILE_NAME}: runner.{name} must be {demand}")


def alias_named(workspace: Workspace, name: str = DEFAULT) -> Alias:
    """An alias of the settings. Any other name is an agent's, and `default` is this workspace's agent."""
    written = workspace.settings.runner.aliases.get(name)
    if written is None:
        return Alias(_default_agent(workspace) if name == DEFAULT else name)
    keys: Any = {"agent": written} if isinstance(written, str) else written
    types = {"agent": str, "fallback": str, "context": int, "tier": str}
    is_shaped = isinstance(keys, dict) and all(type(value) is types.get(key) for key, value in keys.items())
    if not (is_shaped and keys.get("agent") and keys.get("tier", "cloud") in TIER_BUDGETS):
        more = f"`fallback:`, `context:` (a number) and `tier:` ({', '.join(TIER_BUDGETS)})"
        raise bad_setting(workspace, f"aliases.{name}", f"an agent's name, or `agent:` with the optional {more}")
    return Alias(**keys)


def _default_agent(workspace: Workspace) -> str:
    if DEFAULT in workspace.settings.runner.executors:
        return DEFAULT
    config = openclaw.read_config()
    return openclaw.agent_of(config, workspace.root) or next(iter(openclaw.agent_workspaces(config)))


def rungs(plan: Plan, name: str) -> list[tuple[str, str]]:
    """The agent and tier of an alias's primary, and of its fallback if it has one."""
    alias = plan.aliases[name]
    found = [(alias.agent, tier_of(name, alias))]
    if other := plan.aliases.get(alias.fallback):
        found.append((other.agent, tier_of(alias.fallback, other)))
    elif alias.fallback:
        owners = [tier_of(key, each) for key, each in plan.aliases.items() if each.agent == alias.fallback]
        found.append((alias.fallback, next(iter(owners), tier_in(alias.fallback) or "cloud")))
    return found


def tier_of(name: str, alias: Alias) -> str:
    return alias.tier or tier_in(name) or tier_in(alias.agent) or "cloud"


def executors_of(workspace: Workspace, plan: Plan, name: str) -> list[Executor]:
    """`context` describes the primary's model, not the fallback's."""
    contexts = [plan.aliases[name].context, 0]
    return [executor(workspace, *rung, context) for rung, context in zip(rungs(plan, name), contexts, strict=False)]


def executor(workspace: Workspace, agent: str, tier: str, context: int = 0) -> Executor:
    # In Chinese a character is a token, so this fits any script.
    budget = min(TIER_BUDGETS[tier], context) if context > 0 else TIER_BUDGETS[tier]
    commands = workspace.settings.runner.executors
    if (key := agent if agent in commands else DEFAULT) in commands:
        return Executor(agent, tier, budget, command=_command(workspace, key, commands[key]))
    return Executor(agent, tier, budget, model=_model(agent))


def _command(workspace: Workspace, key: str, written: Any) -> str | tuple[str, ...]:
    is_words = isinstance(written, list) and all(type(word) in (str, int, float) for word in written)
    if not (written and (is_words or isinstance(written, str))):
        raise bad_setting(workspace, f"executors.{key}", "a shell command, or a list of a program and its arguments")
    command = tuple(map(str, written)) if is_words else str(written)
    if find_secrets(command if isinstance(command, str) else " ".join(command)):
        raise bad_setting(workspace, f"executors.{key}", "free of secrets; keep them in environment variables")
    return command


def _model(agent: str) -> str:
    config = openclaw.read_config()
    known, instead = openclaw.agents(config), f"name a command under runner.executors in {FILE_NAME}"
    if agent.lower() not in known:
        folder = quoted(str(openclaw.state_folder() / f"workspace-{agent}"))
        adding = f"openclaw agents add {quoted(agent)} --workspace {folder} --model PROVIDER/MODEL --non-interactive"
        problem = f"OpenClaw has no agent {agent!r} (it has {', '.join(known)})"
        raise LearningsError("unknown-agent", f"{problem}; add it with `{adding}`, or {instead}")
    if not openclaw_command():
        raise LearningsError("no-openclaw", f"`openclaw` is not on the PATH; install it, or {instead}")
    for written in (known[agent.lower()].get("model"), openclaw.setting(config, "agents", "defaults", "model")):
        if model := openclaw.setting(written, "primary") if isinstance(written, dict) else written:
            return str(model)
    return ""
