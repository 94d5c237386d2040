import pytest

from learnings.logs.scanner import scan_log


def read(text, name="ERRORS.md"):
    [found] = scan_log(name, f"{text}\n\nThe hire firm moved it.\n".encode()).entries
    return found


@pytest.mark.parametrize(
    ("heading", "title", "status", "priority"),
    [
        ("2026-03-04: A late van [RESOLVED]", "A late van", "resolved", None),
        ("2026-03-04 [HIGH] A late van", "A late van", None, "high"),
        ("2026-03-04 A late van (high/pending)", "A late van", "pending", "high"),
        ("2026-03-04 A late van (fixed on 2026-03-05)", "A late van", "resolved", None),
        ("2026-03-04 A late van — resolved", "A late van", "resolved", None),
        ("2026-03-04 A late van ✅ Fixed", "A late van", "resolved", None),
        ("2026-03-04 P0 A late van", "A late van", None, "critical"),
        ("CRITICAL: A late van (2026-03-04)", "A late van", None, "critical"),
        ("2026-03-04 【已解决】货车迟到", "货车迟到", "resolved", None),
        ("2026-03-04 货车迟到（优先级：高）", "货车迟到", None, "high"),
        ("2026-03-04 A late van\n\n### Status: resolved\n\n### Priority\nlow", "A late van", "resolved", "low"),
        ("2026-03-04 A late van [RESOLVED]\n\n**Status**: pending", "A late van", "pending", None),
        ("2026-03-04 A late van\n\n### Status: high", "A late van", None, None),
        ("A late van (Mon, 9 March 2026)", "A late van", None, None),
        ("20260310-1430 A late van", "A late van", None, None),
        ("2026-03-04 High tide closed the road", "High tide closed the road", None, None),
        ("2026-03-04 A late van (high street)", "A late van (high street)", None, None),
        ("2026-03-04 高速公路封了", "高速公路封了", None, None),
    ],
)
def test_status_and_priority(heading, title, status, priority):
    found = read(f"## {heading}")
    assert (found.title, found.status, found.priority) == (title, status, priority)


@pytest.mark.parametrize(
    ("heading", "logged"),
    [
        ("20260315 A late van", "2026-03-15"),
        ("A late van (20260315)", "2026-03-15"),
        ("A late van on 2026-03-15 again", "2026-03-15"),
        ("2026年3月15日 货车迟到", "2026-03-15"),
        ("A late van\n\n2026-03-15", "2026-03-15"),
        ("Order 20260315 came late", "None"),
    ],
)
def test_dates(heading, logged):
    assert str(read(f"## {heading}").logged) == logged


def test_a_tag_in_place_of_the_title():
    found = read("## [ERR-20260304-AAA] [RESOLVED]")
    assert (found.status, found.summary) == ("resolved", "The hire firm moved it.")


def test_a_heading_cannot_decide_a_proposal():
    assert read("## [PROMO-20260304-AAA] rule [DONE]\n\n### Status: resolved", "PROMOTIONS.md").status is None
