"""A command goes on without a state database that another process has locked."""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from learnings.base import database
from support import entry

A = "ERR-20250301-AAA"


@pytest.mark.parametrize("lock", ["BEGIN EXCLUSIVE", "BEGIN IMMEDIATE", "BEGIN"])
def test_commands_work_and_wait_only_once(space, tmp_path, monkeypatch, lock):
    space.write("ERRORS.md", entry(A, "The backup failed"))
    (transcript := tmp_path / "chat.jsonl").write_text('{"type": "session", "version": 3, "id": "chat"}\n')
    space.run("observe", transcript)
    space.run("search", "backup")
    stores = list(Path(os.environ["LEARNINGS_STATE_DIR"]).rglob("*.sqlite"))
    assert len(stores) == 3
    waits, connect = [], sqlite3.connect

    def note_wait(path, timeout=0, **options):
        waits.append(timeout)
        return connect(path, timeout=timeout, **options)

    with ExitStack() as stack:
        for path in stores:
            db = stack.enter_context(closing(connect(path)))
            db.execute(lock)
            db.execute("SELECT * FROM sqlite_master")
        monkeypatch.setattr(database, "_impatient_until", 0.0)
        monkeypatch.setattr(sqlite3, "connect", note_wait)
        assert space.json("log", "error", "The backup failed", "--task", "nightly")["count"] == 2
        for words in (["search", "backup"], ["review"], ["brief", "backup"], ["observe", transcript]):
            space.run(*words)
        for words in (["lint"], ["baseline", "--yes"]):  # they must not say only that all is well
            assert "is locked" in space.run(*words).stderr
    assert [seconds for seconds in waits if seconds > 0.05] == [1]
    assert all(path.exists() for path in stores)
