"""Have the host's scheduler run `upkeep` and the weekly pass."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from learnings.base.files import hash_content
from learnings.base.state import find_state_root
from learnings.gate.writer import write_files
from learnings.hosts.host import Check, Host, Job
from learnings.logs.logbook import Logbook
from learnings.review.weekly_pass import read_pass_record
from learnings.setup.manifest import Manifest, make_manifest_rewrite, read_manifest

_DAYS_BETWEEN_PASSES = 7


def make_job_name(root: Path, work: str = "upkeep") -> str:
    return f"learnings-{work}-{hash_content(os.fsencode(os.path.realpath(root)))[:6]}"


def schedule_jobs(host: Host, channel: str | None, address: str | None, reflects: bool) -> Iterator[str]:
    """Have one job run upkeep hourly, and perhaps one the weekly pass. Yields a line for each.

    A weekly pass that is there already stays, and announces where upkeep does.
    """
    # -P: a folder called learnings in the job's directory must not be imported in place of ours.
    argv = [sys.executable, "-P", "-m", "learnings", "upkeep", "-w", str(host.root)]
    environment = {"LEARNINGS_STATE_DIR": str(find_state_root())}
    job, has_changed = host.schedule(Job(make_job_name(host.root), argv, environment, channel, address))
    manifest = replace(read_manifest(host.root), scheduled=True)
    _write_manifest(host.root, manifest)
    where = f"announcing to {job.channel}" if job.channel else "silently; add --channel and --to to hear from it"
    yield f"Upkeep {'now runs' if has_changed else 'already runs'} hourly, {where}"
    if reflects or manifest.reflects:
        _, has_changed = host.schedule(_make_weekly_job(host, job))
        _write_manifest(host.root, replace(manifest, reflects=True))
        yield f"The agent's pass {'now runs' if has_changed else 'already runs'} in each week with news, {where}"


def _make_weekly_job(host: Host, upkeep: Job) -> Job:
    return upkeep._replace(
        name=make_job_name(host.root, "reflect"),
        argv=[*upkeep.argv, "--reflect"],
        environment=upkeep.environment | host.require_turns(),
        hours=24 * _DAYS_BETWEEN_PASSES,
    )


def unschedule_jobs(host: Host, dry_run: bool) -> Iterator[str]:
    manifest = read_manifest(host.root)
    if manifest.reflects:
        if not dry_run:
            host.unschedule(make_job_name(host.root, "reflect"))
        yield "Removed the weekly pass"
    if manifest.scheduled:
        if not dry_run:
            host.unschedule(make_job_name(host.root))
            _write_manifest(host.root, replace(manifest, scheduled=False, reflects=False))
        yield "Removed the hourly upkeep"


def _write_manifest(root: Path, manifest: Manifest) -> None:
    write_files([make_manifest_rewrite(root, manifest)])


def check_weekly_pass(book: Logbook) -> Iterator[Check]:
    if not read_manifest(book.workspace.root).reflects:
        return
    record = read_pass_record(book)
    ran = f"the weekly pass last ran on {record.ran}" if record.ran else "the weekly pass has not run yet"
    if record.error:
        message = f"{ran}; it failed on {record.checked}: {record.error}"
        yield Check("weekly-pass", "warning", message, "learnings upkeep --reflect")
    elif not record.checked:
        yield Check("weekly-pass", "info", ran)
    elif (date.today() - date.fromisoformat(record.checked)).days > _DAYS_BETWEEN_PASSES + 1:
        message = f"{ran}; its job has not started since {record.checked}"
        fix = "run `learnings init --schedule --reflect`, and catch up with `learnings upkeep --reflect`"
        yield Check("weekly-pass", "warning", message, fix)
    elif record.checked != record.ran:
        yield Check("weekly-pass", "ok", f"{ran}; nothing was new on {record.checked}")
    else:
        yield Check("weekly-pass", "ok", ran)
