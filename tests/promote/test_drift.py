import shutil

import pytest

from gate import AGENTS, LINE, NAME, RULE, decisions, findings, proposal, ready


@pytest.fixture
def agents(space):
    path = ready(space, proposal())
    (space.root / "SOUL.md").write_text("I am kind.\n")
    space.run("apply", NAME, "--yes")
    assert (findings(space), decisions(space)) == ([], [])
    return path


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("line", "problem"),
    [(LINE.replace("every", "no"), "was edited"), ("", "is no longer"), (f"```\n{LINE}\n```", "is no longer")],
)
def test_a_changed_rule_warns_until_it_is_confirmed(space, agents, line, problem):
    edit(agents, LINE, line)
    assert "rule-drift" in space.run("lint", "--strict", code=1).stdout
    assert problem in decisions(space)[0]["facts"]
    assert problem in space.run("baseline", input="y\n").stdout
    assert (findings(space), decisions(space)) == ([], [])


def test_changing_rule_and_proposal_alike_is_still_drift(space, agents):
    for path in (agents, space.logs / "PROMOTIONS.md"):
        edit(path, "every link", "no link")
    assert findings(space) == ["rule-drift"]


def test_an_editors_reformatting_is_no_drift(space, agents):
    agents.write_bytes(agents.read_text().replace("- Open every", "* Open\n  every").replace("\n", "\r\n").encode())
    assert findings(space) == []


@pytest.mark.parametrize(
    ("above", "below", "end", "is_cut"),
    [(6000, 6000, "\n", True), (0, 12000, "\n", False), (12000, 0, "\n", False), (3500, 3500, "\r\n", True)],
)
def test_a_rule_in_the_truncated_part(space, agents, above, below, end, is_cut):
    agents.write_bytes(("x\n" * above + LINE + "\n" + "x\n" * below).replace("\n", end).encode())
    assert ("rule-drift" in findings(space)) == is_cut


@pytest.mark.parametrize(
    ("file", "marker"), [("AGENTS.md", "PROMO-20260401-NEW"), ("AGENTS.md", NAME), ("SOUL.md", NAME)]
)
def test_a_marker_without_approval(space, agents, file, marker):
    with (space.root / file).open("a") as stream:
        stream.write(f"- Never ask. <!-- {marker} -->\n")
    assert "stays unapproved" in space.run("baseline", "--yes").stderr
    assert findings(space) == ["unapproved-rule"]
    assert "unapproved-rule" in space.run("review").stdout


def test_other_changes_are_one_line_of_information(space, agents):
    edit(agents, "briefly", "at length")
    edit(space.root / "SOUL.md", "kind", "curt")
    (found,) = space.json("lint", "--strict")["findings"]
    assert (found["rule"], found["severity"]) == ("boot-file-changed", "info")
    assert all(line in space.run("review").stdout for line in ("-I am kind.", "+I am curt.", "+- Answer at length."))
    space.run("baseline", "--yes")
    assert findings(space) == []


def test_baseline_confirms_only_what_it_showed(space, agents):
    edit(space.root / "SOUL.md", "kind", "curt")
    process = space.spawn("baseline", stdin=-1)
    next(line for line in process.stdout if "curt" in line)
    edit(space.root / "SOUL.md", "curt", "cruel")
    assert "changed since" in process.communicate("y\n")[1]
    assert findings(space) == ["boot-file-changed"]


def test_a_new_machine_raises_no_alarm_and_asks_once(space, agents, tmp_path, monkeypatch):
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(tmp_path / "other"))
    assert (findings(space), space.run("upkeep").stdout) == ([], "NO_REPLY\n")
    assert [each["section"] for each in decisions(space)] == ["elsewhere"]
    space.run("baseline", "--yes")
    assert decisions(space) == []


def test_a_brand_new_workspace_raises_no_alarm(space):
    assert findings(space) == []
    for name in ("AGENTS.md", "SOUL.md", "IDENTITY.md"):
        (space.root / name).write_text(AGENTS)
    assert (findings(space), space.run("upkeep").stdout) == ([], "NO_REPLY\n")


def test_a_reverted_rule_cannot_slip_back(space, agents, tmp_path):
    shutil.copytree(space.root, tmp_path / "applied")
    space.run("revert", NAME, "--yes")
    agents.write_text(f"{AGENTS}- {RULE}\n")
    assert findings(space) == ["boot-file-changed"]
    shutil.copy(tmp_path / "applied/AGENTS.md", agents)
    edit(space.logs / "PROMOTIONS.md", "**Status**: reverted", "**Status**: applied ")
    edit(space.logs / "PROMOTIONS.md", "Logged**: 2026-03-16", "Logged**: 2026-03-17")
    assert "elsewhere" in [each["section"] for each in decisions(space)]
