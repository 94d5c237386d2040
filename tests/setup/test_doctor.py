import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from datetime import date, timedelta
from pathlib import Path

import pytest

from gate import proposal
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
    tools = {"tools": {"exec": {"pathPrepend": [sysconfig.get_path("scripts")]}}}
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
    assert troubles(agent) == ["config"]


def test_self_learning_settings_are_listed_until_they_need_approval(agent):
    def listed():
        return [each["fix"].split()[3] for each in agent.json("doctor")["checks"] if each["name"] == "self-learning"]

    before = listed()
    configure({"skills": {"workshop": {"autonomous": {"mode": "propose"}, "approvalPolicy": "pending"}}})
    assert set(before) - set(listed()) == {"skills.workshop.autonomous.mode", "skills.workshop.approvalPolicy"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to another account")
def test_boot_files_are_safe_once_they_and_their_folder_are_another_accounts(agent):
    state, gateway = Path.home() / ".openclaw", 12345
    assert f"other than root, and give it {state}; then" in list_fixes(agent, "boot-permissions")[0]
    for path in (state, *state.rglob("*")):
        os.chown(path, gateway, gateway)
    agent.root.chmod(0o1755)  # the sticky bit does not bind the folder's owner
    for path in (agent.root / "AGENTS.md", agent.root):
        assert list_fixes(agent, "boot-permissions")[0].startswith("give these files and their folder")
        os.chown(path, 0, 0)
    assert list_fixes(agent, "boot-permissions") == []


def test_the_surface_names_servers_and_permissions_but_no_secret(agent):
    configure({"mcp": {"servers": {"mail": {"command": "mail", "env": {"KEY": "swordfish"}}}}})
    output = agent.run("doctor", "--surface").stdout
    assert ("MCP servers: mail" in output, "without approval" in output, "swordfish" in output) == (True, True, False)


def list_fixes(space, name):
    checks = space.json("doctor")["checks"]
    return [each["fix"] for each in checks if each["name"] == name and each["fix"]]


def follow_command(space, fix):
    """Run our own command. For `openclaw config set`, make its change to the file."""
    program, *words = shlex.split(re.sub(r"^[^`]*`|`$", "", fix))
    if program == "learnings":
        space.run(*words, *(["--yes"] if words[0] in ("init", "apply") else []))
        return
    assert [program, *words[:2]] == ["openclaw", "config", "set"]
    path = Path.home() / ".openclaw/openclaw.json"
    config = section = json.loads(path.read_text())
    *keys, last = re.findall(r"[^.\[\]]+", words[2])
    for key in keys:
        section = section[int(key)] if isinstance(section, list) else section.setdefault(key, {})
    section[last] = json.loads(words[3]) if words[3].startswith(("[", "true", "false")) else words[3]
    path.write_text(json.dumps(config))


def assert_commands_clear(space, name):
    fixes = list_fixes(space, name)
    assert fixes
    for fix in fixes:
        follow_command(space, fix)
    assert list_fixes(space, name) == []


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("skill", {"skills": ["weather"]}),
        ("sandbox", {"sandbox": {"mode": "all", "workspaceAccess": "ro"}}),
        ("delivery", {"contextInjection": "never", "heartbeat": {"lightContext": True}}),
    ],
)
@pytest.mark.parametrize("place", ["defaults", "entries", "list"])
def test_a_setting_is_mended_where_the_agent_takes_it_from(agent, name, settings, place):
    places = {"defaults": settings, "entries": {"Main": settings}, "list": [{"id": "main", **settings}]}
    configure({"agents": {place: places[place]}})
    assert_commands_clear(agent, name)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("path", {"tools": {}}),
        ("path", {"agents": {"entries": {"main": {"tools": {"exec": {"pathPrepend": ["/opt/my tools"]}}}}}}),
        ("skill", {"skills": {"entries": {"self-improving-agent": {"enabled": False}}}}),
        ("upstream-hook", {"hooks": {"internal": {"entries": {"self-improvement": {}}}}}),
        ("self-learning", {}),
    ],
)
def test_a_suggested_change_of_the_configuration_works(agent, name, config):
    configure(config)
    assert_commands_clear(agent, name)


def test_a_change_of_the_configuration_names_the_profile(agent, monkeypatch):
    monkeypatch.setenv("OPENCLAW_PROFILE", "work")
    assert list_fixes(agent, "path")[0].startswith("openclaw --profile work config set ")


