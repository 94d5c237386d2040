"""A write goes to its own agent's workspace or nowhere, and logs that agents share count once."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from gate import AGENTS, NAME, RULE, findings, proposal, ready, refusal, status
from learnings.cli.main import cli
from learnings.hosts.hermes_config import find_hermes_home
from support import Space, entry, run


def log_from(monkeypatch, folder, agents, marker=("OPENCLAW_SHELL", "exec")):
    """The workspaces that took the entry, by their paths in the home folder, or the error's code."""
    home = Path.home()
    for name in ("main/memory/learnings", "main/ops", "ops", ".openclaw", folder):
        (home / name).mkdir(parents=True, exist_ok=True)
    entries = {"main": {"workspace": "~/main", "default": True}} | agents
    (home / ".openclaw/openclaw.json").write_text(json.dumps({"agents": {"entries": entries}}))
    monkeypatch.chdir(home / folder)
    monkeypatch.setenv(*marker)
    answer = json.loads(CliRunner().invoke(cli, ["log", "error", "No rota.", "--task", "rota", "--json"]).stdout)
    written = [path.parents[2].relative_to(home).as_posix() for path in home.rglob("learnings/ERRORS.md")]
    return written or answer["error"]["code"]


@pytest.mark.parametrize(
    ("folder", "agents", "expected"),
    [
        ("ops", {"ops": {"workspace": "~/ops"}}, ["ops"]),
        ("ops/notes", {"ops": {"workspace": "~/ops"}}, ["ops"]),
        ("main/ops/notes", {"ops": {"workspace": "~/main/ops"}}, ["main/ops"]),
        ("main/notes", {"ops": {"workspace": "~/main/ops"}}, ["main"]),
        ("app/src", {"ops": {"workspace": "~/ops", "cwd": "~/app"}}, ["ops"]),
        ("main/app", {"ops": {"workspace": "~/ops", "cwd": "~/main/app"}}, ["ops"]),
        ("main/app", {"ops": {"workspace": "~/ops", "cwd": "main/app"}}, ["ops"]),
        ("main", {"ops": {"workspace": "~/ops", "cwd": "~/main"}}, "unknown-owner"),
        ("app", {name: {"workspace": f"~/{name}", "cwd": "~/app"} for name in ("main", "ops")}, "unknown-owner"),
        ("elsewhere", {"ops": {"workspace": "~/ops"}}, "unknown-owner"),
        ("elsewhere", {"ops": {"workspace": "~/main"}}, ["main"]),
        ("elsewhere", {}, ["main"]),
    ],
)
def test_whose_logs_an_agent_writes(monkeypatch, folder, agents, expected):
    assert log_from(monkeypatch, folder, agents) == expected


def test_a_nested_workspace_that_no_configuration_names_is_its_own(monkeypatch):
    nested = Space(Path.home() / "main/guest", logs=".")
    for name in ("AGENTS.md", "SOUL.md"):
        nested.write(name, "# Guest\n")
    assert log_from(monkeypatch, "main/guest", {}) == ["main/guest"]


def test_a_nested_agents_boot_file_is_no_target(monkeypatch):
    log_from(monkeypatch, "main", {"ops": {"workspace": "~/main/ops"}})
    main = Space(Path.home() / "main")
    (main.root / "learnings.yaml").write_text("targets: [ops/AGENTS.md]\n")
    error = refusal(main, "propose", RULE, "--owner-asked", "--target", "ops/AGENTS.md")
    assert "the agent ops" in error["message"]


@pytest.mark.parametrize("start", ["project", "."])
@pytest.mark.parametrize("has_hermes", [True, False])
def test_logs_in_the_home_folder_are_not_everyones(monkeypatch, start, has_hermes):
    (Path.home() / "memory/learnings").mkdir(parents=True)
    if has_hermes:
        find_hermes_home().mkdir(parents=True)
    assert log_from(monkeypatch, start, {}) == ["main"]


