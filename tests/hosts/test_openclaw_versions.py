"""What differs between OpenClaw's releases, on a stand-in that only notes how it was called."""

import json
import os
from pathlib import Path

import pytest

from learnings.hosts.openclaw_plugins import install_plugin
from support import Space, run

UPSTREAM = "---\nname: {}\ndescription: Keeps notes.\n---\nWrite lessons to .learnings/.\n"
JOBS = json.dumps({"jobs": [{"name": "tidy", "payload": {"message": "Read .learnings/ERRORS.md"}}]})
needs_sh = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")


def configure(config, file=".openclaw/openclaw.json"):
    Space(Path.home(), logs=".").write(file, json.dumps(config))


@pytest.fixture
def agent():
    space = Space(Path.home() / "desk", logs=".")
    space.write("AGENTS.md", "# Agent\n")
    return space


@pytest.fixture
def install(agent, monkeypatch):
    def install(version):
        """Returns the file that gets a line for each call."""
        package = Space(Path.home() / "node_modules/openclaw", logs=".")
        package.write("package.json", json.dumps({"name": "openclaw", "version": version}))
        calls = package.write("calls", "")
        command = package.write("openclaw.cmd", f"#!/bin/sh\necho \"$@\" >> '{calls}'\necho '{JOBS}'\n")
        command.chmod(0o755)
        monkeypatch.setenv("OPENCLAW_BIN", str(command))
        configure({"meta": {"lastTouchedVersion": "2026.4.1"}, "agents": {"defaults": {"workspace": "~/desk"}}})
        return calls

    return install


def checks(agent, name):
    found = agent.json("doctor", "--quick")["checks"]
    return [(each["status"], each["message"]) for each in found if each["name"] == name]


@pytest.mark.parametrize(
    ("version", "status", "words"),
    [
        ("2026.7.35", "ok", "the host is OpenClaw 2026.7.35"),
        ("2026.9.6-beta.1", "ok", "the host is OpenClaw 2026.9.6-beta.1"),
        ("2026.10.1", "info", "OpenClaw 2026.10.1 is newer than any that we know"),
    ],
)
def test_doctor_names_the_installed_version_without_starting_it(agent, install, version, status, words):
    calls = install(version)
    ((found, message),) = checks(agent, "host")
    assert (found, words in message, calls.read_text()) == (status, True, "")


def test_without_the_command_the_configuration_tells_the_version_or_the_newest_is_assumed(agent):
    assert "its version is unknown, so we assume 2026.9.6" in checks(agent, "host")[0][1]
    configure({"meta": {"lastTouchedVersion": "2026.5.28"}})
    assert checks(agent, "host") == [("ok", "the host is OpenClaw 2026.5.28")]


@pytest.mark.parametrize(
    ("version", "cut", "retired", "settings"),
    [("2026.5.28", ["SOUL.md"], 0, 1), ("2026.7.35", [], 0, 1), ("2026.8.2", ["USER.md"], 2, 4)],
)
def test_doctor_knows_what_each_version_loads_and_does_unasked(agent, install, version, cut, retired, settings):
    install(version)
    agent.write("SOUL.md", "Speak plainly.\n" * 1000)
    agent.write("USER.md", "Likes tea.\n" * 500)
    agent.write("TOOLS.md", "- The scanner needs its lid shut.\n")
    agent.write("HEARTBEAT.md", "- Look at the inbox.\n")
    assert [message.split(":")[0] for status, message in checks(agent, "budget") if status == "problem"] == cut
    assert (len(checks(agent, "retired-file")), len(checks(agent, "self-learning"))) == (retired, settings)


@pytest.mark.parametrize(
    ("version", "target", "refusal"),
    [
        ("2026.7.35", "TOOLS.md", None),
        ("2026.8.2", "TOOLS.md", "no longer loaded"),
        ("2026.9.6", "BOOT.md", "when the gateway starts"),
    ],
)
def test_a_rule_goes_only_to_a_file_that_this_version_loads(agent, install, version, target, refusal):
    install(version)
    agent.write("learnings.yaml", f"targets: [{target}]\n")
    agent.run("init", "--yes")
    logged = agent.json("log", "learning", "The scan came out black", "--task", "scan")["id"]
    words = ["propose", "Shut the lid.", "--from", logged, "--owner-asked", "--target", target]
    answer = agent.json(*words, code=1 if refusal else 0)
    assert refusal in answer["error"]["message"] if refusal else answer["id"].startswith("PROMO-")


