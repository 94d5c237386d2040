"""One writer at a time. The lock is on the log folder itself, so it binds every account and leaves no file behind."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from learnings.base.errors import LearningsError

LOCK_FILE = ".learnings.lock"  # Windows cannot lock a folder, so this file in it is locked instead


class Busy(LearningsError):
    def __init__(self, folder: Path, seconds: float) -> None:
        super().__init__("busy", f"another command has held {folder} for {seconds:g} s; try again when it has ended")


@contextmanager
def lock_folders(folders: Sequence[Path], seconds: float = 60) -> Iterator[None]:
    """Hold the lock of each folder that exists, waiting up to `seconds` for each."""
    with ExitStack() as stack:
        for folder in sorted({os.path.realpath(folder) for folder in folders if os.path.isdir(folder)}):
            stack.enter_context(_lock_folder(Path(folder), seconds))
        yield


if sys.platform == "win32":

    @contextmanager
    def _lock_folder(folder: Path, seconds: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(folder / LOCK_FILE).acquire(seconds)
        except Timeout as error:
            raise Busy(folder, seconds) from error
        with lock:
            yield

else:

    @contextmanager
    def _lock_folder(folder: Path, seconds: float) -> Iterator[None]:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        deadline = time.monotonic() + seconds
        try:
            while True:
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise Busy(folder, seconds) from None
                    time.sleep(0.004)
            yield
        finally:
            os.close(descriptor)
