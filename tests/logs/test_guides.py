import pytest

from learnings.logs.scanner import scan_log
from support import entry

ENTRY = entry("ERR-20260304-AAA", "The van came late.")


def first_lines(text):
    return [
        each.first_line
        for each in scan_log("ERRORS.md", f"# Errors\n\n{ENTRY}{text}\n\n{ENTRY}".encode()).entries[1:-1]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "## Entry format\n\nA heading, then a summary.",
        "## Choosing an ID\n\nUse `ERR-YYYYMMDD-XXX`.",
        "## Resolution steps\n\n1. Change `**Status**: pending` to `**Status**: resolved`\n2. Say what mended it",
        "## Promotion\n\nIf an entry is worth a rule, copy it to AGENTS.md.",
        "## Before you start\n\nAdd each entry to this file as `pending`.",
        "## 格式说明\n\n先写标题，再写摘要。",
        "## 晋升规则\n\n条目出现三次后写入 AGENTS.md。",
        "## Backfill (2026-01-01 to 2026-01-28)\n\n> Source: that month's daily notes",
        "## Older entries\n\n_Kept for the record._",
        "## The allotment\n\nImported from the old notebook.",
        "## 第二批补录\n\n以下条目来自一月的日记。",
    ],
)
def test_guides_and_dividers_are_not_entries(text):
    assert first_lines(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "## 2026-03-05 Promotion\n\nAn entry was copied to AGENTS.md too soon.",
        "## Promotion\n\nI copied an entry to AGENTS.md too soon.",
        "## Promotion\n\n**Problem**: An entry went to AGENTS.md too soon.",
        "## Promotion\n\nCopy an entry to AGENTS.md only when asked.\n- Status: resolved",
        "## Parking rules\n\nThe yard is locked at six.\n- Pattern-Key: yard.locked",
        "## 晋升规则\n\n我把没确认的条目写入了 AGENTS.md。",
        "## Migration\n\nThe photos lost their captions on the way.",
        "## The yard is locked at six\n\nSource: the caretaker",
    ],
)
def test_a_lesson_that_looks_like_one_is_an_entry(text):
    assert first_lines(text) == [text.partition("\n")[0]]
