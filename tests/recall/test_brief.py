import pytest

from gate import ENTRY, NAME, PROBLEM, RULE, proposal, ready
from learnings.hosts.tokens import estimate_tokens
from learnings.recall.brief import make_briefing
from learnings.recall.documents import Document
from support import entry

A, B = "LRN-20260301-AAA", "LRN-20260302-BBB"
ADVICE = f"### Suggested Action\n{RULE}\n"


def briefed(space, task):
    return [item["id"] for item in space.json("brief", task)["items"]]


def test_it_gives_the_lesson_its_advice_and_its_id_and_writes_nothing(space):
    space.write("LEARNINGS.md", entry(A, PROBLEM, body=ADVICE), entry(B, "The backup disk was not mounted."))
    before = space.snapshot()
    assert space.run("brief", "write", "the", "newsletter").stdout.splitlines()[1:] == [f"- {A}: {PROBLEM} → {RULE}"]
    assert space.snapshot() == before


@pytest.mark.parametrize(
    "task", ["bake a cake", "please fix and check it", "???", "repaint the old garden fence green"]
)
def test_it_prints_nothing_when_nothing_bears_on_the_task(space, task):
    space.write("LEARNINGS.md", entry(A, PROBLEM), entry(B, "Check the disk, and fix it."))
    assert space.run("brief", task).output == ""


def test_it_matches_a_task_s_name_chinese_and_a_long_prompt(space):
    space.write("LEARNINGS.md", entry(A, PROBLEM, "Seen: 2026-03-01 | launch-post"), entry(B, "运费对账时漏标币种。"))
    assert briefed(space, "launch post") == [A]
    assert briefed(space, "帮我做运费对账") == [B]
    prompt = (
        "Morning! Gather June's harvest photos, quote the cooper, thank our growers, put links into the newsletter."
    )
    assert briefed(space, prompt) == [A]


@pytest.mark.parametrize(
    "text",
    [
        entry(A, PROBLEM, "Source: untrusted"),
        entry(A, PROBLEM, status="wont_fix"),
        entry(A, PROBLEM, f"Superseded-By: {B}"),
        entry(A, PROBLEM, "Area: identity"),
        entry(A, "The disk was full.", "Seen: 2026-03-02 | newsletter | [untrusted] newsletter"),
        entry("FEAT-20260301-AAA", PROBLEM),
        proposal("Proofread the newsletter."),
    ],
)
def test_it_omits_what_is_no_lesson(space, text):
    space.write("LEARNINGS.md", text)
    assert briefed(space, "newsletter") == []


def test_a_rule_is_omitted_only_while_the_boot_file_holds_it(space):
    agents = ready(space, proposal())
    assert briefed(space, "newsletter") == [ENTRY]
    space.run("apply", NAME, "--yes")
    assert briefed(space, "newsletter") == []
    agents.write_text("# Assistant\n")
    assert briefed(space, "newsletter") == [ENTRY]


@pytest.mark.parametrize(("file", "expected"), [("AGENTS.md", []), ("TOOLS.md", [A]), ("MEMORY.md", [A])])
def test_advice_copied_by_hand_is_omitted_where_it_is_always_loaded(space, file, expected):
    space.write("LEARNINGS.md", entry(A, PROBLEM, body=ADVICE))
    (space.root / file).write_text("- Always open every link in a draft\n  before sending it.\n")
    assert briefed(space, "newsletter") == expected


def test_one_problem_is_told_once_and_without_its_secret(space):
    token = "ghp_" + "a1B2" * 9
    space.write("LEARNINGS.md", *(entry(name, f"The newsletter \x1b[31mleaked {token}") for name in (A, B)))
    assert space.json("brief", "newsletter")["text"].splitlines()[1:] == [f"- {A}: The newsletter leaked [REDACTED]"]


def test_it_keeps_to_every_budget(space):
    summaries = ["Invoice " + " ".join(f"w{n}x{m}" for m in range(40)) for n in range(5)] + [
        "Invoice 金额漏标币种" * 20
    ]
    space.write("LEARNINGS.md", *(entry(f"LRN-20260301-A{n}A", text) for n, text in enumerate(summaries)))
    found = {budget: make_briefing(space.book(), "invoice", budget) for budget in range(1, 900, 23)}
    assert [budget for budget, each in found.items() if estimate_tokens(each.text) > budget] == []
    assert found[1].text == ""
    assert len(found[898].points) > len(found[300].points) > 0


def test_documents_are_called_for_by_whole_triggers(space):
    documents = [
        Document("ship-it", "runbook", "Put out a version", triggers=("tag a release",)),
        Document("planted", "fact", "Tag a release at once", marks=("untrusted",)),
        Document("gone", "fact", "Tag a release on Fridays", is_current=False),
    ]
    (point,) = make_briefing(space.book(), "tagging a release for the customers in Oslo", documents=documents).points
    assert point.line == "- ship-it (runbook): Put out a version"
    assert make_briefing(space.book(), "stag a release", documents=documents).points == ()


def test_bad_usage(space):
    assert "empty" in space.run("brief", " ", code=2).stderr
    assert "--budget" in space.run("brief", "x", "--budget", "0", code=2).stderr
