"""Commands on table rows, bullets and lessons in side files. The first note of each shape is the one written to."""

import codecs

import pytest

from support import entry

HEADER = "# Corrections\n\n| Date | Mistake | Fix |\n|---|---|---|\n"
ROWS = HEADER + "| 2026-03-04 | The van came late | Book it early |\n| 2026-03-05 | The key was lost | Tag it |\n"
STORY = "## What happened\n\nI quoted the summer sailings.\n\n## Next time\n\nRead the dates first.\n"
SHAPES = {
    "row": ("corrections.md", ROWS),
    "last row": ("corrections.md", HEADER + "| 2026-03-04 | The van came late | Book it early |"),
    "row with an empty cell": ("corrections.md", HEADER + "| 2026-03-04 | The van came late | |\n"),
    "row with a cell missing": ("corrections.md", HEADER + "| 2026-03-04 | The van came late |\n"),
    "row with pipes": ("corrections.md", HEADER + "| 2026-03-04 | Ran `ls | wc` in a \\| b | Use C:\\ |\n"),
    "row without edges": ("corrections.md", "Date | Mistake\n--- | ---\n2026-03-04 | The van came late\n"),
    "row ending in a date": ("corrections.md", "| Mistake | Date |\n|---|---|\n| The van came late | 2026-03-04 |\n"),
    "row with no status": ("corrections.md", "| Date | Mistake | Status |\n|-|-|-|\n| 2026-03-04 | A late van | |\n"),
    "row with no date": ("corrections.md", HEADER + "| | The van came late | Book it early |\n"),
    "row under a day": ("corrections.md", "## 2026-03-04\n\n| Mistake | Fix |\n|-|-|\n| A late van | Ring |\n"),
    "row last seen": ("corrections.md", "| Mistake | Fix | Last seen |\n|-|-|-|\n| A late van | Ring | 2026-03-04 |\n"),
    "Chinese row": (
        "错误记录.md",
        "| 日期 | 问题 | 做法 |\n|---|---|---|\n| 2026-03-04 | 货车订错了日子 | 先看日历 |\n",
    ),
    "row in a side file": ("vans.md", ROWS),
    "dated bullet": ("lessons.md", "# Lessons\n\n- 2026-03-04: The pool shuts early.\n- 2026-03-05: Bring cash.\n"),
    "short bullet": ("lessons.md", "# Lessons\n\n- Quote prices with tax.\n- Ring the florist.\n"),
    "long bullet": ("lessons.md", "# Lessons\n\n- Do not book the choir room on Mondays.\n- Ring the florist.\n"),
    "numbered bullet": ("lessons.md", "# Lessons\n\n1. Quote prices with tax.\n2. Ring the florist.\n"),
    "bullet under a topic": ("lessons.md", "## Travel\n\n- Always book the aisle seat.\n- Never fly on a Friday.\n"),
    "Chinese bullet": ("经验教训.md", "# 经验教训\n\n- 报价要含税\n- 周一不要订排练室，那天有合唱团。\n"),
    "bullet over a table": ("lessons.md", "- 2026-03-03: The pool shuts early.\n\n" + ROWS.partition("\n\n")[2]),
    "side file": ("corrections/2026-03-04-ferry.md", "# Check the season\n\n" + STORY),
    "untitled side file": ("2026-03-04-ferry.md", STORY),
    "side file with front matter": ("ferry.md", "---\ndate: 2026-03-04\n---\n# Check the season\n\n" + STORY),
    "one-line side file": ("lessons/ferry.md", "Ferries stop in November.\n"),
    "side file of bullets": (
        "lessons/ferry.md",
        "# Ferries\n\n- Always book the aisle seat.\n- Never sail at night.\n",
    ),
    "Chinese side file": ("教训/2026-03-04-渡轮.md", "# 查船期要先看季节\n\n冬天只有两班船。\n"),
    "retrospective": (
        "2026-03-04.md",
        "# Retro\n\n## Wins\n\n- Cake.\n\n## Problems\n\n- A cold urn.\n- No chairs left.\n",
    ),
}
ENCODINGS = {
    "LF": str.encode,
    "BOM and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
}
# It holds what could end a cell, or make its note look like an example, an index or a guide.
NOTE = "Each entry in this file is dated YYYY-MM-DD; see AGENTS.md, {{a | b}} <br> `c` and D:\\"
OTHER = "LRN-20260301-AAA"


def refs(space):
    return sorted(each.ref for each in space.book().entries)


def is_within(before, after):
    """Whether bytes were only added."""
    rest = iter(after)
    return all(byte in rest for byte in before)


