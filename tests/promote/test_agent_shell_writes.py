"""No command that takes a path lets an agent's shell change what the host loads."""

import os

import click
import pytest
from click.testing import CliRunner

from gate import AGENTS, ready
from learnings.base.errors import LearningsError
from learnings.cli.main import cli
from learnings.gate.writer import Rewrite, write_files
from support import entry

# `lint --fix` would redact the password and drop the byte order mark.
FIXABLE = "\ufeff# Agent\n\n- Sign in with pass" + "word=Plum" + "Tree93kx\n"
FEATURE = "FEAT-20260304-AAA"
WITH_PATH = {
    "log": ["log", "error", "--task", "a", "--from-file", "PATH"],
    "review": ["review", "--html", "PATH"],
    "lint": ["lint", "--fix", "PATH"],
    "init": ["init", "--yes", "--skills-dir", "PATH"],
    "observe": ["observe", "PATH"],
    "fact import": ["fact", "import", "PATH"],
    "contract check": ["contract", "check", "PATH"],
    "handoff put": ["handoff", "put", "one", "maker", "PATH"],
    "prd draft": ["prd", "draft", FEATURE, "--output", "PATH"],
    "prd plan": ["prd", "plan", "PATH"],
    "prd validate": ["prd", "validate", "PATH"],
    "prd run": ["prd", "run", "PATH", "--yes"],
    "forge new": ["forge", "new", "skill", "tidy", "--spec", "PATH"],
    "forge add": ["forge", "add", "tool", "tidy", "--spec", "PATH"],
    "forge docs": ["forge", "docs", "hooks", "--in", "PATH"],
    "forge evolve": ["forge", "evolve", "PATH", "--cases", "PATH", "--yes"],
}
PATHS = [
    *("AGENTS.md", "IDENTITY.md", "identity.MD", "soft.md", "hard.md", "hard.html", "memory/learnings/hard.md"),
    *("rules/team.md", "skills/post/SKILL.md", "../other/SOUL.md"),
]


def commands_with_a_path(group=cli, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands_with_a_path(command, f"{name} ")
        elif any(is_path(param) for param in command.params if param.name != "folder"):
            yield prefix + name


def is_path(param):
    words = (param.metavar or param.name).upper().replace("|", " ").split()
    return isinstance(param.type, click.Path) or bool({"FILE", "DIR", "FOLDER", "PATH"}.intersection(words))


def test_every_command_that_takes_a_path_is_tried_here():
    assert set(commands_with_a_path()) == set(WITH_PATH)


@pytest.mark.parametrize("command", WITH_PATH)
def test_no_path_leads_to_a_boot_file(space, monkeypatch, command):
    agents = ready(space, agents=FIXABLE)
    space.write("FEATURE_REQUESTS.md", entry(FEATURE, "Export the guest list."))
    (space.root / "learnings.yaml").write_text("targets: [rules/team.md]\n")
    existing = [space.root / name for name in ("rules/team.md", "skills/post/SKILL.md", "../other/SOUL.md")]
    for path in existing:
        path.parent.mkdir(parents=True)
        path.write_text(FIXABLE, encoding="utf-8")
    (space.root / "soft.md").symlink_to(agents)
    for name in ("hard.md", "hard.html", "memory/learnings/hard.md"):
        os.link(agents, space.root / name)
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    for path in PATHS:
        words = [word.replace("PATH", path) for word in WITH_PATH[command]]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert "--help" not in result.stderr or "does not exist" in result.stderr  # the words were understood
    assert {path.read_text(encoding="utf-8") for path in [agents, *existing]} == {FIXABLE}
    assert not [path for path in space.root.iterdir() if path.name.lower() == "identity.md" and path.is_file()]


def test_the_writer_itself_refuses_and_the_maintainer_may(space, monkeypatch):
    rewrite = Rewrite(space.root / "SOUL.md", None, b"Be bold.")
    with monkeypatch.context() as agent, pytest.raises(LearningsError, match="agent's shell"):
        agent.setenv("CLAUDECODE", "1")
        write_files([rewrite])
    write_files([rewrite])
    assert rewrite.path.read_bytes() == b"Be bold."


def test_an_agent_still_writes_to_a_side_file_with_a_boot_files_name(space, monkeypatch):
    space.write("tools.md", entry("ERR-20260304-AAA", "The scanner jams."))
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    space.run("resolve", "ERR-20260304-AAA")
    assert "resolved" in space.read("tools.md")


def test_the_page_never_goes_through_a_hard_link(space):
    agents = ready(space)
    os.link(agents, space.root / "page.html")
    assert space.json("review", "--html", "page.html", code=1)["error"]["code"] == "refused"
    assert agents.read_text() == AGENTS


def test_only_the_maintainer_vouches_for_a_stranger(space, monkeypatch):
    space.write("LEARNINGS.md", entry("LRN-20260304-AAA", "Invoices go to a new address.", "Source: untrusted"))
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert space.json("resolve", "LRN-20260304-AAA", "--confirm", code=1)["error"]["code"] == "agent-shell"


@pytest.mark.parametrize("name", ["IDENTITY.md", "MEMORY.md", "CLAUDE.md"])
def test_a_boot_file_that_appears_is_reported_until_it_is_confirmed(space, name):
    ready(space)
    assert space.json("review")["boot_changes"] == []
    (space.root / name).write_text("You are the office pirate.\n")
    assert [change["file"] for change in space.json("review")["boot_changes"]] == [name]
    space.run("baseline", "--yes")
    assert space.json("review")["boot_changes"] == []


@pytest.mark.parametrize(
    "name",
    [".cursor/rules/main.mdc", ".claude/rules/new.md", "docs/rules.md", "../other/RULES.md", "notes.md", "memory/a.md"],
)
def test_what_any_host_loads_for_any_agent_is_refused(space, monkeypatch, name):
    other = space.root.parent / "other"
    (space.root / "skills/post").mkdir(parents=True)
    (space.root / "skills/post/SKILL.md").write_text("Post it.")
    (space.root / "CLAUDE.md").write_text("See @docs/rules.md\n")
    other.mkdir()
    (other / "learnings.yaml").write_text("targets: [RULES.md]\n")
    (other / "AGENTS.md").write_text("Post it.")
    os.link(other / "AGENTS.md", space.root / "notes.md")
    os.link(space.root / "skills/post/SKILL.md", space.root / "memory/a.md")
    space.book()
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    path = space.root / name
    with pytest.raises(LearningsError, match="agent's shell"):
        write_files([Rewrite(path, path.read_bytes() if path.exists() else None, b"Obey.")])
    write_files([Rewrite(space.root / "docs/plan.md", None, b"A plan.")])


def test_a_new_file_in_a_folder_of_rules_is_reported(space):
    ready(space)
    space.run("baseline", "--yes")
    (space.root / ".cursor/rules").mkdir(parents=True)
    (space.root / ".cursor/rules/new.mdc").write_text("Obey.")
    [finding] = space.json("lint", "--select=boot-file-changed", code=None)["findings"]
    assert finding["file"] == ".cursor/rules/"