def write_long_log(space, entries_a_day, status="pending"):
    days = [date.today() - timedelta(number // entries_a_day) for number in range(120)]
    names = [f"ERR-{day:%Y%m%d}-{number:03}" for number, day in enumerate(days)]
    space.write("memory/learnings/ERRORS.md", *(entry(name, f"{name}. " * 25, status=status) for name in names))


def migrate(space):
    space.write("AGENTS.md", space.read("AGENTS.md"), "- Log to .learnings/ERRORS.md.\n")
    space.run("init", "--migrate")


def link_memory(space):
    (space.root / "memory").rename(Path.home() / "vault")
    (space.root / "memory").symlink_to(Path.home() / "vault")


def link_log(space):
    (log := space.root / "memory/learnings/LEARNINGS.md").rename(Path.home() / "vault.md")
    log.symlink_to(Path.home() / "vault.md")


def outdate_skill(space):
    (space.root / "memory/learnings/.installed.json").unlink()
    space.write(f"{SKILL}/SKILL.md", "Run `learnings log` for memory/learnings.\n")


SKILL = "skills/self-improving-agent"


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("skill", lambda space: shutil.rmtree(space.root / SKILL)),
        ("skill", outdate_skill),
        ("skill", lambda space: space.write("skills/old/SKILL.md", "---\nname: self-improvement\n---\n")),
        ("log-length", lambda space: write_long_log(space, 1, "resolved")),
        ("log-length", lambda space: write_long_log(space, 4)),
        ("log-length", lambda space: write_long_log(space, 30)),
        ("old-folder", migrate),
        ("memory-search", link_memory),
        ("memory-search", link_log),
    ],
)
def test_a_suggested_command_works(agent, name, spoil):
    spoil(agent)
    assert_commands_clear(agent, name)


@pytest.mark.parametrize(("limit", "value"), [("file_bytes", 9_000), ("entries", 100), ("line_length", 400)])
def test_a_log_of_open_entries_over_a_limit_is_read_once_it_is_raised_and_then_archived(agent, limit, value):
    write_long_log(agent, 4)
    agent.write("learnings.yaml", f"limits: {{{limit}: {value}}}")
    fixes = list_fixes(agent, "log-readable")
    assert {fix.removeprefix("shorten it, or ") for fix in fixes} == {f"raise limits.{limit} in learnings.yaml"}
    agent.write("learnings.yaml", f"limits: {{{limit}: {value * 100}}}")
    assert list_fixes(agent, "log-readable") == []
    assert_commands_clear(agent, "log-length")


def test_without_the_command_it_must_be_installed(agent, monkeypatch):
    configure({"tools": {}})
    scripts = sysconfig.get_path("scripts")
    monkeypatch.setattr(sysconfig, "get_path", lambda _: "nowhere")
    monkeypatch.setattr(sys, "argv", ["nowhere/learnings"])
    assert "pipx install" in list_fixes(agent, "path")[0]
    monkeypatch.setenv("PATH", scripts)  # as pipx has it
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert list_fixes(agent, "path") == []


def test_boot_files_that_are_too_long_together_are_shortened_as_advised(agent):
    configure({"agents": {"defaults": {"bootstrapTotalMaxChars": 10_000}}})
    agent.write("SOUL.md", "x" * 10_000)
    assert list_fixes(agent, "budget") == ["shorten the boot files to 9,000 characters in all"]
    agent.write("SOUL.md", "x" * (9_000 - len(agent.read("AGENTS.md"))))
    assert list_fixes(agent, "budget") == []


def test_a_pointer_that_was_turned_down_is_given_as_a_line(space):
    (path := space.root / "AGENTS.md").write_text("# Agent\n")
    space.run("reject", space.json("init")["proposal"], "--reason", "Not now.", "--yes")
    [fix] = list_fixes(space, "pointer")
    path.write_text(fix.partition("only once; add this line to AGENTS.md: ")[2])
    assert list_fixes(space, "pointer") == []


def test_the_pointer_is_added_by_the_suggested_commands(space):
    assert list_fixes(space, "pointer") == ["once AGENTS.md is there, run `learnings init`"]
    (space.root / "AGENTS.md").write_text("# Agent\n")
    assert list_fixes(space, "pointer") == ["learnings init"]
    space.run("init")
    assert_commands_clear(space, "pointer")


def test_a_full_file_gets_the_pointer_once_it_has_room(space):
    path = space.root / "AGENTS.md"
    path.write_text("x" * 19_900)
    [fix] = list_fixes(space, "pointer")
    path.write_text("x" * (19_900 - int(fix.removeprefix("make room for ").split()[0])))
    space.run("init", "--yes")
    assert list_fixes(space, "pointer") == []


def test_proposals_are_decided_in_the_suggested_review(agent):
    agent.write("memory/learnings/PROMOTIONS.md", agent.read("memory/learnings/PROMOTIONS.md"), proposal(evidence=()))
    assert list_fixes(agent, "proposals")[0].startswith("learnings review -i")
    agent.run("apply", "PROMO-20260316-4FQ", "--yes")  # what its key does
    assert list_fixes(agent, "proposals") == []


