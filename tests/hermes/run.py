"""Run these tests on the pinned Hermes, cut off from the network. Arguments go to pytest."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

VERSION = "0.19.0"
PROJECT = Path(__file__).resolve().parents[2]
INSTALL = PROJECT / f".venv/hermes-{VERSION}"


def install():
    print(f"Installing Hermes {VERSION} in {INSTALL}", flush=True)
    subprocess.run([sys.executable, "-m", "venv", INSTALL], check=True)
    subprocess.run([INSTALL / "bin/pip", "install", "--quiet", f"hermes-agent=={VERSION}"], check=True)
    (INSTALL / "installed").touch()


if __name__ == "__main__":
    if not (INSTALL / "installed").exists():
        install()
    os.chdir(PROJECT)
    isolation = runpy.run_path("tests/openclaw/run.py")["isolation"]
    command = [*isolation(), sys.executable, "-m", "pytest", "-o", "testpaths=tests/hermes", *sys.argv[1:]]
    os.execvp(command[0], command)
