"""Keep a job in OpenClaw's scheduler, which runs a command without a model."""

import json
import shlex
from typing import Any

from learnings.base.errors import LearningsError
from learnings.hosts.host import Job
from learnings.hosts.openclaw import AUTOMATIONS, COMMAND_JOBS, OpenClaw
from learnings.hosts.openclaw_cli import ask_openclaw, get_objects, locate_openclaw


def schedule_job(host: OpenClaw, job: Job) -> tuple[Job, bool]:
    """Without a channel, a job that exists keeps its own."""
    if not host.is_at_least(COMMAND_JOBS):
        command = shlex.join(["env", *(f"{name}={value}" for name, value in job.environment.items()), *job.argv])
        problem = f"OpenClaw {host.version} cannot schedule a command without a model"
        remedy = f"upgrade it to 2026.7 or later, or have the system's cron run this every hour: {command}"
        raise LearningsError("no-scheduler", f"{problem}; {remedy}")
    existing = [each for each in _list_jobs(host) if each.get("name") == job.name]
    first = existing[0] if existing else {}
    channel, address = _read_delivery(first)
    if not job.channel:
        job = job._replace(channel=channel, address=address)
    is_running = len(existing) == 1 and first.get("enabled", True)
    payload = first.get("payload") or {}
    has_same_command = (payload.get("argv"), payload.get("env")) == (job.argv, job.environment)
    if is_running and has_same_command and (channel, address) == (job.channel, job.address):
        return job, False
    _add_job(host, job)
    _remove_jobs(host, existing)
    return job, True


def unschedule_job(host: OpenClaw, name: str) -> None:
    _remove_jobs(host, [job for job in _list_jobs(host) if job.get("name") == name])


def read_jobs(host: OpenClaw) -> list[tuple[str, str]]:
    jobs = _list_jobs(host) if locate_openclaw() else []
    return [(str(job.get("name")), json.dumps(job)) for job in jobs]


def _ask_scheduler(host: OpenClaw, *words: str) -> dict[str, Any]:
    return ask_openclaw("automations" if host.is_at_least(AUTOMATIONS) else "cron", *words)


def _list_jobs(host: OpenClaw) -> list[dict[str, Any]]:
    try:
        return get_objects(_ask_scheduler(host, "list", "--all"), "jobs")
    except LearningsError as error:
        message = error.message.rstrip(".")
        if error.code != "no-openclaw":
            message += ". The scheduler needs a running gateway; see `openclaw gateway status`"
        raise LearningsError(error.code, message) from error


def _read_delivery(job: dict[str, Any]) -> tuple[str | None, str | None]:
    """The channel and the address to which the job announces, if it does."""
    delivery = job.get("delivery") or {}
    if delivery.get("mode") != "announce":
        return None, None
    return delivery.get("channel"), delivery.get("to")


def _add_job(host: OpenClaw, job: Job) -> None:
    options = ["--name", job.name, "--every", f"{job.hours}h", "--command-argv", json.dumps(job.argv)]
    options += ["--announce", "--channel", job.channel] if job.channel else ["--no-deliver"]
    if job.channel and job.address:
        options += ["--to", job.address]
    for name, value in job.environment.items():
        options += ["--command-env", f"{name}={value}"]
    _ask_scheduler(host, "add", *options)


def _remove_jobs(host: OpenClaw, jobs: list[dict[str, Any]]) -> None:
    for job in jobs:
        _ask_scheduler(host, "rm", str(job.get("id")))
