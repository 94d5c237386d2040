"""Send one prompt to one executor, and read its reply."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.nested import get_setting
from learnings.base.processes import Finished, run_process
from learnings.base.secrets import find_secrets
from learnings.base.text import strip_escapes
from learnings.extras.prd.paths import scrub_secrets
from learnings.extras.prd.routing import Executor
from learnings.hosts import openclaw_tasks

TASK_SECONDS = 600
IN_RUN = {"LEARNINGS_IN_RUN": "1"}  # marks an agent's shell, so that a task cannot approve anything
_LONGEST_REPLY = 4_000_000


class Reply(NamedTuple):
    text: str  # with secrets redacted
    error: str = ""  # why it is no answer
    timed_out: bool = False
    tokens: int | None = None
    cost: float | None = None  # in US dollars; None if the executor did not say


class Unsafe(LearningsError):
    exit_code = 6


def dispatch_prompt(
    chosen: Executor,
    prompt: str,
    cwd: Path,
    seconds: int = TASK_SECONDS,
    variables: Mapping[str, str] = {},
    orphan_note: Path | None = None,
    stop: Event | None = None,
) -> Reply:
    require_no_secret(prompt)
    command, patience = chosen.command, seconds
    if not command:
        command = openclaw_tasks.make_task_command(chosen.model, chosen.effort, cwd, seconds)
        patience += openclaw_tasks.SECONDS_TO_START
    env = os.environ | IN_RUN | {"LEARNINGS_AGENT": chosen.agent, "LEARNINGS_TIER": chosen.tier}
    env |= {**chosen.variables, **variables}
    given = prompt.encode("utf-8", "replace")
    try:
        done = run_process(command, cwd, patience, env, given, _LONGEST_REPLY, orphan_note, stop)
    except LearningsError as error:
        return Reply("", error.message)
    return _parse_reply(done, seconds, must_be_json=not chosen.command)


def require_no_secret(prompt: str) -> None:
    if found := find_secrets(prompt):
        raise Unsafe("secret", f"the prompt holds a possible {found[0].kind}, so it was not sent; remove it")


def _parse_reply(done: Finished, seconds: int, must_be_json: bool) -> Reply:
    answer = _find_json_answer(done.output)
    text = str(answer.get("final") or "") if answer else done.output
    timed_out = done.timed_out or answer.get("status") == "timeout"
    error = ""
    if timed_out:
        error = f"no answer in {seconds} s"
    elif done.code or (answer and answer["ok"] is not True):
        said = get_setting(answer, "error", "message") or done.errors.strip() or text.strip()
        problem = f"exited with {done.code}" if done.code else "reported an error"
        error = f"the executor {problem}\n{said}".strip()
    elif must_be_json and not answer:
        error = openclaw_tasks.NO_JSON
    tokens = _parse_amount(get_setting(answer, "usage", "total"))
    cost = _parse_amount(answer.get("costUsd"))
    return Reply(_clean_text(text), _clean_text(error), timed_out, None if tokens is None else int(tokens), cost)


def _find_json_answer(output: str) -> dict[str, Any]:
    """The JSON of `openclaw agent exec`, which any command may imitate and a plugin's chatter may precede."""
    output = "\n" + output
    with suppress(ValueError, RecursionError):
        start = output.index("\n{") + 1
        found, _ = json.JSONDecoder().raw_decode(output, start)
        if "ok" in found and not found.keys().isdisjoint(("final", "status", "error")):
            return dict(found)
    return {}


def _parse_amount(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 1e15 else None


def _clean_text(text: str) -> str:
    return scrub_secrets(strip_escapes(text))
