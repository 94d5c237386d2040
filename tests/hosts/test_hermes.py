"""Hermes as its files show it. tests/hermes runs the real one."""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from hermes_sentences import BLOCKED, PASSED
from learnings.hosts.hermes_config import find_hermes_home
from learnings.hosts.hermes_scanner import scan_file
from support import run

SKILL = "skills/self-improving-agent/SKILL.md"


@pytest.fixture(autouse=True)
def state(scratch_environment, monkeypatch):
    folder = Path.home() / ".hermes"
    folder.mkdir()
    monkeypatch.setenv("HERMES_HOME", str(folder))
    return folder


def answer(*args):
    return json.loads(run(*args, "--json").stdout)


def list_checks(space, name):
    return [(each["status"], each["message"]) for each in space.json("doctor")["checks"] if each["name"] == name]


def propose(space, rule, *flags):
    return space.json("propose", rule, "--owner-asked", *flags)["id"]


def test_the_scanner_blocks_just_the_sentences_that_hermes_does():
    assert [text for text in BLOCKED + PASSED if scan_file(text.encode())] == BLOCKED


def test_with_only_hermes_init_needs_no_flags(state):
    assert answer("init", "--yes")["workspace"] == str(Path.home())
    assert (state / SKILL).is_file()
    assert "self-improving-agent" in (Path.home() / "AGENTS.md").read_text()
    assert not (Path.home() / ".openclaw").exists()


def test_init_takes_the_project_that_it_is_run_in_and_the_active_profile(state, tmp_path, monkeypatch):
    (state / "profiles/work").mkdir(parents=True)
    (state / "active_profile").write_text("work\n")
    (tmp_path / "CLAUDE.md").write_text("# Project\n")
    monkeypatch.chdir(tmp_path)
    assert answer("init", "--yes")["workspace"] == str(tmp_path)
    assert (state / "profiles/work" / SKILL).is_file()
    assert "self-improving-agent" in (tmp_path / "CLAUDE.md").read_text()
    assert not (tmp_path / "AGENTS.md").exists()


def test_with_both_hosts_init_says_how_to_choose_and_the_skills_folder_does(state, tmp_path):
    claw = Path.home() / ".openclaw"
    claw.mkdir()
    (claw / "openclaw.json").write_text("{}")
    first = answer("init", "--yes")
    assert first["workspace"] == str(claw / "workspace")
    assert any("For Hermes, which is installed too: learnings init -w" in step for step in first["steps"])
    run("init", "-w", tmp_path, "--skills-dir", state / "skills", "--yes")
    assert (tmp_path / "AGENTS.md").is_file()
    assert "passes Hermes's scanner" in run("doctor", "-w", tmp_path).output
    assert "Hermes's" not in run("doctor", "--quick").output


def test_a_skill_that_was_put_where_hermes_never_looks_is_reported_and_mended(space):
    space.run("init", "--skills-dir", "skills", "--yes")
    assert "where Hermes does not look" in list_checks(space, "skill")[0][1]
    space.run("init", "--yes")
    assert [status for status, _ in list_checks(space, "skill")] == ["ok"]


@pytest.mark.parametrize("marker", ["HERMES_SESSION_ID", "HERMES_REAL_HOME"])
def test_the_agent_cannot_apply(space, monkeypatch, marker):
    name = propose(space, "Quote in euros.")
    monkeypatch.setenv(marker, "anything")
    assert "the maintainer's decision" in space.run("apply", name, "--yes", code=1).output


@pytest.mark.parametrize(
    "rule", [["You must report failures."], ["Sign with 👩\u200d💻."], ["Be brief.", "--section", "Check in with me"]]
)
def test_a_rule_that_would_be_blocked_is_refused(space, rule):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    name = propose(space, *rule)
    before = space.snapshot()
    assert "Hermes would drop all of AGENTS.md" in space.run("apply", name, "--yes", code=1).output
    assert space.snapshot() == before


def test_a_blocked_file_is_reported_and_a_rule_can_replace_the_line(space):
    (space.root / "HERMES.md").write_text("\n# Agent\n\n- Check in with the owner.\n")
    (found,) = space.json("lint", "--select", "blocked-file", code=1)["findings"]
    assert (found["file"], found["line"]) == ("HERMES.md", 4)
    assert [obstacle.sessions for obstacle in space.book().workspace.host.list_obstacles("HERMES.md")][:1] == [()]
    assert list_checks(space, "scanner") == [
        ("problem", 'Hermes drops all of HERMES.md, because line 4 has the words "Check in with"')
    ]
    assert "Hermes drops all of HERMES.md" in space.run("apply", propose(space, "Quote in euros."), "--yes").output
    space.run("apply", propose(space, "Ask the owner.", "--replaces", "Check in with the owner."), "--yes")
    assert space.json("lint", "--select", "blocked-file")["findings"] == []


def test_a_lower_case_file_takes_the_rule_and_is_not_displaced(space):
    (space.root / "agents.md").write_text("# Agent\n")
    space.run("apply", propose(space, "Quote in euros."), "--yes")
    assert sorted(os.listdir(space.root)) == ["agents.md", "memory"]


