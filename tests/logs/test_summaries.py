import pytest

from learnings.logs.scanner import scan_log

POOL, POOL_IN_CHINESE = "The pool shuts early on Sundays.", "游泳馆周日提前关门。"
HEADING = "## [ERR-20260304-AAA]\n\n"


def summary(text):
    [found] = scan_log("ERRORS.md", text.encode()).entries
    return found.summary


@pytest.mark.parametrize(
    "text",
    [
        f"## 2026-03-04 - User correction\n\n{POOL}",
        f"## 2026-03-04 Lesson: {POOL}\n\nRing first.",
        f"{HEADING}2026-03-04\n\n{POOL}",
        f"{HEADING}Correction\n{POOL}",
        f"{HEADING}### Category: `best_practice`\n\n### What I learned\n\n{POOL}",
        f"{HEADING}### Lesson: {POOL}\n\nRing first.",
        f"{HEADING}### {POOL}\n\nRing first.",
        f"{HEADING}### Summary\nSee below\n\n### Error\n{POOL}",
        f'{HEADING}### Summary\nUser said: "Wrong again!"\n\n### Details\n{POOL}',
        f"{HEADING}### Summary\nWhy did you send me there?\n\n### Details\n{POOL}",
        f"{HEADING}- {POOL}\n- Ring first.",
        f"{HEADING}1. {POOL}\n2. Ring first.",
        f"{HEADING}### 1. {POOL}\n\nRing first.",
        f"## 12. {POOL}\n\nRing first.",
        f"## 2) Lesson: {POOL}\n\nRing first.",
        f"## 1. Correction\n\n{POOL}",
        f"- `ERR-20260304-001` 09:47 `tools` `high/pending` — {POOL}",
        f"- 2026-03-04 09:47 `tools` `high/pending` — {POOL}",
        f"{HEADING}09:47 `tools` `high/pending` — {POOL}",
        f"{HEADING}`tools` `high`: {POOL}",
        f"{HEADING}09:47 - {POOL}",
    ],
)
def test_labels_dates_numbers_and_outbursts_are_passed_over(text):
    assert summary(text) == POOL


@pytest.mark.parametrize(
    "text",
    [
        f"## 2026-03-04 用户纠正\n\n{POOL_IN_CHINESE}",
        f"## 2026-03-04 教训：{POOL_IN_CHINESE}\n\n先打电话。",
        f"{HEADING}### 摘要\n用户说：“你怎么又搞错了！”\n\n### 详情\n{POOL_IN_CHINESE}",
        f"## 1、{POOL_IN_CHINESE}\n\n先打电话。",
        f"## 三、{POOL_IN_CHINESE}\n\n先打电话。",
        f"{HEADING}（1）{POOL_IN_CHINESE}",
        f"{HEADING}09:47 `工具` `高/待处理`——{POOL_IN_CHINESE}",
    ],
)
def test_the_same_in_chinese(text):
    assert summary(text) == POOL_IN_CHINESE


@pytest.mark.parametrize(
    "line",
    [
        "1.5 litres is too much for the urn.",
        "09:47 is too late for the school bus.",
        "09:00 - 10:30 is the quiet time.",
        "`rsync` — skips links unless told.",
        'The owner said: "Always quote prices with tax."',
        "1、2月的账单重复了。",
    ],
)
def test_a_line_that_only_starts_like_those_is_kept_whole(line):
    assert summary(f"{HEADING}{line}\n\nRing first.") == line


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"### Summary\n1. {POOL}", f"1. {POOL}"),
        ("### Summary\nTimeout\n\n### Error\nno answer from the till", "Timeout"),
        ("Correction", "Correction"),
        ("", None),
    ],
)
def test_what_was_written_stands_if_nothing_is_better(body, expected):
    assert summary(HEADING + body) == expected


def test_a_label_on_a_line_of_its_own_is_not_part_of_a_summary_in_lower_case(space):
    space.write("ERRORS.md", "# Errors\n\n## 2026-03-03\n\nWhat happened\ngit push was rejected by the hook.\n")
    assert space.book().entries[0].summary == "git push was rejected by the hook."
