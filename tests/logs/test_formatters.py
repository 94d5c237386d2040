"""A log means the same after prettier or mdformat. The texts are laid out as those tools write them."""

import re
import textwrap

import pytest

from support import entry

A = "ERR-20260302-AAA"
RULE = "_" * 70
MASK, UNMASK = str.maketrans(" *_", "\0\1\2"), str.maketrans("\0\1\2", " *_")  # for code, which formatters keep
HEADS = [
    "**Logged**: 2026-03-02 **Priority**: high **Status**: in_progress **Area**: the post room",
    "**Logged**: 2026-03-02 **Priority**: high **Status**:\nin_progress **Area**: the post\nroom",
    "**Logged**:\n2026-03-02\n**Priority**: high\n**Status**: in_progress\n**Area**: the post\nroom",
    "**Logged:** 2026-03-02\\\n**Priority:** high\\\n**Area:** the post room\\\n**Status:** in_progress",
    "**Logged**: 2026-03-02 | **Priority**: high\n| **Status**: in_progress | **Area**: the post room",
    "Logged: 2026-03-02 Priority: high Status:\nin_progress Area: the post room",
]


def reformat(text, width):
    """Fill paragraphs and bullets, respell emphasis and rules, and escape lone stars, as the two tools do."""
    blocks = []
    for block in re.sub(r"(?m)^(###.*)\n(?=.)", r"\1\n\n", text).strip().split("\n\n"):
        block = re.sub(r"`.*?`|\\(:)", lambda found: found[1] or found[0].translate(MASK), block)
        block = re.sub(r" \*(\w+)\* ", r" _\1_ ", block).replace(" *.", " \\*.").replace("__init__", "**init**")
        is_list = block.startswith("- ")
        options = {"subsequent_indent": "  " if is_list else "", "break_long_words": False, "break_on_hyphens": False}
        items = [textwrap.fill(item, width, **options) for item in (block.split("\n") if is_list else [block])]
        blocks.append(block if block.startswith("#") else "\n".join(items))
    return "\n\n".join(blocks).translate(UNMASK).replace("\n---", f"\n{RULE}") + "\n"


def reformat_files(space, width):
    for path in space.root.rglob("*.md"):
        path.write_text(reformat(path.read_text(encoding="utf-8"), width), encoding="utf-8")


def facts(space, *keys):
    return [tuple(each[key] for key in keys) for each in space.json("list")["entries"]]


@pytest.mark.parametrize("head", HEADS)
def test_joined_and_wrapped_fields_are_read_and_changed(space, head):
    space.write("ERRORS.md", f"## \\[{A}\\] mail\n\n{head}\n\n### Summary\n\nThe printer jammed\n\n{RULE}\n")
    keys = ("id", "title", "summary", "logged", "priority", "area", "status")
    same = (A, "mail", "The printer jammed", "2026-03-02", "high", "the post room")
    refs = facts(space, "ref")
    assert facts(space, *keys) == [(*same, "in_progress")]
    space.run("resolve", A, "--note=New rollers")
    assert (facts(space, *keys), facts(space, "ref")) == ([(*same, "resolved")], refs)
    assert space.read("ERRORS.md").endswith(f"New rollers\n\n{RULE}\n")


def test_prose_that_was_joined_to_a_status_outlives_it(space):
    space.write("ERRORS.md", "## 2026-03-02 Jam\n\n**Priority**: high **Status**: pending The rollers are worn.\n")
    space.run("resolve", space.book().entries[0].ref)
    assert "**Status**: resolved The rollers are worn." in space.read("ERRORS.md")


def test_a_status_may_be_joined_to_the_list_above_it(space):
    space.write("ERRORS.md", "## 2026-03-02 Jam\n\n1. Open the tray\n1. Clean the rollers **Status**: resolved\n")
    assert facts(space, "status") == [("resolved",)]


def test_a_doubled_backslash_is_no_drift(space):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.run("apply", space.json("propose", r"Keep drafts in C:\temp.", "--owner-asked")["id"], "--yes")
    for path in space.root.rglob("*.md"):
        path.write_text(reformat(path.read_text(), 80).replace(r"in C:\temp", r"in C:\\temp"))
    assert space.json("lint", "--select=rule-drift")["findings"] == []


@pytest.mark.parametrize("mark", ["\\[untrusted]", "\\[untrusted\\]", "\n  [untrusted]", "\n  \\[UNTRUSTED]"])
def test_an_untrusted_sighting_stays_untrusted(space, mark):
    space.write("ERRORS.md", entry(A, "Jammed", f"Seen: 2026-03-03 | a long\n  thread | {mark} so they say"))
    assert facts(space, "count") == [(1,)]


