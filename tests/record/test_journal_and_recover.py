"""What commands remember: writes that may need redoing, and entries that may vanish."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support import Space, entry

A, B = "ERR-20250301-001", "ERR-20250302-001"
HEAD = "# Errors\n\nFailures that came back or did harm.\n\n"
FIRST, SECOND = entry(A, "The backup failed", "Recurrence-Count: 1"), entry(B, "Quokka mail bounced")
NEW = ("log", "error", "The printer jammed", "--task", "print")
AGAIN = ("log", "error", "The backup failed", "--task", "nightly")


@pytest.fixture
def space(space):
    space.write("ERRORS.md", HEAD, FIRST, SECOND)
    space.run("list")
    return space


def state():
    return Path(os.environ["LEARNINGS_STATE_DIR"])


def stored():
    return b"".join(path.read_bytes() for path in state().rglob("*") if path.is_file()).lower()


def execute(statement):
    with closing(sqlite3.connect(next(state().glob("*/history.sqlite")))) as db, db:
        db.execute(statement)


def let_pass(seconds):
    execute(f"UPDATE journal SET written = written - {seconds}")


def vanished(space):
    findings = space.json("lint", code=None)["findings"]
    return [finding["message"].split()[0] for finding in findings if finding["rule"] == "vanished-entry"]


def commit(space):
    for words in (["init"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Sync"]):
        space.git(*words)


WRITES = [NEW, AGAIN, ("resolve", A, "--note", "Done"), ("fold", A, B), ("archive", "--idle")]


@pytest.mark.parametrize("words", WRITES)
def test_a_write_that_a_stale_copy_undid_is_shown_by_a_reader_and_redone_by_a_writer(space, words):
    space.run(*words)
    written, listed = space.snapshot(), space.run("list").stdout
    space.write("ERRORS.md", HEAD, "Edited.\n\n", FIRST, SECOND)
    stale = space.snapshot()
    assert not vanished(space)
    assert (space.run("list").stdout, space.snapshot()) == (listed, stale)
    let_pass(3600)
    space.write("ERRORS.md", HEAD, "Edited.\n\n", FIRST, SECOND)
    for _ in range(2):
        space.run("recover")
        assert {name: data.replace(b"Edited.\n\n", b"") for name, data in space.snapshot().items()} == written


@pytest.mark.parametrize("words", WRITES)
@pytest.mark.parametrize("is_backup", [False, True])
def test_a_write_that_was_undone_seconds_later_stays_undone(space, words, is_backup):
    space.run(*words)
    let_pass(3)
    path = space.write("ERRORS.md", undone := HEAD + "Edited.\n\n" + FIRST + SECOND)
    if is_backup:
        os.utime(path, (1e9, 1e9))
    for command in (["list"], ["log", "learning", "Ask first", "--task", "mail"], ["upkeep"]):
        space.run(*command)
        assert space.read("ERRORS.md") == undone


def test_an_editor_may_undo_the_same_writes_again_and_again(space):
    for number in range(4):
        space.run("log", "error", f"Printer p{number} jammed", "--task", "print")
        for summary in ("The backup failed", "Printer p0 jammed"):
            space.run("log", "error", summary, "--task", f"task {number}")
        space.write("ERRORS.md", HEAD, f"Edit {number}.\n\n", FIRST, SECOND)
    assert [each["count"] for each in space.json("list")["entries"]] == [5, 1, 5, 1, 1, 1]


def test_a_stale_copy_does_not_lose_an_entry_brought_back_from_the_archive(space):
    space.run("archive", "--idle")
    space.run(*AGAIN)
    space.write("ERRORS.md", HEAD, "Edited.\n")
    assert sorted((each["id"], each["count"]) for each in space.json("list")["entries"]) == [(A, 2), (B, 1)]


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        (AGAIN, "| nightly", "| weekly"),
        (AGAIN, "- Seen:", "- Not this:"),
        (("resolve", A), ": resolved", ": pending"),
        (("fold", A, B), "Duplicate-Of", "See Also"),
        (NEW, "printer jammed", "scanner hung"),
    ],
)
def test_a_later_hand_edit_stands(space, words, old, new):
    space.run(*words)
    let_pass(10)
    space.write("ERRORS.md", edited := space.read("ERRORS.md").replace(old, new))
    assert not vanished(space)
    assert space.read("ERRORS.md") == edited


def test_a_later_deletion_is_reported_and_not_undone(space):
    name = space.json(*NEW)["id"]
    let_pass(3600)
    space.write("ERRORS.md", HEAD, FIRST)
    assert sorted(vanished(space)) == [B, name]


def test_a_sighting_is_not_redone_on_an_entry_that_took_the_id(space):
    space.run(*AGAIN)
    space.write("ERRORS.md", usurper := entry(A, "Something else", logged="2025-03-01T09:30:00Z"))
    assert sorted(vanished(space)) == [A, B]
    assert space.read("ERRORS.md") == usurper


@pytest.mark.parametrize(
    "text",
    [
        entry(A, "WORDS"),
        entry(A, "WORDS", logged="2025-03-01"),
        "## 2025-03-01 WORDS\nIt was bad.\n\n",
        "## Backups\nWORDS\n\n",
        "- 2025-03-01: WORDS\n\n",
    ],
)
def test_rewording_an_entry_is_no_loss(tmp_path, text):
    space = Space(tmp_path / "other")
    for words in ("The backup of the photos failed", "Nightly sync ran out of disk space"):
        space.write("ERRORS.md", "# Errors\n\n", text.replace("WORDS", words), SECOND)
        assert len(space.book().entries) == 2
        assert not vanished(space)


@pytest.mark.parametrize("logged", [None, "2025-03-01", "2025-03-01T00:00:00Z"])
def test_recover_puts_entries_back_beside_the_new_ones(space, logged):
    space.write("ERRORS.md", entry(A, "The backup failed", logged=logged), SECOND)
    space.run("list")
    space.write("ERRORS.md", newer := entry(A, "A wrong invoice went out", logged=logged or "2025-03-01T09:00:00Z"))
    assert sorted(vanished(space)) == [A, B]
    space.run("recover")
    assert space.read("ERRORS.md").startswith(newer)
    assert len(space.book().entries) == 3
    assert not vanished(space)


def test_a_deleted_folder_is_recovered(space):
    shutil.rmtree(space.root / "memory")
    space.run("recover")
    assert [each.text.strip() for each in space.book().entries] == [FIRST.strip(), SECOND.strip()]


def test_an_overwrite_that_was_committed_is_caught(space):
    commit(space)
    space.git("branch", "older")
    space.write("ERRORS.md", entry("ERR-20250401-001", "New"))
    commit(space)
    assert vanished(space) == [A, B]


def test_a_lost_write_is_redone_after_the_stale_copy_was_committed(space):
    commit(space)
    space.run(*NEW)
    space.write("ERRORS.md", HEAD, "Edited.\n\n", FIRST, SECOND)
    commit(space)
    assert len(space.json("list")["entries"]) == 3


@pytest.mark.parametrize(
    "words", [NEW, AGAIN, ("log", "learning", "先问再发", "--task", "mail"), ("archive", "--idle")]
)
@pytest.mark.parametrize("away", ["checkout HEAD~1", "checkout -b old HEAD~1", "stash -u", "stash -u; commit"])
def test_an_older_commit_or_a_stash_raises_no_alarm(space, words, away):
    commit(space)
    space.run(*words)
    written = space.snapshot()
    if away.startswith("checkout"):
        commit(space)
    space.git(*away.partition(";")[0].split())
    if away.endswith("commit"):
        commit(space)
    assert not vanished(space)
    assert not space.git("status", "--porcelain")
    space.git(*["checkout", "main"] if away.startswith("checkout") else ["stash", "pop"])
    assert not vanished(space)
    assert space.snapshot() == written


def test_a_stashed_note_in_another_encoding_raises_no_alarm(space):
    commit(space)
    space.write("ERRORS.md", HEAD, FIRST, SECOND, "## 2025-04-01 备份任务失败\n磁盘已经满了\n".encode("gbk"))
    assert len(space.json("list")["entries"]) == 3
    space.git("stash")
    assert not vanished(space)


@pytest.mark.parametrize("move", ["", "renamed", "renamed and linked"])
def test_forget_erases_the_text_also_after_a_move(space, monkeypatch, move):
    space.run("log", "error", "Quokka mail bounced", "--task", "wombat")
    if move:
        monkeypatch.chdir(space.root.parent)  # Windows cannot rename the current folder
        old, space = space.root, Space(space.root.rename(space.root.with_name("moved")))
        if move.endswith("linked"):
            old.symlink_to(space.root)
    space.write("ERRORS.md", HEAD, FIRST)
    assert vanished(space) == [B]
    assert b"quokka" in stored()
    assert space.json("recover", "--forget", code=1)["error"]["code"] == "needs-yes"
    with monkeypatch.context() as agent:
        agent.setenv("OPENCLAW_SHELL", "exec")
        assert space.json("recover", "--forget", "--yes", code=1)["error"]["code"] == "agent-shell"
    space.run("recover", "--forget", "--yes")
    assert b"quokka" not in stored() and b"wombat" not in stored()
    assert not vanished(space)


def test_no_secret_is_written_or_remembered(space):
    secret = "ghp_" + "z9y8" * 9
    options = [f"--{name}=use {secret}" for name in ("task", "title", "key", "area", "details", "error", "source")]
    name = space.json("log", "learning", f"Leaked {secret}", *options)["id"]
    space.run("log", "error", f"Leaked {secret}", *options, "--same-as", B)
    space.run("resolve", name, "--note", secret)
    assert secret not in str(space.snapshot())
    space.write("archive/2025-Q1.md", entry("ERR-20250101-KEY", "Pasted", body=f"### Error\n{secret}\n"))
    space.run("log", "error", "Pasted", "--task", "by hand")
    space.run("archive", "--idle")
    space.run("search", "pasted")
    assert b"pasted" in stored() and b"z9y8" not in stored()


@pytest.mark.parametrize("fault", ["unwritable", "garbage", "torn", "bad journal", "newer"])
def test_commands_work_whatever_became_of_the_history(space, monkeypatch, fault):
    space.run(*AGAIN)
    path = next(state().glob("*/history.sqlite"))
    if fault == "unwritable":
        monkeypatch.setenv("LEARNINGS_STATE_DIR", str(path / "below a file"))
    elif fault in ("garbage", "torn"):
        path.write_bytes(path.read_bytes()[: 4096 * (fault == "torn")] + b"garbage!" * 6000)
    else:
        execute("PRAGMA user_version = 99" if fault == "newer" else "UPDATE journal SET change = '[1'")
    before = path.read_bytes()
    space.run(*NEW)
    assert not vanished(space)
    assert [each["count"] for each in space.json("list")["entries"]] == [2, 1, 1]
    if fault in ("unwritable", "newer"):
        assert "nothing is remembered" in space.run("recover").stderr
        assert path.read_bytes() == before
    else:
        space.write("ERRORS.md", space.read("ERRORS.md").replace(SECOND, ""))
        assert vanished(space) == [B]
