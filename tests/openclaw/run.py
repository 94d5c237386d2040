"""Run these tests on the pinned OpenClaw, cut off from the network. Arguments go to pytest.

OPENCLAW_BIN names an existing install; without it, OpenClaw is installed under .venv/.
With --older, the core loop and the weekly pass run on an older release, which is always installed there.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

VERSION, OLDER_VERSION = "2026.9.6", "2026.7.35"
TESTS = Path(__file__).resolve().parent
INSTALLS = TESTS.parent.parent / ".venv/openclaw"
BRING_UP_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def succeeds(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def is_supported(node):
    if not node or not os.path.exists(node):
        return False
    printed = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", printed))) >= (26, 1)  # OpenClaw runs on 24 too, but the trial does not


def find_node():
    if is_supported(node := shutil.which("node")) or is_supported(node := INSTALLS / "node/bin/node"):
        return Path(node)
    if not shutil.which("micromamba"):
        sys.exit("These tests need Node 26.1+. Put one on PATH, or install micromamba, which can fetch it.")
    print("Installing Node from conda-forge", flush=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    install("micromamba", "create", "--yes", "--quiet", "--prefix", INSTALLS / "node", *channel, "nodejs>=26.1,<27")
    return node


def find_openclaw(version):
    if version == VERSION and (named := os.environ.get("OPENCLAW_BIN")):
        return Path(shutil.which(named) or sys.exit(f"OPENCLAW_BIN is {named}, which is not a program.")).absolute()
    folder = INSTALLS / version
    if not (folder / "installed").exists():
        print(f"Installing OpenClaw {version} in {folder}", flush=True)
        # OpenClaw finishes its own set-up when first run, which is then in a scratch home and offline.
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        install("npm", "install", "--prefix", folder, *flags, f"openclaw@{version}")
        (folder / "installed").touch()
    return folder / "node_modules/.bin/openclaw"


def install(*command):
    if not shutil.which(command[0]) or subprocess.run(command).returncode:
        sys.exit(f"`{command[0]} {command[1]}` failed. Try again, or set OPENCLAW_BIN to an existing install.")


def isolation():
    for flags in (["--net"], ["--net", "--map-root-user"]):
        if succeeds(*(prefix := ["unshare", *flags, *BRING_UP_LOOPBACK]), "true"):
            return prefix
    print("No network namespace here: servers bind to loopback, but nothing blocks outgoing connections.", flush=True)
    return []


if __name__ == "__main__":
    os.environ["PATH"] = f"{find_node().parent}{os.pathsep}{os.environ['PATH']}"
    is_older = "--older" in sys.argv
    os.environ["OPENCLAW_BIN"] = str(find_openclaw(OLDER_VERSION if is_older else VERSION))
    # As testpaths, these are only the default: files named on the command line replace them.
    os.chdir(TESTS.parent.parent)
    core = "tests/openclaw/test_real_loop.py tests/openclaw/test_real_weekly_pass.py"
    paths = core if is_older else "tests/openclaw"
    arguments = [word for word in sys.argv[1:] if word != "--older"]
    command = [*isolation(), sys.executable, "-m", "pytest", "-o", f"testpaths={paths}", *arguments]
    os.execvp(command[0], command)
