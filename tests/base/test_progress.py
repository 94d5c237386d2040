import os
import subprocess
import sys

import pexpect

WAITING = """
from learnings.base.progress import enable_progress, show_progress
enable_progress()
with show_progress("Counting [bold]"):
    input()
"""


def test_slow_work_shows_progress_on_a_terminal():
    child = pexpect.spawn(sys.executable, ["-c", WAITING], env=os.environ | {"TERM": "xterm"}, timeout=60)
    assert child.expect_exact(["Counting [bold]", pexpect.EOF]) == 0
    child.sendline()
    child.expect(pexpect.EOF)


def test_and_none_in_a_pipe():
    slow = WAITING.replace("input()", "__import__('time').sleep(1)")
    assert subprocess.run([sys.executable, "-c", slow], capture_output=True, check=True).stderr == b""