@pytest.mark.parametrize(
    ("marker", "is_claudes", "expected"),
    [
        (("OPENCLAW_SHELL", "exec"), True, "ops"),
        (("OPENCLAW_SHELL", "exec"), False, "app"),
        (("CLAUDECODE", "1"), True, "app"),
    ],
)
def test_the_logs_in_a_cwd_count_unless_they_are_another_hosts(monkeypatch, marker, is_claudes, expected):
    app = Space(Path.home() / "app")
    if is_claudes:
        (app.root / ".claude/skills/self-improving-agent").mkdir(parents=True)
    assert log_from(monkeypatch, "app", {"ops": {"workspace": "~/ops", "cwd": "~/app"}}, marker) == [expected]


@pytest.mark.parametrize(("file", "expected"), [("CLAUDE.md", "unknown-owner"), ("README.md", ["main"])])
def test_another_hosts_project_inside_a_workspace_does_not_log_there(monkeypatch, file, expected):
    Space(Path.home() / "main/app", logs=".").write(file, "# App\n")
    assert log_from(monkeypatch, "main/app", {}, ("CLAUDECODE", "1")) == expected


def test_a_broken_configuration_sends_no_nested_agent_to_its_parent(monkeypatch):
    log_from(monkeypatch, "main/ops", {})
    (Path.home() / ".openclaw/openclaw.json").write_text("{agents: {")
    Path("AGENTS.md").write_text("# Ops\n")
    assert "openclaw.json" in run("log", "error", "No van.", "--task", "van", code=2).output


def test_a_variable_that_is_not_set_names_no_folder(monkeypatch):
    assert log_from(monkeypatch, "app", {"main": {"workspace": "${NOT_SET}/main"}}) == "no-workspace"
    assert "NOT_SET, which is not set" in run("init", "--yes", code=2).output


@pytest.mark.posix("symbolic links")
def test_agents_that_share_logs_each_get_a_pointer(space, tmp_path):
    other = tmp_path / "other"
    (other / "memory").mkdir(parents=True)
    (other / "memory/learnings").symlink_to(space.logs)
    for root in (space.root, other):
        (root / "AGENTS.md").write_text("# Agent\n")
        run("init", "--yes", "-w", root)
    run("init", "--uninstall", "--yes", "-w", other)
    assert ["learnings log" in (root / "AGENTS.md").read_text() for root in (space.root, other)] == [True, False]


def test_another_hosts_agent_does_not_get_the_default_workspace(monkeypatch):
    assert log_from(monkeypatch, "app", {}, ("CLAUDECODE", "1")) == "unknown-owner"


def test_the_maintainer_gets_the_default_workspace(monkeypatch):
    assert log_from(monkeypatch, "app", {"ops": {"workspace": "~/ops"}}, ("OPENCLAW_SHELL", "")) == ["main"]


@pytest.fixture
def sharer(space):
    ready(space, proposal())
    other = Space(space.root.with_name("ops"))
    other.logs.rmdir()
    other.logs.symlink_to(space.logs)
    (other.root / "AGENTS.md").write_text(AGENTS)
    return other


def test_a_shared_folder_is_reviewed_once(space, sharer):
    together = run("review", sharer.root, space.root, "--json")
    assert json.loads(together.stdout) == space.json("review")
    assert "shares the logs" in together.stderr


def test_a_shared_file_is_not_a_problem_of_two_agents(space):
    ready(space)
    other = Space(space.root.with_name("ops"))
    (other.logs / "LEARNINGS.md").symlink_to(space.logs / "LEARNINGS.md")
    for each, summary in ((space, "The printer jammed."), (other, "A certificate expired.")):
        each.write("ERRORS.md", entry("ERR-20260301-AAA", summary))
    decisions = json.loads(run("review", space.root, other.root, "--all", "--json").stdout)["decisions"]
    assert [each["occurrences"] for each in decisions if each.get("wants")] == [3]