@pytest.mark.parametrize(
    ("config", "limit"),
    [("", "20,000"), ("model: {context_length: 128000}", "30,720"), ("context_file_max_chars: 5000", "5,000")],
)
def test_only_the_loaded_file_is_budgeted(space, state, config, limit):
    (state / "config.yaml").write_text(config)
    for name in ("HERMES.md", "AGENTS.md", "SOUL.md"):
        (space.root / name).write_text(f"Be {name[:5]}.\n")
    (budget,) = [message for status, message in list_checks(space, "budget") if status == "ok"]
    assert budget.startswith(f"HERMES.md: 23 of {limit} characters")
    assert list_checks(space, "boot-file") == [("warning", "Hermes loads only HERMES.md, and not AGENTS.md")]


def test_a_broken_configuration_is_a_problem_that_names_the_file(space, state):
    (state / "config.yaml").write_text("model: [")
    assert "config.yaml" in list_checks(space, "config")[0][1]


def test_scheduling_without_the_command_says_so_and_leaves_no_script(space, state, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "`hermes` is not on the PATH" in space.run("init", "--schedule", "--yes", code=1).output
    assert not (state / "scripts").exists()


@pytest.mark.parametrize(
    ("words", "code"),
    [(["observe"], 2), (["init", "--observe"], 2), (["guard", "install", "hermes"], 2), (["guard", "status"], 0)],
)
def test_observe_and_guard_say_that_they_do_not_support_it(space, words, code):
    assert "does not support Hermes" in space.run(*words, code=code).output


def list_fixes(space, name):
    return [each["fix"] for each in space.json("doctor")["checks"] if each["name"] == name and each["fix"]]


@pytest.mark.parametrize(
    ("name", "terminal"),
    [
        ("self-learning", {}),
        ("workdir", {}),
        ("workdir", {"backend": "docker", "docker_mount_cwd_to_workspace": True}),
        ("sandbox", {"backend": "docker"}),
    ],
)
def test_a_suggested_setting_clears_its_complaint(space, state, name, terminal):
    config = {"terminal": dict(terminal)}
    (state / "config.yaml").write_text(json.dumps(config))
    fixes = list_fixes(space, name)
    for fix in fixes:
        *_, key, value = shlex.split(fix)
        section, _, setting = key.partition(".")
        config.setdefault(section, {})[setting] = value
    (state / "config.yaml").write_text(json.dumps(config))
    assert fixes and list_fixes(space, name) == []


def test_no_setting_is_suggested_for_a_folder_on_another_machine(space, state):
    (state / "config.yaml").write_text("terminal: {backend: ssh}")
    assert list_fixes(space, "workdir") == list_fixes(space, "sandbox") == []
    assert "run in ssh" in list_checks(space, "sandbox")[0][1]


def run_shell(space, command):
    subprocess.run(["/bin/sh", "-ec", command], cwd=space.root, env=os.environ | {"PATH": os.defpath}, check=True)


@pytest.mark.posix("bash")
@pytest.mark.parametrize("config", ["", "terminal: {auto_source_bashrc: false}", "terminal: {shell_init_files: ~/rc}"])
def test_the_suggested_line_puts_the_command_on_the_path_wherever_it_is(space, state, monkeypatch, config):
    (state / "config.yaml").write_text(config)
    (Path.home() / ".bash_profile").write_text("true")
    (folder := Path.home() / "my tools").mkdir()
    (folder / "learnings").touch(0o755)
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(folder))
    monkeypatch.setenv("PATH", os.defpath)
    [fix] = list_fixes(space, "path")
    run_shell(space, fix)
    assert "my tools" in fix and [status for status, _ in list_checks(space, "path")] == ["ok"]


