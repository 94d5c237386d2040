"""Run the core's tests on a Windows Python under Wine. Arguments go to pytest.

Python and the packages are installed under .venv/windows/. Wine and micromamba must be on PATH.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

VERSION = "3.11"  # later ones call functions that Wine 8 lacks
PROJECT = Path(__file__).resolve().parent.parent.parent
INSTALLS = PROJECT / ".venv/windows"
PYTHON = INSTALLS / VERSION / "python.exe"
PACKAGES = PYTHON.parent / "Lib/site-packages"
TEST_PACKAGES = ["hypothesis", "pexpect", "pytest", "pytest-xdist", "skills-ref", "tzdata"]
TEST_PACKAGES += ["rpds-py<0.18.1"]  # later ones need a library that Wine 8 lacks
# The optional parts, the tours that include them, and the page in a browser.
LEFT_OUT = [
    "extras",
    # These four try many texts on code that is the same everywhere, and would take minutes under Wine.
    "logs/test_real_formatter.py",
    "logs/test_scanner_properties.py",
    "logs/test_writing_to_notes.py",
    "record/test_write_properties.py",
    "released/test_comparisons.py",
    "released/test_released_interface.py",
    "review/test_page_in_a_browser.py",
]


def install(*command):
    if subprocess.run(command).returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def install_python():
    if not shutil.which("micromamba"):
        sys.exit("These tests need micromamba, which fetches a Windows Python from conda-forge.")
    print(f"Installing Python {VERSION} for Windows in {INSTALLS}", flush=True)
    flags = ["--yes", "--quiet", "--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    install("micromamba", "create", *flags, "--prefix", PYTHON.parent, f"python={VERSION}")
    shutil.rmtree(PYTHON.parent / "lib", ignore_errors=True)  # pip's, laid out for Linux; Wine would take it for Lib


def list_requirements():
    """pip would choose the dependencies of the system that it runs on."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    windows = {"sys_platform": "win32", "python_version": VERSION}
    needed = [
        each for each in map(Requirement, project["dependencies"]) if not each.marker or each.marker.evaluate(windows)
    ]
    return [f"{each.name}{each.specifier}" for each in needed] + TEST_PACKAGES


def install_packages():
    note = PYTHON.parent / "installed"
    requirements = list_requirements()
    if note.exists() and note.read_text().split() == requirements:
        return
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-compile", "--target", PACKAGES]
    install(*pip, "--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:", *requirements)
    install(*pip, "--no-deps", "--editable", PROJECT)
    launcher = PYTHON.parent / "Scripts/learnings.cmd"  # pip wrote one for Linux
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_bytes(b'@"%~dp0..\\python.exe" -m learnings %*\r\n')
    note.write_text("\n".join(requirements))


def build_environment():
    wine = {
        "WINEPREFIX": str(INSTALLS / "wine"),
        "WINEDEBUG": "-all",
        # Without these, Wine offers no download, adds no menu and opens no debugger.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "WINEPATH": f"Z:{PYTHON.parent}/Library/bin",
        "PYTHONUTF8": "1",  # for the tests' own files; conftest.py keeps it from the commands that they start
        "LC_ALL": "C.UTF-8",  # how Wine spells file names on the disk; Python there still defaults to Windows-1252
    }
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | wine


def main():
    if not shutil.which("wine"):
        sys.exit("These tests need Wine. On Debian, run `apt-get install wine wine64`.")
    if not PYTHON.exists():
        install_python()
    install_packages()
    command = ["wine", PYTHON, "-m", "pytest", *(f"--ignore=tests/{name}" for name in LEFT_OUT), *sys.argv[1:]]
    command += ["--deselect", "tests/test_project.py::test_an_installed_copy_carries_the_skill_and_runs"]  # no pip
    command += ["-o", "faulthandler_timeout=240", "-o", "faulthandler_exit_on_timeout=true"]  # a hung test must end
    # Windows Python cannot start on a Linux file as its standard stream, so all three are pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=PROJECT, env=build_environment(), **pipes) as tests:
        while printed := tests.stdout.read1():
            os.write(sys.stdout.fileno(), printed)
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main())
