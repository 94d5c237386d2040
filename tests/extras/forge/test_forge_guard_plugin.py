"""The forge's additions to the guards' plugin, when `guard install` brings other code."""

import json
import shutil

import pytest

from learnings.extras.forge.backups import Slot
from learnings.extras.forge.code_files import add_handler, add_tool
from learnings.extras.forge.guard_plugin import update_guard_code, warn_of_guard_edits
from learnings.extras.guard.additions import carry_additions, find_edits, read_contents
from learnings.extras.guard.bundle import build_plugin
from learnings.extras.guard.installing import PLUGIN
from learnings.hosts.openclaw_config import find_config_path


def extended(build):
    files = {name: data.decode() for name, data in build.items()}
    for name in ("ping", "pong"):
        files = add_tool(files, {"name": name, "description": "回答", "code": "return 1;"})
        files = add_handler("plugin", files, {"event": "agent_end", "code": ";"})
    return {name: text.encode() for name, text in files.items()}


@pytest.fixture
def build(space):
    build_plugin(PLUGIN.built, PLUGIN.installed)
    find_config_path().parent.mkdir(parents=True, exist_ok=True)
    find_config_path().write_text(json.dumps({"agents": {"defaults": {"workspace": str(space.root)}}}))
    return read_contents(PLUGIN.built)


def install(files):
    for name, data in files.items():
        (path := PLUGIN.installed / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def test_carrying_additions_over_equals_adding_them_to_the_new_build(build):
    older = {name: data.replace(b"guarded", b"wrapped").replace(b"Runs", b"Ran") for name, data in build.items()}
    assert carry_additions(extended(older), build) == extended(build) != extended(older)
    assert carry_additions(older, build) == build
    assert list(find_edits(extended(older), older)) == []
    assert list(find_edits(extended(older), build)) == ["index.js", "openclaw.plugin.json"]


def test_an_older_version_is_warned_of_and_comes_back_only_with_todays_code(space, build):
    slot = Slot("plugin", PLUGIN.name, space.book().workspace)
    older = {name: data.decode() for name, data in extended(build | {"shell.js": b"// older"}).items()}
    assert "has older ones (shell.js)" in "".join(warn_of_guard_edits(slot, older))
    updated = update_guard_code(slot, older)
    assert {name: text.encode() for name, text in updated.items()} == extended(build)
    assert list(warn_of_guard_edits(slot, updated)) == []
    assert update_guard_code(Slot("plugin", "other", slot.workspace), older) == older


@pytest.mark.parametrize("has_last_build", [True, False])
def test_install_names_what_it_keeps_and_what_it_removes(space, build, has_last_build):
    def change(verb):
        return space.json("guard", verb, "openclaw", "--dry-run")["change"]

    install(files := extended(build))
    if not has_last_build:
        shutil.rmtree(PLUGIN.built)
    assert "keep what was added" in change("install") and "tools/pong.js" in change("install")
    assert "remove" not in change("install") and "tools/pong.js), keeping a copy" in change("uninstall")
    install({"index.js": files["index.js"] + b"tool_ping();\n"})
    assert change("install").endswith("(index.js), keeping a copy")
