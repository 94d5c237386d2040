import os
import shutil

import pytest

from gate import refusal
from learnings.hosts.skills import find_skill_problems
from learnings.promote.drafts import propose_draft
from learnings.record.session import change_logs

SKILL = "---\nname: tidy\ndescription: Tidy the inbox.\n---\n\nRun `sh {baseDir}/scripts/run.sh`.\n"
FILES = {"SKILL.md": SKILL, "scripts/run.sh": "echo 整理\n"}


@pytest.fixture
def name(space):
    return change_logs(
        space.book().workspace, lambda draft: propose_draft(draft, "skill", "tidy", "Tidy up.", FILES)
    ).id


@pytest.fixture
def draft(space, name):
    return space.root / ".learnings-drafts/tidy"


def installed(space):
    return {key[12:]: data.decode() for key, data in space.snapshot().items() if key.startswith("skills/tidy/")}


def test_apply_shows_every_line_and_revert_needs_only_the_markdown(space, name, draft):
    assert installed(space) == {}
    shown = space.run("apply", name, input="y\n").stdout
    assert all(f"+{line}\n" in shown for text in FILES.values() for line in text.splitlines())
    assert installed(space) == FILES
    shutil.rmtree(draft)
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
    assert space.json("revert", name, "--yes")["status"] == "reverted"
    assert list((space.root / "skills").iterdir()) == []


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"echo other\n", "changed"),
        (b"TOKEN=ghp_" + b"a1B2" * 9, "secret"),
        ("echo \u202e\n".encode(), "unsafe-text"),
        (b"\x89PNG\0", "unsafe-text"),
        (b"x" * 300_000, "over-limit"),
    ],
    ids=["edited", "secret", "invisible", "binary", "huge"],
)
def test_a_draft_that_cannot_be_trusted_is_refused(space, name, draft, data, code):
    (draft / "scripts/run.sh").write_bytes(data)
    assert refusal(space, "apply", name, "--yes")["code"] == code


@pytest.mark.parametrize("link", [".learnings-drafts/tidy/scripts", ".learnings-drafts/tidy/SKILL.md", "skills/tidy"])
def test_links_are_refused(space, name, draft, link, tmp_path):
    path = space.root / link
    path.mkdir(parents=True) if link.startswith("skills") else None
    path.symlink_to(path.rename(tmp_path / "outside"))
    assert "is a link" in refusal(space, "apply", name, "--yes")["message"]


def test_a_checkout_with_crlf_is_the_same_draft(space, name, draft):
    (draft / "SKILL.md").write_bytes(b"\xef\xbb\xbf" + SKILL.replace("\n", "\r\n").encode())
    (draft / ".DS_Store").write_bytes(b"\0")
    space.run("apply", name, "--yes")
    assert installed(space) == FILES


def test_the_maintainer_can_adopt_an_edit_which_must_still_be_valid(space, name, draft):
    (draft / "scripts/run.sh").unlink()
    line = refusal(space, "apply", name, "--yes")["message"].split("`")[1]
    lines = space.read("PROMOTIONS.md").split("\n")
    space.write("PROMOTIONS.md", "\n".join(line if "Draft-Hash" in each else each for each in lines))
    assert "uses scripts/run.sh" in refusal(space, "apply", name, "--yes")["message"]


def test_someone_elses_folder_is_refused_but_a_half_finished_install_is_not(space, name):
    (space.root / "skills/tidy").mkdir(parents=True)
    (space.root / "skills/tidy/SKILL.md").write_text("Mine.")
    assert refusal(space, "apply", name, "--yes")["code"] == "exists"
    (space.root / "skills/tidy/SKILL.md").write_bytes(SKILL.encode())
    space.run("apply", name, "--yes")
    assert installed(space) == FILES
    second = change_logs(space.book().workspace, lambda draft: propose_draft(draft, "skill", "tidy", "Again.")).id
    assert f"revert {name}" in refusal(space, "apply", second, "--yes")["message"]


def test_revert_loses_no_edit_and_no_other_file(space, name):
    space.run("apply", name, "--yes")
    (space.root / "skills/tidy/SKILL.md").write_text("Improved.")
    (space.root / "skills/tidy/notes.txt").write_text("Mine.")
    assert len(space.json("revert", name, "--yes")["warnings"]) == 2
    assert installed(space) == {"notes.txt": "Mine."}
    assert [path.read_text() for path in space.root.glob(".learnings-drafts/.kept/tidy-edited-*/*")] == ["Improved."]


@pytest.mark.parametrize(("old", "new"), [("scripts/run.sh", "../../SOUL.md"), ("-drafts/tidy", "-drafts/../memory")])
def test_an_edited_proposal_cannot_aim_revert_elsewhere(space, name, old, new):
    (space.root / "SOUL.md").write_text("Me.")
    space.run("apply", name, "--yes")
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace(old, new))
    assert refusal(space, "revert", name, "--yes")["code"] in ("damaged", "refused")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("name: tidy", "name: other", "its folder's"),
        ("description: Tidy the inbox.\n", "", "needs a description"),
        ("Tidy the inbox.", "x" * 1025, "over 1,024"),
        ("Tidy the inbox.", "a: b: c", "not valid YAML"),
        ("---\nname", "name", "must start with"),
        ("Run `sh {baseDir}/scripts/run.sh`.", "", "no instructions"),
        ("inbox.", "inbox.\nmetadata: {openclaw: {requires: {bins: 'jq'}}}", "bins must be a list"),
    ],
)
def test_each_fault_of_a_skill_is_named(old, new, problem):
    (found,) = find_skill_problems("tidy", FILES | {"SKILL.md": SKILL.replace(old, new)})
    assert problem in found
