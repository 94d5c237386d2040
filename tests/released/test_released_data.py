"""What a release stored opens whole in this one. storing.py tells how it came to be."""

import json
import re

import pytest

from released.invented import REVIEW, pinned
from released.stored import entries_by_ref

SKILL = "skills/self-improving-agent"


@pytest.fixture
def names(release):
    return pinned(release, "names.json")


def refs(places):
    return {each["ref"] for each in places}


def findings(site):
    return [found["rule"] for found in json.loads(site.invoke("lint").stdout)["findings"]]


def test_the_recording_names_no_machine(release):
    texts = {path: path.read_text(encoding="utf-8") for path in release.rglob("*") if path.is_file()}
    assert [
        path for path, text in texts.items() if re.search(r"(?<![\w@])/(tmp|home|root|work|Users|var)/", text)
    ] == []


def test_the_entries_and_their_refs_and_counts_are_the_same(release, stored):
    assert entries_by_ref(stored) == pinned(release, "entries.json")


def test_folded_notes_stay_together_and_separated_ones_apart(stored, names):
    for group in names["folded"]:
        pattern = stored.json("show", group[0])["pattern"]
        assert (refs(pattern["entries"]), pattern["occurrences"]) == (set(group), len(group))
    first, second = names["separated"]
    assert not [
        each for each in stored.json("patterns", "--all")["patterns"] if {first, second} <= refs(each["entries"])
    ]
    assert "dangling-link" not in findings(stored)


def test_each_proposal_keeps_its_status(stored, names):
    statuses = {each["id"]: each["status"] for each in stored.json("list", "--kind", "proposal")["entries"]}
    expected = {"pending": "pending", "drafted_skill": "pending", "rejected": "rejected"}
    expected |= {"applied": "applied", "pointer": "applied", "forged_skill": "applied"}
    assert {role: statuses[names[role]] for role in expected} == expected


def test_a_waiting_proposal_is_applied_with_the_notes_that_it_cites(stored, names):
    applied = stored.json("apply", names["pending"], "--yes")
    assert applied["recount"]["occurrences"] == len(names["cited"])
    assert {stored.json("show", ref)["status"] for ref in names["cited"]} == {"promoted"}
    assert "- Round an invoice once, at the end." in stored.read("AGENTS.md")


def test_the_receipts_still_vouch_for_the_rules(stored, names):
    review = stored.json("review", "--all")
    assert {each["id"]: each["applied_elsewhere"] for each in review["rules"]}[names["applied"]] is False
    assert not {"elsewhere", "drift"} & {each["section"] for each in review["decisions"]}
    unconfirmed = stored.json("baseline", "--dry-run")
    assert (unconfirmed["rules"], unconfirmed["files"]) == ([], [])


def test_the_baseline_shows_an_edit_made_before_the_upgrade(stored):
    stored.write("AGENTS.md", stored.read("AGENTS.md") + "\nBe kind.\n")
    (change,) = stored.json("review")["boot_changes"]
    assert "+Be kind." in change["diff"]


def test_an_applied_rule_is_reverted_byte_for_byte(stored, names):
    stored.json("revert", names["applied"], "--yes")
    assert stored.read("AGENTS.md") == names["agents_before_rule"]
    assert stored.json("show", names["links"])["status"] == "pending"
    assert stored.json("show", names["folded"][0][1])["status"] != "promoted"


def test_writes_that_a_kill_cut_off_are_finished_once(stored, names):
    def progress():
        errors, archive = stored.read("memory/learnings/ERRORS.md"), stored.read("memory/learnings/archive/2025-Q4.md")
        return errors.count("The scanner jammed"), errors.count("The printer is sold"), archive.count("harbour office")

    assert progress() == (0, 0, 0)
    for _ in range(2):
        assert stored.json("show", names["amended"])["status"] == "wont_fix"
        assert progress() == (1, 1, 1)
    assert "harbour office" not in stored.read("memory/learnings/LEARNINGS.md")


def test_a_vanished_entry_is_recovered(stored, names):
    assert findings(stored).count("vanished-entry") == 1
    assert [each["id"] for each in stored.json("recover")["recovered"]] == [names["vanished"]]
    assert stored.json("show", names["vanished"])["text"].strip() == names["vanished_text"].strip()


