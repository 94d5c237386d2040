import os
from pathlib import Path

import pytest

from learnings.extras.prd import snapshot
from runs import TOKEN, outcomes

ONCE = ("--max-escalation", 1)


@pytest.mark.parametrize("folder", [".", "site"])
@pytest.mark.parametrize("command", ["git add -A .", "git reset -q -- ."])
def test_what_an_agent_stages_or_unstages_is_put_back(stage, command, folder):
    stage.put(f"{folder}/notes.md", "old")
    stage.git_init()
    stage.put(f"{folder}/notes.md", "staged")
    stage.space.git("add", "-A")
    stage.put(f"{folder}/notes.md", "newer")
    stage.put(f"{folder}/draft.md", "mine")
    status = stage.space.git("status", "--short", "--", ":!memory")
    work = f"write('a.md'); os.system({command!r})"
    run = stage.one([f"{work}; sys.exit(1)", work], "--allow-dirty", "--cwd", folder)
    assert "notes.md got staged or unstaged" in run["notes"][-1] and run["tasks"]["a"]["commit"]
    assert stage.space.git("status", "--short", "--", ":!memory") == status
    assert stage.space.git("show", f":./{folder}/notes.md") == "staged"


def test_staging_elsewhere_in_the_repository_is_left_alone(stage):
    stage.put("site/index.md", "")
    stage.git_init()
    stage.put("mine.md", "mine")
    stage.one("write('a.md'); os.system('git add ../mine.md')", "--cwd", "site")
    assert stage.space.git("status", "--short") == "A  mine.md\n"


@pytest.mark.parametrize("name", ["in/.env", "in/film.mov"])
def test_a_moved_file_of_which_there_is_no_copy_goes_back(stage, monkeypatch, name):
    monkeypatch.setattr(snapshot, "LARGEST_COPY", 1000)
    stage.put(name, "x" * 2000)
    before = stage.files()
    run = stage.one("os.rename('in', 'out'); sys.exit(1)", *ONCE, code=3, produces=["in/", "out/"])
    assert stage.files() == before and run["notes"] == []


@pytest.mark.parametrize(
    ("script", "name", "code"),
    [
        ("os.rename(folder / 'far', 'out/film')", "out/film", 3),
        ("write('out/packed', 'x' * 2000); os.remove('out/.env')", "out/packed", 3),
        ("write('download', 'x' * 2000)", "download", 6),
    ],
)
def test_a_rollback_spares_what_may_be_the_last_copy(stage, monkeypatch, script, name, code):
    monkeypatch.setattr(snapshot, "LARGEST_COPY", 1000)
    stage.put("out/.env", "A=1")
    os.utime(stage.put("../aside/far", "x" * 2000), (1, 1))
    run = stage.one(f"{script}; sys.exit(1)", *ONCE, code=code, produces=["out/"])
    assert stage.get(name) == "x" * 2000 and name in str(run["notes"])


def test_the_attempts_own_large_file_is_removed(stage, monkeypatch):
    monkeypatch.setattr(snapshot, "LARGEST_COPY", 1000)
    stage.one("write('a.md', 'x' * 2000); sys.exit(1)", *ONCE, code=3)
    assert not (stage.root / "a.md").exists()


@pytest.mark.parametrize("has_git", [False, True])
def test_a_replaced_file_that_git_does_not_have_is_kept(stage, has_git):
    stage.put(".gitignore", "*.docx")
    stage.put("report.docx", "PK\0mine")
    if has_git:
        stage.git_init()
    run = stage.one("write('report.docx')", produces=["report.docx"])
    assert Path(run["folder"], "tasks/a/attempt-1/yours/report.docx").read_bytes() == b"PK\0mine"


def test_no_copy_is_promised_that_was_not_kept(stage):
    stage.put("a.md", f"\0 {TOKEN} ")
    run = stage.one("open('a.md', 'a').write('more')", code=6, produces=["b.md"])
    assert run["notes"] == ["a.md could not be put back as it was before task a; look at it yourself"]
    assert stage.get("a.md").endswith("more") and TOKEN not in stage.stored()


def test_a_secret_that_may_be_the_users_is_neither_stored_nor_destroyed(stage):
    stage.put("notes.md", "old")
    run = stage.one(f"write('notes.md', {TOKEN[:4]!r} + {TOKEN[4:]!r})", code=6)
    assert "Not rolled back: notes.md" in run["reason"]
    assert stage.get("notes.md") == TOKEN and TOKEN not in stage.stored()


def test_nothing_starts_during_a_merge(stage):
    stage.git_init()
    stage.one("sys.exit(1)", *ONCE, code=3)
    stage.space.git("checkout", "-b", "other")
    stage.space.git("commit", "--allow-empty", "-m", "Other")
    stage.space.git("checkout", "-")
    stage.space.git("merge", "--no-ff", "--no-commit", "other")
    for refused in (stage.one("write('a.md')", "--allow-dirty", code=1), stage.resume(code=1)):
        assert "a git merge is under way" in refused["error"]["message"]
    assert stage.calls() == ["a"]


def test_nothing_is_committed_to_another_branch(stage):
    stage.git_init()
    first = stage.space.git("branch", "--show-current").strip()
    run = stage.one("write('a.md'); os.system('git checkout -qb other')", code=6)
    assert f"`git checkout {first}` goes back" in run["reason"]


def test_a_credential_from_the_environment_is_not_committed(stage, monkeypatch):
    monkeypatch.setenv("MAILER_TOKEN", "shapeless-but-long-value")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    run = stage.one("write('a.md', 'Use ' + os.environ['MAILER_TOKEN'])", code=6)
    assert "$MAILER_TOKEN" in run["reason"] and not (stage.root / "a.md").exists()
    assert outcomes(stage.one("write('a.md', 'Use postgres')")) == ["passed"]


def test_a_folder_declared_without_its_slash_is_caught_before_the_first_task(stage):
    stage.put("out/old.md", "")
    assert "write out/ " in stage.one("", code=1, produces=["out"])["error"]["message"] and stage.calls() == []
