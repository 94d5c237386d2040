import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from extras.observe.transcripts import STRANGER, Chat, fill, sh, tool, write

FORMS = ["sqlite", "jsonl", "zst", "cold", "export"]
BROKEN = sh("backupctl status", 3, "noise\n" * 300 + "backup: target not mounted")
TOKEN = "ghp_" + "a1B2" * 9


def failing(times=3, name="chat"):
    chat = Chat(name)
    for _ in range(times):
        chat.turn("Check the backup.", BROKEN)
    return chat


def counts(space):
    return [entry.count for entry in space.book().entries]


@pytest.mark.parametrize("form", FORMS)
def test_each_format_gives_the_active_branch_and_no_other_adds_to_it(space, observe, form):
    chat = failing(2).turn("Abandoned.", BROKEN).rewind(4).turn("Again.", BROKEN)
    assert observe(chat, form=form)["turns"] == 3
    (entry,) = space.book().entries
    users = [each for seq in chat.active if (each := chat.events[seq])["message"]["role"] == "user"]
    assert [seen.turn for seen in entry.seen] == [each["id"] for each in users]
    assert entry.seen[0].when.instant.timestamp() == Chat().clock + 63
    before = space.snapshot()
    assert [observe(chat, form=other)["turns"] for other in FORMS] == [0] * 5
    for other in FORMS:
        shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
        assert observe(chat, form=other)["entries"] == []
    assert space.snapshot() == before
    assert space.json("lint")["findings"] == []


def test_a_live_database_is_read_from_its_last_turn_and_never_written(space, tmp_path):
    path, chat = tmp_path / "openclaw-agent.sqlite", failing(5)
    with closing(sqlite3.connect(path)) as gateway:
        fill(gateway, chat)
        gateway.execute("BEGIN IMMEDIATE")
        assert space.json("observe", path)["events"] == 20
        assert space.json("observe", path)["events"] == 0
        fill(gateway, chat.turn("Once more.", BROKEN, ago=1))
        assert space.json("observe", path)["events"] == 8
        fill(gateway, chat.rewind(8).turn("Another way.", BROKEN, ago=0))
    before = path.read_bytes()
    assert space.json("observe", path)["turns"] == 1
    assert counts(space) == [7]
    assert (path.read_bytes(), list(tmp_path.glob("*.sqlite-*"))) == (before, [])


def test_without_a_path_the_workspaces_own_agent_is_read(space):
    assert "no agent" in space.json("observe", code=2)["error"]["message"]
    state = Path.home() / ".openclaw"
    write(state / "agents/main/agent", "sqlite", failing(4, "other"))
    (state / "openclaw.json").write_text(json.dumps({"agents": {"entries": {"main": {}, "ops": {"workspace": "."}}}}))
    assert "no transcripts yet" in space.run("observe").stdout
    write(state / "agents/ops/agent", "sqlite", failing(1))
    write(state / "agents/ops/sessions", "zst", failing(1, "deleted"))
    assert space.json("observe")["turns"] == 2
    assert counts(space) == [2]


@pytest.mark.parametrize("schema", [19, 21, 22])
def test_a_database_from_before_compression_is_read_as_it_grows(space, tmp_path, schema):
    chat = failing()
    for turns in (3, 1):
        path = write(tmp_path / "old", "sqlite", chat)
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"ALTER TABLE transcript_events DROP event_zstd; PRAGMA user_version = {schema}")
        assert space.json("observe", path)["turns"] == turns
        with closing(sqlite3.connect(path)) as database:
            database.execute("ALTER TABLE transcript_events ADD event_zstd")
        chat.turn("Once more.", sh("date"))


def test_a_database_from_before_it_held_transcripts_is_passed_over(space, tmp_path):
    folder = write(tmp_path / "agent", "jsonl", failing())
    with closing(sqlite3.connect(folder / "openclaw-agent.sqlite")) as database:
        database.execute("PRAGMA user_version = 1")
    found = space.json("observe", folder)
    assert (found["turns"], found["skipped"]) == (3, [])


