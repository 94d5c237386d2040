"""What `reject` and a second `apply` make of an `apply` that was killed."""

import subprocess
import sys

import pytest

from gate import status

SKILL = ("forge", "new", "skill", "tidy", "--description", "Tidy the inbox.", "--replace", "--instructions")
KILLED_AFTER = """
import os, sys
from learnings.cli.main import cli
def replace(source, target, replace=os.replace):
    replace(source, target)
    if str(target).endswith(sys.argv[1]):
        os.kill(os.getpid(), 9)
os.replace = replace
cli(sys.argv[2:])
"""
pytestmark = pytest.mark.posix("signals")


def proposed(space, steps):
    space.run(*SKILL, steps)
    (space.root / ".learnings-drafts/tidy/notes.md").write_text(steps)
    return space.json("forge", "check", "tidy")["id"]


def kill_apply(space, name, after):
    words = [f"skills/tidy/{after}", "apply", name, "--yes", "-w", space.root]
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER, *words], capture_output=True).returncode == -9


def installed(space):
    return {path: data for path, data in space.snapshot().items() if path.startswith("skills/")}


@pytest.mark.parametrize("is_update", [False, True])
@pytest.mark.parametrize("after", ["SKILL.md", "notes.md"])
def test_reject_takes_out_a_whole_or_half_installed_draft(space, is_update, after):
    if is_update:
        space.run("apply", proposed(space, "One."), "--yes")
    name, before = proposed(space, "Two."), installed(space)
    kill_apply(space, name, after)
    left = installed(space)
    assert left != before and status(space, name) == "pending"

    asked = space.run("reject", name, "--reason", "No", input="n\n", code=1).output
    assert ("Rejecting puts back the version" if is_update else "Rejecting takes it out") in asked
    assert installed(space) == left
    assert space.json("reject", name, "--reason", "No", "--yes")["note"].endswith("No restart is due.")
    assert (installed(space), status(space, name)) == (before, "rejected")


def test_a_later_edit_is_kept_and_a_new_draft_cannot_hide_the_install(space):
    kill_apply(space, name := proposed(space, "One."), "notes.md")
    (space.root / "skills/tidy/notes.md").write_text("Mine.")
    space.run(*SKILL, "Two.")
    assert name in space.json("forge", "check", "tidy", code=1)["error"]["message"]
    note = space.json("reject", name, "--reason", "No", "--yes")["note"]
    (kept,) = space.root.glob(".learnings-drafts/.kept/*/notes.md")
    assert kept.read_text() == "Mine." and kept.parent.name in note and not installed(space)
    assert space.json("forge", "check", "tidy")["id"] != name


def test_a_second_apply_finishes_the_first(space):
    kill_apply(space, name := proposed(space, "One."), "SKILL.md")
    space.run("apply", name, "--yes")
    before = installed(space)
    assert len(before) == 2
    assert space.json("reject", proposed(space, "Two."), "--reason", "No", "--yes")["warnings"] == []
    assert installed(space) == before


def test_files_that_no_apply_installed_are_named_and_left(space):
    name = proposed(space, "One.")
    (space.root / "skills").mkdir()
    (space.root / ".learnings-drafts/tidy").rename(space.root / "skills/tidy")
    before = installed(space)
    (warning,) = space.json("reject", name, "--reason", "No", "--yes")["warnings"]
    assert "rejecting leaves them there" in warning and installed(space) == before


def test_the_version_under_a_half_installed_update_waits_for_its_rejection(space):
    space.run("apply", first := proposed(space, "One."), "--yes")
    kill_apply(space, update := proposed(space, "Two."), "SKILL.md")
    (space.root / "skills/tidy/notes.md").unlink()
    assert "reject it" in space.json("apply", update, "--yes", code=1)["error"]["message"]
    assert update in space.json("revert", first, "--yes", code=1)["error"]["message"]
    space.run("reject", update, "--reason", "No", "--yes")
    space.run("revert", first, "--yes")
    assert not installed(space)
