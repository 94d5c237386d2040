import pytest

from support import entry

SHARED = "ERR-20260304-001"


@pytest.mark.parametrize(
    ("logged", "keeps"),
    [("2026-03-04", [True, False]), ("2026-03-04T00:00:00Z", [True, False]), ("2026-03-04T07:00:00Z", [False, True])],
)
def test_a_shared_id_stays_with_the_first_unless_the_second_is_surely_older(space, logged, keeps):
    space.write("ERRORS.md", entry(SHARED, "The van came late."), entry(SHARED, "The key was lost.", logged=logged))
    space.run("lint", "--fix")
    assert [each.id == SHARED for each in space.book().entries] == keeps


@pytest.mark.parametrize(
    ("citing", "meant"),
    [("The label printer jammed again.", 1), ("The van came late again.", 0), ("Something else broke.", 0)],
)
def test_a_link_follows_the_entry_on_its_subject(space, citing, meant):
    space.write(
        "ERRORS.md",
        entry(SHARED, "The van came late."),
        entry(SHARED, "The label printer jammed.", logged="2026-03-04T15:00:00Z"),
        entry("ERR-20260305-001", citing, f"See Also: {SHARED}"),
    )
    space.run("lint", "--fix")
    *holders, last = space.book().entries
    assert holders[0].id != holders[1].id
    assert last.links("see_also") == [holders[meant].id]


def test_dated_bullets_get_ids_around_an_undated_one(space):
    bullets = [
        "2026-04-04: The pool shuts at noon.",
        "Never use the goods lift after six.",
        "2026-04-05: 诗要整首引用。",
    ]
    space.write("LEARNINGS.md", "# Learnings\n\n", *(f"- {bullet}\n" for bullet in bullets))
    before = [each.summary for each in space.book().entries]
    space.run("lint", "--fix", "--assign-ids")
    after = [(each.summary, bool(each.id)) for each in space.book().entries]
    assert after == list(zip(before, [True, False, True], strict=True))
