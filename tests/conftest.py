import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from support import Space

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
# A suite started in the background ignores Ctrl-C, and the processes that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """No test sees an agent's shell, a real OpenClaw, or the user's own state."""
    for name in list(os.environ):
        if name.startswith(("OPENCLAW_", "LEARNINGS_", "GIT_", "XDG_")) or name in (
            "CLAUDECODE",
            "NO_COLOR",
            "COLUMNS",
        ):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("OPENCLAW_BIN", str(home / "no-openclaw"))
    monkeypatch.chdir(home)


@pytest.fixture
def space(tmp_path, monkeypatch):
    """An empty workspace, which is also the current folder."""
    space = Space(tmp_path / "workspace")
    monkeypatch.chdir(space.root)
    return space
