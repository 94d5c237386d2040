"""Run a child process that cannot outlive its time limit, flood our memory or leave its own children behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from learnings.base.errors import LearningsError

GRACE_SECONDS = 2
_STOP_SECONDS = 0.05  # how often a waiting thread looks whether it should stop
_HARMLESS_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TERM", "TZ", "TMPDIR", "VIRTUAL_ENV"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "LOCALAPPDATA"),
)
# The watcher reads the child's process group from a pipe, then waits for the pipe to close. Only we hold it open, so
# the watcher wakes when we die, even of `kill -9`. It then kills the group, and creates the file "$1" if one is named.
_WATCHER = 'read group && { read _; kill -s KILL -- "-$group"; }; [ -z "$1" ] || : > "$1"'
_Enlist = Callable[[], object] | None  # runs in the child, to tell the watcher its process group


class Finished(NamedTuple):
    code: int
    output: str
    errors: str
    timed_out: bool

    @property
    def succeeded(self) -> bool:
        return self.code == 0 and not self.timed_out


def build_plain_environment(also: Iterable[str] = ()) -> dict[str, str]:
    """The variables that programs need in order to run, and those in `also`. Credentials are left out."""
    names = {name.upper() for name in (*_HARMLESS_VARIABLES, *also)}
    return {name: value for name, value in os.environ.items() if name.upper() in names or name.startswith("LC_")}


def run_process(
    command: str | Sequence[str],
    cwd: Path,
    seconds: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    most_bytes: int = 100_000,
    orphan_note: Path | None = None,
    stop: threading.Event | None = None,
) -> Finished:
    """Text goes to the shell; a list is run as it is. Each stream keeps its start and its end, `most_bytes` in all.

    If this process is killed meanwhile, the child's group is ended too, and then `orphan_note` is created.
    Ctrl-C reaches only the main thread, so a caller in another one passes `stop`, which ends the child once it is set.
    """
    timed_out = False
    with _start_watcher(orphan_note) as enlist:
        process = _start_child(command, cwd, env, enlist)
        try:
            assert process.stdin and process.stdout and process.stderr
            output = _Collector(process.stdout, most_bytes)
            errors = _Collector(process.stderr, most_bytes)
            threading.Thread(target=_feed_input, args=(process.stdin, stdin), daemon=True).start()
            _wait_for_child(process, seconds, stop)
        except subprocess.TimeoutExpired:
            timed_out = True
        finally:
            _end_group(process)
    return Finished(process.returncode, output.read_text(), errors.read_text(), timed_out)


def _wait_for_child(process: "subprocess.Popen[bytes]", seconds: float, stop: threading.Event | None) -> None:
    deadline = time.monotonic() + seconds
    while stop and process.poll() is None and time.monotonic() < deadline:
        if stop.wait(_STOP_SECONDS):
            return
    process.wait(max(deadline - time.monotonic(), 0))


def _start_child(
    command: str | Sequence[str], cwd: Path, env: Mapping[str, str] | None, enlist: _Enlist
) -> "subprocess.Popen[bytes]":
    is_shell = isinstance(command, str)
    try:
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            shell=is_shell,
            cwd=cwd,
            env=env,
            start_new_session=True,
            preexec_fn=enlist,
        )
    except (OSError, ValueError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        message = f"cannot start `{command if is_shell else command[0]}` ({cause}); check its name and its folder"
        raise LearningsError("cannot-start", message) from error


def _feed_input(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        while data:
            data = data[pipe.write(data) :]


class _Collector(threading.Thread):
    """Reads a pipe in the background, and keeps only the start and the end of a long output."""

    def __init__(self, pipe: IO[bytes], most_bytes: int) -> None:
        super().__init__(daemon=True)
        self.pipe = pipe
        self.half = most_bytes // 2
        self.kept = bytearray()
        self.dropped = 0
        self.start()

    def run(self) -> None:
        with self.pipe:
            while chunk := self.pipe.read(65536):
                self.kept += chunk
                excess = len(self.kept) - 2 * self.half
                if excess > 0:
                    del self.kept[self.half : self.half + excess]
                    self.dropped += excess

    def read_text(self) -> str:
        self.join(GRACE_SECONDS)  # a child that left the group may hold the pipe open for ever
        data = bytes(self.kept)
        if self.dropped:
            # Cut between words, since half a secret is no longer recognised as one.
            head = data[: self.half].rsplit(None, 1)[:-1]
            tail = data[self.half :].split(None, 1)[1:]
            note = f"\n[about {self.dropped:,} bytes left out]\n".encode()
            data = b"".join([*head, note, *tail])
        return data.decode("utf-8", "replace")


if sys.platform == "win32":

    @contextmanager
    def _start_watcher(note: Path | None) -> Iterator[_Enlist]:
        yield None

    def _end_group(process: "subprocess.Popen[bytes]") -> None:
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        process.wait()

else:

    @contextmanager
    def _start_watcher(note: Path | None) -> Iterator[_Enlist]:
        """Yield a function that the child calls before its program starts, so that it is never unwatched."""
        words = ["/bin/sh", "-c", _WATCHER, "sh", str(note or "")]
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        ) as watcher:
            try:
                assert watcher.stdin
                pipe = watcher.stdin.fileno()
                yield lambda: os.write(pipe, b"%d\n" % os.getpid())
            except KeyboardInterrupt:  # it may have come before we had hold of the child
                watcher.communicate()
                raise
            finally:
                watcher.kill()

    def _end_group(process: "subprocess.Popen[bytes]") -> None:
        try:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
