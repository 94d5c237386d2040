from pathlib import Path

import pytest

from learnings.base.errors import BadInput
from learnings.hosts.boot import Budget, configured_budget, prompt_length, reach
from learnings.hosts.openclaw import agent_workspaces, default_workspace, read_config


def configure(text):
    path = Path.home() / ".openclaw/openclaw.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("OPENCLAW_PROFILE", "default", ".openclaw/workspace"),
        ("OPENCLAW_PROFILE", "work", ".openclaw-work/workspace"),
        ("OPENCLAW_HOME", "~/other", "other/.openclaw/workspace"),
        ("OPENCLAW_STATE_DIR", "~/claw", "claw/workspace"),
        ("OPENCLAW_WORKSPACE_DIR", "~/desk", "desk"),
    ],
)
def test_the_environment_moves_the_default_workspace(monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    assert default_workspace() == Path.home() / expected


def test_each_agent_of_a_json5_config_has_a_workspace_and_the_default_comes_first():
    configure("""{agents: {  // a comment
        defaults: {workspace: '~/desk'}, entries: {ops: {}, blog: {workspace: '~/blog'}, chief: {default: true},},
    }}""")
    home = Path.home()
    expected = [("chief", home / "desk"), ("ops", home / "desk/ops"), ("blog", home / "blog")]
    assert list(agent_workspaces(read_config()).items()) == expected


@pytest.mark.parametrize("text", ["[]", '{"agents": 3}', '{"agents": {"entries": {"main": null}}}'])
def test_a_config_of_another_shape_gives_the_default(text):
    configure(text)
    assert default_workspace() == Path.home() / ".openclaw/workspace"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{agents: ", "openclaw.json"), ("{agents: {defaults: {bootstrapMaxChars: 'big'}}}", "bootstrapMaxChars")],
)
def test_a_broken_config_is_named(text, cause):
    configure(text)
    with pytest.raises(BadInput, match=cause):
        configured_budget(Path.home())


def test_an_agents_own_budget_beats_the_shared_one():
    configure("""{agents: {defaults: {bootstrapMaxChars: 9000},
                           entries: {blog: {workspace: '~/blog', bootstrapMaxChars: 5000}}}}""")
    assert configured_budget(Path.home() / "elsewhere") == Budget(9000, 60_000)
    budget = configured_budget(Path.home() / "blog")
    assert (budget.limit_for("AGENTS.md"), budget.limit_for("USER.md")) == (5000, 4000)
    assert prompt_length("a错🙂") == 4


def test_reach_says_where_a_file_is_not_loaded():
    assert reach("AGENTS.md") is None
    assert reach("MEMORY.md") == "which is not loaded in cron, groups, subagents"
    assert reach("TOOLS.md") == "which OpenClaw does not load"
