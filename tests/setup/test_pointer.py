"""The pointer is all that the agent reads before it logs, so it must be short and its commands must run."""

import re
import shlex

import pytest

from gate import NAME, proposal
from learnings.hosts.tokens import estimate_tokens
from learnings.setup.pointer import POINTER

OLD = (
    "Corrected, or hit the same error again? Finish the task, then log it with the `self-improving-agent` skill. "
    "Propose rules there; never write them into this file."
)
AGENTS = "# Agent\n"


@pytest.fixture
def agents(space):
    (space.root / "AGENTS.md").write_text(AGENTS)
    space.write("PROMOTIONS.md", proposal(OLD, evidence=(), Basis="forced"))
    return space.root / "AGENTS.md"


def test_it_is_short_and_its_commands_run(space):
    assert estimate_tokens(POINTER) <= 160
    for command in re.findall(r"`learnings ([^`]+)`", POINTER):
        assert '"' not in command
        space.run(*shlex.split(command))
    assert [entry.title for entry in space.book().entries] == ["correction"]


def list_fixes(space):
    return [each["fix"] for each in space.json("doctor", "--quick")["checks"] if each["name"] == "pointer"]


def test_an_old_pointer_that_has_no_room_to_grow_waits_for_room(space, agents):
    space.run("apply", NAME, "--yes")
    text = agents.read_text()
    agents.write_text(text.ljust(19_900, "x"))
    [fix] = list_fixes(space)
    room = int(re.fullmatch(r"make room for (\d+) characters in AGENTS.md, and run `learnings init`", fix)[1])
    agents.write_text(text.ljust(19_900 - room, "x"))
    space.run("init", "--yes")
    assert list_fixes(space) == [None]


def test_an_old_pointer_that_came_back_is_replaced_by_hand(space, agents):
    space.run("apply", NAME, "--yes")
    lines = agents.read_text().split("\n")
    space.run("init", "--yes")
    agents.write_text("\n".join(lines))
    [fix] = list_fixes(space)
    number, new = re.fullmatch(r"replace line (\d+) of AGENTS.md with this one: (.*)", fix).groups()
    lines[int(number) - 1] = new
    agents.write_text("\n".join(lines))
    assert list_fixes(space) == [None]


def test_a_mere_mention_of_the_skill_is_no_pointer(space):
    (space.root / "AGENTS.md").write_text("- self-improving-agent: installed in March.\n")
    space.run("init", "--yes")
    assert POINTER in (space.root / "AGENTS.md").read_text()


def test_init_replaces_the_old_pointer_and_uninstalling_takes_out_both(space, agents):
    space.run("apply", NAME, "--yes")
    assert list_fixes(space) == ["learnings init"]
    space.run("init", "--yes")
    assert list_fixes(space) == [None]
    assert POINTER in agents.read_text() and OLD not in agents.read_text()
    assert space.json("init", "--yes")["proposal"] is None
    space.run("init", "--uninstall", "--yes")
    assert agents.read_text() == AGENTS


def test_an_old_pointer_that_still_waits_is_reworded(space, agents):
    assert space.json("init", "--yes")["proposal"] == NAME
    assert POINTER in agents.read_text()


def test_a_maintainer_who_rejects_the_new_pointer_keeps_the_old(space, agents):
    space.run("apply", NAME, "--yes")
    space.run("reject", space.json("init")["proposal"], "--reason", "too long", "--yes")
    assert space.json("init", "--yes")["proposal"] is None
    assert OLD in agents.read_text()