def test_an_sqlite_too_old_for_the_database_is_named(space, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    message = space.json("observe", write(tmp_path / "new", "sqlite", failing()), code=2)["error"]["message"]
    assert "needs SQLite 3.37" in message and "openclaw doctor" not in message


@pytest.mark.parametrize("key", ["text", "content"])
def test_an_error_in_the_codex_runtime_keeps_its_message(space, observe, key):
    result = {"isError": True, "content": [{"type": "toolResult", key: "ledgerctl: cannot open the ledger"}]}
    chat = Chat()
    for ago in (3, 2, 1):
        chat.turn("Close the books.", ("bash", {"command": "ledgerctl close"}, result), ago=ago)
    observe(chat)
    assert "cannot open the ledger" in space.read("ERRORS.md")


def test_an_unknown_version_is_named_and_the_rest_is_read(space, tmp_path):
    path = write(tmp_path / "new", "sqlite", failing())
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 24")
    error = space.json("observe", path, code=2)["error"]
    assert (error["code"], "version 24" in error["message"]) == ("unknown-schema", True)
    newer = failing(name="newer")
    newer.events[0]["version"] = 5
    found = space.json("observe", path, write(tmp_path / "files", "jsonl", failing(), newer), code=1)
    assert ([each["code"] for each in found["skipped"]], found["turns"]) == (["unknown-schema"] * 2, 3)


@pytest.mark.parametrize("data", [b"Dear diary", b"SQLite format 3\0" + b"x" * 200, b"\x28\xb5\x2f\xfd", b'{"a": 1}\n'])
def test_other_files_are_refused_or_counted(space, tmp_path, data):
    (path := tmp_path / "file").write_bytes(data)
    found = json.loads(space.run("observe", path, "--json", code=0 if data[:1] == b"(" else 2).stdout)
    assert found.get("torn") == 1 or found["error"]["code"] == "unreadable"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_torn_lines_are_skipped_and_counted_in_a_file_saved_on_windows(space, tmp_path, encoding):
    chat = failing(4)
    chat.events[8]["message"] = 7
    lines = chat.lines()
    lines[4] = lines[4][:50] + "\n"
    lines[8:8] = ["\n", "[1]\n"]
    (path := tmp_path / "a.jsonl").write_text("".join(lines)[:-30], encoding, newline="\r\n")
    found = space.json("observe", path)
    assert (found["torn"], found["turns"], counts(space)) == (4, 4, [4])


@pytest.mark.parametrize(
    ("call", "fails"),
    [
        (sh("grep -r TODO notes", 1), False),
        (sh("cd notes && cat a | grep -c TODO", 1, "0"), False),
        (sh("diff a b", 1, "< error handling"), False),
        (sh("git diff --quiet", 1), False),
        (sh("grep TODO gone", 2, "grep: gone: No such file or directory"), True),
        (sh("cd gone && grep TODO a", 1, "cd: gone: No such file or directory"), True),
        (sh("make", 1), True),
        (tool("read", {"path": "a"}, "{}", {"status": "error", "error": "File not found"}, True), True),
    ],
)
def test_what_counts_as_a_failure(space, observe, call, fails):
    observe(Chat().turn("Look.", call).turn("Look.", call))
    assert counts(space) == [2] * fails


def test_wrapped_and_background_calls_are_counted_as_what_they_are(space, observe):
    inner = {"content": [{"type": "text", "text": "mailbox is full"}], "isError": True}
    wrapped = tool("tool_call", {"id": "mcp:mail:mail__send", "args": {"to": "a"}}, "NOTICE", {"result": inner})
    started = tool("exec", {"command": "make site"}, "still running", {"status": "running", "sessionId": "p"})
    polled = tool("process", {"action": "poll", "sessionId": "p"}, "no rule", {"status": "completed", "exitCode": 2})
    observe(Chat().turn("Go.", wrapped, started, polled).turn("Go.", wrapped, started, polled))
    summaries = {entry.summary for entry in space.book().entries}
    assert summaries == {"`mail__send` fails: “mailbox is full”", "`make site` fails: “no rule”"}
    tools = {each["tool"]: (each["calls"], each["failures"]) for each in space.json("workflows")["tools"]}
    assert tools == {"mail__send": (2, 2), "exec": (2, 2), "process": (2, 0)}


def test_no_secret_and_nothing_of_a_stranger_is_stored(space, observe):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIsecretAAAAAAAAAAAAAAAAAAAAAAAA\n" * 200 + "-----END PRIVATE KEY-----"
    calls = [
        sh(f"curl -u me:hunter22 -H 'X: {TOKEN}' https://example.com", 22, f"{TOKEN} " + "x " * 290 + "denied"),
        sh("cat key", 1, f"{key}\nfailed"),
        tool("login", {"password": "hunter22", "note": "x " * 94 + TOKEN}, "refused", is_error=True),
    ]
    chat = Chat().turn(f"Use {TOKEN}", *calls).turn("x " * 145 + TOKEN, *calls)
    for _ in range(5):
        chat.turn("No, that's wrong: zebra.", sh("zebra a"), sh("zebra b", 1, "zebra"), sender=STRANGER)
    assert observe(chat)["strangers"] == 5
    assert counts(space) == [2, 2, 2]
    state = [path.read_bytes() for path in Path(os.environ["LEARNINGS_STATE_DIR"]).rglob("*.sqlite")]
    stored = b"".join([*state, *space.snapshot().values()])
    assert [word for word in (b"a1B2", b"hunter22", b"MIIsecret", b"zebra") if word in stored] == []


def test_a_dry_run_keeps_nothing(space, observe, tmp_path):
    path = write(tmp_path / "files", "jsonl", failing())
    for _ in range(2):  # without a store, and with one
        assert len(space.json("observe", path, "--dry-run")["entries"]) == 1
        assert space.snapshot() == {}
        observe(Chat().turn("Hello."))
    assert space.json("observe", path)["turns"] == 3


def test_a_damaged_or_unwritable_store_stops_nothing(space, observe, monkeypatch, tmp_path):
    observe(failing(2))
    (store,) = Path(os.environ["LEARNINGS_STATE_DIR"]).rglob("observed.sqlite")
    store.write_bytes(b"garbage" * 1000)
    observe(failing(3))
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(store / "below-a-file"))
    observe(failing(4))
    assert counts(space) == [4]


def test_two_passes_at_once_count_each_turn_once(space, tmp_path):
    path = write(tmp_path / "files", "jsonl", failing())
    passes = [space.spawn("observe", path) for _ in range(2)]
    assert [(each.communicate()[1], each.returncode) for each in passes] == [("", 0)] * 2
    assert counts(space) == [3]
