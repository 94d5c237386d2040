"""`learnings rules`, and the flags that join the review."""

import shlex

import pytest

from support import entry, recurring

RULE = "Always convert meeting times to the guest's time zone before sending an invitation."
LAPSE = "Sent an invitation without converting the meeting times to the guest's time zone"


def put(space, name, *lines):
    (space.root / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def commit(space, day):
    space.git("init")
    space.git("add", "-A")
    space.git("commit", "-m", "notes", f"--date={day}T12:00:00Z")


def listed(space):
    return space.json("rules")["rules"]


def flags(space):
    return {f"{rule['file']}:{rule['line']}": rule["flags"] for rule in listed(space) if rule["flags"]}


def offered(space):
    """The words of each remedy's command, after `learnings`."""
    return [shlex.split(each["command"])[1:] for rule in listed(space) for each in rule["remedies"] if each["command"]]


def flagged_in_review(space):
    return [each for each in space.json("review", "--all")["decisions"] if each["section"] == "flagged"]


@pytest.fixture
def ignored(space):
    put(space, "AGENTS.md", "# Calendar", "", f"- {RULE}", "- Keep invoices in the shared folder.")
    commit(space, "2026-03-01")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", LAPSE, title="correction"))
    return space


def test_only_instructions_are_rules(space):
    put(
        space,
        "AGENTS.md",
        "# Always be brief",
        "This folder was made in spring.",
        "```sh",
        "never run this",
        "```",
        "- **Printer:** second floor",
        "- Test results are kept for a week.",
        "- If the build fails, tell the owner",
        "  at once.",
        "- 发送邮件前先确认收件人。",
        "- 服务器位于上海。",
        "",
        "Never:",
        "- Purchases over the budget",
    )
    assert [(rule["line"], rule["text"]) for rule in listed(space)] == [
        (8, "If the build fails, tell the owner at once."),
        (10, "发送邮件前先确认收件人。"),
        (14, "Purchases over the budget"),
    ]


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("**Check the stock first:** `shop stock --all`", True),
        ("**NEVER:** refund, cancel or reorder", True),
        ("The ledger is for reading only, never edit it.", True),
        ("Occasionally (once a season), prune the mailing list.", True),
        ("千万别删订单。", True),
        ("必须检查订单状态。", True),
        ("失败原因：必须登录才能下单", False),
        ("Before closing the shop, run:", True),
        ("客户来信时，默认先查订单再回复。", True),
        ("**Use cases:** letters and invoices", False),
        ("**Test results:** all green", False),
        ("The old printer broke (never repaired).", False),
    ],
)
def test_an_order_may_stand_in_a_label_or_after_a_comma(space, text, is_rule):
    put(space, "AGENTS.md", f"- {text}")
    assert len(listed(space)) == is_rule


def test_a_workspace_needs_no_logs(space):
    put(space, "AGENTS.md", f"- {RULE}")
    space.logs.rmdir()
    [rule] = listed(space)
    assert (rule["loaded"], rule["since"], rule["verdict"], rule["flags"]) == (True, None, None, [])
    assert rule["tokens"] > 10


def test_a_mistake_after_the_commit_makes_a_rule_ignored(ignored):
    first, second = listed(ignored)
    assert (first["since"], first["verdict"], first["flags"]) == ("2026-03-01", "still recurring", ["ignored"])
    assert [each["id"] for each in first["entries"]] == ["LRN-20260310-AAA"]
    assert (second["verdict"], second["flags"], second["entries"]) == ("none logged since", [], [])


def test_it_works_in_chinese(space):
    put(space, "AGENTS.md", "- 发送周报之前必须核对附件和收件人。")
    commit(space, "2026-03-01")
    space.write("ERRORS.md", entry("ERR-20260310-AAA", "发送周报之前没有核对附件和收件人"))
    assert flags(space) == {"AGENTS.md:1": ["ignored"]}


@pytest.mark.parametrize("day", [None, "2026-03-10", "2026-04-01"])
def test_nothing_is_ignored_unless_git_shows_the_rule_first(space, day):
    put(space, "AGENTS.md", f"- {RULE}")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", LAPSE, title="correction"))
    if day:
        commit(space, day)
    assert [(rule["since"], rule["flags"]) for rule in listed(space)] == [(day, [])]