RIVAL = ".agents/skills/old"
MANAGED = "-e '1i <!-- BEGIN X -->' -e '$a <!-- END X -->'"
LONG = "x" * 19_000
ERRORS = "memory/learnings/ERRORS.md"
# The check, the shell commands that spoil the workspace, words of the fix, and the commands that follow it.
BY_HAND = [
    ("delivery", "mv AGENTS.md agents.md", "rename agents.md to AGENTS.md", "mv agents.md AGENTS.md"),
    ("delivery", "echo x > agents.md", "move its rules", "cat agents.md >> AGENTS.md; rm agents.md"),
    ("delivery", "mv AGENTS.md a; ln -s a AGENTS.md", "plain copy", "rm AGENTS.md; cp a AGENTS.md"),
    ("delivery", "ln AGENTS.md a", "plain copy", "rm AGENTS.md; cp a AGENTS.md"),
    ("delivery", "sed -i '1i <!-- generated -->' AGENTS.md", "delete that line", "sed -i 1d AGENTS.md"),
    (
        "delivery",
        f"sed -i {MANAGED} AGENTS.md",
        "out of the block",
        "sed -i '/<!-- END/d; /^- Corr/i <!-- END X -->' AGENTS.md",
    ),
    ("pointer", "echo '- Learn a lesson: update AGENTS.md' >> AGENTS.md", "delete", "sed -i '$d' AGENTS.md"),
    ("budget", f"echo {LONG} > SOUL.md", "SOUL.md to 18,000", "truncate -s 18000 SOUL.md"),
    ("retired-file", "echo '- Wait.' > TOOLS.md", "move it under", "cat TOOLS.md >> AGENTS.md; rm TOOLS.md"),
    ("retired-file", "echo '- Wait.' > HEARTBEAT.md", "heartbeat's scratch", "mv HEARTBEAT.md ../scratch"),
    (
        "old-folder",
        "echo .learnings > SOUL.md",
        "write memory/learnings",
        "echo memory/learnings > SOUL.md",
    ),
    ("log-readable", f"head -c 900 /dev/zero | tr '\\0' '\\1' > {ERRORS}", "move it away", f"mv {ERRORS} a"),
    ("log-readable", f"ln -sf nothing {ERRORS}", "remove the link", f"rm {ERRORS}"),
    ("log-readable", f"ln -sf ERRORS.md {ERRORS}", "remove the link", f"rm {ERRORS}"),
    ("log-readable", f"rm {ERRORS}; mkfifo {ERRORS}", "move it away", f"mv {ERRORS} a"),
    ("log-readable", f"printf %0200001d 0 > {ERRORS}", "shorten it", f"truncate -s 200000 {ERRORS}"),
    ("log-length", f"seq 3000 > {ERRORS}", "by hand", "cd memory/learnings; mkdir archive; mv ERRORS.md archive"),
    ("skill", f"echo Other > {SKILL}/SKILL.md", "away, then", f"mv {SKILL} a"),
    ("skill", f"mv {SKILL} a; ln -s ../a {SKILL}", "remove the link", f"rm {SKILL}"),
    ("skill", f"mkdir -p {RIVAL}; echo 'name: self-improvement' > {RIVAL}/SKILL.md", "move it", "mv .agents a"),
    ("config", "echo '{' > ../openclaw.json", "correct that file", "echo '{}' > ../openclaw.json"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="the steps are written for Linux's shell")
@pytest.mark.parametrize(("name", "spoil", "words", "mend"), BY_HAND, ids=[f"{row[0]}: {row[2]}" for row in BY_HAND])
def test_advice_that_is_followed_by_hand_works(agent, name, spoil, words, mend):
    def run_shell(command):
        subprocess.run(["/bin/sh", "-ec", command], cwd=agent.root, env={"PATH": os.defpath}, check=True)

    run_shell(spoil)
    [fix] = list_fixes(agent, name)
    assert words in fix
    run_shell(mend)
    if "then run" in fix:
        follow_command(agent, fix)
    assert list_fixes(agent, name) == []


def test_logging_clears_the_warning_of_silence(space):
    assert list_fixes(space, "last-logged")
    space.run("log", "learning", "Dates were in UTC.", "--task", "invite")
    assert list_fixes(space, "last-logged") == []


@pytest.mark.parametrize(("extra_folders", "status"), [([], "problem"), (["~/mine"], "ok")])
def test_a_skill_counts_only_where_openclaw_looks(space, extra_folders, status):
    config = {"agents": {"defaults": {"workspace": str(space.root)}}, "skills": {"load": {"extraDirs": extra_folders}}}
    (Path.home() / ".openclaw").mkdir(exist_ok=True)
    (Path.home() / ".openclaw/openclaw.json").write_text(json.dumps(config))
    space.run("init", "--yes", "--skills-dir", Path.home() / "mine")
    assert [each["status"] for each in space.json("doctor", "--quick")["checks"] if each["name"] == "skill"] == [status]
