import json
import os
import sys
from pathlib import Path

import pytest

from support import Space, entry


@pytest.fixture
def agent(monkeypatch):
    """A healthy agent in OpenClaw's default place, with no OpenClaw to call."""
    space = Space(Path.home() / ".openclaw/workspace", logs=".")
    space.write("AGENTS.md", "# Agent\n")
    space.run("init", "--yes")
    space.run("log", "learning", "Dates were in UTC.", "--task", "invite")
    monkeypatch.setenv("PATH", "")
    configure({})
    return space


def configure(config):
    tools = {"tools": {"exec": {"pathPrepend": [os.path.dirname(sys.executable)]}}}
    (Path.home() / ".openclaw/openclaw.json").write_text(json.dumps(tools | config))


def troubles(space):
    checks = [each for each in space.json("doctor")["checks"] if each["status"] in ("problem", "warning")]
    assert all(each["fix"] for each in checks)
    return [each["name"] for each in checks]


def test_a_healthy_agent_has_no_trouble(agent):
    assert troubles(agent) == []
    assert agent.run("doctor").stdout.endswith("0 problems, 0 warnings.\n")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"tools": {}}, "path"),
        ({"skills": {"entries": {"self-improving-agent": {"enabled": False}}}}, "skill"),
        ({"agents": {"entries": {"main": {"skills": ["weather"]}}}}, "skill"),
        ({"agents": {"defaults": {"sandbox": {"mode": "all"}}}}, "sandbox"),
        ({"agents": {"defaults": {"bootstrapMaxChars": 100}}}, "budget"),
        ({"hooks": {"internal": {"entries": {"self-improvement": {"enabled": True}}}}}, "upstream-hook"),
    ],
)
def test_trouble_in_the_configuration(agent, config, expected):
    configure(config)
    assert troubles(agent) == [expected]


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("AGENTS.md", "# Agent\n", "pointer"),
        ("TOOLS.md", "- The printer needs a minute.\n", "retired-file"),
        ("skills/self-improvement/SKILL.md", "---\nname: self-improvement\n---\n", "skill"),
        ("memory/learnings/ERRORS.md", "\n" * 2001, "log-length"),
        ("memory/learnings/LEARNINGS.md", entry("LRN-20200301-AAA", "Old."), "last-logged"),
        ("memory/learnings/PROMOTIONS.md", entry("PROMO-20260301-AAA", "Be brief."), "proposals"),
    ],
)
def test_trouble_in_the_workspace(agent, file, text, expected):
    agent.write(file, text)
    for store in Path(os.environ["LEARNINGS_STATE_DIR"]).glob("*/history.sqlite"):
        store.unlink()  # else the journal would redo what this overwrote
    assert troubles(agent) == [expected]


def test_a_broken_configuration_is_one_problem_among_the_other_checks(agent):
    (Path.home() / ".openclaw/openclaw.json").write_text("{oops")
    assert troubles(agent) == ["config", "path"]


def test_self_learning_settings_are_listed_until_they_need_approval(agent):
    def listed():
        return [each["fix"].split()[3] for each in agent.json("doctor")["checks"] if each["name"] == "self-learning"]

    before = listed()
    configure({"skills": {"workshop": {"autonomous": {"mode": "propose"}, "approvalPolicy": "pending"}}})
    assert set(before) - set(listed()) == {"skills.workshop.autonomous.mode", "skills.workshop.approvalPolicy"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to another account")
def test_boot_files_of_another_account_are_safe(agent):
    def status():
        return next(each["status"] for each in agent.json("doctor")["checks"] if each["name"] == "boot-permissions")

    assert status() == "info"
    os.chown(Path.home() / ".openclaw", 12345, 12345)
    assert status() == "ok"


def test_the_surface_names_servers_and_permissions_but_no_secret(agent):
    configure({"mcp": {"servers": {"mail": {"command": "mail", "env": {"KEY": "swordfish"}}}}})
    output = agent.run("doctor", "--surface").stdout
    assert ("MCP servers: mail" in output, "without approval" in output, "swordfish" in output) == (True, True, False)
