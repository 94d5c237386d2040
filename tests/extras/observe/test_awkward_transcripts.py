import json
import shutil
import time

import pytest

from extras.observe.transcripts import CRON, Chat, sh
from learnings.extras.observe.calls import is_question, make_call
from learnings.extras.observe.corrections import is_correction
from learnings.extras.observe.shell import read_command
from learnings.extras.observe.store import locate_store

LOCKED = sh("syncer run", 2, "error: remote is locked")


def failing(chat, times, ago=None):
    for _ in range(times):
        chat.turn("[cron:j1 sync] Go.", LOCKED, sender=CRON, ago=ago)
    return chat


def test_every_failure_of_a_crowded_day_counts_once(space, observe):
    def counts():
        (entry,) = space.book().entries
        return entry.count, len(entry.seen)

    observe(chat := failing(Chat(), 40))
    assert counts() == (40, 5)
    assert [(each["sightings"], each["unlisted"]) for each in observe(failing(chat, 3))["entries"]] == [(0, 3)]
    assert counts() == (43, 5)
    shutil.rmtree(locate_store(space.book().workspace).parent)
    assert observe(chat, form="jsonl")["entries"] == []
    observe(failing(failing(chat, 1), 7, ago=1))
    assert counts() == (51, 10)
    assert space.json("lint")["findings"] == []


def just_now(chat, times):
    chat.clock = time.time() - 70 * times - 10
    return failing(chat, times)


def test_a_failure_after_the_fix_reopens_the_entry_on_a_crowded_day(space, observe):
    observe(chat := just_now(Chat(), 6))
    space.json("resolve", space.book().entries[0].id)
    observe(failing(chat, 1, ago="now"))
    (entry,) = space.book().entries
    assert (entry.status, entry.count) == ("pending", 7)


def test_a_verdict_counts_crowded_failures_on_their_side_of_the_rule(space, observe):
    observe(chat := just_now(Chat(), 8))
    rule = space.json("propose", "Unlock the remote first.", "--owner-asked", "--from", space.book().entries[0].id)
    space.run("apply", rule["id"], "--yes")
    observe(failing(chat, 20, ago="now"))
    (found,) = space.json("review")["rules"]
    assert (found["before"]["occurrences"], found["after"]["occurrences"]) == (8, 20)


@pytest.mark.parametrize(
    ("command", "code", "output", "is_no"),
    [
        ("find . -name '*.py' | xargs -0 grep foo", 123, "", True),
        ("ssh -p 22 host grep x f", 1, "", True),
        ("bash -c 'cd a && grep x f'", 1, "", True),
        ("docker exec app grep x f", 1, "", True),
        ("git -C repo grep x", 1, "", True),
        ("cd a && diff a b", 1, "< raise error\n> pass", True),
        ("for f in a b; do grep x $f; done", 1, "", True),
        ("cat f |\n  grep x  # any?\n", 1, "", True),
        ("grep -q x f && echo yes", 1, "", True),
        ("grep x f; deploy now", 1, "", False),
        ("grep x f | checker", 1, "", False),
        ("grep -q x f || deploy now", 1, "", False),
        ("grep -l x * | xargs rm", 123, "", False),
        ("ssh host 'grep x f; deploy'", 1, "", False),
        ("cd a && diff a b", 1, "cd: no such directory", False),
        ("grep x f", 2, "", False),
    ],
)
def test_only_the_command_that_gave_the_exit_code_can_excuse_it(command, code, output, is_no):
    assert is_question(command, code, output) == is_no


@pytest.mark.parametrize(
    "given",
    [
        "redis-cli -h db -a zork5555 ping",
        "docker login -u me -p zork5555",
        "export DB_PASS=zork5555",
        "http -H 'Cookie: a=1; sid=zork5555' x",
        'wget --header "Authorization: Token zork5555" x',
        {"Authorization": "Token zork5555"},
        {"cookie": "sid=zork5555"},
        {"DB_PASS": "zork5555"},
    ],
)
def test_credentials_in_options_headers_and_nested_arguments_are_not_kept(given):
    stored = make_call("exec", {"command": given}, 0).command
    assert "zork" not in stored
    assert "[REDACTED]" in stored


@pytest.mark.parametrize("command", ['curl -H "Authorization: Bearer $TOKEN" x', "DB_PASS=$X run", "mkdir -p login"])
def test_a_command_without_a_credential_can_be_run_again(command):
    assert make_call("exec", {"command": command}, 0).is_exact


def test_chinese_corrections_in_either_script_but_no_questions():
    told = ["不對，應該用台北時間", "你搞錯了", "不是这个文件，是另一个", "下次要先备份"]
    asked = ["下次要去哪里玩？", "這樣對不對？", "是不是下雨了，是的话带伞"]
    assert [each for each in told + asked if is_correction(each)] == told


def test_the_folder_of_a_command_is_no_subcommand():
    assert read_command("git -C site pull") == read_command("git -C blog pull")
    assert read_command("git -C site pull").heads == ("git pull",)


def test_an_output_cut_inside_an_emoji_is_no_torn_line(space, tmp_path):
    chat = Chat()
    for _ in range(2):
        chat.turn("Go \ud83d", sh("syncer run \ud83d", 2, "error: locked \ud83d"))
    (path := tmp_path / "cut.jsonl").write_text("".join(json.dumps(event) + "\n" for event in chat.events))
    done = space.json("observe", path)
    assert (done["torn"], [each["sightings"] for each in done["entries"]]) == (0, [2])
