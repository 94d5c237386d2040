"""`init --chat`, `init --uninstall` and `doctor`, on a stand-in for OpenClaw."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from learnings.base.state import find_state_root


def refuse(space, *flags, code):
    before = space.snapshot()
    error = space.json("init", "--chat", "--yes", *flags, code=code)["error"]
    assert space.snapshot() == before and not (Path.home() / ".openclaw/extensions").exists()
    return error["message"]


def report(space):
    checks = space.json("doctor", "--quick")["checks"]
    return [(each["status"], each["message"]) for each in checks if each["name"] == "chat"]


@pytest.mark.parametrize("owners", [None, [], ["*"], ["telegram:*", " "], "telegram:111"])
def test_without_an_owner_it_says_how_to_set_one(space, gateway, owners):
    gateway.configure(commands={"ownerAllowFrom": owners})
    assert "openclaw config set commands.ownerAllowFrom" in refuse(space, code=1)


def test_an_agents_shell_cannot_install_it(space, gateway, monkeypatch):
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert "agent's shell" in refuse(space, code=1)


def test_other_hosts_are_told_that_it_is_for_openclaw(space):
    assert "--chat is for OpenClaw" in refuse(space, code=2)
    (Path.home() / ".hermes").mkdir()
    (Path.home() / ".hermes/config.yaml").write_text(f"terminal:\n  cwd: {space.root}\n")
    assert "--chat is for OpenClaw, and this workspace's host is Hermes" in refuse(space, code=2)


def test_an_old_release_a_folder_without_an_agent_and_uninstalling_at_once_are_refused(space, gateway):
    assert "by itself" in refuse(space, "--uninstall", code=2)
    gateway.configure(meta={"lastTouchedVersion": "2026.7.35"})
    assert "needs OpenClaw 2026.9" in refuse(space, code=2)
    gateway.configure(agents={})
    assert "no agent" in refuse(space, code=2)


def test_a_dry_run_installs_and_removes_nothing(space, gateway):
    assert "Would install" in space.run("init", "--chat", "--dry-run").stdout
    assert not gateway.plugin.exists() and report(space) == []
    assert "telegram:111" in space.run("init", "--chat", "--yes").stdout
    space.run("init", "--uninstall", "--dry-run")
    assert report(space)[0][0] == "ok"


def test_the_plugin_goes_with_the_last_agent_that_uses_it(chat):
    chat.shop.run("init", "--uninstall", "--yes")
    chat.shop.run("init", "--chat", "--yes")
    assert "stays for another agent" in chat.main.run("init", "--uninstall", "--yes").stdout
    assert (report(chat.main), report(chat.shop)[0][0]) == ([], "ok")
    shutil.rmtree(find_state_root())
    assert "Removed the OpenClaw plugin" in chat.shop.run("init", "--uninstall", "--yes").stdout
    assert not chat.plugin.exists() and "learnings-chat" not in chat.state.read("openclaw.json")


def test_an_edited_plugin_is_reported_and_kept(space, chat):
    (chat.plugin / "index.js").write_text("// mine")
    assert report(space)[0][0] == "warning"
    assert "was edited" in space.run("init", "--chat", "--yes").stdout
    assert b"// mine" in space.snapshot().values() and report(space)[0][0] == "ok"


def test_doctor_names_what_keeps_the_owner_from_deciding(space, chat):
    (chat.plugin / "setup.json").write_text(json.dumps({"python": str(space.root / "gone")}))
    assert report(space) == [("problem", "the Python that the plugin learnings-chat runs is gone")]
    chat.configure(commands={})
    assert report(space) == [("problem", "OpenClaw has no owner, so nobody can decide in chat")]
    chat.configure(plugins={})
    assert report(space) == [("problem", "the plugin learnings-chat is missing or switched off")]


@pytest.mark.parametrize("lost", ["python", "plugins", "commands"])
def test_the_fix_that_doctor_prints_lets_the_owner_decide_again(space, chat, lost):
    if lost == "python":
        (chat.plugin / "setup.json").write_text(json.dumps({"python": str(space.root / "gone")}))
    else:
        chat.configure(**{lost: {}})
    [fix] = [each["fix"] for each in space.json("doctor", "--quick")["checks"] if each["name"] == "chat"]
    program, *words = shlex.split(fix.replace("YOUR_USER_ID", "111"))
    if program == "learnings":
        space.run(*words, "--yes")
    else:
        section, key = words[2].split(".")
        chat.configure(**{section: {key: json.loads(words[3])}})
    assert report(space)[0][0] == "ok"
