"""From a mistake to a rule in the prompt and back, through OpenClaw's own tools."""

import html
import json
import re
from datetime import date, timedelta

import frontmatter

from openclaw.harness import wait_for
from openclaw.model import call, hidden, shell
from support import PROJECT

MISTAKE = "The digest went out with dead links"
RULE = "Click through each hyperlink of a newsletter before it goes out."


def test_the_skill_is_listed_and_offered_to_the_model(claw):
    skill = frontmatter.load(PROJECT / "SKILL.md")
    (listed,) = [each for each in claw.cli("skills", "list")["skills"] if each["name"] == skill["name"]]
    assert (listed["eligible"], listed["modelVisible"], listed["description"]) == (True, True, skill["description"])

    def open_it(request):
        return call("read", path=re.search(rf"(?s)<name>{skill['name']}<.*?<location>(.*?)<", request.system)[1])

    turn = claw.turn("What have you learned?", open_it)
    assert skill["description"] in html.unescape(turn.system)
    assert skill.content in turn.results[0]


def test_a_repeated_mistake_becomes_a_rule_that_only_the_maintainer_applies_and_reverts(claw):
    def chat(message, *replies):
        return claw.turn(message, *replies, session="loop")

    agents = claw.workspace / "AGENTS.md"
    before = agents.read_bytes()
    # On separate days, or the third would pass for a retry of the first.
    sightings = [("weekly-digest", 2), ("launch-post", 1), ("weekly-digest", 0)]
    logged = []
    for task, age in sightings:
        command = f'learnings log learning "{MISTAKE}" --task {task} --date {date.today() - timedelta(age)} --json'
        logged.append(json.loads(chat("Those links are dead.", shell(command)).results[0]))
    assert [(each["action"], each["count"], each["state"]) for each in logged] == [
        ("created", 1, "repeat"),
        ("bumped", 2, "repeat"),
        ("bumped", 3, "ready"),
    ]

    turn = chat("Stop doing that.", shell(f'learnings propose "{RULE}" --from {logged[0]["id"]} --json'))
    proposal = json.loads(turn.results[0])["id"]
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


def test_memory_search_finds_an_entry(claw):
    logged = claw.learnings("log", "error", "The zeppelin invoice was sent in guilders", "--task", "billing")

    def search():
        (result,) = claw.turn("Any trouble with invoices?", hidden("memory_search", query="zeppelin guilders")).results
        return json.loads(result)["result"]["details"]["results"]

    (hit,) = wait_for(search, "OpenClaw's index, which lags behind the files")
    assert hit["path"] == "memory/learnings/ERRORS.md"
    assert logged["id"] in hit["snippet"]
