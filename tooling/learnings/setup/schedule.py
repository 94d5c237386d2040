"""Register `upkeep` with OpenClaw's scheduler, which runs it without a model."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.state import state_root
from learnings.base.writer import write_files
from learnings.hosts.calling import ask_openclaw, listed
from learnings.setup.manifest import manifest_rewrite, read_manifest


def job_name(root: Path) -> str:
    return f"learnings-upkeep-{digest(os.fsencode(os.path.realpath(root)))[:6]}"


def _jobs(root: Path) -> list[dict[str, Any]]:
    try:
        jobs = listed(ask_openclaw("automations", "list", "--all"), "jobs")
    except LearningsError as error:
        hint = ". The scheduler needs a running gateway; see `openclaw gateway status`" * (error.code != "no-openclaw")
        raise LearningsError(error.code, error.message.rstrip(".") + hint) from error
    return [job for job in jobs if job.get("name") == job_name(root)]


def schedule(root: Path, channel: str | None, to: str | None) -> str:
    """Without a channel, a job that exists keeps the one that it has."""
    # -P: a folder called learnings in the job's directory must not be imported in place of ours.
    argv = [sys.executable, "-P", "-m", "learnings", "upkeep", "-w", str(root)]
    jobs = _jobs(root)
    delivery = (jobs[0].get("delivery") or {}) if jobs else {}
    had = (delivery.get("channel"), delivery.get("to")) if delivery.get("mode") == "announce" else (None, None)
    channel, to = (channel, to) if channel else had
    is_running = len(jobs) == 1 and jobs[0].get("enabled", True)
    is_there = is_running and (jobs[0].get("payload") or {}).get("argv") == argv and had == (channel, to)
    if not is_there:
        announcing = (
            ["--announce", "--channel", channel, *["--to", to or ""] * bool(to)] if channel else ["--no-deliver"]
        )
        options = ["--name", job_name(root), "--every", "1h", "--command-argv", json.dumps(argv), *announcing]
        ask_openclaw("automations", "add", *options, "--command-env", f"LEARNINGS_STATE_DIR={state_root()}")
        _remove(jobs)
    _note(root, True)
    where = f"announcing to {channel}" if channel else "silently; add --channel and --to to hear from it"
    return f"Upkeep {'already runs' if is_there else 'now runs'} hourly, {where}"


def unschedule(root: Path) -> None:
    _remove(_jobs(root))
    _note(root, False)


def _remove(jobs: list[dict[str, Any]]) -> None:
    for job in jobs:
        ask_openclaw("automations", "rm", str(job.get("id")))


def _note(root: Path, scheduled: bool) -> None:
    write_files([manifest_rewrite(root, replace(read_manifest(root), scheduled=scheduled))])