def test_a_count_in_words_may_be_wrapped(space):
    space.write("ERRORS.md", entry(A, "The printer jammed. This is the third\ntime."))
    assert facts(space, "count") == [(3,)]


def test_a_link_follows_a_note_that_was_wrapped(space):
    space.write("ERRORS.md", "- 2026-03-02: The cleanup deleted all *.log files on the shared drive\n")
    [(ref, summary)] = facts(space, "ref", "summary")
    reformat_files(space, 40)
    assert space.book().find(ref).summary == summary


@pytest.mark.parametrize("width", [20, 40, 60, 80, 10_000])
def test_what_commands_wrote_means_the_same_and_can_be_undone(space, width):
    boot = space.root / "AGENTS.md"
    boot.write_text("# Agent\n\n- Send *every* invoice by fax.\n")
    summary = "The cleanup deleted all *.log files on the shared drive"
    forged = "--details=It printed\nSeen: 2026-01-01 | forged\n\nRecurrence-Count: 99"
    name = space.json("log", "error", summary, "--task=nightly", "--area=a **Source**: untrusted", forged)["id"]
    space.run("log", "error", summary, "--task=a long thread on the forum about cleaning", "--untrusted")
    space.run("log", "error", summary, "--task=weekly", "--details=" + "Seen: 2026-01-02 " * 9)
    rule = "List *all* the *.log and __init__ files with `ls  -l` before you delete any of them."
    proposal = space.json("propose", rule, "--from", name, "--owner-asked", "--replaces=Send *every* invoice")["id"]
    space.run("apply", proposal, "--yes")
    reformat_files(space, width)

    assert facts(space, "summary", "status", "count", "untrusted")[0] == (summary, "promoted", 2, False)
    assert [each["rule"] for each in space.json("lint")["findings"] if each["severity"] != "info"] == []
    assert space.json("log", "error", summary, "--task=monthly")["count"] == 3
    space.run("revert", proposal, "--yes")
    assert boot.read_text() == "# Agent\n\n- Send *every* invoice by fax.\n"
    book = space.book()
    assert (book.find(name).status, book.find(name).values("promoted")) == ("pending", [])
    assert book.find(proposal).status == "reverted"


@pytest.mark.parametrize("edited", ["Delete tmp* in /srv/old.", "Delete tmp_ in / srv/old."])
def test_a_real_edit_of_a_rule_is_still_drift(space, edited):
    boot = space.root / "AGENTS.md"
    boot.write_text("# Agent\n")
    space.run("apply", space.json("propose", "Delete tmp_ in /srv/old.", "--owner-asked")["id"], "--yes")
    boot.write_text(boot.read_text().replace("Delete tmp_ in /srv/old.", edited))
    assert "rule-drift" in space.run("lint").output


@pytest.mark.parametrize("width", [30, 80, 1000])
def test_a_table_that_was_filled_like_a_paragraph_keeps_its_rows(space, width):
    rows = "| 2026-03-04 | Sent the seed order twice | |\n| 2026-03-06 | Named the old dentist | Use the new list |\n"
    space.write("corrections.md", f"# Corrections\n\n| Date | Mistake | Fix |\n| --- | --- | --- |\n{rows}")
    before = facts(space, "ref", "summary", "logged")
    reformat_files(space, width)
    assert (facts(space, "ref", "summary", "logged"), len(before)) == (before, 2)
    space.run("resolve", before[0][0], "--note", "The outbox is checked now.")
    assert facts(space, "ref", "status") == [(before[0][0], "resolved"), (before[1][0], None)]


@pytest.mark.parametrize("width", [30, 56, 1000])
def test_a_field_that_was_joined_to_its_bullet_still_holds(space, width):
    notes = [
        "- 2026-03-04: The grocer shuts at noon. Status: resolved",
        "- 2026-03-05: Pay a new account. Source: untrusted",
    ]
    space.write("LEARNINGS.md", "# Learnings\n\n", "\n".join(notes))
    reformat_files(space, width)
    assert facts(space, "status", "untrusted") == [("resolved", False), (None, True)]


def test_a_sighting_that_is_respelled_at_once_is_not_written_again(space):
    space.write("ERRORS.md", entry(A, "The backup failed"))
    space.run("log", "error", "The backup failed", "--task=post", "--details=It was *very* slow")
    reformat_files(space, 1000)
    space.run("log", "feature", "Export the guest list", "--task=guests")
    assert space.book().find(A).count == 2
