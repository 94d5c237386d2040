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
from learnings.base.processes import Finished, build_plain_environment, run_process
from learnings.base.progress import show_progress
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace, make_printable, shorten_text
from learnings.extras.forge.kinds import EXAMPLES, parse_json_file
from learnings.extras.forge.validation import find_entry_file, read_hook_events, read_hook_metadata
from learnings.promote.drafts import Files

OLDEST_NODE = 26
_HARNESS = Path(__file__).resolve().with_name("trial.mjs")
# node:sqlite opens files without asking the permission model.
_LIMITS = ("--no-experimental-sqlite", "--disallow-code-generation-from-strings", "--max-old-space-size=256")
# A stack frame with a relative path, such as "at run (tools/count.js:3:9)". The group is the file and line.
_DRAFT_FRAME = r"\n    at (?:async )?(?:.*\()?([\w@][\w./@+-]*:\d+):\d+\)?(?=\n|\Z)"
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
    """The path of Node itself, not of a version manager's stand-in, which would need our environment."""
    remedy = f"put Node {OLDEST_NODE} or later on the PATH, or name it in LEARNINGS_NODE"
    node = shutil.which(os.environ.get("LEARNINGS_NODE") or "node")
    if not node:
        raise LearningsError("no-node", f"the trial needs Node, and there is none; {remedy}")
    question = [os.path.abspath(node), "-p", "process.version + ' ' + process.execPath"]
    answer = run_process(question, Path.home(), 60, build_plain_environment()).output
    found = re.match(r"(?P<version>v(?P<major>\d+)\S*) (?P<program>.+)", answer.strip())
    if not found:
        raise LearningsError("no-node", f"{node} does not answer as Node does; {remedy}")
    if int(found["major"]) < OLDEST_NODE:
        cause = f"Node {found['version']} cannot be relied on to deny a draft the network, so nothing was run"
        raise LearningsError("old-node", f"{cause}; {remedy}")
    return found["program"]


@contextmanager
def stage_files(name: str, files: Files) -> Iterator[Path]:
    """Yield a temporary folder with these files, so that what is run or installed is exactly what was read."""
    with TemporaryDirectory(prefix="learnings-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve() / name
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        yield folder


def run_trial(kind: str, name: str, files: Files, seconds: float) -> Trial:
    node = find_node()
    key = secrets.token_hex(16)  # starts the harness's own lines, to tell them from what the draft prints
    examples = parse_json_file(files, EXAMPLES, list)
    with stage_files(name, files) as folder, show_progress(f"Trying {name}"):
        job = {"key": key, "kind": kind, "name": name, "folder": str(folder), "examples": examples}
        job |= {"entry": str(folder / find_entry_file(kind, files)), "export": "default"}
        if kind == "hook":
            job |= {
                "events": read_hook_events(files),
                "export": str(read_hook_metadata(files).get("export", "default")),
            }
        allowed = [f"--allow-fs-read={folder}", f"--allow-fs-write={folder}"]
        env = {each: value for each, value in os.environ.items() if each == "SYSTEMROOT"}  # Windows needs it to start
        command = [node, "--permission", *allowed, *_LIMITS, str(_HARNESS)]
        done = run_process(command, folder, seconds, env, json.dumps(job).encode(), most_bytes=4_000_000)
    folder_in_json = json.dumps(f"{folder}{os.sep}")[1:-1]
    output = done.output.replace(f"{folder.as_uri()}/", "").replace(folder_in_json, "")
    records = list(_parse_records(output, key))
    state = {field: value for record in records for field, value in record.items()}
    return Trial(
        tools=state.get("tools", {}),
        events=state.get("events", []),
        others=state.get("others", []),
        outcomes=[_make_outcome(examples[record["example"]], record) for record in records if "example" in record],
        stopped=_explain_stop(state, done, seconds),
    )


def _parse_records(output: str, key: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        if line.startswith(key) and line.endswith("}"):
            yield json.loads(line.removeprefix(key))


def _make_outcome(example: dict[str, Any], record: dict[str, Any]) -> Outcome:
    problem = (
        f"it threw {_summarise_error(record['threw'])}" if "threw" in record else _clean_text(record.get("failed", ""))
    )
    return Outcome(example.get("tool") or example["event"], _clean_text(record.get("output", "")), problem or None)


def _explain_stop(state: dict[str, Any], done: Finished, seconds: float) -> str | None:
    """None if the trial reached its end."""
    if "denied" in state:
        cause = f"it tried to {_DENIALS.get(state['denied'], 'use ' + state['denied'])}"
        if state.get("resource"):
            cause += f" ({_clean_text(str(state['resource']))})"
    elif "crashed" in state:
        cause = _summarise_error(state["crashed"])
    elif done.timed_out:
        cause = f"it was still running after {seconds:g} s"
    elif "heap out of memory" in done.errors:
        cause = "it ran out of memory"
    elif not (state.get("finished") and done.succeeded):
        cause = f"it exited, or waited for what never comes (code {done.code})"
        if "step" not in state:
            cause += f": {_clean_text(done.errors)}"
    else:
        return None
    return f"{state.get('step', 'starting Node')}: {cause}"


def _summarise_error(stack: str) -> str:
    """Its message, and its first place in the draft."""
    message = stack.split("\n    at ")[0]
    place = re.search(_DRAFT_FRAME, stack)
    return _clean_text(message) + (f", at {place[1]}" if place else "")


def _clean_text(text: str) -> str:
    return shorten_text(collapse_whitespace(make_printable(redact(text))), 500)
