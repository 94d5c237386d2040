import pytest

from learnings.logs.scanner import scan_log
from learnings.logs.tables import read_cells


def table(header, *rows):
    return "".join(f"| {line} |\n" for line in (header, " | ".join("---" for _ in header.split("|")), *rows))


def entries(text):
    return scan_log("corrections.md", f"# Corrections\n\n{text}".encode()).entries


LATE = table("Date | Mistake | Fix", "2026-03-04 | The van came late | Book it early")


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| a | b |\n", ["a", "b"]),
        ("a | b", ["a", "b"]),
        ("|a||  |", ["a", "", ""]),
        (r"| a \| b | `c | d` |", [r"a \| b", "`c | d`"]),
    ],
)
def test_cells(row, cells):
    assert [row[cell.start : cell.end] for cell in read_cells(row)] == cells


@pytest.mark.parametrize(
    ("text", "summary", "fix", "logged"),
    [
        (LATE, "The van came late", "Book it early", "2026-03-04"),
        (LATE.rstrip(), "The van came late", "Book it early", "2026-03-04"),
        ("## Vans\n\nFrom the spring:\n\n" + LATE, "The van came late", "Book it early", "2026-03-04"),
        (table("When | What I got wrong", "2026-03-04 | The van came late"), "The van came late", "", "2026-03-04"),
        (table("Topic | Lesson", "Vans | Book a day early"), "Book a day early", "Book a day early", "None"),
        ("## 2026-03-04\n\n" + table("Problem | Fix", "A late van | Ring"), "A late van", "Ring", "2026-03-04"),
        (
            table("日期 | 错误 | 正确做法", "2026-03-04 | 货车订错了日子 | 先看日历"),
            "货车订错了日子",
            "先看日历",
            "2026-03-04",
        ),
    ],
)
def test_a_row_is_an_entry(text, summary, fix, logged):
    assert [(each.summary, each.part("fix"), str(each.logged)) for each in entries(text)] == [(summary, fix, logged)]


@pytest.mark.parametrize(
    "text",
    [
        table("Date | Mistake | Status | Priority | Times", "2026-03-04 | The van came late | fixed | high | 4"),
        table("日期 | 问题 | 状态 | 优先级 | 次数", "2026-03-04 | 货车订错了日子 | 已解决 | 高 | 4"),
    ],
)
def test_columns_are_fields(text):
    assert [(each.status, each.priority, each.count) for each in entries(text)] == [("resolved", "high", 4)]


@pytest.mark.parametrize(
    "text",
    [
        table("Status | Action", "pending | Look at it this week"),
        table("Item | Price", "Seed potatoes | 4.50"),
        table("Date | Errors", "2026-03-04 | 12"),
        table("Date | Summary", "2026-03-04 | The late van, see ERR-20260304-AAA"),
        table("Date | Summary", "2026-03-04 | [The late van](van.md)"),
        table("Date | Mistake | Fix", "YYYY-MM-DD | What went wrong | What to do", " | | "),
        table("状态 | 含义", "待处理 | 还没有人看过"),
        f"```\n{LATE}```\n",
    ],
)
def test_legends_indexes_figures_and_examples_are_not_entries(text):
    assert entries(text) == []


@pytest.mark.parametrize(
    ("before", "lines"),
    [
        ("## 2026-03-04 Moving day went badly\n\nThree things failed.\n\n", [3]),
        ("## [ERR-20260304-AAA] van\n\n", [3]),
        ("- 2026-03-03: The hall key went to the wrong neighbour.\n\n", [3, 7]),
    ],
)
def test_a_table_is_part_of_a_headed_note_but_not_of_a_bullet(before, lines):
    assert [each.line for each in entries(before + LATE)] == lines


def test_a_table_of_counted_errors_needs_no_fix():
    (found,) = entries(table("Error | Times | Last seen | Status", "The van came late | 4 | 2026-03-09 | open"))
    assert (found.summary, found.count, found.status) == ("The van came late", 4, "pending")
