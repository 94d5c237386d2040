"""Learning from transcripts that the real OpenClaw wrote, read beside its running gateway."""

import shutil

from openclaw.model import hidden, shell


def test_a_command_that_fails_in_three_turns_is_one_entry_with_three_sightings(claw):
    def entries():
        return [each for each in claw.learnings("list")["entries"] if "okapi" in each["text"]]

    (claw.workspace / "backup.sh").write_text('test "$1" = --mount || { echo "okapi is not mounted" >&2; exit 3; }\n')
    failing = shell("sh backup.sh")
    claw.turn("Check the backup.", failing, shell("grep okapi AGENTS.md"), session="backup")
    claw.turn("Check it again.", failing, shell("grep okapi AGENTS.md"), session="backup")
    claw.turn(
        "And now?", failing, hidden("memory_search", query="backup"), shell("sh backup.sh --mount"), session="backup"
    )
    assert claw.learnings("observe")["torn"] == 0
    (entry,) = entries()
    assert (entry["kind"], entry["count"], entry["text"].count("- Seen: ")) == ("error", 3, 3)
    assert "Use `sh backup.sh --mount`." in entry["text"]
    tools = {each["tool"] for each in claw.learnings("workflows")["tools"]}
    assert ("memory_search" in tools, "tool_call" in tools) == (True, False)

    export = ["--session-key", "agent:main:backup", "--workspace", claw.home, "--output", "backup"]
    claw.cli("sessions", "export-trajectory", *export)
    (events,) = claw.home.rglob("backup/events.jsonl")
    shutil.rmtree(claw.home / "learnings-state")
    assert claw.learnings("observe", events.parent)["turns"] == 3
    assert entries() == [entry]


def test_five_runs_become_a_skill_that_openclaw_lists_and_whose_script_does_the_work(claw):
    for number, client in enumerate(["acme", "globex", "initech", "hooli", "umbrella"], 1):
        steps = [
            f"mkdir -p invoices/{client}",
            f"echo 'Invoice for {client}: {number}00 euros' > invoices/{client}/draft.txt",
            f"cp invoices/{client}/draft.txt invoices/{client}/final.txt",
        ]
        claw.turn(f"Prepare the invoice of {client}.", *map(shell, steps))
    claw.learnings("init", "--observe")
    assert "Drafted the skill prepare-invoice" in claw.learnings("upkeep")["digest"]
    (flow,) = [each for each in claw.learnings("workflows")["workflows"] if each["keywords"] == ["prepare", "invoice"]]
    assert (flow["uses"], flow["success_rate"]) == (5, 1)

    claw.learnings("apply", flow["proposal"]["id"], "--yes")
    (listed,) = [each for each in claw.cli("skills", "list")["skills"] if each["name"] == "prepare-invoice"]
    assert (listed["eligible"], listed["modelVisible"]) == (True, True)
    claw.turn("Bill the new client.", shell("bash skills/prepare-invoice/scripts/run.sh 'Stark & Co' 950"))
    assert (claw.workspace / "invoices/Stark & Co/final.txt").read_text() == "Invoice for Stark & Co: 950 euros\n"

    claw.learnings("observe")
    (item,) = [each for each in claw.learnings("review", "--all")["decisions"] if each["section"] == "skill"]
    assert (item["before"]["calls"], item["after"]) == (3, {"uses": 1, "successes": 1, "calls": 1})
    claw.learnings("revert", flow["proposal"]["id"], "--yes")
    assert not (claw.workspace / "skills/prepare-invoice").exists()
