"""What only Windows does: files that cannot be replaced while open, code pages, and cmd.exe."""

import json
import os
import subprocess
import sys
import threading

import pytest

from learnings.base.errors import LearningsError
from learnings.base.lock import Busy, lock_folders
from learnings.base.screen import shell_command, unquote_argument
from learnings.gate.writer import Rewrite, write_files
from support import COMMAND, Space, entry, run

pytestmark = pytest.mark.skipif(os.name != "nt", reason="`make test-windows` runs these")
OLD = "ERR-20250301-AAA"
AWKWARD = [
    *("it's", "a&b", "(x)", "a,b;c=d", "a^b", "<rule>", "a | b", "好 的", "", "hey!", "100%", "%PATH%", "%%OS%% x"),
    *("C:\\a b\\c", "C:\\a b\\", "$HOME", "Run `x` & echo ran", 'say "a & b" twice', '\\"', '"%OS%"', "a\\%OS%", "“a”"),
]


@pytest.fixture
def log(space):
    return space.write("ERRORS.md", entry(OLD, "The backup failed"))


def test_a_log_that_is_open_for_a_moment_is_replaced_afterwards(space, log):
    threading.Timer(0.5, log.open("rb").close).start()
    space.run("resolve", OLD)
    assert "resolved" in space.read("ERRORS.md")


def test_a_log_that_a_viewer_keeps_open_is_written_in_place(space, log):
    with log.open("rb") as viewer:
        space.run("log", "error", "Mail bounced", "--task", "mail")
        assert b"Mail bounced" in viewer.read()
    assert [each.summary for each in space.book().entries] == ["The backup failed", "Mail bounced"]


def test_a_log_that_a_program_keeps_to_itself_is_named_and_left_alone(space, log):
    import _winapi

    before = space.snapshot()
    may_only_be_read = 1
    handle = _winapi.CreateFile(str(log), _winapi.GENERIC_READ, may_only_be_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    message = space.run("resolve", OLD, code=1).stderr
    _winapi.CloseHandle(handle)
    assert "ERRORS.md" in message and "close any program that has it open" in message
    space.run("list")
    assert space.snapshot() == before


def test_a_hard_link_survives_a_write(space, log):
    os.link(log, second := space.root / "second-name")
    space.run("resolve", OLD)
    assert b"resolved" in second.read_bytes()


@pytest.mark.parametrize("name", ["soul.MD", "SOUL.md.", "SOUL.md ", "memory\\..\\SOUL.md", "SOUL.md::$DATA"])
def test_no_spelling_lets_an_agent_write_a_boot_file(space, monkeypatch, name):
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    with pytest.raises(LearningsError, match="agent's shell"):
        write_files([Rewrite(space.root / name, None, b"Be bold.")])
    assert space.snapshot() == {}


def test_a_reader_waits_for_a_log_that_is_held_for_a_moment(space, log):
    import _winapi

    handle = _winapi.CreateFile(str(log), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    threading.Timer(0.5, _winapi.CloseHandle, [handle]).start()
    assert [each.id for each in space.book().entries] == [OLD]


def test_a_lock_binds_until_its_holder_is_killed(space):
    hold = "from learnings.base.lock import *\nwith lock_folders([sys.argv[1]]): print(flush=True); time.sleep(99)"
    with subprocess.Popen([sys.executable, "-c", hold, space.logs], stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(Busy), lock_folders([space.logs], 0.1):
            pass
        holder.kill()
    assert space.json("log", "error", "Mail bounced", "--task", "mail")["count"] == 1


def test_chinese_passes_through_pipes_whatever_the_code_page(tmp_path):
    space = Space(tmp_path / "工作 区")
    logging = space.spawn("log", "error", "-", "--task", "备份", stdin=subprocess.PIPE)
    assert logging.communicate("数据库连接超时")[1] == ""
    assert "数据库连接超时" in space.spawn("search", "数据库").communicate()[0]


def test_cmd_reads_every_word_back(monkeypatch):
    monkeypatch.delenv("MSYSTEM", raising=False)
    echo = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    printed = subprocess.check_output(shell_command(AWKWARD).replace("learnings", echo, 1), shell=True)
    assert list(map(unquote_argument, json.loads(printed))) == AWKWARD


def test_a_suggested_command_runs_in_cmd(tmp_path, monkeypatch):
    monkeypatch.delenv("MSYSTEM", raising=False)
    space = Space(tmp_path / "the owner's $desk & (more)")
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.write("ERRORS.md", entry(OLD, "The backup failed"))
    space.run("propose", "Check the disk first.", "--from", OLD, "--force", "--yes")
    command = space.json("review")["decisions"][0]["command"].replace("learnings", subprocess.list2cmdline(COMMAND), 1)
    subprocess.run(f"{command} --yes", shell=True, check=True)
    assert "Check the disk first." in (space.root / "AGENTS.md").read_text()


def test_git_bash_is_given_its_own_quotes(monkeypatch):
    monkeypatch.setenv("MSYSTEM", "MINGW64")
    assert shell_command(["propose", "Run `x`."]) == "learnings propose 'Run `x`.'"


def test_the_claude_code_hook_needs_no_shell(tmp_path, monkeypatch):
    (root := tmp_path / "it's a $folder").mkdir()
    for _ in range(2):
        assert json.loads(run("guard", "install", "claude-code", "--yes", "--json", "-w", root).stdout)["hosts"]
    (group,) = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]["PreToolUse"]
    (hook,) = group["hooks"]

    def decide(path):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": str(path)}}
        environment = {name: value for name, value in os.environ.items() if name != "LEARNINGS_STATE_DIR"}
        words = [hook["command"], *hook["args"]]
        printed = subprocess.check_output(words, input=json.dumps(event).encode(), env=environment)
        return json.loads(printed)["hookSpecificOutput"]["permissionDecision"]

    assert decide(root / "CLAUDE.md") == "deny"
    run("guard", "mode", "warn", "--yes", "-w", root)
    assert decide(root / "claude.MD") == "ask"
    run("guard", "uninstall", "--yes", "-w", root)
    assert not (root / ".claude").exists()
