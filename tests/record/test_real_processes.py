"""Writers side by side, an editor that takes no lock, kill -9, and disks that refuse."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from support import COMMAND, Space, entry

OLD = "ERR-20250301-AAA"
LOG = "# Errors\n\n" + entry(OLD, "The backup failed", "Recurrence-Count: 1")
CLOSED = [
    entry(f"ERR-2025{month}01-BBB", f"Job {month} broke", status="resolved", logged=f"2025-{month}-01")
    for month in ("01", "06")
]


def start(space, commands, *more, **options):
    commands = [[*words, "--json", "-w", str(space.root)] for words in commands]
    worker = [sys.executable, Path(__file__).with_name("worker.py"), json.dumps(commands), *map(str, more)]
    return subprocess.Popen(worker, stdout=subprocess.PIPE, **options)


def replies(workers):
    lines = [line for worker in workers for line in worker.communicate()[0].splitlines()]
    assert [worker.returncode for worker in workers] == [0] * len(workers), lines[-1]
    return list(map(json.loads, lines))


def creating(writer, count):
    return [["log", "error", f"Host w{writer}n{index} is down", "--task", "ping"] for index in range(count)]


def sighting(writer, count):
    return [["log", "error", "The backup failed", "--task", f"job {writer} x {index}"] for index in range(count)]


def test_eight_writers_lose_no_entry_and_repeat_no_id(space):
    space.logs.rmdir()
    told = replies([start(space, creating(writer, 25)) for writer in range(8)])
    ids = sorted(each.id for each in space.book().entries)
    assert ids == sorted(reply["id"] for reply in told)
    assert len(set(ids)) == 200


@pytest.mark.parametrize("sharing", ["everything", "the workspace", "a linked log"])
def test_eight_writers_give_the_exact_count(space, tmp_path, sharing):
    path, workers = space.write("ERRORS.md", LOG), []
    for writer in range(8):
        state = {} if sharing == "everything" else {"LEARNINGS_STATE_DIR": str(tmp_path / f"state{writer}")}
        own = Space(tmp_path / f"other{writer}") if sharing == "a linked log" else space
        if own is not space:
            (own.logs / "ERRORS.md").symlink_to(path)
        workers.append(start(own, sighting(writer, 3), env=os.environ | state))
    assert sorted(reply["count"] for reply in replies(workers)) == list(range(2, 26))
    assert [each["count"] for each in space.json("list")["entries"]] == [25]


def test_nothing_acknowledged_is_lost_or_doubled_beside_an_editor(space):
    path = space.write("ERRORS.md", LOG)
    workers = [start(space, make(writer, 12)) for make in (creating, sighting) for writer in range(2)]
    answers = [ThreadPoolExecutor().submit(replies, [worker]) for worker in workers]  # or a full pipe stops a worker
    for round_ in itertools.count():
        if all(answer.done() for answer in answers):
            break
        with suppress(PermissionError):  # Windows turns the editor away while the file is being replaced
            stale = path.read_bytes()
            time.sleep(0.03)
            path.write_bytes(stale + b"<!-- edit %d -->\n" % round_)
        time.sleep(1 if os.name == "nt" else 0.03)  # a write must fit between two saves, and Wine is slow
    told = {reply["id"] for answer in answers for reply in answer.result()}
    counts = sorted((each["id"], each["count"]) for each in space.json("list")["entries"])
    assert counts == sorted((name, 25 if name == OLD else 1) for name in told)
    assert len(told) == 25


def plain(space):
    space.write("ERRORS.md", LOG, *CLOSED)


def committed(space):
    plain(space)
    for words in (["init"], ["add", "."], ["commit", "-m", "Logs"]):
        space.git(*words)


def archived(space):
    space.write("ERRORS.md", LOG)
    space.write("archive/2025-Q1.md", *CLOSED)


def hard_linked(space):
    os.link(space.write("ERRORS.md", LOG, *CLOSED), space.root / "second-name")


def untidy(space):
    space.write("ERRORS.md", LOG, CLOSED[0].replace("resolved", "Fixed"))
    space.write("LEARNINGS.md", entry("LRN-20250301-001", "Check links"), entry("LRN-20250301-001", "Ask first"))


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (plain, ["log", "learning", "Ask before sending", "--task", "mail"]),
        (hard_linked, ["log", "error", "The backup failed", "--task", "mail", "--details", "long " * 80]),
        (archived, ["log", "error", "Job 01 broke", "--task", "mail"]),
        (committed, ["archive"]),
        (untidy, ["lint", "--fix"]),
    ],
    ids=lambda value: getattr(value, "__name__", None) or value[0],
)
def test_a_kill_at_any_point_leaves_the_logs_as_before_or_after(tmp_path, monkeypatch, prepare, words):
    def contents(space):
        return sorted((each["summary"], each["count"]) for each in space.json("list")["entries"])

    if prepare in (committed, archived):  # the next command may come much later
        monkeypatch.setattr(time, "time", lambda clock=time.time: clock() + 3600)
    outcomes = []
    for point in itertools.count(1):
        prepare(space := Space(tmp_path / str(point)))
        before = contents(space)
        worker = start(space, [words], point)
        worker.communicate()
        outcomes.append(contents(space))
        assert not [name for name in space.snapshot() if name.endswith("-tmp")]
        assert not space.json("recover", "--dry-run")["recovered"]
        if abs(worker.returncode) != 9:
            break
    assert worker.returncode == 0
    assert point >= 5
    assert [each for each in outcomes if each not in (before, outcomes[-1])] == []


WRITES = [["log", "error", "Mail bounced", "--task", "mail"], ["archive"], ["lint", "--fix"], ["resolve", OLD]]


def assert_refused(space, words, cause, prefix=(), **options):
    before = space.snapshot()
    done = subprocess.run([*prefix, *COMMAND, *words], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr[:19]) == (1, "error: cannot write"), done.stderr
    assert cause in done.stderr
    space.run("list")  # what was reported as failed does not take effect later
    assert space.snapshot() == before


@pytest.mark.parametrize("words", WRITES, ids=lambda words: words[0])
def test_a_full_disk_changes_nothing(space, words):
    resource = pytest.importorskip("resource", reason="Windows has no limit on the size of files")
    untidy(space)
    space.run("list")
    assert_refused(space, words, "disk", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))


@pytest.mark.posix("POSIX modes")
@pytest.mark.parametrize("words", WRITES, ids=lambda words: words[0])
def test_a_read_only_folder_changes_nothing(space, words):
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    untidy(space)
    space.logs.chmod(0o555)
    assert_refused(space, words, "permissions", prefix)
    assert OLD.encode() in subprocess.check_output([*prefix, *COMMAND, "list"])
    space.logs.chmod(0o755)
