import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate import (
    AGENTS,
    ENTRY,
    KILLED_AT,
    LINE,
    NAME,
    PROBLEM,
    RULE,
    decisions,
    findings,
    proposal,
    ready,
    refusal,
    status,
)
from support import Space, recurring

OLD = "Answer briefly."
SECOND = "PROMO-20260317-TWO"
PIECES = ["", "  ", "# Title", "## Learned rules", " ## Tools", "### Sub", "- A habit.", "1. First.", "  - Inner."]
PIECES += [
    "Some prose,\nwrapped.",
    "---",
    "```\n## Learned rules\n- x\n```",
    "<!-- a\n# note -->",
    "| a | b |",
    "中文。",
]


def forget():
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"], ignore_errors=True)


def test_the_whole_loop_in_real_processes(space):
    def run(*words, answer=None):
        process = space.spawn(*words, stdin=subprocess.PIPE)
        output, errors = process.communicate(answer)
        assert process.returncode == 0, errors
        return json.loads(output) if "--json" in words else output

    agents = space.root / "AGENTS.md"
    agents.write_text(AGENTS)
    logs = [run("log", "learning", PROBLEM, "--task", task, "--rule", RULE, "--json") for task in ("a", "b", "c")]
    assert [bool(each["proposal"]) for each in logs] == [False, False, True]
    name = run("propose", RULE, "--from", logs[0]["id"], "--json")["id"]
    assert name == logs[2]["proposal"]["id"]

    shown = run("apply", name, answer="y\n")
    assert all(words in shown for words in ("recounted: 3 times", f"+- {RULE} <!-- {name} -->", "of 20,000"))
    assert agents.read_text() == f"{AGENTS}\n## Learned rules\n\n- {RULE} <!-- {name} -->\n"
    assert status(space, logs[0]["id"]) == "promoted"

    run("log", "learning", PROBLEM, "--task", "d")
    (rule,) = run("review", "--json")["rules"]
    assert (rule["verdict"], rule["before"]["occurrences"], rule["after"]["occurrences"]) == ("still recurring", 3, 1)

    run("revert", name, answer="y\n")
    assert (agents.read_text(), status(space, logs[0]["id"]), findings(space)) == (AGENTS, "pending", [])


@st.composite
def boot_files(draw):
    """The bytes of an AGENTS.md, or None, and the text to replace in it."""
    lines = draw(st.lists(st.sampled_from(PIECES), max_size=8))
    if old := draw(st.sampled_from(["", "", f"- {OLD}", f"  * {OLD} `a|b` <x>\n    Status: kept  ", f"\n{OLD}\n"])):
        lines.insert(draw(st.integers(0, len(lines))), old)
    text = draw(st.sampled_from(["", "\ufeff"])) + "\n".join(lines) + "\n" * draw(st.integers(0, 2))
    data = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode()
    return data or draw(st.sampled_from([b"", None])), OLD * bool(old)


@settings(max_examples=40)
@given(boot_files(), st.booleans(), st.sampled_from([[NAME], [NAME, SECOND], [SECOND, NAME]]))
def test_revert_restores_every_byte(tmp_path_factory, boot_file, forgets, order):
    space, (data, replaces) = Space(tmp_path_factory.mktemp("workspace")), boot_file
    agents = ready(space, proposal(replaces=replaces), proposal("Round prices.", SECOND), agents=data)
    log = space.read("LEARNINGS.md")
    for name in sorted(order):
        space.run("apply", name, "--yes")
    applied = agents.read_bytes()
    assert applied.count(f"{RULE} <!-- {NAME} -->".encode()) == 1
    assert applied.count(b"\r\n") in (0, applied.count(b"\n"))
    if forgets:
        forget()
    for name in order:
        space.run("revert", name, "--yes")
    assert (agents.read_bytes() if agents.exists() else None, space.read("LEARNINGS.md")) == (data, log)


@settings(max_examples=20)
@given(boot_files(), st.data())
def test_revert_keeps_a_later_edit(tmp_path_factory, boot_file, draws):
    space, (data, replaces) = Space(tmp_path_factory.mktemp("workspace")), boot_file
    agents = ready(space, proposal(replaces=replaces), agents=data)
    space.run("apply", NAME, "--yes")
    lines = agents.read_bytes().split(b"\n")
    lines.insert(draws.draw(st.integers(1, len(lines))), b"- Mine.")
    agents.write_bytes(b"\n".join(lines))
    space.run("revert", NAME, "--yes")

    def words(data):
        return data.decode("utf-8-sig").replace("## Learned rules", "").split()

    assert b"- Mine." in agents.read_bytes()
    assert words(agents.read_bytes().replace(b"- Mine.", b"")) == words(data or b"")


