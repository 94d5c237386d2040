"""Call OpenClaw's own command."""

import json
import os
import shutil
import subprocess
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.progress import progress
from learnings.base.secrets import redact
from learnings.base.text import one_line, without_escapes


def openclaw_command() -> str | None:
    return shutil.which(os.environ.get("OPENCLAW_BIN") or "openclaw")


def run_openclaw(*words: str, seconds: float = 120) -> str:
    """Its output, if it succeeded."""
    if not (command := openclaw_command()):
        raise LearningsError("no-openclaw", "`openclaw` is not on the PATH; install it, or name it in OPENCLAW_BIN")
    name = " ".join(["openclaw", *words[:2]])
    try:
        with progress(f"Asking {name}"):
            done = subprocess.run([command, *words], capture_output=True, stdin=subprocess.DEVNULL, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else f"no answer in {seconds:g} s"
        raise LearningsError("openclaw-failed", f"`{name}` failed ({cause}); see `openclaw doctor`") from error
    output = done.stdout.decode("utf-8", "replace")
    if done.returncode:
        cause = _error_in(output) or done.stderr.decode("utf-8", "replace").strip() or output
        said = one_line(redact(without_escapes(cause)))
        raise LearningsError("openclaw-failed", f"`{name}` failed: {said[:400]}")
    return output


def _error_in(output: str) -> str | None:
    try:
        return str(json.loads(output)["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return None


def ask_openclaw(*words: str, seconds: float = 120) -> dict[str, Any]:
    """Its JSON answer, which a plugin's chatter may precede."""
    output = "\n" + run_openclaw(*words, "--json", seconds=seconds)
    try:
        answer = json.JSONDecoder().raw_decode(output[output.index("\n{") + 1 :])[0]
    except ValueError as error:
        message = f"`openclaw {' '.join(words[:2])}` gave no JSON; this needs OpenClaw 2026.9 or later"
        raise LearningsError("openclaw-failed", message) from error
    return dict(answer)


def listed(answer: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = answer.get(key)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
