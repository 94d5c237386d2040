import pytest

from learnings.logs.scanner import scan_log
from learnings.logs.stated_counts import read_stated_count
from support import entry


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("This is the third time that it has happened.", 3),
        ("Wrong dentist (4th time).", 4),
        ("I forgot the map for the third time when a guest asked.", 3),
        ("The owner has asked me to add tax three times.", 3),
        ("老板已经提醒了3次不要用缩写。", 3),
        ("The owner has corrected me twice.", 2),
        ("I forgot the attachment **five times**.", 5),
        ("Quote prices with tax (7 corrections)", 7),
        ("The backup failed three nights in a row.", 3),
        ("This is the third time, so I must check the rota.", 3),
        ("I retried at once, and this is the third time.", 3),
        ("It happened twice. Now it has happened 6 times.", 6),
        ("周报又漏了附件，这已经是第3次犯同样的错误。", 3),
        ("用户已经纠正过两次。", 2),
        ("备份连续十二天失败。", 12),
        ("同样的问题出现了二十次。", 20),
    ],
)
def test_a_count_in_words(text, count):
    assert read_stated_count(text, is_error=False) == count


@pytest.mark.parametrize(
    "text",
    [
        "The page would not load, so I retried 3 times.",
        "It failed on the third attempt, and worked the fourth time.",
        "The discount applies when a guest stays for the third time.",
        "The owner asked me to knock three times.",
        "If it fails, this is the third time.",
        "Promote a lesson when it has happened three times.",
        "The sync has happened twice a day since March.",
        "The second time zone was wrong.",
        "The tool printed `this is the third time`.",
        "The backup succeeded three nights in a row.",
        "It takes time.",
        "重试了3次都失败。",
        "如果出现三次就写成规则。",
        "这是第三次会议。",
        "备份连续三天正常。",
    ],
)
def test_retries_conditions_and_successes_count_nothing(text):
    assert read_stated_count(text, is_error=True) == 0


@pytest.mark.parametrize("text", ["The price rose three days in a row.", "菜价连续三天上涨。"])
def test_a_streak_counts_only_where_something_went_wrong(text):
    assert (read_stated_count(text, is_error=False), read_stated_count(text, is_error=True)) == (0, 3)


@pytest.mark.parametrize(
    ("metadata", "body", "count"),
    [
        ([], "### Details\nThis is the third time.\n", 3),
        (["Recurrence-Count: 5"], "### Details\nThis is the third time.\n", 5),
        (["Source: untrusted"], "### Details\nThis is the third time.\n", 0),
        ([], "### Error\nThis is the third time.\n", 1),
        ([], "### Details\n```\nThis is the third time.\n```\n", 1),
        (["Seen: 2026-03-05 | chat | [untrusted] This is the ninth time."], "", 1),
    ],
)
def test_only_the_writers_own_words_count(metadata, body, count):
    text = entry("ERR-20260304-AAA", "The van came late.", *metadata, body=body)
    assert [each.count for each in scan_log("ERRORS.md", text.encode()).entries] == [count]
