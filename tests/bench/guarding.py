"""What 200 checks add to one call in the OpenClaw plugin. It needs Node 22 or later."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

from learnings.extras.guard.bundle import build_plugin
from learnings.extras.guard.policy import change_policy
from learnings.extras.guard.stores import ApprovedCheck, change_checks
from learnings.promote.checks import RuleCheck

GOAL_MILLISECONDS = 5
CALLS = {
    "a command": ("exec", {"command": "cd app && git pull --rebase && docker compose up -d | tee -a deploy.log"}),
    "a command that a check fires on": ("exec", {"command": "docker compose stop web7"}),
    "a write of 10 kB": ("write", {"path": "notes.md", "content": "The docker host was restarted at noon.\n" * 260}),
}


def checks(scratch):
    if not shutil.which("node"):
        print("| node is not installed | | | | | not measured |")
        return
    roots = [scratch / "unchecked", scratch / "checked"]
    with patch.dict(os.environ, LEARNINGS_STATE_DIR=str(scratch / "state")):
        build_plugin(scratch / "plugin", scratch / "plugin")
        for root in roots:
            root.mkdir()
            change_policy(root, lambda policy: policy._replace(hosts={"openclaw": "here"}))
        change_checks(roots[1], lambda _: list(map(make_check, range(200))))
    for name, call in CALLS.items():
        command = ["node", Path(__file__).with_name("guarding.mjs"), scratch / "plugin", json.dumps(call), *roots]
        without, ours = json.loads(subprocess.check_output(command))
        figures = f"{ours:.2f} ms | {without:.2f} ms | {ours - without:.2f} ms more | under {GOAL_MILLISECONDS} ms more"
        verdict = "met" if ours - without < GOAL_MILLISECONDS else "MISSED"
        print(f"| the plugin, 200 checks, {name}; none | {figures} | {verdict} |", flush=True)


def make_check(number):
    when = (f"docker * web{number}", f"purge cache{number}")
    check = RuleCheck(("exec", "write"), when, ("--dry-run",), (f"backup{number}.sh",), "remind")
    return ApprovedCheck(f"PROMO-20260301-{number:03}", "Back up first.", check)