@pytest.mark.parametrize("step", [1, -1])
def test_a_rule_belongs_to_the_workspace_where_it_was_applied(space, sharer, step):
    own, other = [space, sharer][::step]
    own.run("apply", NAME, "--yes")
    assert findings(other) == []
    assert f"-w {own.root}" in refusal(other, "revert", NAME, "--yes")["message"]
    own.run("revert", NAME, "--yes")
    assert status(space) == "reverted" and RULE not in (own.root / "AGENTS.md").read_text()


def test_a_rule_proposed_through_linked_logs_goes_to_the_agent_that_asked(space):
    ready(space)
    ops = Space(space.root.parent / "ops", logs="memory")
    (ops.root / "AGENTS.md").write_text(AGENTS)
    (ops.logs / "learnings").symlink_to(space.logs)
    name = ops.json("propose", "Page the on-call first.", "--owner-asked")["id"]
    assert f"-w {ops.root}" in refusal(space, "apply", name, "--yes")["message"]
    [command] = [
        line for line in space.run("review").output.replace("\\\n", "").splitlines() if f"apply {name}" in line
    ]
    assert (command.count("-w "), str(ops.root) in command) == (1, True)
    assert space.json("propose", "Page the on-call first.", "--owner-asked")["id"] != name
    ops.run("apply", name, "--yes")
    assert ("on-call" in (ops.root / "AGENTS.md").read_text(), (space.root / "AGENTS.md").read_text()) == (True, AGENTS)


def test_doctors_fix_for_a_profile_stays_in_that_profile(monkeypatch):
    for folder, workspace in ((".openclaw", "~/home"), (".openclaw-work", "~/work")):
        Space(Path.home() / folder, logs=".").write(
            "openclaw.json", json.dumps({"agents": {"defaults": {"workspace": workspace}}})
        )
    Space(Path.home() / "work")
    for name in ("OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR"):
        monkeypatch.setenv(name, "")
    checks = json.loads(run("doctor", "--quick", "--profile=work", "--json", code=None).stdout)["checks"]
    assert "learnings init --profile work -w " in next(check["fix"] for check in checks if check["name"] == "skill")


@pytest.mark.parametrize("do_logs_move", [False, True])
def test_a_rule_proposed_by_the_owner_of_shared_logs_stays_its_own(space, sharer, do_logs_move):
    entries = {"main": {"workspace": str(space.root)}, "ops": {"workspace": str(sharer.root)}}
    Space(Path.home() / ".openclaw", logs=".").write("openclaw.json", json.dumps({"agents": {"entries": entries}}))
    name = space.json("propose", "Give times in UTC.", "--owner-asked")["id"]
    if do_logs_move:
        sharer.logs.unlink()
        space.logs.rename(sharer.logs)
        space.logs.symlink_to(sharer.logs)
    assert f"-w {space.root}" in refusal(sharer, "apply", name, "--yes")["message"]
    space.run("apply", name, "--yes")
    assert ["UTC" in (each.root / "AGENTS.md").read_text() for each in (space, sharer)] == [True, False]


def test_a_workspace_of_another_profile_is_not_called_loaded(space, monkeypatch):
    ready(space, proposal())
    config = {"agents": {"defaults": {"workspace": str(space.root), "contextInjection": "never"}}}
    Space(Path.home() / ".openclaw", logs=".").write("openclaw.json", "{}")
    Space(Path.home() / ".openclaw-work", logs=".").write("openclaw.json", json.dumps(config))
    [warning] = space.json("apply", NAME, "--yes")["warnings"]
    assert "openclaw --profile work config set" in warning
    assert [each["rule"] for each in space.json("lint")["findings"]] == ["unloaded-rule"]
    assert "set OPENCLAW_PROFILE=work in" in space.run("doctor", "--quick").output
    assert "OPENCLAW_PROFILE" not in os.environ
    monkeypatch.setenv("OPENCLAW_PROFILE", "work")
    assert (
        "openclaw --profile work config set agents.defaults.contextInjection" in space.run("doctor", "--quick").output
    )