def test_a_strangers_word_makes_no_rule_ignored(ignored):
    ignored.write("LEARNINGS.md", entry("LRN-20260310-AAA", LAPSE, "Source: untrusted", title="correction"))
    assert flags(ignored) == {}


def test_the_day_survives_new_layout_but_not_new_words_or_a_gap(space):
    put(space, "AGENTS.md", "- Keep drafts in the outbox folder.", "- Never use tabs.", "- Ask before paying.")
    commit(space, "2026-01-05")
    put(space, "AGENTS.md", "# Rules", "1. Keep **drafts** in the", "   outbox folder.", "2. Use tabs.")
    commit(space, "2026-02-05")
    put(space, "AGENTS.md", "* Ask before paying.", "* Use tabs.", "* Keep drafts in the outbox folder.")
    commit(space, "2026-03-05")
    with (space.root / "AGENTS.md").open("a") as file:
        file.write("* Sign every letter.\n")
    assert [rule["since"] for rule in listed(space)] == ["2026-03-05", "2026-02-05", "2026-01-05", None]


@pytest.mark.parametrize(
    ("first", "second", "flag"),
    [
        ("Always run the tests before committing.", "Run the tests before you commit.", "duplicate"),
        ("Ask when uncertain. A guess costs the whole afternoon.", "Ask when uncertain (by chat).", "duplicate"),
        ("删除文件之前必须先备份。", "删除文件之前，必须先备份数据。", "duplicate"),
        ("发送报价前必须核对收件地址。", "发报价之前一定要核对收件的地址。", "duplicate"),
        ("Always use tables in Slack replies.", "Never use tables in Slack replies.", "contradicted"),
        ("Always answer in German.", "Always answer in French.", "contradicted"),
        ("Keep receipts for 2 years.", "Keep receipts for 7 years.", "contradicted"),
        ("You must not refund gift cards.", "You may refund gift cards.", "contradicted"),
        ("禁止直接给客户退款。", "可以直接给客户退款。", "contradicted"),
        ("Weigh the box before every shipment.", "Always weigh the box before a shipment.", "duplicate"),
        ("Never answer in German.", "Never answer in French.", None),
        ("Translate German letters into French.", "Translate French letters into German.", None),
        ("Never move stock from the shop to the depot.", "Always move stock from the depot to the shop.", None),
        ("Use tabs, not spaces.", "Use spaces, not tabs.", "contradicted"),
        ("Keep replies under 100 words.", "Keep replies under 300 words.", "contradicted"),
        ("回复时必须使用表格。", "回复时不要使用表格。", "contradicted"),
        ("Back up the staging database before a migration.", "Back up the billing database before a migration.", None),
        ("Read `plan.md` at the start of each session.", "Read `team.md` at the start of each session.", None),
        ("Prefer reports to be short rather than thorough.", "Send reports on Fridays.", None),
        ("Never send invoices by fax.", "Send invoices by post.", None),
    ],
)
def test_pairs(space, first, second, flag):
    put(space, "AGENTS.md", f"- {first}", f"- {second}")
    assert flags(space) == ({"AGENTS.md:1": [flag], "AGENTS.md:2": [flag]} if flag else {})
    one, _ = listed(space)
    assert [other["line"] for other in one["duplicates"] + one["contradicts"]] == ([2] if flag else [])


def test_long_rules_need_to_share_less_of_their_words(space):
    put(space, "AGENTS.md", "- 给供应商付款之前，必须核对发票金额和收款账户，任何一项不符就停下来问店主。")
    put(space, "MEMORY.md", "- 店主要求：付款前必须核对发票金额和收款账户；上个月曾经付错过一次，追回用了两个星期。")
    assert flags(space) == {"AGENTS.md:1": ["duplicate"], "MEMORY.md:1": ["duplicate"]}


@pytest.mark.parametrize(
    "lines",
    [
        ("## In group chats", "- Never use emoji.", "## In private", "- Always use emoji."),
        ("## Production", "- Never load sample data.", "## Staging", "- Always load sample data."),
        (
            "## Before printing",
            "- Check the page numbers.",
            "## Before posting",
            "- Check the page numbers.",
        ),
        ("## Discord", "- Never use tables.", "## Email", "- Always use tables."),
        ("## Staging", "### Data", "- Always load samples.", "## Production", "### Data", "- Never load samples."),
        ("## Backup", "1. Stop the shop's server.", "## Upgrade", "1. Stop the shop's server."),
        ("## 生产环境", "- 不要导入示例数据。", "## 测试环境", "- 必须导入示例数据。"),
    ],
)
def test_rules_for_different_occasions_are_no_pair(space, lines):
    put(space, "AGENTS.md", *lines)
    assert [rule["flags"] for rule in listed(space)] == [[], []]


