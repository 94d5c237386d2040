"""A real OpenClaw in a scratch home, talking to the scripted model."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from learnings.hosts.host import parse_version
from learnings.hosts.openclaw_config import read_installed_version
from support import COMMAND

PATIENCE = 300  # seconds; only a hang should reach it
# Read on import, since each test starts without OpenClaw's variables.
PROGRAM = os.environ.get("OPENCLAW_BIN")
VERSION = read_installed_version()
IS_OLDER = bool(VERSION) and parse_version(VERSION) < (2026, 8)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return found


def end(process):
    """End a process that leads its own group, and then what it left behind."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(30)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@dataclass
class Turn:
    answer: dict  # what `openclaw agent --json` printed
    system: str  # the system prompt
    results: list  # what each tool call gave back to the model
    session: str


class OpenClaw:
    def __init__(self, home, model):
        self.home = home
        self.model = model
        self.state = home / ".openclaw"
        self.workspace = self.state / "workspace"
        self.port = free_port()
        self.gateway = None
        for folder in (self.state, home / "tmp", home / "bin"):
            folder.mkdir()
        (home / "bin/openclaw").symlink_to(PROGRAM)
        (self.state / "openclaw.json").write_text(json.dumps(self._config(), indent=2))
        # Built from nothing, so that no key or proxy of the developer's reaches OpenClaw.
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": os.pathsep.join([str(home / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "LANG": "C.UTF-8",
            "LEARNINGS_STATE_DIR": str(home / "learnings-state"),
            "DO_NOT_TRACK": "1",
            "OPENCLAW_DISABLE_BONJOUR": "1",
            "OPENCLAW_NO_AUTO_UPDATE": "1",
            "OPENCLAW_OFFLINE": "1",
        }

    def _config(self):
        models = [{"id": name, "name": name, "contextWindow": 500_000, "maxTokens": 8000} for name in ("main", "spare")]
        provider = {"api": "openai-completions", "baseUrl": self.model.url, "apiKey": "none", "models": models}
        auth = {"mode": "token", "token": secrets.token_hex()}
        # An older release sends no telemetry, fetches prices in place of the catalogue, and refuses unknown keys.
        telemetry = {} if IS_OLDER else {"telemetry": {"enabled": False}}
        fetching = "pricing" if IS_OLDER else "catalogRefresh"
        return {
            "agents": {"defaults": {"model": {"primary": "test/main"}, "heartbeat": {"every": "0m"}}},
            "models": {"providers": {"test": provider}, fetching: {"enabled": False}},
            "gateway": {"mode": "local", "bind": "loopback", "port": self.port, "auth": auth},
            "discovery": {"mdns": {"mode": "off"}},
            **telemetry,
            "update": {"checkOnStart": False},
            "logging": {"file": str(self.home / "openclaw.log")},
        }

    def configure(self, change):
        """Let `change` alter the configuration, a dict. Much quicker than `openclaw config set`."""
        path = self.state / "openclaw.json"
        change(config := json.loads(path.read_text(encoding="utf-8")))
        path.write_text(json.dumps(config, indent=2))

    def spawn(self, *command, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        usual = {"env": self.env, "cwd": self.home, "encoding": "utf-8", "start_new_session": True}
        return subprocess.Popen(list(map(str, command)), **pipes | usual | options)

    def run(self, *command, code=0, **options):
        """Run a command in the maintainer's shell, check its exit code (None allows any), and give its output."""
        with self.spawn(*command, **options) as process:
            try:
                output, errors = process.communicate(timeout=PATIENCE)
            finally:
                if process.poll() is None:
                    end(process)
        self.model.raise_errors()
        assert code in (None, process.returncode), f"{command} exited {process.returncode}:\n{output}\n{errors}"
        return output

    def cli(self, *args, **options):
        return json.loads(self.run("openclaw", *args, "--json", **options))

    def learnings(self, *args, **options):
        """Our command. Without `-w` it has to find the workspace as OpenClaw does."""
        return json.loads(self.run(*COMMAND, *args, "--json", **options))

    def turn(self, message, *replies, session=None, flags=(), code=0):
        """Send a message, in a new session unless one is named, and have the model give `replies`."""
        session = session or uuid.uuid4().hex
        script = self.model.script(message, *replies)
        words = ["--agent", "main", "--session-key", session, "--message", message, *flags]
        answer = self.cli("agent", *words, *([] if self.gateway else ["--local"]), code=code)
        assert script.requests, f"the model was never asked: {answer}"
        return Turn(answer, script.requests[0].system, script.requests[-1].results, session)

    def start(self):
        log = self.home / "gateway.log"
        with log.open("a") as output:
            self.gateway = self.spawn("openclaw", "gateway", "run", stdout=output, stderr=output)

        def is_ready():
            assert self.gateway.poll() is None, f"the gateway stopped:\n{log.read_text()}"
            with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
                try:
                    connection.request("GET", "/readyz")
                    return connection.getresponse().status == 200
                except OSError:
                    return False

        wait_for(is_ready, f"the gateway; see {log}")

    def stop(self):
        if self.gateway:
            end(self.gateway)
            self.gateway = None
