"""Proposals that remove or move text are inert, exact and undone from the Markdown alone."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from gate import AGENTS, KILLED_AT, LINE, NAME, RULE, decisions, findings, proposal, ready, refusal, status
from support import entry

UPLOAD = "- Upload with rsync.\n  - Keep the times.\n\n    ```sh\n    rsync -t a b\n    ```\n"
TOOLS = (
    f"# Tools\n\n## Files\n\n{UPLOAD}- Print on both sides.\n\nBefore a release:\n1. Tag it.\n2. Sign it.\n\nThe end."
)


@pytest.fixture
def files(space):
    ready(space)
    (space.root / "TOOLS.md").write_bytes(TOOLS.encode())
    return space.root / "AGENTS.md", space.root / "TOOLS.md"


def propose(space, *words):
    return space.json("propose", *words)["id"]


def carry_out(space, *words):
    name = propose(space, *words)
    space.run("apply", name, "--yes")
    return name


def read_boot_files(space):
    return {name: data for name, data in space.snapshot().items() if "/" not in name}


def forget():
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])


def test_a_move_takes_the_sub_bullets_and_finds_them_by_their_words(space, files, monkeypatch):
    agents, tools = files
    with monkeypatch.context() as shell:
        shell.setenv("OPENCLAW_SHELL", "exec")
        name = propose(space, "--move", "TOOLS.md:5", "--section", "Tools")
        assert refusal(space, "apply", name, "--yes")["code"] == "agent-shell"
    assert (agents.read_text(), tools.read_text(), findings(space)) == (AGENTS, TOOLS, [])
    assert propose(space, "--move", "TOOLS.md:5", "--section", "Tools") == name
    tools.write_text("A new first line.\n\n" + TOOLS)
    shown = space.run("apply", name, input="y\n").stdout
    assert "+- Upload with rsync." in shown and "-- Upload with rsync." in shown
    assert agents.read_text() == f"{AGENTS}\n## Tools\n\n{UPLOAD}"
    assert tools.read_text() == "A new first line.\n\n" + TOOLS.replace(UPLOAD, "")
    assert findings(space) == []


def test_the_section_says_which_of_two_equal_lines_is_replaced(space):
    (path := space.root / "AGENTS.md").write_text("## Staging\n- Restart freely.\n## Production\n- Restart freely.\n")
    words = ("Ask first.", "--replaces", "Restart freely.", "--owner-asked")
    assert "--section" in refusal(space, "propose", *words)["message"]
    carry_out(space, *words, "--section", "Production")
    assert path.read_text().startswith("## Staging\n- Restart freely.\n## Production\n- Ask first.")


def test_an_item_of_a_chinese_list_is_replaced_alone(space):
    (space.root / "AGENTS.md").write_text("1、报价必须含税\n2、一周内回复邮件\n", encoding="utf-8")
    before = read_boot_files(space)
    name = carry_out(space, "24小时内回复邮件", "--replaces", "一周内回复邮件", "--owner-asked")
    space.run("revert", name, "--yes")
    assert read_boot_files(space) == before


def test_a_row_of_a_table_is_not_replaced_by_a_bullet(space):
    (space.root / "AGENTS.md").write_text("| For | Rule |\n|---|---|\n| post | Never fold photos |\n")
    error = refusal(space, "propose", "Send photos flat.", "--replaces", "Never fold photos", "--force", "--yes")
    assert "row of a table" in error["message"]


@pytest.mark.parametrize(
    ("tools", "line", "moved"),
    [
        (
            "# Tools\nDo NOT:\n- Fold photos.\n- Staple them.\n",
            3,
            "## Tools\n\n- Do NOT:\n  - Fold photos.\n  - Staple them.\n",
        ),
        ("# TOOLS.md - Notes\n**Never**\n- Fold photos.\n", 3, "## Tools\n\n- **Never**\n  - Fold photos.\n"),
        ("## Post\n- For abroad\n  - Add a form.\n", 3, "## Tools: Post\n\n- For abroad\n  - Add a form.\n"),
        ("# Keep this short.\n## Staging\n### Data\n- Wipe it.\n", 4, "## Tools: Staging: Data\n\n- Wipe it.\n"),
        ("## Post\n1. Weigh it.\n2. Stamp it.\n   - Twice.\n", 3, "Post\n\n1. Weigh it.\n2. Stamp it.\n   - Twice.\n"),
        ("## 禁止\n- 折叠照片\n", 2, "## Tools: 禁止\n\n- 折叠照片\n"),
    ],
)
def test_a_moved_rule_keeps_what_limits_or_forbids_it(space, files, tools, line, moved):
    files[1].write_text(tools, encoding="utf-8")
    before = read_boot_files(space)
    name = carry_out(space, "--move", f"TOOLS.md:{line}")
    assert files[0].read_text(encoding="utf-8").endswith(moved)
    space.run("revert", name, "--yes")
    assert read_boot_files(space) == before


def test_the_same_words_for_another_channel_are_no_copy(space, files):
    files[0].write_text("## Discord\n- Never use tables.\n")
    files[1].write_text("## WhatsApp\n- Never use tables.\n")
    carry_out(space, "--move", "TOOLS.md:2")
    assert files[0].read_text().endswith("## Tools: WhatsApp\n\n- Never use tables.\n")


def test_leaving_a_forbidding_heading_behind_is_warned_of(space, files):
    files[1].write_text("## Never do these\n- Fold photos.\n")
    name = propose(space, "--move", "TOOLS.md:2", "--section", "Post")
    assert "it may read as an order" in space.json("apply", name, "--dry-run")["warnings"][0]


def test_a_lead_in_takes_its_list_along(space, files):
    carry_out(space, "--move", "TOOLS.md:13")
    assert files[0].read_text().endswith("\n- Before a release:\n  1. Tag it.\n  2. Sign it.\n")


@pytest.mark.parametrize("flag", ["--remove", "--move"])
@pytest.mark.parametrize("line", [5, 6, 13, 17])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_revert_is_exact_from_the_markdown_alone(space, files, flag, line, start, newline):
    for path in files:
        path.write_bytes((start + path.read_text().replace("\n", newline)).encode())
    before = read_boot_files(space)
    name = carry_out(space, flag, f"TOOLS.md:{line}")
    assert read_boot_files(space) != before
    forget()
    space.run("revert", name, "--yes")
    assert read_boot_files(space) == before


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_neighbours_come_back_in_their_order(space, order):
    agents = ready(space, agents="# Habits\n\n- One.\n- Two.\n- Three.\n- Four.\n")
    before = agents.read_text()
    names = [carry_out(space, "--remove", "AGENTS.md:3") for _ in order]
    for index in order:
        space.run("revert", names[index], "--yes")
    assert (agents.read_text(), findings(space)) == (before, [])


@pytest.mark.parametrize("words", [("--remove", "AGENTS.md:7"), (RULE, "--owner-asked", "--replaces", "plain")])
def test_a_line_that_reads_like_a_field_comes_back(space, words):
    agents = ready(space, agents=AGENTS + "- - **Tone**: plain, __Status__: calm\n")
    before = agents.read_text()
    space.run("revert", carry_out(space, *words), "--yes")
    assert agents.read_text() == before


def test_revert_keeps_later_edits(space, files):
    agents, tools = files
    name = carry_out(space, "--move", "TOOLS.md:11")
    agents.write_text("Be exact.\n\n" + agents.read_text())
    tools.write_text("New.\n\n" + tools.read_text())
    space.run("revert", name, "--yes")
    assert (agents.read_text(), tools.read_text()) == ("Be exact.\n\n" + AGENTS, "New.\n\n" + TOOLS)


def test_the_named_one_of_two_copies_goes(space):
    agents = ready(space, agents=AGENTS + "\n## More\n\n- Answer briefly.\n- 回答要简短。\n")
    before = agents.read_text()
    name = carry_out(space, "--remove", "AGENTS.md:10")
    assert (agents.read_text(), findings(space)) == (AGENTS + "\n## More\n\n- 回答要简短。\n", [])
    space.run("revert", name, "--yes")
    assert (agents.read_text(), findings(space)) == (before, [])


@pytest.mark.parametrize("section", ["Learned rules", "Habits", "Middle"])
def test_a_rule_that_is_cut_off_moves_to_where_it_is_loaded(space, section):
    filler = "".join(f"- Shelf {number} holds {'spare parts, ' * 20}and more.\n" for number in range(45))
    agents = ready(
        space, proposal(Status="applied"), agents=f"{AGENTS}\n## Middle\n\n{filler}{LINE}\n\n## End\n{filler}"
    )
    before = agents.read_text()
    assert findings(space) == ["rule-drift"]
    name = carry_out(space, "--move", f"AGENTS.md:{before.split(chr(10)).index(LINE) + 1}", "--section", section)
    assert (findings(space), agents.read_text().count(LINE)) == ([], 1)
    space.run("revert", name, "--yes")
    assert agents.read_text() == before


def test_an_approved_rule_keeps_its_verdict_when_it_moves(space, files):
    space.write("PROMOTIONS.md", proposal(Status="applied", Target="TOOLS.md"))
    files[1].write_text(f"{LINE}\n")
    name = carry_out(space, "--move", "TOOLS.md:1")
    assert [(rule["id"], rule["drift"]) for rule in space.json("review")["rules"]] == [(NAME, None)]
    assert "unapproved-rule" not in findings(space)
    assert f"{name} has moved" in refusal(space, "revert", NAME, "--yes")["message"]


def test_an_approved_rule_that_was_removed_has_not_drifted(space):
    agents = ready(space, proposal())
    space.run("apply", NAME, "--yes")
    carry_out(space, "--remove", "AGENTS.md:10")
    assert (findings(space), space.json("review")["rules"], RULE in agents.read_text()) == ([], [], False)
    agents.write_text(agents.read_text() + f"{LINE}\n")
    assert findings(space) == ["unapproved-rule"]


@pytest.mark.parametrize("words", [("--remove", "AGENTS.md:5"), ("--move", "TOOLS.md:11")])
def test_undoing_it_by_hand_shows_as_a_change(space, files, words):
    carry_out(space, *words)
    assert findings(space) == []
    files[0].write_text(AGENTS)
    assert findings(space) == ["boot-file-changed"]


def test_every_view_says_what_it_does(space, files, tmp_path):
    name = propose(space, "--remove", "TOOLS.md:11")
    space.run("review", "--html", tmp_path / "page.html")
    views = [space.run(*words).stdout for words in (["review"], ["review", "--digest"], ["show", name])]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all("Remove from TOOLS.md: Print on both sides." in view for view in [*views, page])
    assert 'class="removed">-- Print on both sides.' in page
    space.run("apply", name, "--yes")
    forget()
    assert "elsewhere" in [decision["section"] for decision in decisions(space)]


def test_brief_does_not_bring_a_removed_rule_back(space):
    ready(space, agents=f"- {RULE}\n")
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", RULE))
    name = carry_out(space, "--remove", "AGENTS.md:1")
    assert RULE not in space.run("brief", "open every link in the draft").stdout
    space.run("revert", name, "--yes")
    (space.root / "AGENTS.md").write_text(AGENTS)
    assert RULE in space.run("brief", "open every link in the draft").stdout


@pytest.mark.parametrize(
    ("place", "code"),
    [
        ("SOUL.md:1", "identity-target"),
        ("USER.md:1", "identity-target"),
        ("README.md:1", "forbidden-target"),
        ("../AGENTS.md:1", "forbidden-target"),
        ("HEARTBEAT.md:1", "no-such-rule"),
        ("TOOLS.md:1", "no-such-rule"),
        ("TOOLS.md:99", "no-such-rule"),
        ("MEMORY.md:1", "refused"),
    ],
)
def test_refusals(space, files, place, code):
    for name in ("SOUL.md", "README.md"):
        (space.root / name).write_text("- Be kind.\n")
    (space.root / "USER.md").symlink_to("SOUL.md")
    (space.root / "MEMORY.md").write_text(f"- The token is ghp_{'a1B2' * 9}.\n")
    assert [refusal(space, "propose", flag, place)["code"] for flag in ("--remove", "--move")] == [code, code]


@pytest.mark.parametrize("words", [[], ["--remove", "TOOLS.md"], ["A rule.", "--move", "TOOLS.md:5"]])
def test_bad_usage(space, files, words):
    assert space.json("propose", *words, code=2)["error"]["code"] == "usage"


def test_text_that_changed_while_the_proposal_waited_stays(space, files):
    name = propose(space, "--remove", "TOOLS.md:11")
    files[1].write_text(TOOLS.replace("both sides.", "both sides.\n  - But not labels."))
    assert refusal(space, "apply", name, "--yes")["code"] == "no-such-rule"
    assert decisions(space)[0]["command"].startswith("learnings reject")


@pytest.mark.parametrize("verb", ["apply", "revert"])
@pytest.mark.parametrize("file", ["AGENTS.md", "TOOLS.md", "PROMOTIONS.md"])
def test_a_crash_leaves_a_move_whole_or_not_begun(space, files, verb, file):
    name = propose(space, "--move", "TOOLS.md:5")
    if verb == "revert":
        space.run("apply", name, "--yes")
    assert abs(subprocess.run([sys.executable, "-c", KILLED_AT, file, verb, name, "--yes"]).returncode) == 9
    assert any(UPLOAD in path.read_text() for path in files)
    space.run("list")
    is_moved = (verb == "apply") == (file == "PROMOTIONS.md")
    assert [UPLOAD in path.read_text() for path in files] == [is_moved, not is_moved]
    assert (status(space, name) == "applied", findings(space), len(space.snapshot())) == (is_moved, [], 4)
