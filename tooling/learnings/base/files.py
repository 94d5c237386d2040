"""Read a file that may be anything: huge, a pipe, a loop of links."""

import errno
import hashlib
import os
import stat
from pathlib import Path

from learnings.base.errors import LearningsError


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
                "run `learnings archive`, or raise limits.file_bytes in learnings.yaml",
            )
        return path.read_bytes()
    except OSError as error:
        raise LearningsError("unreadable", _cause(error, path)) from error


def _cause(error: OSError, path: Path) -> str:
    if error.errno == errno.ELOOP:
        return "it is a loop of symbolic links; remove the link"
    if error.errno == errno.ENOENT and path.is_symlink():
        return "it is a symbolic link to nothing; mend or remove the link"
    return f"it cannot be read ({error.strerror}); check its owner and permissions"


def digest(content: bytes | str) -> str:
    data = content if isinstance(content, bytes) else content.encode("utf-8", "replace")
    return hashlib.sha256(data).hexdigest()[:16]


def shown_path(path: Path) -> str:
    """A path that a terminal can open from the current folder."""
    try:
        return str(path.relative_to(os.getcwd()))
    except (ValueError, OSError):
        return str(path)
