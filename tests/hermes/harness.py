"""A real Hermes in a scratch home, talking to the scripted model."""

import json
import os
import subprocess
import time

import yaml

from hermes.run import INSTALL, VERSION
from openclaw.harness import PATIENCE
from openclaw.model import call
from support import COMMAND, PROJECT


def terminal(command):
    return call("terminal", command=command)


class Hermes:
    def __init__(self, home, model):
        self.home = home
        self.model = model
        self.state = home / ".hermes"
        self.workspace = home / "assistant"
        for folder in (self.state / "cache", self.workspace, home / "bin", home / "tmp"):
            folder.mkdir(parents=True)
        (home / "bin/hermes").symlink_to(INSTALL / "bin/hermes")
        (self.state / "config.yaml").write_text(yaml.safe_dump(self._config()))
        self._fill_caches()
        # Built from nothing, so that no key or proxy of the developer's reaches Hermes.
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": os.pathsep.join([str(home / "bin"), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "LEARNINGS_STATE_DIR": str(home / "learnings-state"),
            "PYTHONPATH": str(PROJECT / "tooling"),
            "DO_NOT_TRACK": "1",
        }

    def _config(self):
        model = {"provider": "custom", "default": "main", "base_url": self.model.url, "api_key": "none"}
        return {
            "model": model | {"context_length": 128_000},
            "terminal": {"cwd": str(self.workspace)},
            "model_catalog": {"enabled": False},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "lsp": {"enabled": False},
        }

    def _fill_caches(self):
        """These look-ups have no switch, but a fresh cache keeps Hermes from making them."""
        caches = {
            ".update_check": {"ts": time.time(), "behind": 0, "rev": None, "ver": VERSION},
            "models_dev_cache.json": {"test": {"models": {}}},
            "cache/openrouter_model_metadata.json": {"test/main": {"context_length": 128_000}},
        }
        for name, content in caches.items():
            (self.state / name).write_text(json.dumps(content))

    def run(self, *command, code=0, cwd=None):
        """Run a command in the maintainer's shell, check its exit code, and give all that it printed."""
        options = {"env": self.env, "cwd": cwd or self.home, "stdin": subprocess.DEVNULL, "timeout": PATIENCE}
        done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
        self.model.raise_errors()
        assert done.returncode == code, f"{command} exited {done.returncode}:\n{done.stdout}\n{done.stderr}"
        return done.stdout + done.stderr if code else done.stdout

    def learnings(self, *args):
        """Our command. Without `-w` it has to find the workspace as Hermes does."""
        return json.loads(self.run(*COMMAND, *args, "--json"))

    def ask_doctor(self, status):
        """The fix of each check that has this status, by the check's name."""
        return {each["name"]: each["fix"] for each in self.learnings("doctor")["checks"] if each["status"] == status}

    def turn(self, message, *replies):
        """Have the model give `replies` in a new session. Returns its last request."""
        script = self.model.script(message, *replies)
        output = self.run("hermes", "chat", "-Q", "--yolo", "-q", message, cwd=self.workspace)
        assert script.requests, f"the model was never asked: {output}"
        return script.requests[-1]

    def evaluate(self, program, data):
        """Run Python beside Hermes's own modules. The program reads `data` and sets `result`."""
        path = self.home / "data.json"
        path.write_text(json.dumps(data))
        whole = f"import json\ndata = json.load(open({str(path)!r}))\n{program}\nprint(json.dumps(result))"
        return json.loads(self.run(INSTALL / "bin/python", "-c", whole))
