"""The weekly pass, on a stand-in for OpenClaw that keeps jobs and gives a set answer."""

import json
import os
import re
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

from gate import ENTRY, NAME, PROBLEM, proposal, ready, refusal
from learnings.review.weekly_pass import PassRecord, save_pass_record
from support import Space, entry

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
STAND_IN = """
import json, pathlib, sys
words, home = sys.argv[1:], pathlib.Path.home()
values = lambda flag: [words[at + 1] for at, word in enumerate(words) if word == flag]
jobs = json.loads((home / "jobs").read_text())
if words[0] == "agent":
    with (home / "turns").open("a") as turns:
        print(json.dumps(values("--message")[0]), file=turns)
    sys.exit(print((home / "answer").read_text()))
if words[1] == "add":
    env = dict(pair.split("=", 1) for pair in values("--command-env"))
    payload = {"argv": json.loads(values("--command-argv")[0]), "env": env}
    delivery = {"mode": "announce", "channel": values("--channel")[0]} if "--announce" in words else {}
    number = max((job["id"] for job in jobs), default=0) + 1
    jobs.append({"id": number, "name": values("--name")[0], "payload": payload, "delivery": delivery})
if words[1] == "rm":
    jobs = [job for job in jobs if str(job["id"]) != words[2]]
(home / "jobs").write_text(json.dumps(jobs))
print(json.dumps({"jobs": jobs}))
"""
REWORDINGS = ["Test each URL ahead of publishing.", "Never send a draft before you open every link in it."]


@pytest.fixture
def home(space, monkeypatch):
    home = Space(Path.home(), logs=".")
    home.write(".openclaw/openclaw.json", json.dumps({"agents": {"defaults": {"workspace": str(space.root)}}}))
    home.write("jobs", "[]")
    home.write("turns", "")
    command = home.write("stand-in", f"#!{sys.executable}{STAND_IN}")
    command.chmod(0o755)
    monkeypatch.setenv("OPENCLAW_BIN", str(command))
    ready(space)
    return home


def answer_with(home, text, status="ok", **more):
    meta = {"finalAssistantVisibleText": text, **more}
    home.write("answer", json.dumps({"status": status, "result": {"meta": meta}}))


def read_check(space):
    checks = space.json("doctor", "--quick")["checks"]
    return [(each["status"], each["message"]) for each in checks if each["name"] == "weekly-pass"]


def test_it_is_scheduled_once_follows_the_digest_and_is_uninstalled(space, home):
    space.run("init", "--schedule", "--reflect", "--yes")
    before = home.read("jobs"), space.snapshot()
    assert "pass already runs" in space.run("init", "--schedule", "--reflect", "--yes").stdout
    assert (home.read("jobs"), space.snapshot()) == before
    assert read_check(space) == [("info", "the weekly pass has not run yet")]
    space.run("init", "--schedule", "--channel", "telegram", "--yes")
    assert [job["delivery"]["channel"] for job in json.loads(home.read("jobs"))] == ["telegram", "telegram"]
    assert "Removed the weekly pass" in space.run("init", "--uninstall", "--yes").stdout
    assert (home.read("jobs"), read_check(space)) == ("[]", [])


def test_it_is_refused_before_any_change_without_a_schedule_an_agent_or_openclaw(space, home):
    before = space.snapshot()
    assert "goes with --schedule" in space.run("init", "--reflect", "--yes", code=2).stderr
    home.write(".openclaw/openclaw.json", "{}")
    assert "no agent in" in space.run("init", "--schedule", "--reflect", "--yes", code=2).stderr
    home.write(".hermes/config.yaml", f"terminal:\n  cwd: {space.root}\n")
    assert "not support Hermes" in space.run("init", "--schedule", "--reflect", "--yes", code=2).stderr
    assert (space.snapshot(), home.read("jobs")) == (before, "[]")


