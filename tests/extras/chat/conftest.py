import json
import os
import sys
from pathlib import Path

import pytest

from gate import proposal, ready
from support import Space

STAND_IN = """
import json, pathlib, shutil, sys

state = pathlib.Path.home() / ".openclaw"
config = json.loads((state / "openclaw.json").read_text())
entries = config.setdefault("plugins", {}).setdefault("entries", {})
_, verb, name = sys.argv[1:4]
copy = state / "extensions" / pathlib.Path(name).name
if verb in ("install", "uninstall"):
    shutil.rmtree(copy, ignore_errors=True)
    entries.pop(copy.name, None)
if verb == "install":
    shutil.copytree(name, copy)
    entries[copy.name] = {"enabled": True}
(state / "openclaw.json").write_text(json.dumps(config))
print(json.dumps({"typedHooks": [{"name": "before_tool_call"}]}))
"""


class Gateway:
    """A stand-in for OpenClaw, with the agents main and shop. Each has the same proposal waiting."""

    def __init__(self, main):
        self.main, self.shop = main, Space(Path.home() / "shop")
        self.state = Space(Path.home() / ".openclaw", logs=".")
        self.plugin = self.state.root / "extensions/learnings-chat"
        self.state.write("openclaw.json", "{}")
        agents = {"main": {"workspace": str(main.root)}, "shop": {"workspace": str(self.shop.root)}}
        self.configure(agents={"entries": agents}, commands={"ownerAllowFrom": ["telegram:111", "whatsapp:+15550100"]})
        for space in (self.main, self.shop):
            ready(space, proposal())

    def configure(self, **sections):
        self.state.write("openclaw.json", json.dumps(json.loads(self.state.read("openclaw.json")) | sections))


@pytest.fixture
def gateway(space, monkeypatch):
    if os.name == "nt":
        pytest.skip("the stand-in is a script")
    command = Space(Path.home() / "bin", logs=".").write("openclaw", f"#!{sys.executable}\n{STAND_IN}")
    command.chmod(0o755)
    monkeypatch.setenv("OPENCLAW_BIN", str(command))
    return Gateway(space)


@pytest.fixture
def chat(space, gateway):
    """The gateway, with deciding in chat set up for main."""
    (space.root / "AGENTS.md").unlink()  # so that no pointer is proposed
    space.run("init", "--chat", "--yes")
    ready(space, proposal())
    return gateway
