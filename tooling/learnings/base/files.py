"""Read a file that may be anything: huge, a pipe, a loop of links."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from learnings.base.errors import LearningsError

# Windows gives the same error for a file that is in use as for one that is forbidden.
CLOSE_HOLDER = "close any program that has it open, or " if os.name == "nt" else ""
ARCHIVE_OR = "run `learnings archive`, or "  # how the remedy for a log that is over a limit starts
_HELD_SECONDS = 1.5 if os.name == "nt" else 0
_Result = TypeVar("_Result")


def retry_while_held(action: Callable[[], _Result]) -> _Result:
    """Windows refuses a file that another program is using, as a virus scanner or our own writer is for a moment."""
    deadline = time.monotonic() + _HELD_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def read_bytes(path: Path, most_bytes: int | None = None) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
            raise LearningsError("unreadable", f"it is {kind}, not a file; move it away")
        if most_bytes is not None and status.st_size > most_bytes:
            raise LearningsError(
                "over-limit",
                f"its {status.st_size:,} bytes are over the limit of {most_bytes:,}; "
                f"{ARCHIVE_OR}raise limits.file_bytes in learnings.yaml",
            )
        return retry_while_held(path.read_bytes)
    except OSError as error:
        raise LearningsError("unreadable", _explain_error(error, path)) from error


def _explain_error(error: OSError, path: Path) -> str:
    if error.errno == errno.ELOOP:
        return "it is a loop of symbolic links; remove the link"
    if error.errno == errno.ENOENT and path.is_symlink():
        return "it is a symbolic link to nothing; mend or remove the link"
    return f"it cannot be read ({error.strerror}); {CLOSE_HOLDER}check its owner and permissions"


def find_other_spellings(path: Path) -> list[str]:
    """The names of the files beside it that differ only in letter case. None, where the system ignores case."""
    try:
        names = os.listdir(path.parent)
    except OSError:
        return []
    if path.name not in names and os.path.lexists(path):
        return []
    return sorted(name for name in names if name != path.name and name.lower() == path.name.lower())


def hash_content(content: bytes | str) -> str:
    """A hash of 16 hexadecimal digits."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "replace")
    return hashlib.sha256(data).hexdigest()[:16]


def format_path(path: Path) -> str:
    """A path that a terminal can open from the current folder."""
    try:
        return path.relative_to(os.getcwd()).as_posix()
    except (ValueError, OSError):
        return str(path)
