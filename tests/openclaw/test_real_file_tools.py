"""The skill's recipes for an agent without the command, as written there, on OpenClaw's real editor."""

import json
import re
import shutil
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from openclaw.harness import PATIENCE
from openclaw.model import call
from support import PROJECT

RECIPES = (PROJECT / "references/file-tools.md").read_text(encoding="utf-8")
ENTRY, PROPOSAL = "LRN-20260302-K7Q", "PROMO-20260316-4FQ"


def recipe(language):
    (block,) = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", RECIPES)
    return block


def add_entry():
    return call("apply_patch", input=recipe("diff"))


def add_sighting(task="launch-post"):
    return call("edit", **json.loads(recipe("json").replace("launch-post", task)))


def entries(claw, *flags):
    return {each["id"]: each for each in claw.learnings("list", *flags)["entries"]}


@pytest.fixture
def log(claw):
    return claw.workspace / "memory/learnings/LEARNINGS.md"


def test_the_recipes_add_an_entry_and_its_sightings(claw, log):
    earlier = claw.learnings("log", "learning", "Invoices are in euros", "--task", "billing")["id"]
    before = log.read_bytes()
    claw.turn("The links were dead.", add_entry(), add_sighting(), add_sighting("press-release"))

    assert log.read_bytes().startswith(before.rstrip())
    assert {name: each["count"] for name, each in entries(claw).items()} == {earlier: 1, ENTRY: 3}
    assert [(each["occurrences"], each["tasks"]) for each in claw.learnings("patterns")["patterns"]] == [(3, 3)]
    assert claw.learnings("lint")["findings"] == []


def test_the_recipe_for_a_missing_log_creates_it_and_never_overwrites_one(claw, log):
    old, new, dropped = re.search(r"use `(.+?)` instead of `(.+?)` and drop `(.+?)`", RECIPES).group(2, 1, 3)
    patch = recipe("diff").replace(old, new).replace(f"{dropped}\n", "")
    shutil.rmtree(log.parent)
    claw.turn("Log it twice.", call("apply_patch", input=patch), call("apply_patch", input=patch.replace("K7Q", "ZZZ")))
    assert [(name, each["summary"]) for name, each in entries(claw).items()] == [
        (ENTRY, "The digest went out with dead links.")
    ]


def test_one_patch_holds_an_entry_and_a_proposal_that_can_be_applied(claw):
    proposal = recipe("markdown").replace("pending\n", "pending\n**Basis**: owner-asked\n")
    added = "".join(f"+{line}\n" for line in ["", *proposal.splitlines()])
    second_file = f"*** Update File: memory/learnings/PROMOTIONS.md\n@@\n{added}*** End Patch"
    claw.turn("From now on, check.", call("apply_patch", input=recipe("diff").replace("*** End Patch", second_file)))

    assert list(entries(claw)) == [ENTRY]
    assert claw.learnings("lint")["findings"] == []
    claw.learnings("apply", PROPOSAL, "--yes")
    rule = f"- Open every link before sending a draft. <!-- {PROPOSAL} -->"
    assert rule in (claw.workspace / "AGENTS.md").read_text(encoding="utf-8")


def test_one_patch_holds_a_sighting_and_a_proposal(claw):
    sighting = f"@@\n ## [{ENTRY}] correction\n+- Seen: 2026-03-09 | launch-post\n"
    proposal = "@@\n" + "".join(f"+{line}\n" for line in ["", *recipe("markdown").splitlines()])
    files = {"LEARNINGS.md": sighting, "PROMOTIONS.md": proposal}
    patch = "".join(f"*** Update File: memory/learnings/{name}\n{hunk}" for name, hunk in files.items())
    claw.turn("Dead links again.", add_entry(), call("apply_patch", input=f"*** Begin Patch\n{patch}*** End Patch"))
    assert entries(claw)[ENTRY]["count"] == 2
    assert list(entries(claw, "--kind", "proposal", "--status", "pending")) == [PROPOSAL]


def test_the_recipe_for_resolving_closes_an_entry(claw):
    head = re.search(r"(?ms)^## \[.*?^\*\*Status\*\*: pending", re.sub(r"(?m)^\+", "", recipe("diff")))[0]
    edits = [{"oldText": head, "newText": head.replace("pending", "resolved")}]
    claw.turn("It is fixed.", add_entry(), call("edit", path="memory/learnings/LEARNINGS.md", edits=edits))
    assert entries(claw)[ENTRY]["status"] == "resolved"


def test_edits_racing_the_command_lose_nothing(claw, log):
    claw.turn("The links were dead.", add_entry())
    tasks = [f"edit-{number:02}" for number in range(40)]
    logged, wrote, finished = [], threading.Semaphore(0), threading.Event()

    def keep_logging():
        while not finished.is_set():
            summary = uuid.uuid4().hex
            logged.append(claw.learnings("log", "learning", summary, "--task", "race", "--new")["id"])
            wrote.release()

    def among_writes(task):
        """Each edit waits for another `log`, so that the two overlap however fast either is."""

        def reply(_):
            assert wrote.acquire(timeout=PATIENCE)
            return add_sighting(task)

        return reply

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(keep_logging) for _ in range(3)]
        try:
            turn = claw.turn("Note each of these.", *map(among_writes, tasks))
        finally:
            finished.set()
    for writer in writers:
        writer.result()

    # The editor checks its own write, and may report a failure. Only what it called a success is promised.
    kept = [task for task, result in zip(tasks, turn.results, strict=True) if result.startswith("Successfully")]
    assert len(kept) > len(tasks) / 2, turn.results
    listed = claw.learnings("list")["entries"]  # also shows whatever the last edit overwrote
    assert sorted(each["id"] for each in listed) == sorted([ENTRY, *logged])
    text = log.read_text(encoding="utf-8")
    assert [task for task in kept if text.count(f"| {task} |") != 1] == []
