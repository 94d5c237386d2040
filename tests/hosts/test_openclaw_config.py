from pathlib import Path

import pytest

from learnings.base.errors import BadInput
from learnings.hosts.host import Budget
from learnings.hosts.openclaw import OpenClaw
from learnings.hosts.openclaw_config import find_agent_workspaces, find_default_workspace, read_config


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
    assert find_default_workspace() == Path.home() / expected


def test_each_agent_of_a_json5_config_has_a_workspace_and_the_default_comes_first():
    configure("""{agents: {  // a comment
        defaults: {workspace: '~/desk'}, entries: {ops: {}, blog: {workspace: '~/blog'}, chief: {default: true},},
    }}""")
    home = Path.home()
    expected = [("chief", home / "desk"), ("ops", home / "desk/ops"), ("blog", home / "blog")]
    assert list(find_agent_workspaces(read_config()).items()) == expected


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        ("[{id: 'home'}, {id: 'main'}]", [("home", "workspace"), ("main", "workspace-main")]),
        ("[{id: 'home'}, {id: 'shop', default: true}]", [("shop", "workspace"), ("home", "workspace-home")]),
    ],
)
def test_the_first_of_a_list_is_the_default_unless_another_is_marked(agents, expected):
    configure(f"{{agents: {{list: {agents}}}}}")
    assert [(name, path.name) for name, path in find_agent_workspaces(read_config()).items()] == expected


def test_variables_come_from_the_process_then_the_dotenv_file_then_the_env_block(monkeypatch):
    monkeypatch.setenv("ONE", "process")
    configure("""{env: {ONE: 'no', TWO: 'no', FOUR: 'block', vars: {FIVE: 'vars'}},
                  agents: {defaults: {workspace: '~/${ONE}/${TWO}/${THREE}/${FOUR}/${FIVE}/$${ONE}/${NONE_SUCH}'}}}""")
    (Path.home() / ".openclaw/.env").write_bytes(b"ONE=no\r\n# TWO=no\r\nexport TWO='a #b'\r\nTHREE = c # why\r\n")
    (expected := Path.home() / "process/a #b/c/block/vars/${ONE}/${NONE_SUCH}").mkdir(parents=True)
    assert find_default_workspace() == expected


def test_includes_join_lists_and_work_inside_them():
    configure("{agents: {$include: ['a.json', 'b.json'], list: [{$include: 'c.json'}]}}")
    for name, text in {"a": "{list: [{id: 'a'}]}", "b": "{list: [{id: 'b'}]}", "c": "{id: 'c'}"}.items():
        (Path.home() / f".openclaw/{name}.json").write_text(text)
    assert list(find_agent_workspaces(read_config())) == ["a", "b", "c"]


@pytest.mark.parametrize("text", ["[]", '{"agents": 3}', '{"agents": {"entries": {"main": null}}}'])
def test_a_config_of_another_shape_gives_the_default(text):
    configure(text)
    assert find_default_workspace() == Path.home() / ".openclaw/workspace"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{agents: ", "openclaw.json"), ("{agents: {defaults: {bootstrapMaxChars: 'big'}}}", "bootstrapMaxChars")],
)
def test_a_broken_config_is_named(text, cause):
    configure(text)
    with pytest.raises(BadInput, match=cause):
        OpenClaw(Path.home()).read_budget()


def test_an_agents_own_budget_beats_the_shared_one():
    configure("""{agents: {defaults: {bootstrapMaxChars: 9000},
                           entries: {blog: {workspace: '~/blog', bootstrapMaxChars: 5000}}}}""")
    assert OpenClaw(Path.home() / "elsewhere").read_budget() == Budget(9000, 60_000)
    host = OpenClaw(Path.home() / "blog")
    assert (host.allot_budget({})["AGENTS.md"], host.allot_budget({})["USER.md"]) == (5000, 4000)
    assert host.measure_text("a错🙂") == 4


def test_reach_says_where_a_file_is_not_loaded():
    assert OpenClaw(Path.home()).describe_reach("AGENTS.md") is None
    assert OpenClaw(Path.home()).describe_reach("MEMORY.md") == "which is not loaded in cron, groups, subagents"
    assert OpenClaw(Path.home()).describe_reach("TOOLS.md") == "which OpenClaw does not load"
