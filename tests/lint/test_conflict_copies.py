"""The copies that syncing services leave are set aside, reported and merged."""

import pytest

from support import entry

A, B, C = "ERR-20260302-AAA", "ERR-20260303-BBB", "ERR-20260304-CCC"
SURE = [
    "ERRORS.sync-conflict-20260306-101500-K7QW2ZD.md",
    "ERRORS (laptop's conflicted copy 2026-03-06) (1).md",
    "ERRORS (conflicted copy 2026-03-06 101500).md",
    "ERRORS-DESKTOP-4F7K2QX.md",
]
POSSIBLE = ["ERRORS 2.md", "ERRORS (1).md", "ERRORS-OFFICE.md", "ERRORS-Work MacBook Air.md", "ERRORS-书房的电脑.md"]
POSSIBLE += ["ERRORS(1).md"]
JAM = "The printer jammed on envelopes"


def counts(space):
    return {each["id"]: each["count"] for each in space.json("list")["entries"]}


@pytest.mark.parametrize("name", SURE + POSSIBLE)
def test_a_copy_is_not_counted_or_changed_until_it_is_merged(space, name):
    space.write("ERRORS.md", entry(A, JAM, "Seen: 2026-03-05 | here"), entry(B, "The kettle broke"))
    copy = space.write(name, entry(A, JAM, "Seen: 2026-03-06 | there"), entry(C, "The van came late"))
    before = copy.read_bytes()
    assert space.json("log", "error", JAM, "--task=again")["count"] == 3
    assert counts(space) == {A: 3, B: 1}
    assert name in space.run("list").stderr
    assert name in space.json("show", C, code=2)["error"]["message"]
    [finding] = space.json("lint", "--fix", "--dry-run", code=1)["findings"]
    assert (finding["rule"], finding["fixable"], copy.read_bytes()) == ("conflict-copy", True, before)
    assert space.json("lint", "--fix")["findings"] == []
    assert (counts(space), copy.exists()) == ({A: 4, B: 1, C: 1}, False)


@pytest.mark.parametrize(
    ("name", "identifier"),
    [*((name, B) for name in POSSIBLE), ("ERRORS-old.md", A), ("ERRORS-2026.md", A), ("ERRORS-BACKUP.md", A)],
)
def test_a_file_with_a_similar_name_is_a_file_of_its_own(space, name, identifier):
    space.write("ERRORS.md", entry(A, JAM))
    other = space.write(name, entry(identifier, JAM))
    assert space.json("lint", "--fix", "--select=conflict-copy")["fixed"] == []
    assert other.exists()
    assert len(space.json("list")["entries"]) == 2


def test_a_copy_whose_log_is_gone_takes_its_place(space):
    space.write(SURE[0], entry(A, JAM))
    space.run("lint", "--fix")
    assert space.snapshot() == {"memory/learnings/ERRORS.md": entry(A, JAM).encode()}


def test_entries_that_the_service_moved_to_a_copy_have_not_vanished(space):
    log = space.write("ERRORS.md", entry(A, JAM))
    space.run("list")
    log.rename(space.logs / SURE[0])
    space.write("ERRORS.md", entry(B, "The kettle broke"))
    assert [finding["rule"] for finding in space.json("lint", code=1)["findings"]] == ["conflict-copy"]
    assert space.json("lint", "--fix")["findings"] == []


def test_merging_the_same_copies_again_changes_nothing(space):
    space.write("ERRORS.md", entry(A, JAM))
    merged = []
    for _ in range(2):
        space.write(SURE[0], entry(A, "The kettle broke"), entry(B, "No tea", f"See Also: {A}"))
        space.write(SURE[1], entry(C, "The van came late"))
        space.run("lint", "--fix")
        merged.append(space.snapshot())
    assert merged[0] == merged[1]
    book = space.book()
    assert len(book.entries) == 4
    assert [each.summary for each in book.linked(book.find(B), "see_also")] == ["The kettle broke"]


def test_a_proposal_that_waits_in_the_copy_stays_applied(space):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    proposal = space.json("propose", "Use the rear tray.", "--owner-asked")["id"]
    space.write("PROMOTIONS 2.md", space.read("PROMOTIONS.md"))
    space.run("apply", proposal, "--yes")
    assert space.json("lint", code=1)["waiting"] == 0
    assert space.json("lint", "--fix")["findings"] == []
    assert [(each.id, each.status) for each in space.book().proposals] == [(proposal, "applied")]


@pytest.mark.parametrize(
    ("name", "others", "is_copy"), [("ERRORS-raspberrypi.md", 1, True), ("ERRORS-mail.md", 2, False)]
)
def test_under_any_machines_name_a_copy_shares_half_of_the_log(space, name, others, is_copy):
    space.write("ERRORS.md", entry(A, JAM), *(entry(each, "The kettle broke") for each in (B, C)[:others]))
    space.write(name, entry(A, JAM))
    assert bool(space.json("lint", "--select=conflict-copy", code=None)["findings"]) == is_copy


@pytest.mark.parametrize("text", ["# Docker errors\n\n" + entry(A, JAM), entry(A, "Der Drucker klemmte")])
def test_an_excerpt_or_a_translation_is_no_copy(space, text):
    space.write("ERRORS.md", entry(A, JAM), entry(B, "The kettle broke"))
    space.write("ERRORS-docker.md", text)
    assert space.json("lint", "--select=conflict-copy")["findings"] == []


def test_an_entry_whose_summary_was_edited_on_one_machine_stays_one(space):
    seen = ("Seen: 2026-03-02 | a", "Seen: 2026-03-03 | b")
    space.write("ERRORS.md", entry(A, "The bakcup failed", *seen))
    space.write(SURE[0], entry(A, "The backup failed", *seen))
    space.run("lint", "--fix")
    assert [(each.id, each.count) for each in space.book().entries] == [(A, 2)]
