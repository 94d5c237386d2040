"""Command lines and hand-written proposals that are plausible, though no page of the manual shows them."""

import json

import pytest

from support import Space, recurring, run

NAME = "PROMO-20260310-001"


def proposed(space, status="pending", target="AGENTS.md", cites="LRN-20260301-AAA"):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.write("LEARNINGS.md", recurring("The invoice went out without its PDF."))
    head = f"## [{NAME}] rule\n\n**Status**: {status}\n**Target**: {target}\n\n"
    space.write("PROMOTIONS.md", head, f"### Proposed Change\nAttach the PDF.\n\n### Evidence\n- {cites}\n")


@pytest.mark.parametrize(
    "written",
    [
        {"status": "Proposed"},
        {"status": "awaiting approval"},
        {"status": "待审批"},
        {"target": "`AGENTS.md` (under Tools)"},
        {"target": "AGENTS.md — at the end"},
        {"cites": "lrn-20260301-aaa"},
    ],
)
def test_a_hand_written_proposal_waits_and_applies(space, written):
    proposed(space, **written)
    assert space.json("lint")["waiting"] == 1
    answer = space.json("apply", NAME, "--yes")
    assert (answer["status"], answer["recount"]["occurrences"], answer["warnings"]) == ("applied", 3, [])
    assert f"**Decided**: {answer['decided']}\n" in space.read("PROMOTIONS.md")
    assert f"- Attach the PDF. <!-- {NAME} -->" in (space.root / "AGENTS.md").read_text()


def test_an_unknown_status_is_refused_with_the_next_step(space):
    proposed(space, status="approved")
    message = space.json("apply", NAME, "--yes", code=1)["error"]["message"]
    assert "write `**Status**: pending` at memory/learnings/PROMOTIONS.md:1" in message


@pytest.mark.parametrize("target", ["SOUL.md", "SOUL.md (tone)"])
def test_the_review_does_not_offer_to_apply_what_would_be_refused(space, target):
    proposed(space, target=target)
    first = space.json("review")["decisions"][0]
    assert first["command"].startswith(f"learnings reject {NAME} --reason")
    assert "SOUL.md is an identity file" in first["notes"][0]


def test_a_second_workspace_is_never_dropped_silently(space, tmp_path):
    proposed(space)
    error = space.json("review", "-w", Space(tmp_path / "other").root, code=2)["error"]
    assert (error["code"], "learnings review A B" in error["message"]) == ("usage", True)
    assert len(space.json("list", "-w", space.root)["entries"]) == 1


@pytest.mark.parametrize("form", ["--workspace={}", "-w{}"])
def test_a_joined_workspace_option_may_come_first(space, form):
    proposed(space)
    assert len(json.loads(run(form.format(space.root), "list", "--json").stdout)["entries"]) == 1


def test_the_hint_to_decide_finds_the_same_workspace(space, monkeypatch):
    proposed(space)
    monkeypatch.chdir(space.root.parent)
    assert "learnings review -i -w workspace\n" in space.run("review").stdout


def test_an_unquoted_summary_is_told_to_use_quotes(space):
    assert "in quotes" in space.run("log", "error", "The", "digest", "broke", "--task", "t", code=2).stderr


def test_linting_a_file_beside_the_boot_files_raises_no_alarm(space):
    proposed(space)
    space.run("lint")
    assert json.loads(run("lint", "AGENTS.md", "--json").stdout)["findings"] == []


def test_doctor_gives_a_fix_that_works_once_the_pointer_was_turned_down(space):
    def pointer():
        return next(each for each in space.json("doctor")["checks"] if each["name"] == "pointer")

    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.run("revert", space.json("init", "--yes")["proposal"], "--yes")
    (space.root / "AGENTS.md").write_text(pointer()["fix"].partition("AGENTS.md: ")[2])
    assert pointer()["status"] == "ok"