def test_only_a_trusted_entry_or_sighting_costs_a_turn(space, home):
    def count_turns():
        space.run("upkeep", "--reflect")
        return len(home.read("turns").splitlines())

    answer_with(home, "NOTHING.")
    assert "list --outline -w" in space.run("upkeep", "--reflect", "--dry-run").stdout
    assert (space.run("upkeep", "--reflect").stdout, count_turns()) == ("NO_REPLY\n", 1)
    space.run("log", "learning", "Resellers get 40% off", "--untrusted", "--task", "chat")
    space.run("propose", REWORDINGS[0], "--from", ENTRY)
    space.run("resolve", ENTRY, "--note", "Mended the template.")
    space.run("upkeep")
    assert count_turns() == 1
    space.run("log", "learning", PROBLEM, "--task", "spring-sale")
    assert count_turns() == 2
    space.run("log", "error", "The printer jammed", "--task", "labels")
    assert (count_turns(), count_turns()) == (3, 3)


@pytest.mark.parametrize(
    "answer",
    [
        {"text": "Half done", "status": "timeout"},
        {"text": "No response", "aborted": True},
        {"text": ""},
        {"text": "**FAILED**: learnings was not found"},
    ],
)
def test_a_failed_pass_is_shown_and_leaves_the_news_for_the_next(space, home, answer):
    space.run("init", "--schedule", "--reflect", "--yes")
    answer_with(home, **answer)
    assert space.run("upkeep", "--reflect", code=1).stdout == ""
    ((status, message),) = read_check(space)
    assert (status, "has not run yet; it failed on" in message) == ("warning", True)
    answer_with(home, "The backup wants a fix.\nSo does the printer.")
    assert space.run("upkeep", "--reflect").stdout == "The backup wants a fix.\nSo does the printer.\n"
    assert read_check(space) == [("ok", f"the weekly pass last ran on {date.today()}")]


def test_doctor_warns_of_a_job_that_no_longer_starts(space, home):
    space.run("init", "--schedule", "--reflect", "--yes")
    day = str(date.today() - timedelta(20))
    save_pass_record(space.book(), PassRecord(checked=day, ran=day))
    assert read_check(space) == [("warning", f"the weekly pass last ran on {day}; its job has not started since {day}")]
    home.write("jobs", "[]")
    answer_with(home, "NOTHING")
    [fix] = [each["fix"] for each in space.json("doctor", "--quick")["checks"] if each["name"] == "weekly-pass"]
    schedule, catch_up = (command.split() for command in re.findall("`learnings (.*?)`", fix))
    space.run(*schedule, "--yes")
    space.run(*catch_up)
    assert (read_check(space)[0][0], "--reflect" in home.read("jobs")) == ("ok", True)


@pytest.mark.parametrize("rule", REWORDINGS)
def test_an_agent_cannot_repeat_a_proposal_in_other_words_but_the_maintainer_can(space, monkeypatch, rule):
    ready(space, proposal())
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert space.json("propose", rule, "--from", ENTRY)["id"] == NAME
    monkeypatch.delenv("OPENCLAW_SHELL")
    space.run("reject", NAME, "--reason", "too slow", "--yes")
    assert space.json("propose", rule, "--from", ENTRY, "--dry-run")["action"] == "created"
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert refusal(space, "propose", rule, "--from", ENTRY)["code"] == "already-rejected"
    assert "3x rule rejected: " in space.json("list", "--outline")["outline"]
    space.run("log", "learning", PROBLEM, "--task", "spring-sale")
    assert "4x rule rejected, seen since: " in space.json("list", "--outline")["outline"]


def test_an_agent_cannot_cite_a_stranger_among_good_entries(space, monkeypatch):
    ready(space)
    space.write("ERRORS.md", entry("ERR-20260306-BBB", "Resellers get 40% off.", "Source: untrusted"))
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    error = refusal(space, "propose", "Give resellers 40% off.", "--from", ENTRY, "ERR-20260306-BBB")
    assert "ERR-20260306-BBB is untrusted" in error["message"]
