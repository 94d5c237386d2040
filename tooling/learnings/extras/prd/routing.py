"""Who does a task: from an alias to its agents, and from an agent to a model or a command."""

from typing import Any, NamedTuple

from learnings.base.errors import BadInput
from learnings.base.screen import quote_word
from learnings.base.secrets import find_secrets
from learnings.base.settings import FILE_NAME
from learnings.extras.prd.plan import TIER_BUDGETS, Alias, Plan, guess_tier
from learnings.hosts import openclaw_tasks
from learnings.logs.workspace import Workspace

DEFAULT = "default"
_WITHOUT_HOST = f"name a command under runner.executors in {FILE_NAME}"


class Executor(NamedTuple):
    agent: str
    tier: str
    budget: int  # characters of a prompt
    model: str = ""
    command: str | tuple[str, ...] = ""  # from the settings; without one, OpenClaw
    effort: str = ""

    @property
    def shown_command(self) -> str:
        if not self.command:
            return openclaw_tasks.describe_task_command(self.model, self.effort)
        settings = [f"{name}={quote_word(value)}" for name, value in self.variables.items() if value]
        words = [self.command] if isinstance(self.command, str) else map(quote_word, self.command)
        return " ".join([*settings, *words])

    @property
    def variables(self) -> dict[str, str]:
        """What a command gets in place of OpenClaw's options."""
        return {"LEARNINGS_MODEL": self.model, "LEARNINGS_EFFORT": self.effort}


def make_setting_error(workspace: Workspace, name: str, demand: str) -> BadInput:
    return BadInput("bad-settings", f"{workspace.root / FILE_NAME}: runner.{name} must be {demand}")


def find_alias(workspace: Workspace, name: str = DEFAULT) -> Alias:
    """An alias of the settings. Any other name is an agent's, and `default` is this workspace's agent."""
    written = workspace.settings.runner.aliases.get(name)
    if written is None:
        return Alias(_find_default_agent(workspace) if name == DEFAULT else name)
    keys: Any = {"agent": written} if isinstance(written, str) else written
    types = {"agent": str, "fallback": str, "context": int, "tier": str}
    is_shaped = isinstance(keys, dict) and all(type(value) is types.get(key) for key, value in keys.items())
    if not (is_shaped and keys.get("agent") and keys.get("tier", "cloud") in TIER_BUDGETS):
        more = f"`fallback:`, `context:` (a number) and `tier:` ({', '.join(TIER_BUDGETS)})"
        raise make_setting_error(workspace, f"aliases.{name}", f"an agent's name, or `agent:` with the optional {more}")
    return Alias(**keys)


def _find_default_agent(workspace: Workspace) -> str:
    has_command = DEFAULT in workspace.settings.runner.executors
    return DEFAULT if has_command else openclaw_tasks.find_default_agent(workspace.root)


class Rung(NamedTuple):
    agent: str
    tier: str


def list_rungs(plan: Plan, name: str) -> list[Rung]:
    """An alias's primary, and then its fallback if it has one. A fallback names another alias or an agent."""
    alias = plan.aliases[name]
    found = [Rung(alias.agent, choose_tier(name, alias))]
    if other := plan.aliases.get(alias.fallback):
        found.append(Rung(other.agent, choose_tier(alias.fallback, other)))
    elif alias.fallback:
        tiers = [choose_tier(key, known) for key, known in plan.aliases.items() if known.agent == alias.fallback]
        tier = tiers[0] if tiers else guess_tier(alias.fallback)
        found.append(Rung(alias.fallback, tier or "cloud"))
    return found


def choose_tier(name: str, alias: Alias) -> str:
    return alias.tier or guess_tier(name) or guess_tier(alias.agent) or "cloud"


def list_executors(workspace: Workspace, plan: Plan, name: str) -> list[Executor]:
    """The primary, and then any fallback. The alias's `context` limits only the primary."""
    primary, *fallbacks = list_rungs(plan, name)
    first = make_executor(workspace, primary.agent, primary.tier, plan.aliases[name].context)
    return [first, *(make_executor(workspace, rung.agent, rung.tier) for rung in fallbacks)]


def make_executor(workspace: Workspace, agent: str, tier: str, context: int = 0) -> Executor:
    # In Chinese a character is a token, so this fits any script.
    budget = min(TIER_BUDGETS[tier], context) if context > 0 else TIER_BUDGETS[tier]
    commands = workspace.settings.runner.executors
    key = agent if agent in commands else DEFAULT
    if key in commands:
        return Executor(agent, tier, budget, command=_parse_command(workspace, key, commands[key]))
    return Executor(agent, tier, budget, model=openclaw_tasks.find_model(agent, _WITHOUT_HOST))


def _parse_command(workspace: Workspace, key: str, written: Any) -> str | tuple[str, ...]:
    is_words = isinstance(written, list) and all(type(word) in (str, int, float) for word in written)
    if not (written and (is_words or isinstance(written, str))):
        raise make_setting_error(
            workspace, f"executors.{key}", "a shell command, or a list of a program and its arguments"
        )
    command = tuple(map(str, written)) if is_words else str(written)
    if find_secrets(command if isinstance(command, str) else " ".join(command)):
        raise make_setting_error(workspace, f"executors.{key}", "free of secrets; keep them in environment variables")
    return command
