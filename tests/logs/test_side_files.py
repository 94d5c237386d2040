import pytest

from learnings.logs.scanner import scan_log
from support import entry

STORY = "## What happened\n\nI quoted the summer sailings.\n\n## Next time\n\nRead the dates first.\n"
LABELS = "**Problem**: The van came late.\n**Fix**: Book it a day early.\n"
PLAN = "## Problem\n\nThe shed is too small.\n\n## Solution\n\nBuild a second one.\n"
TABLE = "| Date | Problem | Fix |\n|---|---|---|\n| 2026-03-04 | The van came late | Book it early |\n"


def read(name, text):
    return [
        (each.line, each.summary, each.logged and str(each.logged)) for each in scan_log(name, text.encode()).entries
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("corrections/2026-03-04-ferry.md", "# Check the season\n\n" + STORY, (1, "Check the season", "2026-03-04")),
        ("lessons/ferry.md", "# Check the season\n\n" + STORY, (1, "Check the season", None)),
        ("lessons/ferry.md", "Ferries stop in November.\n", (1, "Ferries stop in November.", None)),
        ("2026/03/04/ferry.md", "# Check the season\n\n" + STORY, (1, "Check the season", "2026-03-04")),
        ("20260304-ferry.md", STORY, (1, "I quoted the summer sailings.", "2026-03-04")),
        ("ferry.md", "# Lesson: check the season\n\n" + STORY, (1, "check the season", None)),
        ("ferry-lessons.md", "# Lesson: check the season\n\n" + STORY, (1, "check the season", None)),
        ("van.md", "---\ndate: 2026-03-04\n---\n# Book vans early\n\n" + LABELS, (4, "Book vans early", "2026-03-04")),
        (
            "van.md",
            "# Book vans early\n\n**Date**: 2026-03-04\n**Category**: correction\n\nIt came late.\n",
            (1, "Book vans early", "2026-03-04"),
        ),
        ("2026-03-04-ferry-report.md", "# The missed ferry\n\n" + STORY, (1, "The missed ferry", "2026-03-04")),
        (
            "2026-03-04-渡轮.md",
            "# 查船期要先看季节\n\n## 事情经过\n\n报了夏季船期。\n\n## 正确做法\n\n先看日期。\n",
            (1, "查船期要先看季节", "2026-03-04"),
        ),
        ("教训/渡轮.md", "# 查船期要先看季节\n\n冬天只有两班船。\n", (1, "查船期要先看季节", None)),
    ],
)
def test_a_lesson_that_fills_a_file_is_one_entry(name, text, expected):
    assert read(name, text) == [expected]
    assert scan_log(name, text.encode()).entries[0].end == len(text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "garden-gotchas.md",
            "# Garden\n\n- Never water the ferns at noon.\n- Keep the gate shut.\n",
            [(3, "Never water the ferns at noon.", None), (4, "Keep the gate shut.", None)],
        ),
        (
            "2026-03-04.md",
            f"# Wednesday\n\n## The late van\n\n{LABELS}\n## The second van\n\n{LABELS}\n## Lunch\n\nSoup.\n",
            [(3, "The late van", "2026-03-04"), (8, "The second van", "2026-03-04")],
        ),
        (
            "2026-03-04.md",
            "# Retro\n\n## What went well\n\n- The cake sold out.\n\n## What went wrong\n\n- The urn was cold.\n\n"
            "## Lessons\n\n- Count the chairs first.\n",
            [(9, "The urn was cold.", "2026-03-04"), (13, "Count the chairs first.", "2026-03-04")],
        ),
        ("vans.md", "# Vans\n\n" + TABLE, [(5, "The van came late", "2026-03-04")]),
        ("lessons/2026-03-04.md", "# Vans\n\n" + TABLE, [(5, "The van came late", "2026-03-04")]),
        (
            "habits.md",
            "# Habits\n\n## Quote prices with tax (4 corrections)\n\nThe owner compares totals.\n",
            [(3, "Quote prices with tax (4 corrections)", None)],
        ),
        (
            "README.md",
            "# Logs\n\n## 2026-03-04 The van came late\n\n**Priority**: high\n**Status**: pending\n",
            [(3, "The van came late", "2026-03-04")],
        ),
        (
            "plan.md",
            "# Plan\n\n" + entry("ERR-20260304-AAA", "A late van."),
            [(3, "A late van.", "2026-03-04T08:00:00Z")],
        ),
    ],
)
def test_lessons_among_other_text(name, text, expected):
    assert read(name, text) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lessons/README.md", "# Lessons\n\n" + STORY),
        ("lessons/template.md", "# Title\n\n" + STORY),
        ("lessons/new.md", "# [Title]\n\nYYYY-MM-DD\n"),
        ("lessons/ferry.md", "# Ferry\n\n_Nothing yet._\n"),
        ("lessons/ferry.md", ""),
        ("troubleshooting.md", "# Vans\n\n## 2026-03-04 Late vans\n\n" + LABELS),
        ("2026-03-04-shed-plan.md", "# A second shed\n\n" + PLAN),
        ("shed.md", "# A second shed\n\n" + PLAN),
        ("2026-03-04-weekly-report.md", "# Week 10\n\n## Went well\n\n- Cake.\n\n## Issues\n\n- The urn was cold.\n"),
        ("status-report.md", "# Vans\n\n" + TABLE),
        ("vans.md", "# Vans\n\n| Error | Fix |\n|---|---|\n| Flat battery | Ring the depot |\n"),
        ("heartbeat.md", "# Heartbeat\n\n## 2026-03-04 08:00\n\nAll is well.\n"),
        ("2026-03-04.md", "# Wednesday\n\nWe bought seeds and mended the gate.\n"),
        ("2026-03-04.md", "# Wednesday\n\n## Example\n\n" + LABELS),
        ("2026-03-04-扩建方案.md", "# 扩建工具棚\n\n## 问题\n\n工具棚太小。\n\n## 解决方案\n\n再建一间。\n"),
        ("教训/填写指南.md", "# 怎么写\n\n## 问题\n\n写清经过。\n\n## 原因\n\n写清原因。\n"),
        ("2026-03-04-周报.md", "# 第十周\n\n## 完成\n\n- 种子已经下单。\n\n## 问题\n\n- 货车迟到了。\n"),
    ],
)
def test_guides_reports_and_plans_hold_no_entries(name, text):
    assert read(name, text) == []


@pytest.mark.parametrize(("folder", "kind"), [("incidents", "error"), ("事故", "error"), ("lessons/2026", "learning")])
def test_the_folder_gives_the_kind(folder, kind):
    assert [each.kind for each in scan_log(f"{folder}/ferry.md", f"# Ferry\n\n{STORY}".encode()).entries] == [kind]
