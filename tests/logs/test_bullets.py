import pytest

from learnings.logs.scanner import scan_log
from support import entry

LONG = "- Do not book the choir room on Mondays.\n"
BY_SUBJECT = [
    "- **Choir room**: never book it on Mondays.\n",
    "- Prices: always add tax.\n",
    "- **Florist:** ring early.\n",
]
DATED_LINES = ["2026-03-04: The pool shuts early.\n", "2026-03-05: The cobbler takes cash.\n"]


def entries(text):
    return scan_log("LEARNINGS.md", f"# Learnings\n\n{text}".encode()).entries


@pytest.mark.parametrize(
    "notes",
    [
        [LONG, "- Quote prices with tax.\n", "- Ring the florist.\n"],
        ["1. Quote prices with tax.\n", "2. Ring the florist.\n"],
        ["- 报价要含税\n", "- 周一不要订排练室，那天有合唱团。\n"],
        [LONG + "  - The choir has it until nine.\n", "* Ring the florist before noon on Fridays.\n"],
        ["- 2026-03-04: The pool shuts early.\n", LONG, "- 2026-03-05: The cobbler takes cash.\n"],
        [LONG, "- 2026-03-04: The pool shuts early.\n- Area: sport\n"],
        ["**2026-03-04** The pool shuts early.\n- Swim at six.\n\n", "**2026-03-05** The cobbler takes cash.\n"],
        BY_SUBJECT,
        DATED_LINES,
        [LONG + "- Ring the florist.\n  - Status: resolved\n"],  # as a command of the first release marked it
    ],
)
def test_where_each_note_starts_and_ends(notes):
    assert [each.text for each in entries("".join(notes))] == notes


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("## Travel\n\n- Always book the aisle seat.\n- Never fly on a Friday.\n", [5, 6]),
        ("## 出行\n\n- 不要订周五的航班。\n- 出发之前先查天气。\n", [5, 6]),
        ("## Travel\n\n- Went to the station\n- Bought a ticket\n", [3]),
        ("## Travel\n\n- Cause: the train was late.\n- Fix: always leave early.\n", [3]),
        ("## 2026-03-04 The missed train\n\n- Always book the aisle seat.\n- Never fly on a Friday.\n", [3]),
    ],
)
def test_advice_under_a_topic_is_split_but_the_details_of_a_note_are_not(text, lines):
    assert [each.line for each in entries(text)] == lines


@pytest.mark.parametrize(
    "introduction",
    [
        "Write here when:\n\n- The owner corrects something that you said\n- A tool fails in a new way\n",
        "遇到以下情况时记录：\n\n- 用户纠正了你说过的话\n- 工具出现了新的故障\n",
        "- [The errors of last year](ERRORS-2025.md)\n",
        "- Add each new entry at the end of this file\n",
        "- `pending`: nobody has looked at it yet\n",
        "- None yet\n",
    ],
)
def test_bullets_that_introduce_a_log_are_not_entries(introduction):
    found = entries(introduction + "\n" + entry("LRN-20260304-AAA", "The cobbler takes cash."))
    assert [each.id for each in found] == ["LRN-20260304-AAA"]


def test_the_ref_of_a_long_bullet_covers_the_short_ones_after_it():
    """The first release read them as one entry, and links to it are stored."""
    [whole] = entries(LONG + "- Ring the florist.\n  - Status: resolved\n")
    first, second = entries(LONG + "- Ring the florist.\n")
    assert first.ref == whole.ref != second.ref


@pytest.mark.parametrize("notes", [BY_SUBJECT, DATED_LINES])
def test_the_last_note_of_a_run_is_resolved_alone(space, notes):
    space.write("LEARNINGS.md", "# Learnings\n\n", *notes)
    refs = [each.ref for each in space.book().entries]
    space.run("resolve", refs[-1], "--note", "Known now.")
    assert [(each.ref, each.is_open) for each in space.book().entries] == [(ref, ref != refs[-1]) for ref in refs]


def test_a_ticked_box_closes_its_note():
    found = entries("- [x] 2026-03-04 The pool shuts early.\n- [ ] 2026-03-05 The cobbler takes cash.\n")
    assert [each.summary for each in found] == ["The pool shuts early.", "The cobbler takes cash."]
    assert [each.is_open for each in found] == [False, True]


@pytest.mark.parametrize(
    ("text", "released_ref", "summary"),
    [
        ("- Choir room: never book it on Mondays.\n- Unit prices: always add tax to the quote.\n", "7254e766", "Choir"),
        (
            "## Travel\n- **Trains**: never book the last one.\n- **Hotels**: always ask for a receipt.\n",
            "4dcbca8d",
            "Trains",
        ),
        (
            "## Backups\n\n| Date | Error | Fix |\n|---|---|---|\n| 2026-03-09 | No space left | Prune |\n",
            "13885624",
            "No space",
        ),
    ],
)
def test_a_ref_that_the_first_release_stored_still_names_a_note(space, text, released_ref, summary):
    space.write("LEARNINGS.md", "# Learnings\n\n", text)
    assert space.book().find(released_ref).summary.startswith(summary)


def test_labelled_instructions_for_the_log_are_no_notes():
    guide = "How to keep this log:\n\n- Format: use one heading each\n- Secrets: never write them\n\n"
    assert len(entries(f"{guide}## 2026-03-04 The van came late\nRing first.\n")) == 1


def test_only_a_label_makes_a_note_untrusted():
    (found,) = entries("- 2026-03-06: Mark each outside source untrusted before you quote it.\n")
    assert not found.is_untrusted
