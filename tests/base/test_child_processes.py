import signal
import subprocess
import sys

import pytest

from learnings.base.errors import LearningsError
from learnings.base.processes import build_plain_environment, run_process
from runs import is_gone, until


@pytest.mark.posix("sh")
def test_input_both_outputs_and_the_exit_code(tmp_path):
    done = run_process("cat; echo oh >&2; exit 4", tmp_path, 60, stdin="好".encode() * 30_000)
    assert done == (4, "好" * 30_000, "oh\n", False)


@pytest.mark.posix("process groups")
def test_a_timeout_ends_the_group_even_if_it_ignores_the_first_signal(tmp_path):
    done = run_process("(trap '' TERM; sleep 120) & echo $!; sleep 120", tmp_path, 0.5)
    assert done.timed_out and not done.succeeded
    until(lambda: is_gone(int(done.output)))


@pytest.mark.posix("process groups")
def test_what_a_finished_child_leaves_running_is_ended(tmp_path):
    done = run_process("sleep 120 & echo $!", tmp_path, 60)
    assert done.succeeded
    until(lambda: is_gone(int(done.output)))


def test_a_flood_keeps_its_start_and_its_end(tmp_path):
    code = "print('first'); print('word ' * 4_000_000); print('last')"
    output = run_process([sys.executable, "-c", code], tmp_path, 60, most_bytes=1000).output
    assert len(output) < 1100 and output.startswith("first") and output.split()[-1] == "last" and "left out" in output


@pytest.mark.posix("process groups")
def test_the_child_does_not_outlive_a_killed_parent(tmp_path):
    code = (
        "from learnings.base.processes import *; run_process('echo $$ > pid; sleep 120', '.', 99, orphan_note='note')"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        pid = until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text().strip())
        parent.kill()
    until(lambda: is_gone(pid) and (tmp_path / "note").exists())


KILLED_AT_ONCE = """
import pathlib, signal, subprocess, sys
from learnings.base.processes import run_process

class Fatal(subprocess.Popen):
    def __init__(self, command, *more, **options):
        super().__init__(command, *more, **options)
        if command[0] == "sleep":
            pathlib.Path("pid").write_text(str(self.pid))
            signal.raise_signal(int(sys.argv[1]))

subprocess.Popen = Fatal
run_process(["sleep", "120"], ".", 99, orphan_note="note")
"""


@pytest.mark.posix("signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_nor_a_parent_that_is_stopped_as_the_child_starts(tmp_path, name):
    number = signal.Signals[name]
    assert subprocess.run([sys.executable, "-c", KILLED_AT_ONCE, str(number.value)], cwd=tmp_path).returncode == -number
    until(lambda: is_gone((tmp_path / "pid").read_text()) and (tmp_path / "note").exists())


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(LearningsError, match="cannot start `no-such-program`"):
        run_process(["no-such-program"], tmp_path, 60, orphan_note=tmp_path / "note")
    assert not (tmp_path / "note").exists()


def test_only_harmless_and_named_variables_pass(monkeypatch):
    monkeypatch.setenv("MAIL_PASS", "x")
    monkeypatch.setenv("REGION", "x")
    assert {"PATH", "REGION", "MAIL_PASS"} & build_plain_environment(["REGION"]).keys() == {"PATH", "REGION"}
