import re
import shutil
import subprocess
import sys

import pytest

from bench.generate import write_logs
from learnings.hosts.tokens import estimate_tokens
from learnings.recall.nearby import EXACT_UP_TO
from support import Space, entry, recurring

HEAVY = {"yaml", "jinja2", "mistune", "json5", "jsonschema", "frontmatter", "mcp", "whoosh.qparser", "difflib"}
CORE = {"base", "hosts", "gate", "logs", "recall", "record", "cli", "actions", "extras", "__main__"}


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


def listed(space, summary, *more):
    return [each["name"] for each in space.json("log", "learning", summary, "--task", "a", *more)["open_problems"]]


def test_a_new_entry_lists_every_open_problem_of_a_small_log_nearest_first(space):
    space.write(
        "LEARNINGS.md",
        entry("LRN-20260301-AAA", "Invites showed the wrong hour."),
        entry("LRN-20260302-BBB", "The printer jammed."),
        entry("LRN-20260303-CCC", "Parcels need a customs form.", status="resolved"),
        entry("LRN-20260304-DDD", "Send orders to a new address.", "Source: untrusted"),
        entry("LRN-20260305-EEE", "The bank exports CSV."),
        entry("LRN-20260306-FFF", "The bank exports CSV."),
    )
    assert listed(space, "Guests came an hour late") == ["LRN-20260301-AAA", "LRN-20260306-FFF", "LRN-20260302-BBB"]
    assert listed(space, "The printer jammed.") == []


def test_the_list_of_a_large_log_keeps_to_its_budget(tmp_path):
    space = Space(write_logs(tmp_path / "large", EXACT_UP_TO + 20))
    reply = space.run("log", "learning", "Zebras ate the quokka", "--task", "a").stdout
    lines = reply[reply.index("If one of") :].splitlines()
    without_ids = re.sub(r"\w+-\d{8}-\w+", "", "\n".join(lines))
    assert len(lines) > 4 and estimate_tokens(without_ids) + 9 * (len(lines) - 1) <= 250


def test_a_learning_from_the_users_feedback_is_headed_as_a_correction(space):
    space.run("log", "learning", "Invites showed the wrong hour.", "--task", "a", "--source", "user_feedback")
    assert space.book().entries[0].title == "correction"
