import pytest

from learnings.logs.dates import parse_when, read_id_date
from learnings.logs.scanner import scan_log
from support import entry

HEADING = "## [ERR-20260302-A1A] backup\n\n"


def entries(text):
    return scan_log("ERRORS.md", text.encode()).entries


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2026-03-02", "2026-03-02"),
        ("2026-03-02T08:15:00.123Z", "2026-03-02T08:15:00Z"),
        ("2026-03-02T23:30:00-08:00", "2026-03-02T23:30:00-08:00"),
        ("2026-03-02 08:15 GMT+8", "2026-03-02T08:15:00+08:00"),
        ("2026-03-02 08:15 +0530", "2026-03-02T08:15:00+05:30"),
        ("2026/3/2 8:15 PM", "2026-03-02T20:15:00"),
        ("2026-03-02 8:15 pm", "2026-03-02T20:15:00"),
        ("2026年3月2日 08:15", "2026-03-02T08:15:00"),
        ("March 2nd, 2026 at 12:05 AM", "2026-03-02T00:05:00"),
        ("about 2 Mar 2026", "2026-03-02"),
        ("2026-03-02T25:00:00Z", "2026-03-02"),
        *((written, "None") for written in ("2026-02-30", "01/02/2026", "YYYY-MM-DD", "yesterday", "")),
    ],
)
def test_dates(written, read):
    assert str(parse_when(written)) == read


def test_the_date_in_an_id():
    found = map(read_id_date, ["ERR-20260302-001", "ERR-260302-A", "ERR-2026-03-02-A", "ERR-001", "ERR-20261345-A"])
    assert list(map(str, found)) == ["2026-03-02"] * 3 + ["None"] * 2


@pytest.mark.parametrize(
    "lines",
    [
        "**Status**: resolved\n**Priority**: high",
        "**Status:** Fixed (see below)\n**Priority:** P1",
        "- status: ✅ done\n- Severity: `major`",
        "* __Status__: resolved\n* __Priority__: high",
        "**状态**：已解决\n- 优先级：高",
        "**Priority**: high | **Status**: resolved",
        "**Status**: resolved\n**Priority**: high\n\n### Resolution\n**Status**: pending",
        "```\n**Status**: pending\n```\n<!--\n**Priority**: low\n-->\n**Status**: resolved\n**Priority**: high",
        "### Error\nStatus: 500\n\n### Metadata\n- Status: resolved\n- Priority: high",
    ],
)
def test_field_spellings(lines):
    [found] = entries(HEADING + lines)
    assert (found.status, found.priority) == ("resolved", "high")


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (HEADING + "### Summary\nThe disk\nwas full.\n\nMore.", "The disk was full."),
        (HEADING + "**Summary**: The disk was full.\n**Host**: db1", "The disk was full."),
        (HEADING + "**Status**: pending\n**Command**: `rsync -a from here to there`", "backup"),
        ("## 2026-03-02 The disk was full\n**Host**: db1", "The disk was full"),
        ("## 2026-03-02\n**错误类型**: 超时\n**问题**: 备份在夜里卡住了。", "备份在夜里卡住了。"),
        ("## 2026-03-02\n**错误类型**: 超时\n\n备份在夜里卡住了。", "备份在夜里卡住了。"),
        ("## 2026-03-02\n**错误类型**: 超时\n**错误信息**: 备份在夜里卡住了。", "备份在夜里卡住了。"),
        (HEADING + "- **Host**: db1\n- **Tool**: rsync\nThe disk was full.", "The disk was full."),
        (HEADING + "**Host**: db1\n\n### Details\nThe disk was full.", "The disk was full."),
        (HEADING + "**Host**: db1\n**Finding**: The disk was full at night.", "The disk was full at night."),
        (HEADING + "Again: the disk was full.\n\nWe cleared it.", "Again: the disk was full."),
    ],
)
def test_the_summary_is_a_sentence_and_never_a_stray_field(text, summary):
    assert [each.summary for each in entries(text)] == [summary]


@pytest.mark.parametrize(
    "later", ["", "### Error\n```\nrefused\n```\n", "### Error\n```sh\nls\n```\n", "````\nls\n````\n"]
)
def test_a_forgotten_fence_does_not_swallow_later_entries(later):
    first = entry("ERR-20260302-A1A", "One.", "Recurrence-Count: 4", body="### Error\n```\nno space left\n")
    found = entries(first + entry("ERR-20260303-B2B", "Two.", body=later) + entry("ERR-20260304-C3C", "Three."))
    assert [(each.summary, each.count) for each in found] == [("One.", 4), ("Two.", 1), ("Three.", 1)]


def test_bookkeeping_does_not_change_a_ref():
    plain = entry("ERR-20260302-A1A", "One.")
    bumped = entry("ERR-20260302-A1A", "One.", "Seen: 2026-03-09 | nightly", status="resolved")
    first, second, other = entries(plain + bumped + entry("ERR-20260302-A1A", "Two."))
    assert first.ref == second.ref != other.ref


@pytest.mark.parametrize(
    ("name", "heading", "kind"),
    [
        ("LEARNINGS.md", "[ERR-20260302-A1A]", "error"),
        ("errors.md", "[BUG-20260302-A1A]", "error"),
        ("FEATURE_REQUESTS.md", "2026-03-02 Dark mode", "feature"),
        ("notes.md", "[BUG-20260302-A1A]", "learning"),
    ],
)
def test_kind_comes_from_the_prefix_then_the_file(name, heading, kind):
    assert [each.kind for each in scan_log(name, f"## {heading}\nSome text.\n".encode()).entries] == [kind]
