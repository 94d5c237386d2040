"""Have an agent's model do one task in any folder, with `openclaw agent exec`, which needs no gateway."""

from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.nested import get_setting
from learnings.base.screen import quote_word
from learnings.hosts import openclaw_config as configuration
from learnings.hosts.openclaw_cli import locate_openclaw

SECONDS_TO_START = 60  # OpenClaw's own clock starts only once it has loaded
NO_JSON = "`openclaw agent exec` gave no JSON; this needs OpenClaw 2026.9 or later"


def describe_task_command(model: str, effort: str) -> str:
    return " ".join(map(quote_word, ["openclaw", "agent", "exec", *_list_model_options(model, effort)]))


def make_task_command(model: str, effort: str, cwd: Path, seconds: int) -> tuple[str, ...]:
    """It reads the prompt from standard input."""
    options = ["--json", "--message-file", "-", "--cwd", str(cwd), "--timeout", str(seconds)]
    return locate_openclaw() or "openclaw", "agent", "exec", *options, *_list_model_options(model, effort)


def _list_model_options(model: str, effort: str) -> list[str]:
    options = {"--model": model, "--thinking": effort}
    return [word for flag, value in options.items() if value for word in (flag, value)]


def find_default_agent(root: Path) -> str:
    """The agent of this workspace, or else OpenClaw's default one."""
    config = configuration.read_config()
    return configuration.find_workspace_agent(config, root) or next(iter(configuration.find_agent_workspaces(config)))


def find_model(agent: str, instead: str) -> str:
    """Empty if the configuration names none. `instead` is what to do if there is no such agent."""
    config = configuration.read_config()
    known = configuration.read_agents(config)
    if agent.lower() not in known:
        folder = quote_word(str(configuration.find_openclaw_folder() / f"workspace-{agent}"))
        adding = (
            f"openclaw agents add {quote_word(agent)} --workspace {folder} --model PROVIDER/MODEL --non-interactive"
        )
        problem = f"OpenClaw has no agent {agent!r} (it has {', '.join(known)})"
        raise LearningsError("unknown-agent", f"{problem}; add it with `{adding}`, or {instead}")
    if not locate_openclaw():
        raise LearningsError("no-openclaw", f"`openclaw` is not on the PATH; install it, or {instead}")
    for written in (
        known[agent.lower()].get("model"),
        get_setting(config, "agents", "defaults", "model"),
    ):
        model = get_setting(written, "primary") if isinstance(written, dict) else written
        if model:
            return str(model)
    return ""
