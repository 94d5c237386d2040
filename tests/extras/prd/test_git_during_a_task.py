"""Somebody commits, checks out, pulls or merges while an unattended task runs."""

import pytest

from runs import outcomes

GIT = "git -c user.name=a -c user.email=a@example.com"


@pytest.fixture
def forked(stage):
    """The branch `up` is one commit ahead."""
    for name in ("notes.md", "out/old.md", "gone/old.md", "AGENTS.md"):
        stage.put(name, "old\n")
    stage.git_init()
    stage.space.git("checkout", "-b", "up")
    stage.space.git("rm", "gone/old.md")
    for name in ("notes.md", "out/old.md", "new/up.md"):
        stage.put(name, "up\n")
    stage.git_init()
    stage.space.git("checkout", "-")
    return stage


def status(stage):
    return stage.space.git("status", "--short", "--", ":!memory").splitlines()


@pytest.mark.parametrize(("command", "said"), [("checkout up", "git checkout"), ("pull . up", "see `git reflog`")])
def test_what_git_wrote_stays_and_the_tasks_work_is_undone(forked, command, said):
    forked.put("mine.md", "mine")
    work = f"write('out/a.md'); os.system('{GIT} {command}')"
    assert said in forked.one(work, "--allow-dirty", code=6, produces=["out/"])["reason"]
    assert status(forked) == ["?? mine.md"] and forked.get("notes.md") == "up\n"


def test_a_merge_is_left_whole_with_its_conflict(forked):
    forked.put("notes.md", "other\n")
    forked.git_init()
    assert "a git merge began" in forked.one(f"write('a.md'); os.system('{GIT} merge up')", code=6)["reason"]
    assert sorted(status(forked)) == ["A  new/up.md", "D  gone/old.md", "M  out/old.md", "UU notes.md"]
    assert "<<<<<<<" in forked.get("notes.md")


def test_a_branch_does_not_shelter_a_boot_file_or_a_spoilt_edit(forked):
    forked.put("notes.md", "mine\n")
    work = f"write('AGENTS.md'); write('notes.md'); os.system('git checkout -b x; {GIT} commit -am x')"
    assert outcomes(forked.one(work, "--allow-dirty", code=6)) == ["boot-file"]
    assert (forked.get("AGENTS.md"), forked.get("notes.md")) == ("old\n", "mine\n")


def test_an_agents_own_commit_is_undone_by_the_command_that_is_named(forked):
    reason = forked.one(f"write('a.md'); os.system('git add a.md; {GIT} commit -m x')", code=6)["reason"]
    forked.space.git(*reason.split("`")[1].split()[1:])
    assert status(forked) == [] and not (forked.root / "a.md").exists()


def test_a_change_of_branch_during_the_checks_holds_back_the_commit(forked):
    check = f"! mkdir {forked.aside}/once || git checkout -b other"
    assert "task a is not committed" in forked.one("write('a.md')", code=3, check=check)["reason"]
    forked.space.git("checkout", "-")
    assert forked.resume()["tasks"]["a"]["commit"] and forked.calls() == ["a"]


@pytest.mark.parametrize(("name", "code"), [("../notes.md", 0), ("a.md", 6)])
def test_a_commit_outside_the_runs_folder_is_not_its_business(forked, name, code):
    work = f"write('a.md'); write({name!r}); os.system('git add {name}; {GIT} commit -m x')"
    assert outcomes(forked.one(work, "--cwd", "out", code=code)) == ["scope" if code else "passed"]
