import os
import sqlite3
from contextlib import closing

import pytest

from learnings.base.state import find_state_root, make_state_folder
from learnings.recall.index import FILE_NAME
from learnings.recall.search import search
from support import entry

BACKUP = entry("ERR-20260302-A1A", "The backup stalled.")


def places(space, text):
    return [(hit.entry.file.rpartition("/")[2], hit.entry.line) for hit in search(space.book(), text)]


def test_an_edit_that_keeps_size_and_time_is_seen(space):
    path = space.write("ERRORS.md", BACKUP)
    before = path.stat()
    assert places(space, "backup") == [("ERRORS.md", 1)]
    space.write("ERRORS.md", BACKUP.replace("backup", "upload"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (places(space, "backup"), places(space, "upload")) == ([], [("ERRORS.md", 1)])


def test_hits_follow_entries_that_are_copied_moved_and_removed(space):
    path = space.write("ERRORS.md", BACKUP, BACKUP)
    assert places(space, "backup") == [("ERRORS.md", 1), ("ERRORS.md", 12)]
    space.write("ERRORS.md", "# Errors\n\n", BACKUP)
    assert places(space, "backup") == [("ERRORS.md", 3)]
    path = path.rename(space.logs / "old.md")
    assert places(space, "backup") == [("old.md", 3)]
    path.write_bytes(bytes(range(256)))
    assert places(space, "backup") == []


def drop_table(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE words")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: os.truncate(path, 5000),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
        drop_table,
    ],
    ids=["replaced", "truncated", "overwritten", "table dropped"],
)
def test_a_damaged_index_is_rebuilt(space, damage):
    space.write("ERRORS.md", BACKUP)
    places(space, "backup")
    damage(path := make_state_folder(space.root) / FILE_NAME)
    assert places(space, "backup") == [("ERRORS.md", 1)]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM words").fetchone() == (1,)


def test_search_works_without_a_state_folder_and_writes_nothing_in_the_workspace(space):
    find_state_root().write_text("a file, so no folder can be made here")
    space.write("ERRORS.md", BACKUP)
    before = space.snapshot()
    assert places(space, "backup") == [("ERRORS.md", 1)]
    assert space.snapshot() == before


def test_no_secret_reaches_the_index_or_a_hit(space):
    noise = "q7zr4tb9" + "lm2xw8kd" + "3vn6hs5p"
    token = "gh" + "p_" + noise
    metadata = (f"Seen: 2026-03-03 | {token} | with {token}", f"Pattern-Key: {token}")
    space.write("ERRORS.md", entry("ERR-20260302-A1A", f"The push with {token} failed.", *metadata, title=token))
    [hit] = search(space.book(), "push")
    assert hit.snippet == "The push with [REDACTED] failed."
    assert noise not in str(hit.as_json())
    stored = b"".join(path.read_bytes() for path in make_state_folder(space.root).iterdir())
    assert b"push" in stored
    assert noise.encode() not in stored
