"""A rule goes to every agent or to none, and comes out again likewise."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gate import AGENTS, LINE, NAME, PROBLEM, RULE, decisions, findings, proposal, ready, status
from support import Space, entry, run

KILLED_AT_WRITE = """
import os, sys
from learnings.cli.main import cli
written = []
def replace(source, target, replace=os.replace):
    written.extend([target] if str(target).endswith(".md") else [])
    if len(written) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
    replace(source, target)
os.replace = replace
cli(sys.argv[2:])
"""


@pytest.fixture
def team(space):
    """The first has the proposal, the second has met the problem too, and the third has no logs."""
    ready(space, proposal())
    ops, writer = (Space(space.root.with_name(name)) for name in ("ops", "writer"))
    ops.write("ERRORS.md", entry("ERR-20260302-OPS", PROBLEM))
    shutil.rmtree(writer.root / "memory")
    (ops.root / "AGENTS.md").write_bytes(b"# Ops\r\n\r\n- Page nobody at night.")
    (writer.root / "AGENTS.md").write_text(AGENTS)
    entries = {
        name: {"workspace": str(each.root)} for name, each in {"main": space, "ops": ops, "writer": writer}.items()
    }
    (Path.home() / ".openclaw").mkdir()
    (Path.home() / ".openclaw/openclaw.json").write_text(json.dumps({"agents": {"entries": entries}}))
    return space, ops, writer


def read_boot_files(team):
    return [(each.root / "AGENTS.md").read_bytes() for each in team]


def count_rules(team):
    return [data.count(RULE.encode()) for data in read_boot_files(team)]


def take_snapshots(team):
    return [each.snapshot() for each in team]


def test_one_answer_applies_it_and_one_reverts_it_from_any_agent(team):
    main, ops, writer = team
    before = read_boot_files(team)
    shown = main.run("apply", NAME, "--all-agents", input="y\n").stdout
    assert (shown.count(f"+{LINE}"), shown.count("[y/N]"), count_rules(team)) == (3, 1, [1, 1, 1])
    assert [(findings(each), decisions(each)) for each in team] == [([], [])] * 3
    assert status(ops, "ERR-20260302-OPS") == "promoted"
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
    assert writer.run("revert", NAME, input="y\n").stdout.count(f"-{LINE}") == 3
    assert (read_boot_files(team), status(ops, "ERR-20260302-OPS")) == (before, "pending")
    assert [status(each) for each in team] == ["reverted"] * 3


def test_no_and_a_dry_run_change_nothing(team):
    before = take_snapshots(team)
    team[0].run("apply", NAME, "--all-agents", input="n\n", code=1)
    answer = team[0].json("apply", NAME, "--all-agents", "--dry-run")
    assert [each["agent"] for each in answer["agents"] if LINE in each["diff"]] == ["main", "ops", "writer"]
    assert take_snapshots(team) == before


def test_one_refusal_stops_all(team):
    (team[2].root / "AGENTS.md").write_text("Long. " * 3330)
    before = take_snapshots(team)
    error = team[0].json("apply", NAME, "--all-agents", "--yes", code=1)["error"]
    assert (error["code"], "writer" in error["message"], take_snapshots(team)) == ("over-budget", True, before)


def test_a_write_that_fails_halfway_is_taken_back(team, monkeypatch):
    def replace(source, target, replace=os.replace):
        if Path(target) == team[2].root / "AGENTS.md":
            raise OSError(5, "Input/output error")
        replace(source, target)

    before = take_snapshots(team)
    monkeypatch.setattr(os, "replace", replace)
    assert team[0].json("apply", NAME, "--all-agents", "--yes", code=1)["error"]["code"] == "write-failed"
    assert take_snapshots(team) == before


def test_an_agent_keeps_a_rule_that_it_had_before(team):
    (team[2].root / "AGENTS.md").write_text(f"- {RULE}\n")
    before = read_boot_files(team)
    assert "writer is left as it is" in team[0].run("apply", NAME, "--all-agents", "--yes").stdout
    team[0].run("revert", NAME, "--all-agents", "--yes")
    assert read_boot_files(team) == before


def test_a_line_is_replaced_only_where_it_stands(team):
    team[0].write("PROMOTIONS.md", proposal(replaces="Answer briefly."))
    before = read_boot_files(team)
    team[0].run("apply", NAME, "--all-agents", "--yes")
    assert count_rules(team) == [1, 1, 1] and b"briefly" not in b"".join(read_boot_files(team))
    team[0].run("revert", NAME, "--yes")
    assert read_boot_files(team) == before


@pytest.mark.parametrize("reverter", [0, 1])
def test_agents_that_share_their_logs(team, reverter):
    main, ops, writer = team
    (writer.root / "memory").mkdir()
    writer.logs.symlink_to(main.logs)
    ops.write("PROMOTIONS.md", proposal("Count the crates.", evidence=()))  # another proposal with that ID
    before = read_boot_files(team)
    names = [each["id"] for each in main.json("apply", NAME, "--all-agents", "--yes")["agents"]]
    assert (len(set(names)), count_rules(team), [findings(each) for each in team]) == (3, [1, 1, 1], [[], [], []])
    team[reverter].run("revert", names[reverter], "--yes")
    assert (read_boot_files(team), status(ops), status(main, "LRN-20260301-AAA")) == (before, "pending", "pending")


@pytest.mark.parametrize("verb", ["apply", "revert"])
@pytest.mark.parametrize("write", [2, 3, 4, 7])
def test_a_crash_leaves_all_or_none(team, verb, write, monkeypatch):
    if verb == "revert":
        team[0].run("apply", NAME, "--all-agents", "--yes")
    words = [str(write), verb, NAME, "--all-agents", "--yes"]
    assert abs(subprocess.run([sys.executable, "-c", KILLED_AT_WRITE, *words]).returncode) == 9
    with monkeypatch.context() as shell:
        shell.setenv("OPENCLAW_SHELL", "exec")
        team[1].run("log", "error", "The pager is silent.", "--task", "night")
    team[1].run("list")
    has_rule = (verb == "apply") == (write > 3)
    assert count_rules(team) == [int(has_rule)] * 3
    assert [any(found.status == "applied" for found in each.book().proposals) for each in team] == [has_rule] * 3
    assert [findings(each) for each in team[:2]] == [[], []]


def test_review_offers_it_for_a_shared_problem(team):
    main, ops, _ = team

    def find_offers():
        found = json.loads(run("review", main.root, ops.root, "--all", "--json").stdout)["decisions"]
        return [each for each in found if each["section"] == "shared"]

    main.write("PROMOTIONS.md", "")
    (offer,) = find_offers()
    assert offer["command"].startswith("learnings propose") and "--all-agents" in offer["notes"][0]
    main.write("PROMOTIONS.md", proposal())
    assert find_offers()[0]["command"] == f"learnings apply {NAME} --all-agents"
    main.run("apply", NAME, "--yes")
    assert find_offers()[0]["command"] == f"learnings apply {NAME} --all-agents"
    main.run("apply", NAME, "--all-agents", "--yes")
    assert (count_rules(team), find_offers()) == ([1, 1, 1], [])
    main.run("revert", NAME, "--yes")
    assert count_rules(team) == [0, 0, 0]
