"""Keep a job in Hermes's scheduler, which runs a script from its own folder without a model."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.progress import show_progress
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace, strip_escapes
from learnings.hosts.hermes_config import find_hermes_home, read_text_or_nothing
from learnings.hosts.host import Job

_SILENT = "local"  # the output is only kept in Hermes's folder
_PATIENCE = 120  # seconds


def schedule_job(job: Job) -> tuple[Job, bool]:
    """Without a channel, a job that exists keeps its own."""
    existing = _list_jobs(job.name)
    first = existing[0] if existing else {}
    delivery = str(first.get("deliver") or _SILENT)
    if not job.channel and delivery != _SILENT:
        channel, _, address = delivery.partition(":")
        job = job._replace(channel=channel, address=address or None)
    wanted = ":".join(filter(None, (job.channel, job.address))) or _SILENT
    script = _locate_script(job.name)
    is_running = len(existing) == 1 and first.get("enabled", True) and first.get("script") == script.name
    if is_running and delivery == wanted:
        return job, _write_script(job)
    _locate_hermes()  # so that a missing command leaves no script behind
    _write_script(job)
    options = [f"--name={job.name}", f"--script={script.name}", "--no-agent", f"--deliver={wanted}"]
    _change_jobs(job.name, "create", f"every {job.hours}h", *options)
    _remove_jobs(existing)
    return job, True


def unschedule_job(name: str) -> None:
    _remove_jobs(_list_jobs(name))
    _locate_script(name).unlink(missing_ok=True)


def _locate_script(name: str) -> Path:
    return find_hermes_home() / "scripts" / f"{name}.sh"


def _write_script(job: Job) -> bool:
    """Returns whether it changed."""
    path = _locate_script(job.name)
    settings = [f"{name}={value}" for name, value in job.environment.items()]
    script = os.fsencode(f"exec {shlex.join(['env', *settings, *job.argv])}\n")
    try:
        if path.is_file() and path.read_bytes() == script:
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(script)
    except OSError as error:
        raise LearningsError("write-failed", f"cannot write {path} ({error.strerror}); check its folder") from error
    return True


def _list_jobs(name: str) -> list[dict[str, Any]]:
    """From its file, because `hermes cron list` has no JSON."""
    path = find_hermes_home() / "cron/jobs.json"
    try:
        jobs = json.loads(read_text_or_nothing(path) or "{}").get("jobs", [])
        return [job for job in jobs if job.get("name") == name]
    except (ValueError, TypeError, AttributeError) as error:
        raise LearningsError("hermes-failed", f"cannot read the jobs in {path}; see `hermes cron list`") from error


def _remove_jobs(jobs: list[dict[str, Any]]) -> None:
    for job in jobs:
        _change_jobs(job["name"], "remove", str(job.get("id")))


def _locate_hermes() -> str:
    if not (command := shutil.which("hermes")):
        raise LearningsError("no-hermes", "`hermes` is not on the PATH; add its folder, then run the command again")
    return command


def _change_jobs(name: str, verb: str, *words: str) -> None:
    """Run `hermes cron`. It exits 0 even when it fails, so we look at whether the jobs of this name changed."""
    before = {job.get("id") for job in _list_jobs(name)}
    command = [_locate_hermes(), "cron", verb, *words]
    try:
        with show_progress(f"Asking hermes cron {verb}"):
            done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else f"no answer in {_PATIENCE} s"
        raise LearningsError("hermes-failed", f"`hermes cron {verb}` failed ({cause}); see `hermes doctor`") from error
    if {job.get("id") for job in _list_jobs(name)} == before:
        said = collapse_whitespace(redact(strip_escapes((done.stdout + done.stderr).decode("utf-8", "replace"))))
        raise LearningsError("hermes-failed", f"`hermes cron {verb}` failed: {said[-400:] or 'it changed no job'}")
