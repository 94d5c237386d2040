"""An executor that runs the Python which a test gave for this task and attempt. Its argument is the test's folder."""

import json
import os
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

folder, prompt = Path(sys.argv[1]), sys.stdin.buffer.read().decode()
task, attempt = os.environ.get("LEARNINGS_TASK", ""), int(os.environ.get("LEARNINGS_ATTEMPT", 1))


def write(name, text="done\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def result(status="completed", **more):
    write(os.environ["LEARNINGS_RESULT"], json.dumps({"task_id": task, "status": status, **more}))


def hand(data):
    write(os.environ["LEARNINGS_HANDOFF"], json.dumps(data))


def hang():
    write(folder / "pid", str(os.getpid()))
    time.sleep(120)


def await_truth(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def meet(count):
    """Wait until this many tasks have come here."""
    write(folder / "met" / task)
    await_truth(lambda: len(os.listdir(folder / "met")) >= count)


def await_file(path):
    await_truth(path.exists)


def locate_run():
    return max(Path(os.environ["LEARNINGS_STATE_DIR"]).glob("runs/*/state.json"), key=os.path.getmtime).parent


def await_reply(name):
    await_file(locate_run() / "tasks" / name / "attempt-1/response.md")


def await_state(name, state):
    await_truth(lambda: json.loads((locate_run() / "state.json").read_text())["tasks"][name]["state"] == state)


told = {"task": task, "agent": os.environ["LEARNINGS_AGENT"], "prompt": prompt, "cwd": os.getcwd()}
told["choice"] = [os.environ["LEARNINGS_MODEL"], os.environ["LEARNINGS_EFFORT"]]
with (folder / "calls").open("a") as calls:
    calls.write(json.dumps(told) + "\n")  # in one piece, as other tasks write here too
scripts = json.loads((folder / "scripts").read_text())
steps = next(steps for pattern, steps in scripts.items() if fnmatch(task, pattern))
exec(steps[min(attempt, len(steps)) - 1])