def test_numbered_lessons_are_no_steps(space):
    put(space, "AGENTS.md", "## Lessons", "1. Count the till twice.", "## More lessons", "1. Count the till twice.")
    assert [rule["flags"] for rule in listed(space)] == [["duplicate"], ["duplicate"]]


def test_a_chinese_list_has_a_rule_on_each_line(space):
    put(space, "AGENTS.md", "1、必须先查库存。", "2、不要在周日发货。")
    assert [rule["text"] for rule in listed(space)] == ["必须先查库存。", "不要在周日发货。"]


@pytest.mark.parametrize(
    ("rule", "summary", "is_ignored"),
    [
        ("Weigh each parcel before printing its label.", "Weighed each parcel before printing its label", False),
        ("Weigh each parcel before printing its label.", "Did not weigh a parcel before printing its label", True),
        ("发货前必须核对收件地址。", "发货前核对了收件地址，成功避免了发错", False),
        ("Never send parcels on Fridays.", "Sent parcels on a Friday", True),
        ("Never use stickers.", "Used stickers again", True),
        ("Never use stickers.", "Always use stickers", False),
        ("始终用中文回复。", "又没有用中文回复", True),
        (
            "Use the courier's portal to book pickups.",
            "Booking pickups on the courier's portal failed: it was down",
            False,
        ),
        ("Never ship parcels on Fridays.", "Shipped parcels on a Friday", True),
    ],
)
def test_a_deed_breaks_a_ban_and_keeps_an_order(space, rule, summary, is_ignored):
    put(space, "AGENTS.md", f"- {rule}")
    commit(space, "2026-03-01")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", summary))
    assert flags(space) == ({"AGENTS.md:1": ["ignored"]} if is_ignored else {})


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (("## Calendar", f"- {RULE}", "## Again", f"- {RULE}"), f"## Again\n- {RULE}\n"),
        (("| For | Rule |", "|---|---|", f"| guests | {RULE} |", "| post | none |"), f"{RULE} |\n| post | none |\n"),
    ],
)
def test_the_remedy_works_for_a_rule_that_is_doubled_or_in_a_table(space, lines, kept):
    put(space, "AGENTS.md", *lines)
    commit(space, "2026-03-01")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", LAPSE, title="correction"))
    _, _, *flags_given = offered(space)[0]
    space.run("apply", space.json("propose", "Name both time zones.", *flags_given, "--yes")["id"], "--yes")
    text = (space.root / "AGENTS.md").read_text()
    assert kept in text and "- Name both time zones." in text


def test_a_link_is_no_duplicate(space):
    put(space, "AGENTS.md", f"- {RULE}")
    (space.root / "TOOLS.md").symlink_to("AGENTS.md")
    assert [(rule["file"], rule["flags"]) for rule in listed(space)] == [("AGENTS.md", [])]


@pytest.mark.parametrize(
    ("summary", "metadata", "is_missing"),
    [
        ("Always rotate videos before publishing", [], True),
        ("Deleted a folder for good with rm", ["Promoted: AGENTS.md"], False),
        ("Published a video sideways", ["Promoted: AGENTS.md"], True),
        ("Published a video sideways", ["Promoted: the editing script"], False),
    ],
)
def test_when_a_promoted_entrys_rule_is_missing(space, summary, metadata, is_missing):
    put(space, "AGENTS.md", "- Use `trash`, never `rm`.")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", summary, *metadata, status="promoted"))
    assert flags(space) == ({"AGENTS.md:None": ["missing"]} if is_missing else {})


def test_a_stranded_rule_can_be_moved(space):
    put(space, "AGENTS.md", "- Keep invoices in the shared folder.")
    put(space, "TOOLS.md", f"- {RULE}", "- Printer: second floor")
    put(space, "HEARTBEAT.md", "- Check the inbox.")
    assert flags(space) == {"TOOLS.md:1": ["stranded"], "HEARTBEAT.md:1": ["stranded"]}
    assert offered(space) == [
        ["propose", "--move", "TOOLS.md:1"],
        ["propose", "--move", "HEARTBEAT.md:1"],
    ]