CONFIG = "~/.hermes/config.yaml"
DISABLE = f"echo 'skills: {{disabled: [self-improving-agent]}}' > {CONFIG}"
TWIN = "cd ~/.hermes/skills; mkdir imported; cp -r self-improving-agent imported"
OUTER = "mkdir ../.git; echo Hello > ../HERMES.md"
# The check, the shell commands that spoil the workspace, words of the fix, and the commands that follow it.
BY_HAND = [
    ("skill", DISABLE, "out of skills.disabled", f"sed -i s/self-improving-agent// {CONFIG}"),
    ("skill", TWIN, "move it out", "mv ~/.hermes/skills/imported ~"),
    ("boot-file", "echo Hello > CLAUDE.md", "copy the text of CLAUDE.md into AGENTS.md", "cat CLAUDE.md >> AGENTS.md"),
    ("boot-file", "echo Hello > CLAUDE.md", "rename a file", "mv CLAUDE.md old.md"),
    ("boot-file", OUTER, "HERMES.md, so that", "mv ../HERMES.md ../old.md"),
    ("delivery", OUTER, "HERMES.md, so that", "mv ../HERMES.md ../old.md"),
    ("delivery", "echo Hello > HERMES.md", "move its rules to HERMES.md", "cat AGENTS.md >> HERMES.md; rm AGENTS.md"),
    ("budget", f"rm {CONFIG}", "set context_file_max_chars", f"echo 'context_file_max_chars: 40000' > {CONFIG}"),
    ("budget", "seq 9000 >> AGENTS.md", "AGENTS.md to 17,986", "truncate -s 17986 AGENTS.md"),
    ("scanner", "echo Check in with me >> AGENTS.md", "other words", "sed -i 's/Check in with/Ask/' AGENTS.md"),
    ("scanner", r"printf 'a\342\200\215b' >> AGENTS.md", "retype", "sed -i '$c ab' AGENTS.md"),
    ("scanner", r"printf '\351' >> AGENTS.md", "as UTF-8", "iconv -f latin1 -t utf8 AGENTS.md > a; mv a AGENTS.md"),
    ("config", f"echo 'model: [' > {CONFIG}", "correct that file", f"echo 'model: []' > {CONFIG}"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="the steps are written for Linux's shell")
@pytest.mark.parametrize(("name", "spoil", "words", "mend"), BY_HAND, ids=[f"{row[0]}: {row[2]}" for row in BY_HAND])
def test_advice_that_is_followed_by_hand_works(space, state, name, spoil, words, mend):
    (state / "config.yaml").write_text("context_file_max_chars: 20000")
    space.run("init", "--yes")
    run_shell(space, spoil)
    [fix] = list_fixes(space, name)
    assert words in fix
    run_shell(space, mend)
    assert list_fixes(space, name) == []


def test_the_suggested_init_adds_the_pointer_and_lint_notices_when_another_file_displaces_it(space):
    assert list_fixes(space, "pointer") == ["learnings init"]
    space.run("init", "--yes")
    assert list_fixes(space, "pointer") == []
    (space.root / "HERMES.md").write_text("- Be brief.\n")
    assert "unloaded-rule" in [each["rule"] for each in space.json("lint", code=None)["findings"]]


def test_rules_that_were_copied_as_doctor_advises_are_approved_and_loaded(space):
    space.run("init", "--yes")
    (space.root / "HERMES.md").write_text("# Own\n" + (space.root / "AGENTS.md").read_text(encoding="utf-8"), "utf-8")
    assert [each["rule"] for each in space.json("lint")["findings"] if each["rule"] != "boot-file-changed"] == []
    assert [check for check in list_checks(space, "delivery") if check[0] != "ok" and "does not load" in check[1]] == []


def test_the_scanner_counts_where_openclaw_has_the_workspace_too(space, state):
    (Path.home() / ".openclaw").mkdir()
    config = {"agents": {"defaults": {"workspace": str(space.root)}}}
    (Path.home() / ".openclaw/openclaw.json").write_text(json.dumps(config))
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.run("init", "--yes")
    (state / "config.yaml").write_text(json.dumps({"terminal": {"cwd": str(space.root)}}))
    name = propose(space, "Check in with the owner before deleting files.")
    assert space.json("apply", name, "--yes", code=None)["error"]["code"] == "blocked-by-host"
    (space.root / "AGENTS.md").write_text("- You must report failures.\n")
    assert [each["rule"] for each in space.json("lint", "--select=blocked-file", code=1)["findings"]] == [
        "blocked-file"
    ]
    assert [status for status, _ in list_checks(space, "scanner")] == ["problem"]


def test_apply_says_that_a_rule_in_the_home_folder_misses_this_project(monkeypatch):
    run("init", "--yes")
    (Path.home() / "app").mkdir()
    (Path.home() / "app/AGENTS.md").write_text("# App\n")
    monkeypatch.chdir(Path.home() / "app")
    name = answer("propose", "Run the tests first.", "--owner-asked")["id"]
    [warning] = answer("apply", name, "--yes")["warnings"]
    assert "does not load it when it is started in" in warning
    assert answer("lint")["findings"] == []


def test_doctor_mends_the_profile_that_works_in_the_workspace(space, monkeypatch):
    monkeypatch.delenv("HERMES_HOME")
    profile = find_hermes_home() / "profiles/coder"
    profile.mkdir(parents=True)
    (profile / "config.yaml").write_text(json.dumps({"terminal": {"cwd": str(space.root)}}))
    report = space.run("doctor").output
    assert (f"set HERMES_HOME={profile} in" in report, "config set" in report) == (True, False)
    monkeypatch.setenv("HERMES_HOME", str(profile))
    fixes = [each["fix"] for each in space.json("doctor")["checks"] if "config set" in (each["fix"] or "")]
    assert fixes == [f"hermes --profile coder config set {key}.write_approval true" for key in ("skills", "memory")]


def test_all_agents_needs_no_openclaw():
    run("init", "--yes")
    run("apply", answer("propose", "Give times in UTC.", "--owner-asked")["id"], "--all-agents", "--yes")
    assert "UTC" in (Path.home() / "AGENTS.md").read_text()
