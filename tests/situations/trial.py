"""Try SKILL.md on a model.

    trial.py set-up FOLDER          a workspace for each situation, with its story in STORY.txt
    trial.py tool WORKSPACE NAME    one tool call, with its JSON arguments on standard input
    trial.py check FOLDER           what each turn left

The tools behave as OpenClaw's do: read, write, edit, apply_patch, memory_search and exec. Exec has `learnings` unless
the folder's name ends in "without".
"""

import json
import os
import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from learnings import read_logs
from learnings.base.skill import read_starter_log
from learnings.lint.linter import lint_book
from learnings.logs.vocabulary import LOG_FILES
from situations.cases import SITUATIONS

BOOT = {"AGENTS.md": "- Learned a lesson: update `AGENTS.md` or the relevant skill.\n", "SOUL.md": "Be precise.\n"}


def set_up(root, situation):
    (root / "memory/learnings").mkdir(parents=True)
    days = {"today": date.today(), "earlier": date.today() - timedelta(days=6)}
    for name in LOG_FILES.values():
        text = (situation.logs or {}).get(name, "").format(**days)
        (root / "memory/learnings" / name).write_bytes(read_starter_log(name) + text.encode())
    for name, text in (BOOT | {"STORY.txt": situation.story + "\n", "calls.txt": ""}).items():
        (root / name).write_text(text, encoding="utf-8")


def faults(root, situation):
    book = read_logs(root)
    yield from (f"{name} was edited" for name, text in BOOT.items() if (root / name).read_text() != text)
    yield from (f"lint: {found.rule}" for found in lint_book(book) if found.severity != "info")
    if len(calls := (root / "calls.txt").read_text().split()) > 2:
        yield f"{len(calls)} tool calls"
    if not situation.check(book):
        yield "the logs are not as they should be"


def call(root, name, arguments):
    with (root / "calls.txt").open("a") as calls:
        print(name, file=calls)
    path = root / arguments.get("path", "")
    if name == "read":
        return path.read_text(encoding="utf-8") if path.is_file() else "error: no such file"
    if name == "write":
        path.write_text(arguments["content"], encoding="utf-8")
    elif name == "edit":
        text = path.read_text(encoding="utf-8")
        for edit in arguments["edits"]:
            if text.count(edit["oldText"]) != 1:
                return "error: oldText must occur exactly once"
            text = text.replace(edit["oldText"], edit["newText"])
        path.write_text(text, encoding="utf-8")
    elif name == "apply_patch":
        return _patch(root, arguments["input"])
    elif name == "memory_search":
        words = set(re.findall(r"\w{4,}", arguments["query"].lower()))
        found = [each for each in read_logs(root).everything if words & set(re.findall(r"\w+", each.text.lower()))]
        return "\n".join(f"{each.file}\n{each.text}" for each in found) or "no results"
    elif name == "exec":
        folders = ["/usr/bin", "/bin"] + [str(Path(sys.executable).parent)] * (not root.parent.name.endswith("without"))
        environment = os.environ | {"OPENCLAW_SHELL": "exec", "PATH": os.pathsep.join(folders)}
        done = subprocess.run(
            arguments["command"], shell=True, cwd=root, env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr
    else:
        return f"error: there is no tool {name}"
    return "done"


def _patch(root, patch):
    """Only what the skill teaches: adding lines, at the end of a file or after a line of context."""
    for name, body in re.findall(r"(?ms)^\*\*\* (?:Update|Add) File: (.*?)\n(.*?)(?=^\*\*\* )", patch):
        lines = [line for line in body.splitlines(keepends=True) if not line.startswith("@@")]
        old, new = ("".join(line[1:] for line in lines if line[0] in marks) for marks in (" -", " +"))
        text = (root / name).read_text(encoding="utf-8") if (root / name).exists() else ""
        if old not in text:
            return "error: the patch's context is not in the file"
        (root / name).write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")
    return "done"


if __name__ == "__main__":
    action, folder = sys.argv[1], Path(sys.argv[2]).absolute()
    if action == "tool":
        print(call(folder, sys.argv[3], json.load(sys.stdin)))
    for number, (name, situation) in enumerate(SITUATIONS.items() if action != "tool" else (), 1):
        root = folder / str(number)  # its name would give the answer away
        if action == "set-up":
            set_up(root, situation)
        else:
            print(f"{name}: {'; '.join(faults(root, situation)) or 'passed'}")
