import json
import os
import shutil
from pathlib import Path

import pytest

from learnings.base import skill
from learnings.hosts.openclaw_config import find_agent_workspaces
from support import PROJECT, Space, entry, run

STOCK = "# AGENTS.md\n\n## Memory\n\n- Learned a lesson: update `AGENTS.md` or the relevant skill.\n- Be kind.\n"
UPSTREAM = "---\nname: self-improvement\ndescription: Logs.\n---\nLog to `.learnings/`.\n"
SKILL = "skills/self-improving-agent"


@pytest.fixture
def fresh(tmp_path):
    space = Space(tmp_path / "agent", logs=".")
    (space.root / "AGENTS.md").write_text(STOCK)
    return space


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def release():
        folder = tmp_path / "release"
        for name, data in skill.read_skill_files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data + b"\nNewer.\n" * (Path(name).name in ("SKILL.md", "examples.md")))
        monkeypatch.setattr(skill, "find_skill_folder", lambda: folder)

    return release


def test_one_step_sets_up_logs_skill_and_pointer_and_a_second_changes_nothing(fresh):
    fresh.run("init", "--yes")
    files = fresh.snapshot()
    assert {name.removeprefix(SKILL + "/") for name in files if name.startswith("skills/")} == set(
        skill.read_skill_files()
    )
    assert len([name for name in files if name.startswith("memory/learnings/") and name.endswith(".md")]) == 4
    assert b"Learned a lesson" not in files["AGENTS.md"]
    assert b"## Memory\n\n- Corrected" in files["AGENTS.md"]
    assert "Nothing to change" in fresh.run("init", "--yes").stdout
    assert fresh.snapshot() == files
    assert fresh.json("lint", "--strict")["findings"] == []


def test_the_pointer_waits_unless_the_maintainer_agrees(fresh, monkeypatch):
    first = fresh.json("init")["proposal"]
    fresh.run("init", input="n\n")
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert fresh.json("init", "--yes")["proposal"] == first
    assert fresh.read("AGENTS.md") == STOCK
    assert fresh.json("init", "--schedule", "--yes", code=1)["error"]["code"] == "agent-shell"


def test_a_rejected_pointer_is_not_proposed_again(fresh):
    fresh.run("reject", fresh.json("init")["proposal"], "--reason", "no", "--yes")
    assert fresh.json("init", "--yes")["proposal"] is None


def test_agents_md_is_left_for_the_host_to_write(tmp_path):
    assert "no AGENTS.md yet" in run("init", "--yes", "-w", tmp_path / "new").stdout
    assert sorted(os.listdir(tmp_path / "new")) == ["memory", "skills"]


def test_a_dry_run_writes_nothing(fresh):
    fresh.write(f"{SKILL}/SKILL.md", UPSTREAM)
    fresh.write(".learnings/ERRORS.md", entry("ERR-20260301-AAA", "Failed."))
    before = fresh.snapshot()
    assert "Installed the skill" in fresh.run("init", "--migrate", "--schedule", "--yes", "--dry-run").stdout
    assert (fresh.snapshot(), (fresh.root / "memory").exists()) == (before, False)


def test_an_upgrade_keeps_local_edits_even_without_the_state_folder(fresh, next_release):
    fresh.run("init")
    fresh.write(f"{SKILL}/SKILL.md", "My own words.\n")
    fresh.write(
        f"{SKILL}/references/examples.md", (PROJECT / "references/examples.md").read_text().replace("\n", "\r\n")
    )
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
    next_release()
    assert "Kept your edited SKILL.md" in fresh.run("init").stdout
    assert fresh.read(f"{SKILL}/SKILL.md") == "My own words.\n"
    assert fresh.read(f"{SKILL}/SKILL.md.new").endswith("Newer.\n")
    assert fresh.read(f"{SKILL}/references/examples.md").endswith("Newer.\n")


@pytest.mark.parametrize("folder", [SKILL, "skills/self-improvement"])
def test_uninstall_restores_what_was_there_and_keeps_the_logs(fresh, folder):
    fresh.write(f"{folder}/SKILL.md", UPSTREAM)
    fresh.write(f"{folder}/hooks/handler.js", "// theirs")
    before = fresh.snapshot()
    fresh.run("init", "--yes")
    assert not (fresh.root / folder / "hooks").exists()
    fresh.run("log", "error", "The backup failed.", "--task", "backup")
    fresh.run("init", "--uninstall", "--yes")
    assert {name: data for name, data in fresh.snapshot().items() if not name.startswith("memory/")} == before
    assert len(fresh.json("list")["entries"]) == 1
    assert fresh.json("init")["proposal"]


