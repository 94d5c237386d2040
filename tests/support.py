"""What the tests share: a workspace on disk, and entries to put in it."""

import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from learnings.cli.main import cli
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import open_workspace

PROJECT = Path(__file__).parent.parent
DIALECTS = sorted(path.parent for path in (PROJECT / "tests/dialects").glob("*/expected.json"))
COMMAND = [sys.executable, "-m", "learnings"]


def entry(identifier, summary, *metadata, status="pending", priority="medium", title="insight", logged=None, body=""):
    """A well-formed entry, logged on the day in its ID. Each of `metadata` is one bullet."""
    day = identifier.split("-")[1]
    logged = logged or f"{day[:4]}-{day[4:6]}-{day[6:]}T08:00:00Z"
    sections = [f"### Summary\n{summary}\n", body, "### Metadata\n" + "".join(f"- {line}\n" for line in metadata)]
    head = f"## [{identifier}] {title}\n\n**Logged**: {logged}\n**Priority**: {priority}\n**Status**: {status}\n"
    return "\n".join([head, *filter(None, sections if metadata else sections[:2]), "---\n\n"])


def run(*args, code=0, input=None):
    """Run a command in this process, and check its exit code. None allows 0 and 1."""
    result = CliRunner().invoke(cli, list(map(str, args)), input, catch_exceptions=False)
    assert result.exit_code in ((0, 1) if code is None else (code,)), result.output
    return result


def recurring(summary, day="20260301", tasks=("digest", "launch", "digest"), identifier="AAA", **options):
    """One entry with a sighting for each task, on successive days."""
    seen = [f"Seen: {day[:4]}-{day[4:6]}-{int(day[6:]) + index:02} | {task}" for index, task in enumerate(tasks)]
    return entry(f"{options.pop('prefix', 'LRN')}-{day}-{identifier}", summary, *seen, **options)


class Space:
    def __init__(self, root, logs="memory/learnings"):
        self.root = root
        self.logs = root / logs
        self.logs.mkdir(parents=True, exist_ok=True)

    def write(self, name, *texts):
        """Write a log. Text goes in as UTF-8, with its line ends unchanged."""
        path = self.logs / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(text if isinstance(text, bytes) else text.encode() for text in texts))
        return path

    def read(self, name):
        return (self.logs / name).read_bytes().decode()

    def book(self):
        return Logbook.read(open_workspace(self.root))

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def run(self, *args, code=0, input=None):
        return run(*args, "-w", self.root, code=code, input=input)

    def json(self, *args, code=0, input=None):
        return json.loads(self.run(*args, "--json", code=code, input=input).stdout)

    def spawn(self, *args, **options):
        """Start the command as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*COMMAND, *map(str, args), "-w", str(self.root)], **pipes | options)

    def git(self, *args, check=True):
        identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
        command = ["git", *identity, "-c", "init.defaultBranch=main", *map(str, args)]
        return subprocess.run(command, cwd=self.root, check=check, capture_output=True, text=True).stdout
