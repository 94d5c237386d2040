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


with (folder / "calls").open("a") as calls:
    print(json.dumps({"task": task, "agent": os.environ["LEARNINGS_AGENT"], "prompt": prompt}), file=calls)
scripts = json.loads((folder / "scripts").read_text())
steps = next(steps for pattern, steps in scripts.items() if fnmatch(task, pattern))
exec(steps[min(attempt, len(steps)) - 1])
