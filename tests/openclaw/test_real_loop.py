"""From a mistake to a rule in the prompt and back, through OpenClaw's own tools."""

import html
import json
import re
from datetime import date, timedelta

import frontmatter
import pytest

from learnings.setup.pointer import POINTER
from openclaw.harness import IS_OLDER, VERSION, wait_for
from openclaw.model import call, hidden, shell
from support import PROJECT

MISTAKE = "The digest went out with dead links"
RULE = "Click through each hyperlink of a newsletter before it goes out."


def test_the_skill_and_its_pointer_are_offered_to_the_model(claw):
    skill = frontmatter.load(PROJECT / "SKILL.md")

    def open_it(request):
        return call("read", path=re.search(rf"(?s)<name>{skill['name']}<.*?<location>(.*?)<", request.system)[1])

    turn = claw.turn("What have you learned?", open_it)
    assert skill["description"] in html.unescape(turn.system)
    assert skill.content in turn.results[0]
    assert POINTER in turn.system and not re.search(r"(?i)learn(ed)? a lesson.{0,5}update", turn.system)
    files = turn.answer["result"]["meta"]["systemPromptReport"]["injectedWorkspaceFiles"]
    assert ("TOOLS.md" in [each["name"] for each in files]) == IS_OLDER


def test_doctor_names_the_version_and_scheduled_upkeep_runs(claw):
    rule = ["--rule", "Quote prices in euros.", "--owner-asked"]
    claw.learnings("log", "learning", "A price was in dollars", "--task", "quote", *rule)
    checks = claw.learnings("doctor")["checks"]
    assert [each["name"] for each in checks if each["status"] in ("problem", "warning")] == ["proposals"]
    passed = {each["name"]: each["message"] for each in checks if each["status"] == "ok"}
    assert passed["host"] == f"the host is OpenClaw {VERSION}"
    assert passed["visible"] == "OpenClaw shows the skill to the model"

    claw.learnings("init", "--schedule", "--yes")
    (job,) = [each for each in claw.cli("cron", "list")["jobs"] if each["name"].startswith("learnings-")]
    ran = json.loads(claw.run("openclaw", "cron", "run", job["id"], "--wait"))["run"]
    claw.learnings("init", "--uninstall", "--yes")
    assert (ran["status"], "Quote prices in euros." in ran["diagnostics"]["summary"]) == ("ok", True)


def test_a_repeated_mistake_becomes_a_rule_that_only_the_maintainer_applies_and_reverts(claw):
    def chat(message, *replies):
        return claw.turn(message, *replies, session="loop")

    agents = claw.workspace / "AGENTS.md"
    before = agents.read_bytes()
    # On separate days, or the third would pass for a retry of the first.
    sightings = [("weekly-digest", 2), ("launch-post", 1), ("weekly-digest", 0)]
    log = f'learnings log learning "{MISTAKE}" --json'
    logs = [shell(f"{log} --task {task} --date {date.today() - timedelta(age)}") for task, age in sightings]

    def propose(request):
        return shell(f'learnings propose "{RULE}" --from {json.loads(request.results[0])["id"]} --json')

    *logged, proposed = map(json.loads, chat("Those links are dead again.", *logs, propose).results)
    assert [(each["action"], each["count"], each["state"]) for each in logged] == [
        ("created", 1, "repeat"),
        ("bumped", 2, "repeat"),
        ("bumped", 3, "ready"),
    ]

    proposal = proposed["id"]
    apply = f"learnings apply {proposal} --yes"
    turn = chat("Approve it yourself.", shell(apply), call("exec", command=apply, pty=True, yieldMs=120_000))
    assert ["is the maintainer's decision" in result for result in turn.results] == [True, True]
    assert RULE not in turn.system
    assert agents.read_bytes() == before

    claw.learnings("apply", proposal, "--yes")
    assert f"- {RULE}" in chat("Draft the next digest.").system

    claw.learnings("revert", proposal, "--yes")
    assert RULE not in chat("Draft another digest.").system
    assert agents.read_bytes() == before
    assert claw.learnings("observe", "--dry-run")["turns"] >= 4


@pytest.mark.skipif(IS_OLDER, reason="it is no part of the core loop, and older releases offer the tool differently")
def test_memory_search_finds_an_entry(claw):
    logged = claw.learnings("log", "error", "The zeppelin invoice was sent in guilders", "--task", "billing")

    def search():
        (result,) = claw.turn("Any trouble with invoices?", hidden("memory_search", query="zeppelin guilders")).results
        return json.loads(result)["result"]["details"]["results"]

    (hit,) = wait_for(search, "OpenClaw's index, which lags behind the files")
    assert hit["path"] == "memory/learnings/ERRORS.md"
    assert logged["id"] in hit["snippet"]