def test_a_heading_of_the_owners_own_stays(space):
    agents = ready(space, proposal(), proposal("Round prices.", SECOND))
    for name, text in ((NAME, AGENTS), (SECOND, AGENTS + "\n## Learned rules\n")):
        agents.write_text(text)
        space.run("apply", name, "--yes")
        space.run("revert", name, "--yes")
        assert agents.read_text() == text


def test_shared_evidence_gets_its_status_back_with_the_last_rule(space):
    ready(space, proposal(), proposal("Round prices.", SECOND))
    space.write("LEARNINGS.md", log := recurring(PROBLEM, status="Resolved (twice)"))
    for verb, name in (("apply", NAME), ("apply", SECOND), ("revert", NAME)):
        space.run(verb, name, "--yes")
        assert status(space, ENTRY) == "promoted"
    space.run("revert", SECOND, "--yes")
    assert space.read("LEARNINGS.md") == log


def test_a_rewording_is_undone_before_the_rule_it_replaced(space):
    agents = ready(space, proposal())
    space.run("apply", NAME, "--yes")
    first = agents.read_text()
    name = space.json("propose", "Run the checker.", "--from", ENTRY, "--replaces", NAME)["id"]
    space.run("apply", name, "--yes")
    assert (RULE in agents.read_text(), findings(space)) == (False, [])
    assert name in refusal(space, "revert", NAME, "--yes")["message"]
    space.run("revert", name, "--yes")
    assert (agents.read_text(), findings(space)) == (first, [])


@pytest.mark.parametrize(
    ("pasted", "recorded"),
    [(LINE, LINE), (f"* {RULE}", "*" + LINE[1:]), (f"  3. {RULE.lower().rstrip('.')}", "  3." + LINE[1:])],
)
def test_a_pasted_rule_is_recorded_not_doubled(space, pasted, recorded):
    agents = ready(space, proposal())
    assert space.run("show", NAME).stdout.endswith(f"`learnings apply {NAME}`:\n{LINE}\n")
    agents.write_text(f"{AGENTS}{pasted}\n")
    space.run("apply", NAME, "--yes")
    assert (agents.read_text(), status(space), findings(space)) == (f"{AGENTS}{recorded}\n", "applied", [])
    space.run("revert", NAME, "--yes")
    assert agents.read_text() == AGENTS


@pytest.mark.parametrize("left", ["", f"{LINE}\n"])
def test_a_pasted_rewording_retires_the_old_rule(space, left):
    agents = ready(space, proposal(), proposal("Run the checker.", SECOND, replaces=RULE))
    space.run("apply", NAME, "--yes")
    first, line = agents.read_text(), f"- Run the checker. <!-- {SECOND} -->"
    agents.write_text(first.replace(LINE, left + line))
    space.run("apply", SECOND, "--yes")
    assert (agents.read_text(), findings(space)) == (first.replace(LINE, line), [])
    space.run("revert", SECOND, "--yes")
    assert agents.read_text() == first


def test_a_fix_made_elsewhere_is_only_recorded_and_still_judged(space):
    agents = ready(space, proposal())
    space.run("apply", NAME, "--elsewhere", "the digest's cron prompt", "--yes")
    assert (agents.read_text(), status(space, ENTRY), findings(space)) == (AGENTS, "promoted", [])
    space.run("log", "learning", PROBLEM, "--task", "spring-sale")
    assert decisions(space)[0]["command"] == f'learnings propose "<rule>" --from {ENTRY} --force'
    assert "cron prompt" in space.run("revert", NAME, "--yes").stdout
    assert status(space, ENTRY) == "pending"


@pytest.mark.parametrize("file", ["AGENTS.md", "PROMOTIONS.md", "LEARNINGS.md"])
@pytest.mark.parametrize("verb", ["apply", "revert"])
def test_a_crash_is_finished_or_undone_by_the_next_command(space, verb, file):
    agents = ready(space, proposal(replaces=OLD))
    if verb == "revert":
        space.run("apply", NAME, "--yes")
    assert abs(subprocess.run([sys.executable, "-c", KILLED_AT, file, verb, NAME, "--yes"]).returncode) == 9
    space.run("list")
    if (verb == "apply") == (file != "AGENTS.md"):
        expected = AGENTS.replace(f"- {OLD}", LINE), "applied", "promoted"
    else:
        expected = AGENTS, "pending" if verb == "apply" else "reverted", "pending"
    assert (agents.read_text(), status(space), status(space, ENTRY)) == expected
    assert (findings(space), len(space.snapshot())) == ([], 3)


def test_a_crash_with_no_history_loses_nothing(space):
    agents = ready(space, proposal(replaces=OLD))
    subprocess.run([sys.executable, "-c", KILLED_AT, "PROMOTIONS.md", "apply", NAME, "--yes"])
    forget()
    assert findings(space) == ["unapproved-rule"]
    for verb in ("apply", "revert"):
        space.run(verb, NAME, "--yes")
    assert agents.read_text() == AGENTS
