"""A suggested command runs as printed, from the folder in which it was printed."""

import re
import shlex

import pytest

from support import Space, recurring, run

A = "LRN-20260301-AAA"


@pytest.fixture
def space(tmp_path):
    space = Space(tmp_path / "the owner's desk")
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.write("LEARNINGS.md", recurring("Check the links"))
    return space


def follow(text, verb, *more):
    command = re.search(rf"learnings ({verb}\b[^`\n]*)", text.replace("\\\n", ""))[1]
    return run(*shlex.split(command.replace("<rule>", "Check every link.")), *more).stdout


def test_each_reply_leads_to_the_next_command(space):
    logged = space.run("log", "learning", "Check the links", "--task", "mail").stdout
    applied = follow(follow(logged, "propose"), "apply", "--yes")
    assert "Check every link." in (space.root / "AGENTS.md").read_text()
    assert "Reverted." in follow(applied, "revert", "--yes")


@pytest.mark.parametrize("words", [["review"], ["review", "--digest"], ["upkeep"]])
def test_a_review_leads_to_the_proposal(space, words):
    space.run("propose", "Check every link.", "--from", A)
    assert "Applied." in follow(space.run(*words).stdout, "apply", "--yes")


def test_errors_findings_and_checks_lead_to_their_remedies(space):
    assert A in follow(space.run("show", "ERR-20200101-ZZZ", code=2).stderr, "list")
    assert "0 problems" not in (checked := space.run("doctor", "--quick").stdout)
    assert "Applied." in follow(follow(checked, "init"), "apply", "--yes")
    space.write("LEARNINGS.md", "# Learnings\n")
    assert "Put back 1 entry." in follow(run("lint", space.root, code=None).stdout, "recover")


def test_a_command_in_the_users_text_is_left_alone(space):
    rule = "Run `learnings brief` before a mailing."
    assert rule in space.run("propose", rule, "--from", A).stdout
