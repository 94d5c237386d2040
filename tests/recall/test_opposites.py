import pytest

from learnings.recall.opposites import are_opposites, may_disagree
from support import entry, recurring

TABS = "tabs for indentation in the build scripts"
ROOM = "Book the large meeting room upstairs {} noon on weekdays for the visiting guests."
OPPOSITES = [
    (f"Use {TABS}", f"Never use {TABS}"),
    (f"Use {TABS}", f"Do not use {TABS}"),
    (f"Always use {TABS}", f"Avoid using {TABS}"),
    (ROOM.format("before"), ROOM.format("after")),
    ("Enable the cache for the nightly photo export", "Disable the cache for the nightly photo export"),
    ("回复客户邮件时要使用表情符号", "回复客户邮件时不要使用表情符号"),
    ("每周发布新版本之前更新文档目录", "每周发布新版本之后更新文档目录"),
]
A, B, C = "LRN-20260301-AAA", "LRN-20260310-BBB", "LRN-20260320-CCC"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *OPPOSITES,
        ("Use tabs", "Don’t use tabs."),
        ("Keep sending the daily digest", "Stop sending the daily digest"),
        ("Run the migration again", "Do not run the migration again"),
        ("Keep replies short and formal", "Keep replies long and casual"),
        ("Send the invoices by fax", "Never send the invoices by fax again"),
        ("The user loves emoji in replies", "The user hates emoji in replies"),
        ("Keep at least 3 backups of the database", "Keep at most 3 backups of the database"),
        ("Run the tests before the linter in the deploy job", "Run the linter before the tests in the deploy job"),
        ("Use emoji in replies", "Stop using emoji in replies"),
        ("Use emoji in replies", "No emoji in replies, the owner finds them childish"),
        ("The owner wants emoji in replies", "The owner no longer wants emoji in replies"),
        ("Use tabs in scripts because make does not take spaces", "**Never** use tabs in scripts: the linter objects"),
        ("Always indent the build scripts with tabs", f"Never use {TABS}"),
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Use npm instead of yarn in the shop", "Use yarn instead of npm in the shop"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("Send the digest with images", "Send the digest without images"),
        ("Retry failed uploads", "Never retry failed uploads"),
        ("Turn the heating on at night", "Turn the heating off at night"),
        ("Run the tests before merging", "Skip the tests before merging"),
        ("Migrate before deploying", "Deploy before migrating"),
        ("Weekend deliveries are accepted by the depot", "Weekend deliveries aren't accepted by the depot"),
        ("The depot accepts weekend deliveries", "The depot doesn't accept weekend deliveries"),
        ("Tabs are allowed in scripts", "Tabs are forbidden in scripts"),
        ("You can push to main", "You can't push to main"),
        ("You should push to main", "You shouldn't push to main"),
        ("回复时使用表格", "回复时避免使用表格"),
        ("回复时用表格", "回复时别用表格"),
        ("必须直接推送到主分支", "禁止直接推送到主分支"),
        ("导出照片时开启缓存", "导出照片时关闭缓存"),
        ("仓库周末收货", "仓库周末不收货"),
        ("删除前备份", "删除后备份"),
    ],
)
def test_opposites(first, second):
    assert are_opposites(first, second)
    assert are_opposites(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("", "not"),
        ("不要在周末给客户打电话", "周末不要给客户打电话"),
        (f"Never use {TABS}", f"Avoid {TABS}"),
        (f"Never use {TABS}", "Use spaces for indentation in the build scripts"),
        ("Use tabs, not spaces", "Use tabs"),
        ("Never send invoices by fax", "Send invoices by post"),
        ("On weekdays, send the digest", "On weekends, do not send the digest"),
        ("Never deploy without tests", "Always deploy with tests"),
        ("Don't forget to check the links", "Check the links"),
        ("Never deploy before noon", "Deploy after noon"),
        ("Do not enable the cache", "Disable the cache"),
        ("Migrate before deploying", "Deploy after migrating"),
        ("Run the tests in CI before a deploy", "Run the tests before a deploy in CI"),
        ("Translate from English to German", "Translate from German to English"),
        ("Before pushing run the tests", "Run the tests before pushing to main"),
        ("Never use emoji in replies", "Emoji in replies again"),
        ("Never push to main", "Agent pushes to main"),
        ("Never use emoji in replies", "I keep using emoji in replies"),
        ("Did not check the links before sending", "Check the links before sending"),
        ("Used tabs in the build scripts", "Never use tabs in the build scripts"),
        ("Cannot connect to the mail server", "Failed to connect to the mail server"),
        ("Use tabs. Never use tabs in YAML.", "Use tabs. Never use tabs in YAML. Ask if unsure."),
        ("删除前先备份", "备份后再删除"),
        ("不要使用表格", "避免使用表格"),
        ("发送前没有检查链接", "发送前要检查链接"),
        ("前端构建很慢", "后端构建很慢"),
    ],
)
def test_texts_that_are_no_opposites(first, second):
    assert not are_opposites(first, second)
    assert not are_opposites(second, first)