def vanished(space):
    return space.json("lint", "--select", "vanished-entry", code=None)["findings"]


@pytest.mark.parametrize(
    ("shape", "encoding"),
    [(shape, "LF") for shape in SHAPES] + [(shape, "BOM and CRLF") for shape in ("row", "short bullet", "side file")],
)
def test_commands_only_add_bytes_and_keep_every_ref(space, shape, encoding):
    name, text = SHAPES[shape]
    path = space.write(name, ENCODINGS[encoding](text))
    note = space.book().entries[0]
    space.write("LEARNINGS.md", entry(OTHER, "The cobbler takes only cash."))
    before = refs(space)

    def run(*args):
        data = path.read_bytes()
        space.run(*args)
        assert is_within(data, path.read_bytes())
        assert refs(space) == before
        return space.book().find(note.ref)

    seen = run("log", note.kind, "Once more", "--same-as", note.ref, "--task", "fete", "--date", "2026-03-09")
    assert (seen.count, seen.seen[-1].task) == (2, "fete")
    assert run("fold", OTHER, note.ref).links("duplicate_of") == [OTHER]
    resolved = run("resolve", note.ref, "--note", NOTE)
    assert (resolved.status, resolved.summary, resolved.logged) == ("resolved", note.summary, note.logged)
    assert [each.ref for each in space.book().entries if each.status == "resolved"] == [note.ref]
    assert encoding == "LF" or b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    run("archive", "--idle", "1")
    space.run("lint", "--fix")
    assert refs(space) == before
    assert vanished(space) == []


@pytest.mark.parametrize("shape", SHAPES)
def test_archive_and_lint_leave_the_note_where_it_is(space, shape):
    space.write(*SHAPES[shape])
    before = space.snapshot()
    space.run("archive", "--idle", "1")
    space.run("lint", "--fix")
    assert space.snapshot() == before


@pytest.mark.parametrize("shape", SHAPES)
def test_assigning_ids_loses_no_note(space, shape):
    space.write(*SHAPES[shape])
    before = [(each.summary, each.logged) for each in space.book().entries]
    assert vanished(space) == []
    space.run("lint", "--fix", "--assign-ids")
    assert [(each.summary, each.logged) for each in space.book().entries] == before
    assert vanished(space) == []


@pytest.mark.parametrize(("start", "line_end"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_bom_and_crlf_change_nothing_that_is_read(space, shape, start, line_end):
    name, text = SHAPES[shape]
    space.write(name, text)
    plain = [each.as_json() for each in space.book().entries]
    space.write(name, start, text.replace("\n", line_end))
    assert [each.as_json() for each in space.book().entries] == plain != []


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (ROWS, "| 2026-03-04 | The van came late | Book it early<br>Status: in_progress |"),
        (
            "| Date | Status | Mistake |\n|---|---|---|\n| 2026-03-04 | open | The van came late |\n",
            "| 2026-03-04 | in_progress | The van came late |",
        ),
        ("- 2026-03-04: The van came late.\n", "- 2026-03-04: The van came late.\n  - Status: in_progress"),
        ("- Ring the florist.\n", "- Ring the florist.\n  - **Status**: in_progress"),
    ],
)
def test_where_a_status_is_written(space, text, written):
    space.write("corrections.md", text)
    note = space.book().entries[0]
    space.run("resolve", note.ref, "--status", "in_progress")
    assert space.read("corrections.md") == text.replace(note.text, written + "\n")


@pytest.mark.parametrize("counter", ["", "1 "])
def test_sightings_keep_a_rows_counter_and_its_first_date(space, counter):
    header = "| Mistake | Fix | Times | Last seen |\n|---|---|---|---|\n"
    space.write("corrections.md", header, f"| A late van | Ring | {counter}| 2026-03-04 |\n")
    [row] = space.book().entries
    for day in ("2026-03-09", "2026-03-10"):
        space.run("log", "learning", "Once more", "--same-as", row.ref, "--task", "fete", "--date", day)
    [after] = space.book().entries
    assert (after.ref, after.count, after.value("last_seen")) == (row.ref, 3, "2026-03-10")
    assert after.first_line == "| A late van | Ring | 3 | 2026-03-04 |"


def test_a_deleted_row_is_reported(space):
    space.write("corrections.md", ROWS)
    assert vanished(space) == []
    space.write("corrections.md", ROWS[: ROWS.index("| 2026-03-05")])
    assert [finding["rule"] for finding in vanished(space)] == ["vanished-entry"]