def test_the_settings_hold(stored, names):
    assert "missing-id" not in findings(stored)
    assert stored.json("search", "settings hide this file")["hits"] == []
    proposed = stored.json("propose", "Be brief.", "--from", names["wish"], "--owner-asked", "--target", "STYLE.md")
    assert proposed["target"] == "STYLE.md"


def test_init_knows_what_it_installed_and_set_aside(stored):
    edited = stored.read(f"{SKILL}/SKILL.md") + "\nMy own note.\n"
    stored.write(f"{SKILL}/SKILL.md", edited)
    stored.json("init", "--uninstall", "--yes")
    assert [path.name for path in (stored.workspace / SKILL).rglob("*") if path.is_file()] == ["SKILL.md"]
    assert stored.read(f"{SKILL}/SKILL.md") == edited
    assert "self-improving-agent" not in stored.read("AGENTS.md")
    # Only .installed.json says where this one came from.
    assert "Upstream's" in stored.read("skills/self-improvement/SKILL.md")


def test_an_upgrade_replaces_the_unedited_skill(stored):
    stored.json("init", "--yes")
    assert list((stored.workspace / SKILL).rglob("*.new")) == []
    assert {each["name"]: each["status"] for each in stored.json("doctor", "--quick")["checks"]}["skill"] == "ok"


def test_the_fact_runbook_and_handoff_are_read(stored):
    (fact,) = stored.json("fact", "list")["facts"]
    assert (fact["id"], fact["title"], fact["state"]) == (
        "fact-0001",
        "The newsletter goes out on Tuesdays",
        "reviewed",
    )
    assert "fact-0001" in stored.json("fact", "index")["text"]
    runbook = stored.json("runbook", "show", "send-newsletter")
    assert runbook["triggers"] == ["newsletter"] and "Send a test" in runbook["body"]
    assert stored.json("apply", runbook["proposal"], "--yes")["status"] == "applied"
    (handoff,) = stored.json("handoff", "get", "proofing", "--full")["handoffs"]
    assert handoff["problems"] == [] and REVIEW.items() <= handoff["data"].items()


def test_the_observed_turns_are_read_and_their_skill_is_applied(stored, names):
    observed = stored.json("workflows")
    assert [(each["uses"], each["proposal"]["id"]) for each in observed["workflows"]] == [(5, names["drafted_skill"])]
    assert [(each["tool"], each["calls"], each["failures"]) for each in observed["tools"]] == [("exec", 12, 2)]
    stored.json("apply", names["drafted_skill"], "--yes")
    assert "mkdir" in stored.read("skills/build-monthly-report/scripts/run.sh")


def test_the_guards_keep_their_choices(stored):
    status = stored.json("guard", "status")
    assert (status["hosts"], status["mode"], status["protected"]) == (["claude-code"], "warn", ["invoices/"])
    stored.json("guard", "uninstall", "--yes")
    assert not (stored.workspace / ".claude/settings.local.json").exists()


@pytest.mark.posix("sh")
def test_a_halted_run_is_resumed_without_redoing_a_task(stored, names):
    assert stored.json("prd", "status", names["run"])["status"] == "halted"
    assert stored.json("prd", "resume", names["run"], "--yes")["status"] == "completed"
    assert (stored.tasks_done(), stored.read("send.md")) == (["send"], "Done.\n")
    assert stored.json("show", names["request"])["status"] == "resolved"


@pytest.mark.posix("sh")
def test_a_halted_implementation_carries_on_without_new_research(stored, names):
    run = stored.json("forge", "implement", names["wish"], "--yes")
    assert (run["id"], run["status"], stored.tasks_done()) == (names["building"], "completed", ["draft"])


def test_a_forged_skill_is_known_and_reverted(stored, names):
    assert {each["name"]: each["state"] for each in stored.json("forge", "list")["installed"]}["tides"] == "applied"
    stored.json("revert", names["forged_skill"], "--yes")
    assert not (stored.workspace / "skills/tides").exists()


@pytest.mark.posix("sh")
def test_an_evolved_wording_keeps_its_scores_and_is_applied(stored):
    search = stored.json("forge", "evolve", stored.workspace / "prompts/subject.md", "--status")
    assert [(each["passed"], each["passed_kept_back"]) for each in search["variants"]] == [(0, 0), (1, 1)]
    stored.json("apply", search["proposal"], "--yes")
    assert stored.read("prompts/subject.md") == "Write a subject line with a TAG.\n"