def test_another_host(tmp_path):
    space = Space(tmp_path / "project", logs=".")
    space.write("CLAUDE.md", "# Project\n")
    space.write("learnings.yaml", "targets: [CLAUDE.md]\n")
    space.run("init", "--skills-dir", ".claude/skills", "--yes")
    assert "self-improving-agent" in space.read("CLAUDE.md")
    assert space.json("propose", "Quote in euros.", "--owner-asked")["target"] == "CLAUDE.md"
    assert (space.root / ".claude/skills/self-improving-agent/SKILL.md").is_file()
    assert [each for each in space.json("doctor")["checks"] if each["status"] == "problem"] == []


def test_migration_keeps_every_byte_and_names_what_mentions_the_old_path(fresh):
    old = {
        "ERRORS.md": entry("ERR-20260301-AAA", "备份失败").encode("gbk"),
        "LEARNINGS.md": entry("LRN-20260301-AAA", "Check links.").replace("\n", "\r\n").encode(),
        "2026-03-01-outage.md": b"A report.\n",
        "data/counts.json": b"{}",
    }
    for name, data in old.items():
        fresh.write(f".learnings/{name}", data)
    fresh.write("scripts/nightly.sh", "#!/bin/sh\ncat .learnings/ERRORS.md\n")
    fresh.run("init")
    fresh.run("log", "learning", "Dates were in UTC.", "--task", "invite")
    assert (fresh.root / ".learnings/ERRORS.md").exists()
    assert "scripts/nightly.sh:2" in fresh.run("init", "--migrate").stdout
    moved = {name: data for name, data in fresh.snapshot().items() if name.startswith("memory/learnings/")}
    assert all(any(data in each for each in moved.values()) for data in old.values())
    assert "memory/learnings/note-2026-03-01-outage.md" in moved
    assert not (fresh.root / ".learnings").exists()
    assert len(fresh.json("list")["entries"]) == 3
    assert "vanished" not in fresh.run("lint", code=None).stdout


@pytest.mark.parametrize("is_committed_first", [False, True])
def test_migration_never_publishes_an_ignored_log(fresh, is_committed_first):
    fresh.git("init")
    fresh.write(".gitignore", ".learnings/\n")
    fresh.write(".learnings/ERRORS.md", entry("ERR-20260301-AAA", "A private matter.", status="resolved"))
    if is_committed_first:
        fresh.run("init")
        fresh.git("add", ".")
    fresh.run("init", "--migrate")
    for step in ("list", "archive"):
        fresh.run(step)
        fresh.git("add", ".")
        assert "private matter" not in fresh.git("diff", "--cached")
    assert len(fresh.json("list")["entries"]) == 1


@pytest.mark.parametrize(
    ("environment", "config", "options", "expected"),
    [
        ({}, None, [], ".openclaw/workspace"),
        ({"OPENCLAW_PROFILE": "work"}, None, [], ".openclaw-work/workspace"),
        ({}, None, ["--profile", "work"], ".openclaw-work/workspace"),
        ({"OPENCLAW_STATE_DIR": "~/claw"}, None, [], "claw/workspace"),
        ({"OPENCLAW_WORKSPACE_DIR": "~/desk"}, None, [], "desk"),
        ({}, "{agents: {defaults: {workspace: '~/desk',},}, // mine\n}", [], "desk"),
        ({}, "{agents: {$include: './agents.json5'}}", ["--agent", "ops"], "ops"),
        ({}, "{agents: {list: [{id: 'a'}, {id: 'b', default: true}]}}", ["--agent", "a"], ".openclaw/workspace-a"),
    ],
)
def test_the_workspace_is_found_as_openclaw_finds_it(monkeypatch, environment, config, options, expected):
    for name, value in ({"OPENCLAW_PROFILE": "", "OPENCLAW_STATE_DIR": ""} | environment).items():
        monkeypatch.setenv(name, value)
    if config:
        Path(".openclaw").mkdir()
        Path(".openclaw/openclaw.json").write_text(config)
        Path(".openclaw/agents.json5").write_text("{entries: {ops: {workspace: '${HOME}/ops'}, main: {}}}")
    assert json.loads(run("init", "--json", *options).stdout)["workspace"] == str(Path.home() / expected)


def test_a_shared_root_belongs_to_no_agent_of_a_roster():
    config = {"agents": {"defaults": {"workspace": "~/all"}, "entries": {"ops": {}, "main": {}}}}
    assert find_agent_workspaces(config) == {"main": Path.home() / "all/main", "ops": Path.home() / "all/ops"}


def test_an_unknown_agent_and_a_missing_openclaw_are_named(fresh, monkeypatch):
    assert "its agents are main" in run("init", "--agent", "ops", code=2).stderr
    monkeypatch.setenv("PATH", "")
    assert fresh.json("init", "--schedule", "--yes", code=1)["error"]["code"] == "no-openclaw"
