"""Invented input, and a workspace to give it to. The recording script and the tests share them."""

import json
import shutil
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from click.testing import CliRunner

from learnings.cli.main import cli

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/commands.json"))
AGENTS = "# Assistant\n\n## Habits\n\n- Ask before spending money.\n- Answer briefly.\n"
REVIEW = {"target": "digest.md", "dimension": "links", "verdict": "pass", "findings": [], "summary": "All links open."}
CASES = [
    {"name": "ferry", "input": "The ferry is back.", "contains": "[news]"},
    *(  # as many as a winner needs
        {"name": name, "input": f"The {name} is mended.", "contains": "[news]", "kept_back": True}
        for name in ("roof", "gate", "pump", "lamp", "bell")
    ),
]


def pinned(release, name):
    return json.loads((release / name).read_bytes())


class Site:
    """A folder that holds a workspace, its state and a stand-in for a model."""

    def __init__(self, root):
        self.root = root.resolve()
        self.workspace, self.state = self.root / "workspace", self.root / "state"
        self.workspace.mkdir(parents=True)
        self.agent = shutil.copy(HERE / "agent.sh", self.root)

    def write(self, name, text):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name):
        return (self.workspace / name).read_bytes().decode()

    def configure(self, more=""):
        self.write("learnings.yaml", f"runner:\n  executors:\n    default: [sh, '{self.agent}']\n{more}")

    def set_offline(self, is_offline):
        marker = self.root / "offline"
        marker.touch() if is_offline else marker.unlink()

    def tasks_done(self):
        return (self.root / "calls").read_text().split()

    def invoke(self, *words, input=None, env=None):
        words = [*map(str, words), "-w", str(self.workspace), "--json"]
        environment = {"LEARNINGS_STATE_DIR": str(self.state)} | (env or {})
        return CliRunner().invoke(cli, words, input, environment, catch_exceptions=False)

    def json(self, *words, code=0, input=None):
        result = self.invoke(*words, input=input)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout)


def entry(name, summary, *metadata, status="pending", priority="medium"):
    """An entry as an agent writes it by hand, logged on the day in its ID."""
    logged = datetime.strptime(name.split("-")[1], "%Y%m%d")
    head = f"**Logged**: {logged:%Y-%m-%d}T08:00:00Z\n**Priority**: {priority}\n**Status**: {status}\n"
    bullets = "".join(f"- {line}\n" for line in ("Source: conversation", *metadata))
    return f"## [{name}] note\n\n{head}\n### Summary\n{summary}\n\n### Metadata\n{bullets}\n---\n\n"


def prd(*tasks, resolves=None):
    """Each task writes a file of its own name."""
    title = "# PRD: Weekly digest\n" + (f"Resolves: {resolves}\n" if resolves else "")
    listed = "".join(
        f"- [ ] Write {name}.md\n  ```yaml task:{name}\n  id: {name}\n  produces: [{name}.md]\n"
        f"  checks: [{{run: test -s {name}.md}}]\n  ```\n"
        for name in tasks
    )
    return (
        f"{title}\n## Objective\nTell members what happened.\n## Scope\n### In Scope\n- Drafting\n"
        "## Routing\n```yaml routing\naliases:\n  local: {agent: small, fallback: big}\n```\n"
        f"## Phase: digest\n```yaml phase:digest\nstage: 1\nexecutor: local\n```\n{listed}"
    )


def transcript():
    """A chat of yesterday, in OpenClaw's JSONL: a workflow five times, a failure twice, and a correction."""
    start = datetime.now(UTC).replace(hour=11, minute=0, second=0, microsecond=0) - timedelta(days=1)
    events = [{"type": "session", "version": 4, "id": str(uuid.uuid5(uuid.NAMESPACE_OID, "chat"))}]

    def add(**message):
        number = len(events)
        names = {
            "id": str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))),
            "parentId": events[-1]["id"] if number > 1 else None,
        }
        stamp = f"{start + timedelta(seconds=number):%Y-%m-%dT%H:%M:%S}.000Z"
        events.append({"type": "message", **names, "timestamp": stamp, "message": message})

    def turn(goal, *commands, error=None):
        add(role="user", content=goal, __openclaw={"senderIsOwner": True})
        for command in commands:
            call = {"type": "toolCall", "id": f"call_{len(events)}", "name": "exec", "arguments": {"command": command}}
            add(role="assistant", content=[call], stopReason="toolUse")
            text = f"{error}\n\n(Command exited with code 2)" if error else ""
            details = {"status": "completed", "exitCode": 2 if error else 0, "durationMs": 20, "aggregated": text}
            result = {"content": [{"type": "text", "text": text}], "details": details, "isError": False}
            add(role="toolResult", toolCallId=call["id"], toolName="exec", **result)
        add(role="assistant", content=[{"type": "text", "text": "Done."}], stopReason="stop")

    for shop in ("bakery", "chandler", "florist", "grocer", "tailor"):
        turn(f"Build the monthly report for the {shop}.", f"mkdir -p reports/{shop}", f"cp sales.csv reports/{shop}")
    for _ in range(2):
        turn("Check the backup.", "backupctl status", error="error: target not mounted")
    turn("No, that's wrong. Use Lisbon time.")
    return "".join(json.dumps(event) + "\n" for event in events)
