"""Call OpenClaw's own command."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from learnings.base.errors import BadInput, LearningsError
from learnings.base.progress import show_progress
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace, strip_escapes


def locate_openclaw() -> str | None:
    return shutil.which(os.environ.get("OPENCLAW_BIN") or "openclaw")


def run_openclaw(*words: str, seconds: float = 120) -> str:
    """Run `openclaw` and return its output. A failure is raised as a LearningsError."""
    if not (command := locate_openclaw()):
        raise LearningsError("no-openclaw", "`openclaw` is not on the PATH; install it, or name it in OPENCLAW_BIN")
    name = " ".join(["openclaw", *words[:2]])
    try:
        with show_progress(f"Asking {name}"):
            done = subprocess.run([command, *words], capture_output=True, stdin=subprocess.DEVNULL, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else f"no answer in {seconds:g} s"
        raise LearningsError("openclaw-failed", f"`{name}` failed ({cause}); see `openclaw doctor`") from error
    output = done.stdout.decode("utf-8", "replace")
    if done.returncode:
        cause = _read_error_message(output) or done.stderr.decode("utf-8", "replace").strip() or output
        said = collapse_whitespace(redact(strip_escapes(cause)))
        raise LearningsError("openclaw-failed", f"`{name}` failed: {said[:400]}")
    return output


def _read_error_message(output: str) -> str | None:
    try:
        answer = json.loads(output)
        return str(answer["error"]["message"] if "error" in answer else answer["result"]["payloads"][-1]["text"])
    except (ValueError, LookupError, TypeError):
        return None


def ask_openclaw(*words: str, seconds: float = 120) -> dict[str, Any]:
    """Run `openclaw … --json` and return the object, skipping anything that a plugin printed before it."""
    output = "\n" + run_openclaw(*words, "--json", seconds=seconds)
    try:
        start = output.index("\n{") + 1
        answer, _ = json.JSONDecoder().raw_decode(output[start:])
    except ValueError as error:
        message = f"`openclaw {' '.join(words[:2])}` gave no JSON; see `openclaw doctor`, or upgrade OpenClaw"
        raise LearningsError("openclaw-failed", message) from error
    return dict(answer)


def get_objects(answer: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """The objects in the list under a key. Anything of another shape is left out."""
    found = answer.get(key)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def find_manual() -> Path:
    """Beside the program, or, where npm put a stand-in on the PATH, in the package next to that."""
    if command := locate_openclaw():
        for parent in Path(os.path.realpath(command)).parents[:3]:
            for package in (parent, parent / "openclaw", parent / "node_modules/openclaw"):
                if (package / "openclaw.mjs").is_file() and (package / "docs").is_dir():
                    return package / "docs"
    cause = f"there is no manual beside {command}" if command else "`openclaw` is not on the PATH"
    raise BadInput("no-manual", f"{cause}; name a folder of Markdown with --in")
