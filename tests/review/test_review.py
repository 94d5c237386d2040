import json
import os
import sys

import pexpect
import pytest

from learnings.base.text import measure_width
from support import Space, entry, recurring, run

LINKS = "The newsletter went out with dead links to the old blog."
TOPICS = ["invoice rounding", "backup rotation", "calendar zones", "photo sizes", "printer queue", "voice volume"]


def sections(space, *options):
    return [decision["section"] for decision in space.json("review", *options)["decisions"]]


def test_the_demo_has_every_kind_of_decision_in_order():
    decisions = json.loads(run("review", "--demo", "--all", "--json").stdout)["decisions"]
    kinds = ["persistent", "ready", "theme", "serious", "repeat", "feature", "identity", "untrusted", "stale"]
    assert [each for each in dict.fromkeys(decision["section"] for decision in decisions) if each in kinds] == kinds
    assert all(decision["command"].startswith("learnings ") for decision in decisions)


@pytest.mark.posix("way to continue a command that suits both of its shells")
@pytest.mark.parametrize("columns", [80, 60])
def test_the_demo_fits_its_columns(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = run("review", "--demo", "--all").stdout.splitlines()[:-1]  # the last is a path
    assert max(map(measure_width, lines)) <= columns
    assert any(not line.isascii() and measure_width(line) > len(line) for line in lines)


@pytest.mark.parametrize(("environment", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(environment, is_coloured):
    environment = os.environ | {"TERM": "xterm"} | environment
    output = pexpect.spawn(sys.executable, ["-m", "learnings", "review", "--demo"], env=environment).read()
    assert b"Ready for a rule" in output
    assert (b"\x1b[" in output) == is_coloured


def test_seven_decisions_leave_room_for_each_urgent_kind(space):
    names = [*TOPICS, "ledger totals", "garden pump"]
    space.write("LEARNINGS.md", *(recurring(f"{name}.", identifier=f"00{n}") for n, name in enumerate(names)))
    space.write("ERRORS.md", entry("ERR-20260302-AAA", "A refund was paid twice.", priority="critical"))
    assert sections(space) == ["ready"] * 6 + ["serious"]
    assert sections(space, "--all").count("ready") == 8
    assert "More with --all: 2 ready" in space.run("review").stdout


def test_only_a_few_serious_things_and_none_that_are_closed(space):
    entries = [entry(f"ERR-20260301-00{n}", f"{topic}.", priority="high") for n, topic in enumerate(TOPICS)]
    space.write("ERRORS.md", *entries, entry("ERR-20260302-AAA", "Paid twice.", priority="critical", status="fixed"))
    assert (sections(space), sections(space, "--all")) == (["serious"] * 3, ["serious"] * 6)


def test_feature_requests_come_by_demand(space):
    once, thrice = entry("FEAT-20260303-ONE", "Read PDFs."), recurring("Export charts.", prefix="FEAT")
    space.write("FEATURE_REQUESTS.md", once, thrice)
    assert [each["summary"] for each in space.json("review")["decisions"]] == ["Export charts.", "Read PDFs."]


def test_an_identity_insight_is_never_offered_as_a_rule(space):
    space.write("LEARNINGS.md", recurring("I sound too formal.", body="**Area**: identity\n"))
    assert sections(space) == ["identity"]


@pytest.mark.parametrize(
    ("file", "reach"),
    [
        ("AGENTS.md", "Reword it"),
        ("MEMORY.md", "not loaded in cron, groups, subagents"),
        ("TOOLS.md", "does not load"),
        ("skills/mail/SKILL.md", "only when it picks that skill"),
    ],
)
def test_a_standing_rule_is_named_instead_of_a_new_one(space, file, reach):
    space.write("LEARNINGS.md", recurring(LINKS))
    (space.root / file).parent.mkdir(parents=True, exist_ok=True)
    (space.root / file).write_text("# Rules\n\n- Water the plants.\n- Check the newsletter for dead links.\n")
    (decision,) = space.json("review")["decisions"]
    assert f"{file}:4" in decision["notes"][0]
    assert reach in decision["notes"][0]
    assert "--from" not in decision["command"]


@pytest.mark.parametrize("file", ["MEMORY.md", "TOOLS.md"])
def test_the_command_moves_a_standing_rule_that_the_agent_does_not_always_see(space, file):
    space.write("LEARNINGS.md", recurring(LINKS))
    (space.root / "AGENTS.md").write_text("# Rules\n")
    (space.root / file).write_text("# Notes\n\n- Check the newsletter for dead links.\n")
    (decision,) = space.json("review")["decisions"]
    space.run("apply", space.json(*decision["command"].split()[1:])["id"], "--yes")
    assert "dead links" in (space.root / "AGENTS.md").read_text()
    assert "dead links" not in (space.root / file).read_text()


@pytest.mark.parametrize("line", ["**Label printer**: the warehouse", "Test the warehouse label printer."])
def test_a_line_that_only_shares_a_topic_does_not_stand_in(space, line):
    summary = "The warehouse label printer cut off the postcode of twelve parcels, because the address template was "
    space.write("LEARNINGS.md", recurring(summary + "wider than the paper roll that a supplier delivered last week."))
    (space.root / "AGENTS.md").write_text(f"# Notes\n\n- {line}\n")
    assert space.json("review")["decisions"][0]["standing_rule"] is None


def test_an_unrelated_rule_does_not_stand_in(space):
    space.write("LEARNINGS.md", recurring(LINKS))
    (space.root / "AGENTS.md").write_text("- Send the newsletter on Fridays.\n- Keep the old blog online.\n")
    assert space.json("review")["decisions"][0]["command"] == 'learnings propose "<rule>" --from LRN-20260301-AAA'


def test_several_workspaces_show_what_they_share(tmp_path):
    spaces = [Space(tmp_path / name / "workspace") for name in ("ops", "writer")]
    for space, other in zip(spaces, TOPICS, strict=False):
        space.write("LEARNINGS.md", entry("LRN-20260301-AAA", LINKS), entry("LRN-20260301-BBB", other))
    (tmp_path / "empty").mkdir()
    result = run("review", *(space.root for space in spaces), tmp_path / "empty", "--json", code=1)
    (decision,) = json.loads(result.stdout)["decisions"]
    assert (decision["section"], decision["occurrences"]) == ("shared", 2)
    assert "ops/workspace, writer/workspace" in decision["facts"]
    assert decision["command"].rstrip('"').endswith(str(spaces[0].root))
    assert "empty has no logs" in result.stderr


def test_a_word_or_two_in_common_does_not_ask_for_a_decision():
    decisions = json.loads(run("review", "--demo", "--all", "--json").stdout)["decisions"]
    pairs = [each["summary"] + each["facts"] for each in decisions if each["section"] == "possible"]
    assert [pair for pair in pairs if "cron job" in pair and "UTC" in pair] == []
