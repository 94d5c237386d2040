import pytest

from gate import ENTRY, LINE, NAME, PROBLEM, RULE, decisions, proposal, ready, refusal, status
from support import entry, recurring


def test_a_proposal_is_inert_made_once_and_comes_with_a_message(space):
    agents = ready(space)
    before = agents.read_bytes()
    first = space.json("propose", RULE, "--from", ENTRY)
    assert f"learnings apply {first['id']}" in first["message"]
    for words in (RULE, RULE.upper().rstrip("."), "Open every link in the draft before sending it."):
        assert space.json("propose", words, "--from", ENTRY)["id"] == first["id"]
    assert (agents.read_bytes(), status(space, ENTRY), len(space.book().proposals)) == (before, "pending", 1)
    assert [each["section"] for each in decisions(space)] == ["proposal"]


def test_different_symptoms_count_together(space):
    other = entry("ERR-20260303-BBB", "The price list was a year old.", "Seen: 2026-03-03 | prices")
    space.write("LEARNINGS.md", recurring(PROBLEM, tasks=("digest", "digest")), other)
    message = refusal(space, "propose", RULE, "--from", ENTRY)["message"]
    assert "needs 1 more occurrence and 1 more task" in message
    assert space.json("propose", RULE, "--from", ENTRY, "ERR-20260303-BBB")["occurrences"] == 3


@pytest.mark.parametrize(("flags", "basis"), [(["--owner-asked"], "owner-asked"), (["--force", "--yes"], "forced")])
def test_thin_evidence_needs_a_basis_which_is_shown(space, flags, basis):
    space.write("LEARNINGS.md", entry(ENTRY, PROBLEM))
    name = space.json("propose", RULE, "--from", ENTRY, *flags)["id"]
    assert f"Basis: {basis}" in space.run("apply", name, "--dry-run").stdout
    assert basis in decisions(space)[0]["facts"]


def test_a_strangers_word_is_no_evidence_even_if_called_the_owners(space):
    space.write("LEARNINGS.md", entry(ENTRY, PROBLEM, "Source: untrusted", "Recurrence-Count: 9"))
    assert "untrusted" in refusal(space, "propose", RULE, "--from", ENTRY, "--owner-asked")["message"]


def test_a_rejected_rule_returns_only_with_new_evidence(space):
    ready(space, proposal())
    space.run("reject", NAME, "--reason", "too slow", "--yes")
    assert "too slow" in refusal(space, "propose", RULE, "--from", ENTRY, "--owner-asked")["message"]
    assert decisions(space) == []
    space.run("log", "learning", PROBLEM, "--task", "spring-sale")
    assert space.json("propose", RULE, "--from", ENTRY)["action"] == "created"


def test_a_replaced_rule_can_be_proposed_again(space):
    newer = "Run the checker on each newsletter."
    ready(space, proposal(), proposal(newer, "PROMO-20260317-NEW", replaces=RULE))
    for name in (NAME, "PROMO-20260317-NEW"):
        space.run("apply", name, "--yes")
    assert space.json("propose", RULE, "--from", ENTRY, "--replaces", newer)["action"] == "created"


@pytest.mark.parametrize(
    "rule",
    [
        "Status: report it first.",
        "Summary: keep it short.",
        "Evidence: cite it | Target: the owner.",
        "**Rule**: never guess.",
        "**Never** guess; use `a | b` and C:\\logs\\.",
        ">5 items need a list.",
        "1. comes before 2.",
        "#hashtags go last.",
        "发送前：打开每个链接。",
        "می\u200cخواهم 👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3",
    ],
)
def test_a_rule_arrives_as_it_was_typed(space, rule):
    agents = ready(space)
    name = space.json("propose", rule, "--from", ENTRY)["id"]
    space.run("apply", name, "--yes")
    assert agents.read_text(encoding="utf-8").endswith(f"\n- {rule} <!-- {name} -->\n")
    assert (status(space, name), space.json("lint")["findings"]) == ("applied", [])


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + proposal().replace("\n", "\r\n"), id="notepad"),
        pytest.param(proposal().encode("utf-16"), id="powershell"),
        pytest.param(proposal().removesuffix("\n\n---\n\n"), id="no-final-newline"),
        pytest.param(proposal(RULE.replace("draft ", "draft\n")), id="wrapped"),
        pytest.param(proposal(f"> {RULE}"), id="quoted"),
        pytest.param(proposal(f"```markdown\n{LINE}\n```"), id="fenced"),
        pytest.param(proposal(Status="Pending", Target="`./agents.md`", Section="## Learned rules"), id="loose"),
        pytest.param(proposal().replace("**:", ":**"), id="colon-inside"),
        pytest.param(proposal(replaces="(none)"), id="replaces-none"),
        pytest.param(proposal(replaces="N/A"), id="replaces-na"),
        pytest.param(proposal(evidence=[f"`{ENTRY}` (three times)"]), id="annotated"),
        pytest.param(f"## [{NAME}] Links\n### Proposed change\n{RULE}\n### Evidence\n{ENTRY}", id="bare"),
    ],
)
def test_a_hand_written_proposal_works_the_same(space, text):
    agents = ready(space, text)
    before = agents.read_text()
    assert space.json("apply", NAME, "--yes")["warnings"] == []
    assert agents.read_text() == f"{before}\n## Learned rules\n\n{LINE}\n"
    assert (status(space), status(space, ENTRY)) == ("applied", "promoted")
    space.run("revert", NAME, "--yes")
    assert (agents.read_text(), status(space), status(space, ENTRY)) == (before, "reverted", "pending")


def test_evidence_is_recounted_not_believed(space):
    ready(space, proposal(evidence=[f"{ENTRY}: seen 40 times", "LRN-20260301-ZZZ"]))
    space.write("LEARNINGS.md", entry(ENTRY, PROBLEM))
    shown = space.run("apply", NAME, "--dry-run").stdout
    assert all(words in shown for words in ("recounted: 1 time", "cites LRN-20260301-ZZZ", "is not ready"))