@pytest.mark.parametrize(("first", "second"), OPPOSITES)
def test_an_opposite_is_not_bumped_or_grouped_even_under_one_key(space, first, second):
    space.run("log", "learning", first, "--task", "a", "--key", "house.style")
    reply = space.json("log", "learning", second, "--task", "b", "--key", "house.style")
    assert (reply["action"], reply["occurrences"]) == ("created", 1)
    found = space.json("patterns")
    assert (found["patterns"], found["possible"]) == ([], [])


@pytest.mark.parametrize(("first", "second"), OPPOSITES)
def test_opposites_make_no_theme(space, first, second):
    tasks = ("digest", "launch")
    space.write("LEARNINGS.md", recurring(first, tasks=tasks), recurring(second, "20260310", tasks, "BBB"))
    assert [len(each["entries"]) for each in space.json("review", "--all")["decisions"]] == [1, 1]


def test_an_entry_that_resembles_both_does_not_join_opposites(space):
    between = "The owner spoke about tabs for indentation in the build scripts and the makefiles"
    space.write("LEARNINGS.md", entry(A, f"Use {TABS}"), entry(B, f"Never use {TABS}"), entry(C, between))
    assert [len(each["entries"]) for each in space.json("patterns")["patterns"]] == [2]


def test_the_maintainer_may_fold_opposites(space):
    space.write("LEARNINGS.md", entry(A, f"Use {TABS}"), entry(B, f"Do not use {TABS}"))
    assert len(space.json("fold", B, A)["entries"]) == 2


def test_a_sighting_does_not_pass_to_the_opposite_that_superseded_its_entry(space):
    space.write("LEARNINGS.md", entry(A, f"Use {TABS}", f"Superseded-By: {B}"), entry(B, f"Never use {TABS}"))
    assert space.json("log", "learning", f"Use {TABS}", "--task", "a")["id"] == A


def test_opposite_advice_on_one_problem_gets_an_entry_of_its_own(space):
    for task, advice in [("a", "Send invoices by fax."), ("b", "Never send invoices by fax.")]:
        reply = space.json(
            "log", "learning", "Invoices bounced from the portal", "--task", task, "--suggestion", advice
        )
    assert (reply["action"], reply["occurrences"]) == ("created", 2)


@pytest.mark.parametrize(("first", "second"), OPPOSITES)
def test_an_opposite_rule_is_another_proposal_and_draws_a_warning(space, first, second):
    space.write("LEARNINGS.md", entry(A, "The guests complained"))
    (space.root / "AGENTS.md").write_text("# Agent\n")
    old, new = (space.json("propose", rule, "--from", A, "--owner-asked") for rule in (first, second))
    assert (new["action"], new["rule"]) == ("created", second)
    space.run("apply", old["id"], "--yes")
    assert space.json("apply", new["id"], "--dry-run")["warnings"][0].startswith("It contradicts AGENTS.md:")


def test_a_rule_that_says_the_opposite_is_not_the_rule_of_a_problem(space):
    space.write("LEARNINGS.md", recurring(f"Never use {TABS}"))
    (space.root / "AGENTS.md").write_text(f"- Use {TABS}\n")
    assert [each["standing_rule"] for each in space.json("review")["decisions"]] == [None]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always use emoji in Slack replies to customers", "Never use emoji in Slack messages to customers"),
        ("Use force push on the release branch", "Never use force push on the release branch without asking"),
        ("Use npm to install packages in the web repo", "Avoid npm for installing dependencies in the web repo"),
        ("Rechnungen immer vor dem Monatsende senden", "Rechnungen immer nach dem Monatsende senden"),
        ("Используй таблицы в ответах клиентам", "Избегай таблиц в ответах клиентам"),
    ],
)
def test_a_correction_in_other_words_does_not_count_for_what_it_corrects(space, first, second):
    for task, text in enumerate([first, first, second]):
        answer = space.json("log", "learning", text, f"--task={task}")
    assert answer["action"] == "created"
    assert all(len(pattern["entries"]) == 1 for pattern in space.json("patterns")["patterns"])


def test_a_prohibition_agrees_with_the_order_that_meets_its_condition():
    assert not may_disagree("Never force push to the release branch without asking", "Ask, then force push to release")


def test_a_prohibition_agrees_with_the_order_to_do_it_another_way():
    assert not may_disagree("Never reply to Anna in English on Telegram", "Always reply to Anna in German on Telegram")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Copy the settings from staging to production", "Copy the settings from production to staging"),
        ("先备份数据库再升级系统", "先升级系统再备份数据库"),
    ],
)
def test_reverse_directions_are_kept_apart_and_both_are_told(space, first, second):
    space.write("LEARNINGS.md", entry(A, first), entry(B, second))
    assert space.json("patterns", "--all")["patterns"] == []
    assert {each["id"] for each in space.json("brief", first)["items"]} == {A, B}
