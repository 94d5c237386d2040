import json
import os
import subprocess

import pytest

import learnings
from support import COMMAND, entry, recurring, run

READERS = [["list"], ["show", "LRN-20260301-AAA"], ["search", "links"], ["patterns"], ["review", "--all"], ["lint"]]
TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("words", READERS, ids=lambda words: words[0])
def test_log_text_stays_text_and_nothing_is_written(space, words):
    space.write("LEARNINGS.md", recurring(f"Dead links \x1b[2J\x1b]0;x\x07 [bold]\u202e {TOKEN}", status="\x1b[1m?"))
    before = space.snapshot()
    output = space.run(*words, code=None).output
    assert "LEARNINGS.md" in output or "LRN-20260301-AAA" in output
    assert not {"\x1b", "\x07", "\u202e"} & set(output + space.run(*words, "--json", code=None).output)
    assert TOKEN not in output
    assert space.snapshot() == before


@pytest.mark.parametrize("words", READERS, ids=lambda words: words[0])
def test_a_skipped_file_is_named_and_the_rest_is_read(space, words):
    space.write("LEARNINGS.md", recurring("Dead links went out."))
    space.write("ERRORS.md", bytes(range(256)) * 4)
    result = space.run(*words, code=1)
    assert "ERRORS.md" in result.output
    assert "LRN-20260301-AAA" in result.stdout or "1 ready" in result.stdout


@pytest.mark.parametrize("words", READERS, ids=lambda words: words[0])
def test_nothing_readable_is_exit_2(space, words):
    space.write("ERRORS.md", bytes(range(256)) * 4)
    assert space.json(*words, code=2)["error"]["code"] == "nothing-readable"


def test_errors_are_json_when_asked(space):
    assert space.json("list", "--bogus", code=2)["error"]["code"] == "usage"
    assert json.loads(run("list", "-w", "nowhere", "--json", code=2).stdout)["error"]["code"] == "no-workspace"
    assert space.json("show", "LRN-20260101-ZZZ", code=2)["error"]["code"] == "not-found"


def test_list_filters_and_limits(space):
    space.write("LEARNINGS.md", entry("LRN-20260305-NEW", "New."), entry("LRN-20260301-OLD", "Old.", status="fixed"))
    assert [each["id"] for each in space.json("list", "--status", "resolved")["entries"]] == ["LRN-20260301-OLD"]
    assert space.run("list", "-n", "1").stdout == "LRN-20260305-NEW  pending  New.\n"
    assert run("-w", space.root, "list", "--kind", "error").stdout == "No entries.\n"


def test_a_shared_id_shows_both_entries_with_their_refs(space):
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "First."), entry("LRN-20260301-AAA", "Second."))
    first, second = space.json("show", "lrn-20260301-aaa")["entries"]
    assert (first["summary"], space.json("show", second["ref"])["summary"]) == ("First.", "Second.")


def test_a_pasted_error_may_start_with_a_dash(space):
    space.write("ERRORS.md", entry("ERR-20260301-AAA", "The jq command was not found."))
    assert space.json("search", "-bash: jq: command not found")["hits"][0]["id"] == "ERR-20260301-AAA"


def test_chinese_survives_a_pipe_in_an_ascii_locale(space):
    space.write("LEARNINGS.md", recurring("对账时漏标币种"))
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "对账时漏标币种" in subprocess.check_output([*COMMAND, "review"], env=environment).decode()


def test_python_interface(space):
    space.write("LEARNINGS.md", recurring("Dead links went out."))
    book = learnings.read_logs(space.root)
    assert learnings.find_patterns(book).recurring[0].tally.state == "ready"
    assert isinstance(learnings.search(book, "link")[0].entry, learnings.Entry)
    with pytest.raises(learnings.LearningsError):
        learnings.read_logs("nowhere")
