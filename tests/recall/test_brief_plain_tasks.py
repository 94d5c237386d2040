"""Tasks as people word them, in a workspace of a few lessons."""

import pytest

from support import entry

LESSONS = {
    "NEW": ("The newsletter went out with dead links.", "Open every link in the draft before sending."),
    "INV": ("An invoice was sent in dollars, but the client pays in euros.", "Check the currency first."),
    "CAL": ("Booked a meeting in UTC instead of the owner's time zone.", "Use Berlin time for calendar events."),
    "DEP": ("The deploy failed because migrations had not been applied.", "Apply migrations before deploying."),
    "PNP": ("Used npm in a project that uses pnpm.", "Install dependencies with pnpm."),
    "TWT": ("A tweet was cut off at 280 characters.", "Count the characters before posting."),
    "BAK": ("The backup ran while the disk was not mounted.", "Look for the mount first."),
    "FAP": ("发票抬头写错了公司名称。", "开票前先核对抬头和税号。"),
    "ZHB": ("周报漏掉了上周的销售数据。", "先从表格导出销售数据。"),
}
TASKS = {
    "Send this week's newsletter to all subscribers": "NEW",
    "Can you draft the October newsletter for me?": "NEW",
    "Prepare the March invoice for Acme": "INV",
    "Schedule a meeting with Dana on Friday afternoon": "CAL",
    "Put the dentist appointment in my calendar": "CAL",
    "Deploy the latest version to production": "DEP",
    "Install the dependencies": "PNP",
    "Post a tweet about our spring sale": "TWT",
    "Set up a nightly backup of the photos folder": "BAK",
    "给客户开发票": "FAP",
    "帮我写一下这周的周报": "ZHB",
    "Translate this letter into French": None,
    "What is the weather like in Lisbon?": None,
    "Summarise the attached PDF": None,
    "What time is it?": None,
    "Rename the project folder": None,
    "Thanks, that looks good": None,
    "帮我订一张去上海的机票": None,
}


@pytest.mark.parametrize(("task", "lesson"), TASKS.items())
def test_a_plain_task_gets_its_lesson_and_no_other(space, task, lesson):
    texts = (
        entry(f"LRN-20260301-{name}", summary, body=f"### Suggested Action\n{advice}\n")
        for name, (summary, advice) in LESSONS.items()
    )
    space.write("LEARNINGS.md", *texts)
    assert [item["id"][-3:] for item in space.json("brief", task)["items"]] == [lesson] * bool(lesson)
