import shutil
import subprocess
import sys

import pytest

from bench.generate import write_logs
from learnings.recall.nearby import EXACT_UP_TO
from support import Space, entry, recurring

HEAVY = {"rich", "yaml", "jinja2", "mistune", "json5", "jsonschema", "frontmatter", "mcp", "whoosh.qparser", "difflib"}
CORE = {"base", "hosts", "logs", "recall", "record", "cli", "parts", "__main__"}


@pytest.mark.parametrize("words", [["search", "dead links"], ["log", "error", "The sync failed.", "--task", "sync"]])
def test_log_and_search_import_nothing_heavy(space, words):
    space.write("LEARNINGS.md", recurring("Dead links went out."))
    command = [sys.executable, "-X", "importtime", "-m", "learnings", *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "sqlite3" in imported
    assert imported & HEAVY == set()
    assert {name.split(".")[1] for name in imported if name.startswith("learnings.")} <= CORE


def test_the_lesson_of_an_error_is_linked_to_it_but_a_passing_likeness_is_not(space):
    told = "The gateway ignored changes to its config file until it was restarted by hand."
    space.write("ERRORS.md", entry("ERR-20260301-AAA", told))
    lesson = "Restart the gateway after any change to the config file, or it is ignored."
    assert space.json("log", "learning", lesson, "--task", "a", "--dry-run")["linked"]["id"] == "ERR-20260301-AAA"
    assert space.json("log", "learning", "The gateway config is JSON5.", "--task", "a")["linked"] is None


def test_a_repeat_in_other_words_is_named(space):
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "The digest went out with dead links."))
    reply = space.run("log", "learning", "The launch post was published with two broken links", "--task", "launch")
    assert "--same-as ID:\n  LRN-20260301-AAA" in reply.stdout


def test_a_repeat_under_a_rule_says_so(space):
    space.write("LEARNINGS.md", recurring("Dead links went out.", status="promoted"))
    assert (
        "exists already" in space.run("log", "learning", "Dead links went out.", "--task", "a", "--rule", "R.").stdout
    )


def test_the_reply_warns_of_lost_characters_and_of_what_is_not_counted(space):
    space.write("LEARNINGS.md", recurring("Dead links went out."))
    assert "were lost" in space.run("log", "error", "-", "--task", "a", input="?????? failed").stderr
    assert "not counted" in space.run("log", "learning", "Dead links went out.", "--task", "a", "--untrusted").stdout


def test_in_a_large_log_the_reply_counts_folded_entries_too(tmp_path):
    space = Space(write_logs(tmp_path / "large", EXACT_UP_TO + 20))
    first = space.json("log", "learning", "Invites showed the wrong hour.", "--task", "a")["id"]
    second = space.json("log", "learning", "Guests arrived late.", "--task", "b")["id"]
    space.run("fold", first, second)
    reply = space.json("log", "learning", "Invites showed the wrong hour.", "--task", "c")
    assert (reply["occurrences"], reply["state"], reply["tasks"]) == (3, "ready", 3)


def test_lint_of_a_very_large_log_says_that_it_estimates(tmp_path):
    space = Space(write_logs(tmp_path / "large", 1001))
    before = space.json("lint")["ready"]
    space.write("corrections.md", recurring("Dead links went out.", day="20260620"))
    assert space.run("lint").stdout.endswith(f"roughly {before + 1} ready, 0 waiting\n")


def test_a_deleted_log_folder_is_reported_as_vanished_entries(space):
    space.write("LEARNINGS.md", recurring("Dead links went out."))
    space.run("list")
    shutil.rmtree(space.root / "memory")
    assert [each["rule"] for each in space.json("lint", code=1)["findings"]] == ["vanished-entry"]