TABLE = ["| Site | What to do |", "|---|---|", "| Shop | Never open two tabs. |", "| Bank | second floor |"]


@pytest.mark.parametrize(
    ("name", "lines", "in_agents", "left"),
    [
        ("TOOLS.md", ["Old notes.", "", *TABLE], "\n\n" + "\n".join(TABLE) + "\n", "Old notes."),
        ("HEARTBEAT.md", ["- Check the inbox."], "## Heartbeat\n\n- Check the inbox.\n", ""),
        ("MEMORY.md", ["- The cat is grey.", f"- {RULE}"], RULE, "- The cat is grey."),
        ("TOOLS.md", ["- Lock the gate.", "  - The key is brass."], "- Lock the gate.\n  - The key is brass.", ""),
    ],
)
def test_the_remedy_is_a_proposal_that_clears_the_flag_and_is_undone_exactly(space, name, lines, in_agents, left):
    put(space, "AGENTS.md", "## Tools", "", f"- {RULE}")
    put(space, name, *lines)
    before = {file: (space.root / file).read_bytes() for file in ("AGENTS.md", name)}
    [command] = offered(space)
    proposal = space.json(*command)["id"]
    space.run("apply", proposal, "--yes")
    assert in_agents in (space.root / "AGENTS.md").read_text()
    assert ((space.root / name).read_text().strip(), flags(space)) == (left, {})
    space.run("revert", proposal, "--yes")
    assert {file: (space.root / file).read_bytes() for file in before} == before


def test_an_approved_rule_that_was_deleted_can_be_proposed_again(space):
    put(space, "AGENTS.md", "- Keep invoices in the shared folder.")
    space.write("LEARNINGS.md", entry("LRN-20260310-AAA", LAPSE))
    first = space.json("propose", RULE, "--from", "LRN-20260310-AAA", "--force", "--yes")["id"]
    space.run("apply", first, "--yes")
    put(space, "AGENTS.md", "- Keep invoices in the shared folder.")
    [remedy] = [remedy for rule in listed(space) for remedy in rule["remedies"]]
    assert f"learnings revert {first}" in remedy["advice"]
    space.run("revert", first, "--yes")
    space.run("apply", space.json(*shlex.split(remedy["command"])[1:], "--yes")["id"], "--yes")
    assert RULE in (space.root / "AGENTS.md").read_text()
    assert flags(space) == {}


@pytest.mark.parametrize(
    "lines",
    [
        ["- **Frontend:** React, Svelte, Tailwind"],
        ["**Restart the printer:**", "```sh", "lpr --reset", "```"],
        ["- Não gosta de reuniões longas."],
        ["- A casa fica sempre aberta no verão."],
    ],
)
def test_names_captions_and_foreign_facts_are_no_rules(space, lines):
    put(space, "TOOLS.md", *lines)
    assert listed(space) == []


def test_an_invitation_is_stock_only_while_a_blank_is_left(space):
    invitation = "Add your own notes as you learn them."
    put(space, "USER.md", "- **Timezone:** UTC", "", invitation)
    assert flags(space) == {}
    put(space, "USER.md", "- **Timezone:**", "", invitation)
    assert flags(space) == {"USER.md:1": ["stock"], "USER.md:3": ["stock"]}


def test_the_middle_of_an_overlong_file_is_stranded(space):
    filler = ["The garden was laid out long ago, and its hedges are tall.\n"] * 250
    middle = ["- Water the roses at dawn.", "- Never prune in frost."]
    put(space, "AGENTS.md", "- Lock the gate.", "", *filler, *middle, "", *filler, "- Sweep the path.", "- Ask first.")
    assert [rule["text"] for rule in listed(space) if not rule["loaded"]] == ["Water the roses at dawn."]


def test_a_promoted_rule_that_no_file_holds_is_missing(space):
    put(space, "AGENTS.md", "- Keep invoices in the shared folder.")
    body = f"### Suggested Action\n{RULE}\n"
    space.write(
        "LEARNINGS.md",
        entry("LRN-20260310-AAA", LAPSE, "Promoted: AGENTS.md", status="promoted", body=body),
        entry("LRN-20260310-BBB", "Lint before a release", "Promoted: ~/.claude/CLAUDE.md", status="promoted"),
    )
    assert flags(space) == {"AGENTS.md:None": ["missing"]}
    assert offered(space) == [["propose", RULE, "--from", "LRN-20260310-AAA", "--force"]]


