"""Where our own command is, for a host whose agent does not find it."""

import os
import shutil
import sys
import sysconfig

INSTALL_COMMAND = "install the command, with `pipx install .` in a checkout"


def find_command_folder() -> str | None:
    """After `pip install --user`, the command is not beside Python."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    command = shutil.which("learnings", path=os.pathsep.join(folders))
    return os.path.dirname(command) if command else None


def read_inherited_path() -> str:
    """A gateway does not see a virtual environment that is only activated in this shell."""
    activated = os.environ.get("VIRTUAL_ENV")
    return os.pathsep.join(folder for folder in os.get_exec_path() if not (activated and folder.startswith(activated)))
