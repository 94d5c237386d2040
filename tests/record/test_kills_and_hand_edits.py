"""Commands, hand edits and kill -9, in any order, lose nothing, double nothing and bring nothing back."""

import itertools
import os
import random
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from record.worker import die_at
from support import Space, entry

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
OLD = "ERR-20250301-AAA"
BACKUP = entry(OLD, "The backup failed", status="resolved")
MOVES = {
    "archiving": ("memory/learnings/ERRORS.md", ["archive"]),
    "un-archiving": ("memory/learnings/archive/2025-Q1.md", ["log", "error", "The backup failed", "--task", "nightly"]),
    "migration": (".learnings/ERRORS.md", ["init", "--migrate"]),
}


def was_killed(space, words, point):
    """Run a command in a child process, which is killed before its nth call that changes a file."""
    if not (child := os.fork()):
        code = 1
        try:
            die_at(point)
            space.run(*words)
            code = 0
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def list_logs(space):
    return sorted({space.root / each.file for each in space.book().entries})


def let_seconds_pass(space):
    for store in Path(os.environ["LEARNINGS_STATE_DIR"]).glob("*/history.sqlite"):
        with closing(sqlite3.connect(store)) as db, db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.execute("UPDATE journal SET written = written - 10")
    for path in space.root.rglob("*.md"):
        os.utime(path, (path.stat().st_mtime - 10,) * 2)


def start_workspace(tmp_path, monkeypatch, name):
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(tmp_path / f"state-{name}"))
    space = Space(tmp_path / str(name))
    space.write("ERRORS.md", "# Errors\n\n", entry("ERR-20250302-BBB", "Mail bounced"))
    return space


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("edited", ["neither", "source", "target"])
def test_a_killed_move_leaves_one_copy_and_keeps_an_edit_of_either(tmp_path, monkeypatch, move, edited):
    name, words = MOVES[move]
    for point in itertools.count(1):
        space = start_workspace(tmp_path, monkeypatch, point)
        append(source := space.root / name, BACKUP)
        assert was_killed(space, words, point), "the entry was never in both files"
        holders = [path for path in list_logs(space) if OLD in path.read_text()]
        if len(holders) == 2:
            break
    let_seconds_pass(space)
    (target,) = set(holders) - {source}
    if path := {"source": source, "target": target}.get(edited):
        path.write_text(path.read_text().replace("The backup failed", "The photo backup failed"))
    append(space.logs / "ERRORS.md", "\n" + entry("ERR-20250303-CCC", "The kettle is broken"))
    expected = ["Mail bounced", "The kettle is broken", "The photo backup failed" if path else "The backup failed"]
    assert sorted(each["summary"] for each in space.json("list")["entries"]) == sorted(expected)
    assert sorted(each.summary for each in space.book().entries) == sorted(expected)
    assert not space.json("recover", "--dry-run")["recovered"]


class Trial:
    """A workspace, and for each summary the lowest and highest count that it may have. 0 means absent."""

    def __init__(self, space, seed):
        self.space = space
        self.random = random.Random(seed)
        self.bounds = {"Mail bounced": (1, 1)}
        self.numbers = itertools.count(100)

    def run(self, *words):
        """Whether the command ended, and was not killed."""
        return not was_killed(self.space, words, self.random.randint(1, 14))

    def choose_summary(self):
        return self.random.choice([summary for summary, (lowest, _) in self.bounds.items() if lowest] or [None])

    def log_new(self):
        summary = f"Host h{next(self.numbers)} is down"
        has_ended = self.run("log", "error", summary, "--task", "ping", "--new", "--date", "2025-03-05")
        self.bounds[summary] = (int(has_ended), 1)

    def log_again(self):
        if summary := self.choose_summary():
            has_ended = self.run("log", "error", summary, "--task", f"job {next(self.numbers)}", "--date", "2025-04-09")
            lowest, highest = self.bounds[summary]
            self.bounds[summary] = (lowest + has_ended, highest + 1)

    def archive(self):
        self.run("archive", "--idle")

    def migrate(self):
        self.run("init", "--migrate")

    def read(self):
        self.run("search", "down")

    def add_by_hand(self):
        let_seconds_pass(self.space)
        number = next(self.numbers)
        folder = self.random.choice([".learnings", "memory/learnings"])
        append(
            self.space.root / folder / "ERRORS.md", "\n" + entry(f"ERR-20250304-{number}", f"Disk d{number} is full")
        )
        self.bounds[f"Disk d{number} is full"] = (1, 1)

    def delete_by_hand(self):
        if summary := self.choose_summary():
            let_seconds_pass(self.space)
            for path in list_logs(self.space):
                blocks = re.split(r"(?m)^(?=## \[)", path.read_text())
                if any(summary in block for block in blocks):
                    path.write_text("".join(block for block in blocks if summary not in block) or "# Errors\n")
            self.bounds[summary] = (0, 0)

    def check(self):
        self.space.run("list")
        entries = self.space.book().entries
        counts = {each.summary: each.count for each in entries}
        assert len(counts) == len(entries)
        assert counts.keys() <= self.bounds.keys()
        for summary, (lowest, highest) in self.bounds.items():
            assert lowest <= counts.get(summary, 0) <= highest, summary


@pytest.mark.parametrize("seed", range(8))
def test_random_commands_hand_edits_and_kills_lose_and_double_nothing(tmp_path, monkeypatch, seed):
    trial = Trial(start_workspace(tmp_path, monkeypatch, seed), seed)
    commands = [trial.log_new, trial.log_again, trial.log_again, trial.archive, trial.migrate, trial.read]
    for _ in range(4):
        for step in trial.random.choices([*commands, trial.add_by_hand, trial.delete_by_hand], k=6):
            step()
        trial.check()