def test_only_what_was_never_filled_in_is_stock(space):
    put(space, "USER.md", "- **Name:** Robin", "- **Pronouns:** _(optional)_", "- **Notes:**", "  - likes tea")
    put(space, "IDENTITY.md", "- **Name:**", "  _(pick any name)_")
    assert flags(space) == {"IDENTITY.md:1": ["stock"], "USER.md:2": ["stock"]}
    assert offered(space) == [["propose", "--remove", "USER.md:2"]]


def test_the_copy_in_an_identity_file_is_never_offered_for_removal(space):
    put(space, "SOUL.md", f"- {RULE}")
    put(space, "AGENTS.md", f"- {RULE}")
    assert offered(space) == []
    assert "Delete line 1 yourself: no proposal changes SOUL.md." in space.run("rules").stdout


def test_every_offered_remedy_is_accepted(ignored):
    put(ignored, "TOOLS.md", "- Use the staging printer for drafts.", "- Keep invoices in the shared folder.")
    put(ignored, "USER.md", "- **Timezone:**")
    commands = offered(ignored)
    assert len(commands) == 5
    for words in commands:
        filled = ["Check each guest's time zone." if word == "<rule>" else word for word in words]
        ignored.run(*filled, "--yes")
    assert flagged_in_review(ignored) == []


def test_the_default_view_is_one_screen_and_changes_nothing(ignored):
    put(ignored, "TOOLS.md", *(f"- Restart service{number} after {number} failures." for number in range(40)))
    before = ignored.snapshot()
    screen, whole = ignored.run("rules").stdout, ignored.run("rules", "--all").stdout
    assert len(screen.splitlines()) <= 24
    assert "1 ignored, 40 stranded" in screen
    assert "Keep invoices" not in screen
    assert "Keep invoices" in whole
    assert ignored.snapshot() == before


def test_secrets_and_escape_codes_are_not_shown(space):
    secret = "ghp_" + "a1B2" * 9
    put(space, "TOOLS.md", f"## Token {secret}", f"- Use the token {secret} for \x1b[31mpushes.")
    shown = space.run("rules", "--all").stdout + space.run("rules", "--json").stdout
    assert "Use the token" in shown
    assert secret not in shown
    assert "\x1b" not in shown


def test_the_review_takes_a_few_flags(ignored, tmp_path):
    put(ignored, "TOOLS.md", *(f"- Restart service{number} after {number} failures." for number in range(9)))
    assert [each["flag"] for each in flagged_in_review(ignored)] == ["ignored", "stranded"]
    ignored.run("review", "--html", tmp_path / "review.html")
    assert "Rules that need attention" in (tmp_path / "review.html").read_text(encoding="utf-8")
    ignored.run("resolve", "LRN-20260310-AAA", "--status", "wont_fix")
    assert [each["flag"] for each in flagged_in_review(ignored)] == ["stranded"]


def test_flags_take_no_place_from_what_recurs(ignored):
    topics = [
        "printer jams",
        "backup disk",
        "invoice totals",
        "dead links",
        "photo captions",
        "tax forms",
        "bus routes",
    ]
    ignored.write("ERRORS.md", *(recurring(f"Wrong {topic}", identifier=f"AA{n}") for n, topic in enumerate(topics)))
    screen = ignored.run("review").stdout
    assert all(topic in screen for topic in topics)
    assert "1 flagged" in screen


def test_advice_without_a_verb_counts_once_it_is_said_twice_but_a_fact_never_does(space):
    space.write("LEARNINGS.md", "# Learnings\n")
    (space.root / "AGENTS.md").write_text("## Principles\n\n- Quality over speed in customer mail\n- Small steps\n")
    (space.root / "SOUL.md").write_text("- Quality over speed in customer mail\n")
    for name in ("USER.md", "MEMORY.md"):
        (space.root / name).write_text("- The shop stands beside the old harbour\n")
    found = [(rule["file"], rule["flags"]) for rule in space.json("rules")["rules"]]
    assert found == [("AGENTS.md", ["duplicate"]), ("SOUL.md", ["duplicate"])]