@needs_sh
@pytest.mark.parametrize(("version", "scheduler"), [("2026.7.35", "cron"), ("2026.8.2", "automations")])
def test_the_scheduler_is_called_by_its_name_in_that_version(agent, install, version, scheduler):
    calls = install(version)
    assert "the scheduled job tidy" in agent.run("init", "--migrate", "--schedule", "--yes").stdout
    called = [line.split()[:2] for line in calls.read_text().splitlines()]
    assert called == [[scheduler, "list"], [scheduler, "list"], [scheduler, "add"]]


def test_a_version_that_cannot_schedule_a_command_gets_one_for_the_systems_cron(agent, install):
    calls = install("2026.5.28")
    error = agent.json("init", "--schedule", "--yes", code=1)["error"]
    assert (error["code"], calls.read_text()) == ("no-scheduler", "")
    assert "2026.5.28" in error["message"] and "-m learnings upkeep -w" in error["message"]


@needs_sh
@pytest.mark.parametrize(("version", "flags"), [("2026.7.35", []), ("2026.8.2", ["--accept-capabilities"])])
def test_capabilities_are_accepted_only_where_that_flag_exists(agent, install, version, flags):
    calls = install(version)
    install_plugin(Path("plugin"), agent.root)
    assert calls.read_text().split() == ["plugins", "install", "plugin", "--force", *flags]


@pytest.mark.parametrize("file", [".clawdbot/clawdbot.json", ".clawdbot/openclaw.json", ".openclaw/clawdbot.json"])
def test_init_finds_the_configuration_under_its_earlier_names(agent, file):
    configure({"agents": {"defaults": {"workspace": "~/desk"}}}, file)
    run("init", "--yes")
    assert (agent.root / "skills").is_dir()
    assert (Path.home() / ".openclaw").exists() == file.startswith(".openclaw")


@pytest.mark.parametrize("options", [["-w", "~/.openclaw/workspace"], ["--skills-dir", "~/.openclaw/skills"]])
def test_init_never_creates_the_folder_that_would_replace_clawdbots(options):
    configure({}, ".clawdbot/clawdbot.json")
    assert ".clawdbot" in run("init", "--yes", *options, code=1).stderr
    run("init", "--yes")
    assert (Path.home() / ".clawdbot/workspace/skills").is_dir()
    assert not (Path.home() / ".openclaw").exists()


@pytest.mark.parametrize(
    ("folder", "name", "verb"),
    [
        ("community/self-improving-agent", "self-improving-agent", "shadows"),
        ("a/b/c/d/e/notes", "'self-improving-agent'", "shadows"),
        ("community/self-improving-agent", "self-improvement", "competes with"),
        ("community/self-improving-agent", "diary", None),
        ("a/b/c/d/e/f/notes", "self-improving-agent", None),
        (".trash/notes", "self-improving-agent", None),
        ("self-improving-agent/inner", "self-improving-agent", None),
    ],
)
def test_a_rival_in_a_group_is_reported_set_aside_and_put_back(agent, folder, name, verb):
    agent.run("init", "--yes")
    rival = agent.write(f"skills/{folder}/SKILL.md", UPSTREAM.format(name))
    problems = [message for status, message in checks(agent, "skill") if status == "problem"]
    assert problems == ([f"{rival.parent} {verb} the skill"] if verb else [])
    agent.run("init", "--yes")
    assert (rival.exists(), checks(agent, "skill")[0][0]) == (not verb, "ok")
    agent.run("init", "--uninstall", "--yes")
    assert rival.exists()


def test_our_own_skill_is_found_in_a_group(agent):
    agent.run("init", "--yes")
    (agent.root / "skills/mine").mkdir()
    (agent.root / "skills/self-improving-agent").rename(agent.root / "skills/mine/lessons")
    assert checks(agent, "skill") == [("ok", "the skill is installed, and nothing shadows it")]


def test_an_agent_in_the_codex_runtime_cannot_approve_a_rule(agent, monkeypatch):
    proposal = agent.json("init")["proposal"]
    monkeypatch.setenv("CODEX_THREAD_ID", "0199a213-81c0-7800-8aa1-bbab2a035a53")
    assert agent.json("apply", proposal, "--yes", code=1)["error"]["code"] == "agent-shell"
    assert agent.read("AGENTS.md") == "# Agent\n"
