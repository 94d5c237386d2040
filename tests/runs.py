"""What the tests of runs share: PRDs, and a workspace whose agents are a scripted process."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from support import PROJECT

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def task(name, text="Write it.", **keys):
    lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in ({"produces": [f"{name}.md"]} | keys).items())
    return f"- [ ] {text}\n  ```yaml task:{name}\n  id: {name}\n{lines}  ```\n"


def phase(name, *tasks, stage=1, executor="local", **keys):
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    head = f"## Phase: {name}\n```yaml phase:{name}\nstage: {stage}\nexecutor: {executor}\n{lines}```\n"
    return head + "".join(tasks)


def prd(*phases, aliases="local: {agent: small, fallback: big}", resolves=""):
    return (
        f"# PRD: Weekly digest\n{f'Resolves: {resolves}' * bool(resolves)}\n## Objective\nTell members what happened.\n"
        f"## Scope\n### In Scope\n- Drafting\n## Routing\n```yaml routing\naliases:\n  {aliases}\n```\n"
        f"{''.join(phases)}## Acceptance Criteria\n- Fits one page\n"
    )


def python(code):
    """As a shell command."""
    return f'"{sys.executable}" -SIc "{code}"'


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


class Stage:
    def __init__(self, space):
        self.space, self.root = space, space.root
        self.aside = space.root.parent / "aside"
        self.aside.mkdir()
        self.file = self.aside / "prd.md"
        self.settings()

    def settings(self, **more):
        command = [sys.executable, "-SI", str(PROJECT / "tests/extras/prd/scripted_executor.py"), str(self.aside)]
        self.put("learnings.yaml", json.dumps({"runner": {"executors": {"default": command}} | more}))

    def script(self, **scripts):
        """By task, the Python of each attempt; the last is repeated. Any other task writes TASK.md."""
        steps = {name: [each] if isinstance(each, str) else each for name, each in scripts.items()}
        (self.aside / "scripts").write_text(json.dumps(steps | {"*": steps.get("*", ["write(task + '.md')"])}))

    def prepare(self, text, **scripts):
        self.file.write_text(text, encoding="utf-8")
        self.script(**scripts)

    def run(self, text, *flags, code=0, **scripts):
        self.prepare(text, **scripts)
        return self.space.json("prd", "run", self.file, "--yes", *flags, code=code)

    def one(self, script, *flags, code=0, **keys):
        """A PRD of the one task `a`."""
        return self.run(prd(phase("p", task("a", **keys))), *flags, code=code, a=script)

    def resume(self, *flags, code=0):
        return self.space.json("prd", "resume", "--yes", *flags, code=code)

    def hanging(self, text, *flags, **scripts):
        """Start a run as a process, and wait until something in it hangs. Gives both."""
        self.prepare(text, **scripts)
        process = self.space.spawn("prd", "run", self.file, "--yes", *flags)
        note = self.aside / "pid"
        until(lambda: process.poll() is not None or (note.exists() and note.read_text()))
        assert process.poll() is None, process.communicate()
        return process, int(note.read_text())

    def calls(self, key="task"):
        path = self.aside / "calls"
        return [json.loads(line)[key] for line in path.read_text().splitlines()] if path.exists() else []

    def put(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def get(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        return {name: data for name, data in self.space.snapshot().items() if not name.startswith("memory/")}

    def git_init(self):
        for words in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
            self.space.git(*words)

    def stored(self):
        """Every byte of the state folder and the logs."""
        paths = [*Path(os.environ["LEARNINGS_STATE_DIR"]).rglob("*"), *self.space.logs.rglob("*")]
        return b"".join(path.read_bytes() for path in paths if path.is_file()).decode("latin-1")


def outcomes(run, name="a"):
    return [attempt["outcome"] for attempt in run["tasks"][name]["attempts"]]
