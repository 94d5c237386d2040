"""Time whole processes side by side, and print each comparison as a ratio."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PYTHON = sys.executable
LEARNINGS = str(Path(PYTHON).with_name("learnings"))
BASELINE = [PYTHON, "-c", "import click"]


class Job(NamedTuple):
    command: object  # a list of words, or a function from the round's number to one
    cold: bool = False  # with an empty state folder each time
    environment: dict | None = None
    before: object = None  # a command that is run first in each round, and not timed


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def once(job, number, scratch):
    if job.before:
        once(Job(job.before), number, scratch)
    state = Path(tempfile.mkdtemp(dir=scratch)) if job.cold else scratch / "state"
    command = [str(word) for word in (job.command(number) if callable(job.command) else job.command)]
    environment = (job.environment or dict(os.environ)) | {"LEARNINGS_STATE_DIR": str(state)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    # Linters exit 1 on findings; nothing else may fail, or we would be timing an error message.
    if process.returncode not in ((0, 1) if any("lint" in word or "rumdl" in word for word in command[:2]) else (0,)):
        sys.exit(f"{' '.join(command[:3])} exited {process.returncode}:\n{printed[-1000:]}")
    if job.cold:
        shutil.rmtree(state)
    return Timing(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def side_by_side(scratch, jobs, rounds):
    """The jobs take turns, so that a busy moment hits them alike. Each one's median round counts."""
    for job in jobs:
        if not job.cold and rounds > 1:
            once(job, -1, scratch)
    runs = [[once(job, number, scratch) for job in jobs] for number in range(rounds)]
    return [sorted(times)[len(times) // 2] for times in zip(*runs, strict=True)]


def report(work, ours, theirs, at_most=None, faster=None, note=""):
    ratio = ours.seconds / theirs.seconds
    is_met = ratio <= at_most if at_most else 1 / ratio >= faster
    figures = (
        f"{ratio:.{1 if ratio >= 2 else 2}f}x | at most {at_most}x"
        if at_most
        else f"{1 / ratio:.1f}x faster | {faster}x faster"
    )
    verdict = ("met" if is_met else "MISSED") + note
    print(f"| {work} | {ours.seconds:.3f} s | {theirs.seconds:.3f} s | {figures} | {verdict} |", flush=True)
