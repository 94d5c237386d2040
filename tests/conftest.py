import os
import shutil
import signal
from functools import partialmethod
from pathlib import Path
from unittest import SkipTest

import pexpect
import pytest
from hypothesis import HealthCheck, settings

from support import Space

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
# A suite started in the background ignores Ctrl-C, and the processes that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def skip_for_lack_of(thing):
    def skip(*_, **__):
        raise SkipTest(f"Windows has no {thing}")  # unlike pytest.skip, pytest's own optional links survive this

    return skip


# On Windows, a test is skipped when it reaches for something that is not there. Where no call shows the need, mark the
# test `posix("what it needs")`. The product cannot lean on these stand-ins, since mypy checks it for Windows too.
if os.name == "nt":
    pexpect.spawn = skip_for_lack_of("pseudo-terminals")
    os.mkfifo = skip_for_lack_of("pipes in folders")
    os.symlink = skip_for_lack_of("symbolic links without a privilege")
    os.geteuid = lambda: -1  # nobody is root
    Path.write_text = partialmethod(Path.write_text, newline="\n")  # a test that wants CRLF writes it
    if not shutil.which("git"):
        Space.git = skip_for_lack_of("git unless it is installed")


def pytest_runtest_setup(item):
    if os.name == "nt" and (mark := item.get_closest_marker("posix")):
        skip_for_lack_of(*mark.args)()


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """No test sees an agent's shell, a real OpenClaw, or the user's own state."""
    for name in list(os.environ):
        if name.startswith(("OPENCLAW_", "CODEX_", "HERMES_", "LEARNINGS_", "GIT_", "XDG_", "PRE_COMMIT")) or name in (
            "CLAUDECODE",
            "NO_COLOR",
            "COLUMNS",
            "PYTHONUTF8",
        ):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("LOCALAPPDATA", str(home / "AppData/Local"))
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("OPENCLAW_BIN", str(home / "no-openclaw"))
    monkeypatch.chdir(home)


@pytest.fixture
def space(tmp_path, monkeypatch):
    """An empty workspace, which is also the current folder."""
    space = Space(tmp_path / "workspace")
    monkeypatch.chdir(space.root)
    return space
