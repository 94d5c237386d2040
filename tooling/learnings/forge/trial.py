"""Really run a hook or a plugin, on a copy of its files, under Node's permission model."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.processes import Finished, plain_environment, run_process
from learnings.base.progress import progress
from learnings.base.secrets import redact
from learnings.base.text import one_line, printable, shorten
from learnings.forge.kinds import EXAMPLES, json_file
from learnings.forge.validity import entry_file, hook_events, hook_metadata
from learnings.promote.drafts import Files

OLDEST_NODE = 26
_HARNESS = Path(__file__).resolve().with_name("trial.mjs")
# node:sqlite opens files without asking the permission model.
_LIMITS = ("--no-experimental-sqlite", "--disallow-code-generation-from-strings", "--max-old-space-size=256")
_DENIALS = {
    "FileSystemRead": "read outside its folder",
    "FileSystemWrite": "write outside its folder",
    "Net": "use the network, for which an example's `responses` can stand in",
    "ChildProcess": "start a process",
    "WorkerThreads": "start a thread",
    "Signal": "signal a process",
}


class Outcome(NamedTuple):
    subject: str  # a tool or an event
    output: str
    problem: str | None


class Trial(NamedTuple):
    tools: dict[str, Any]  # the parameters of each
    events: list[str]
    others: list[str]  # what else it registers, which is not run
    outcomes: list[Outcome]  # one for each example that ended
    stopped: str | None  # why the trial did not reach its end


def find_node() -> str:
    """The program itself, since a version manager's stand-in needs an environment."""
    remedy = f"put Node {OLDEST_NODE} or later on the PATH, or name it in LEARNINGS_NODE"
    if not (node := shutil.which(os.environ.get("LEARNINGS_NODE") or "node")):
        raise LearningsError("no-node", f"the trial needs Node, and there is none; {remedy}")
    question = [os.path.abspath(node), "-p", "process.version + ' ' + process.execPath"]
    answer = run_process(question, Path.home(), 60, plain_environment()).output
    if not (found := re.match(r"(v(\d+)\S*) (.+)", answer.strip())):
        raise LearningsError("no-node", f"{node} does not answer as Node does; {remedy}")
    if int(found[2]) < OLDEST_NODE:
        cause = f"Node {found[1]} cannot be relied on to deny a draft the network, so nothing was run"
        raise LearningsError("old-node", f"{cause}; {remedy}")
    return found[3]


@contextmanager
def staged(name: str, files: Files) -> Iterator[Path]:
    """A private copy, so that what is run or installed is what was read."""
    with TemporaryDirectory(prefix="learnings-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve() / name
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        yield folder


def run_trial(kind: str, name: str, files: Files, seconds: float) -> Trial:
    node, key, examples = find_node(), secrets.token_hex(16), json_file(files, EXAMPLES, list)
    with staged(name, files) as folder, progress(f"Trying {name}"):
        job = {"key": key, "kind": kind, "name": name, "folder": str(folder), "examples": examples}
        job |= {"entry": str(folder / entry_file(kind, files)), "export": "default"}
        if kind == "hook":
            job |= {"events": hook_events(files), "export": str(hook_metadata(files).get("export", "default"))}
        allowed = [f"--allow-fs-read={folder}", f"--allow-fs-write={folder}"]
        env = {each: value for each, value in os.environ.items() if each == "SYSTEMROOT"}  # Windows needs it to start
        command = [node, "--permission", *allowed, *_LIMITS, str(_HARNESS)]
        done = run_process(command, folder, seconds, env, json.dumps(job).encode(), most_bytes=4_000_000)
    output = done.output.replace(f"{folder.as_uri()}/", "").replace(json.dumps(f"{folder}{os.sep}")[1:-1], "")
    records = list(_records(output, key))
    state = {field: value for record in records for field, value in record.items()}
    outcomes = [_outcome(examples[each["example"]], each) for each in records if "example" in each]
    registered = state.get("tools", {}), state.get("events", []), state.get("others", [])
    return Trial(*registered, outcomes, _why_stopped(state, done, seconds))


def _records(output: str, key: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        if line.startswith(key) and line.endswith("}"):
            yield json.loads(line.removeprefix(key))


def _outcome(example: dict[str, Any], record: dict[str, Any]) -> Outcome:
    problem = f"it threw {_error(record['threw'])}" if "threw" in record else _safe(record.get("failed", ""))
    return Outcome(example.get("tool") or example["event"], _safe(record.get("output", "")), problem or None)


def _why_stopped(state: dict[str, Any], done: Finished, seconds: float) -> str | None:
    if "denied" in state:
        cause = f"it tried to {_DENIALS.get(state['denied'], 'use ' + state['denied'])}"
        cause += f" ({_safe(str(state['resource']))})" if state.get("resource") else ""
    elif "crashed" in state:
        cause = _error(state["crashed"])
    elif done.timed_out:
        cause = f"it was still running after {seconds:g} s"
    elif "heap out of memory" in done.errors:
        cause = "it ran out of memory"
    elif not (state.get("finished") and done.succeeded):
        cause = f"it exited, or waited for what never comes (code {done.code})"
        cause += "" if "step" in state else f": {_safe(done.errors)}"
    else:
        return None
    return f"{state.get('step', 'starting Node')}: {cause}"


def _error(stack: str) -> str:
    """Its message, and its first place in the draft."""
    message = stack.split("\n    at ")[0]
    place = re.search(r"\n    at (?:async )?(?:.*\()?([\w@][\w./@+-]*:\d+):\d+\)?(?=\n|\Z)", stack)
    return _safe(message) + (f", at {place[1]}" if place else "")


def _safe(text: str) -> str:
    return shorten(one_line(printable(redact(text))), 500)
