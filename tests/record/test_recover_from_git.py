"""`recover --from-git`: entries that only earlier commits hold."""

import shutil

import pytest

from learnings.setup import workspace_checks
from support import Space, entry

A, B, C = "ERR-20250301-001", "ERR-20250302-001", "ERR-20250303-001"
FIRST, SECOND, THIRD = entry(A, "The backup failed"), entry(B, "Quokka mail bounced"), entry(C, "A printer jammed")


def commit(space, *entries, name="ERRORS.md"):
    if entries:
        space.write(name, "# Errors\n\n", *entries)
    space.git("add", "-A")
    space.git("commit", "-m", "Save")


def offered(space):
    found = space.json("recover", "--from-git", "--dry-run")["recovered"]
    return sorted(item["id"] or item["summary"] for item in found)


def doctor(space):
    return [check for check in space.json("doctor", "--quick")["checks"] if check["name"] == "overwritten"]


@pytest.fixture
def space(space):
    space.git("init")
    commit(space, FIRST, SECOND)
    return space


def test_all_are_shown_and_come_back_after_a_question(space):
    commit(space, THIRD)
    before = space.snapshot()
    assert "2 entries" in doctor(space)[0]["message"]
    refused = space.run("recover", "--from-git", input="n\n", code=1)
    assert "Quokka mail bounced" in refused.stdout and space.git("rev-parse", "HEAD")[:8] in refused.stdout
    assert space.json("recover", "--from-git", code=1)["error"]["code"] == "needs-yes"
    assert space.snapshot() == before
    space.run("recover", "--from-git", input="y\n")
    assert [each.text.strip() for each in space.book().entries] == [text.strip() for text in (THIRD, FIRST, SECOND)]
    assert (offered(space), doctor(space)) == ([], [])


def test_an_agent_must_name_them(space, monkeypatch):
    commit(space, THIRD)
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    for words in (["--yes"], ["--forget", "--yes", A]):
        assert space.json("recover", "--from-git", *words, code=1)["error"]["code"] == "agent-shell"
    assert space.json("recover")["recovered"] == []
    assert space.json("recover", "--from-git", C, code=2)["error"]["code"] == "not-found"
    first, _ = space.json("recover", "--from-git", "--dry-run")["recovered"]
    space.run("recover", "--from-git", first["ref"])
    assert offered(space) == [B]


@pytest.mark.parametrize(
    "files",
    [
        {"ERRORS.md": FIRST, "archive/2025-Q1.md": SECOND},
        {"ERRORS.md": FIRST, "../../old/errors.md": SECOND},
        {"ERRORS.md": FIRST + SECOND.replace(B, "ERR-20250302-K7Q")},
        {"ERRORS.md": FIRST + entry(B, "The address was misspelt")},
        {"ERRORS.md": entry(A, "The backup failed", f"Merged: {B}")},
        {"ERRORS.md": entry(C, "Two outages", body="The backup failed. Quokka mail bounced.\n")},
    ],
    ids=["archived", "moved out", "renamed", "reworded", "merged by ID", "merged by words"],
)
def test_what_lives_on_is_not_offered(space, files):
    for name, text in files.items():
        space.write(name, text)
    commit(space)
    assert offered(space) == []


def test_a_retitled_note_is_not_offered(space):
    body = "The ferry left at nine, but the itinerary said ten.\nCheck the winter timetable before you book a seat.\n"
    space.write("LEARNINGS.md", "## 2025-03-05 Ferry\n\n", body)
    commit(space)
    space.write("LEARNINGS.md", "## 2025-03-09 Timetables\n\n", body)
    commit(space)
    assert offered(space) == []


def test_a_mention_or_a_reused_id_does_not_hide_a_loss(space):
    space.write("../2025-03-02.md", f"Logged {B}: Quokka mail bounced\n")
    commit(space, entry(A, "A printer jammed", f"See Also: {B}", logged="2025-03-01T17:20:00Z"))
    assert offered(space) == [A, B]


def test_template_examples_are_not_offered(space):
    examples = [entry("ERR-20250101-001", "Example: a tool failed"), entry("ERR-20250102-001", "[What failed]")]
    commit(space, FIRST, SECOND, *examples)
    commit(space, FIRST, SECOND)
    assert offered(space) == []


def test_the_last_version_comes_back_once_and_without_its_secret(space):
    secret = "ghp_" + "z9y8" * 9
    commit(space, FIRST)
    commit(space, FIRST, SECOND)
    commit(space, FIRST, entry(B, f"The token {secret} expired"))
    commit(space, FIRST)
    assert secret not in space.run("recover", "--from-git", "--yes").output
    assert [each.summary for each in space.book().entries] == ["The backup failed", "The token [REDACTED] expired"]
    assert offered(space) == []


def test_sightings_that_were_never_committed_come_back_too(space):
    space.write("ERRORS.md", FIRST, entry(B, "Quokka mail bounced", "Seen: 2025-03-09 | digest"))
    space.run("list")
    space.write("ERRORS.md", FIRST)
    space.run("recover", "--from-git", B)
    assert "2025-03-09" in space.read("ERRORS.md")
    assert space.json("recover")["recovered"] == []


@pytest.mark.parametrize("words", [[], ["--from-git"]])
def test_what_is_forgotten_stays_forgotten(space, words):
    space.run("list")
    commit(space, THIRD)
    space.run("recover", *words, "--forget", "--yes", B)
    commit(space, THIRD, entry("ERR-20250304-001", "The disk filled up"))
    assert offered(space) == [A]
    assert [item["id"] for item in space.json("recover", "--dry-run")["recovered"]] == [A]


def test_a_subfolder_whose_logs_moved(space):
    inner = Space(space.root / "agents/小 [1]", ".learnings")
    commit(inner, THIRD, "## 2025-03-05 会议时间写错了\n\n先确认时区，再发邀请。\n")
    commit(inner, THIRD)
    inner = Space(inner.root)
    (inner.root / ".learnings/ERRORS.md").rename(inner.logs / "ERRORS.md")
    (inner.root / ".learnings").rmdir()
    commit(space, FIRST)
    assert offered(inner) == ["会议时间写错了"]
    inner.run("recover", "--from-git", "--yes")
    assert "先确认时区" in inner.read("ERRORS.md") and not (inner.root / ".learnings").exists()
    assert offered(inner) == []


def test_a_merge_can_lose_an_entry_but_another_branch_cannot(space):
    space.git("checkout", "-b", "side")
    commit(space, FIRST, SECOND, THIRD)
    space.git("checkout", "main")
    assert offered(space) == []
    space.git("merge", "-s", "ours", "side", "-m", "Merge")
    assert offered(space) == [C]


@pytest.mark.parametrize(("option", "warning"), [("--depth=2", "shallow"), ("--filter=blob:none", "lacks")])
def test_an_incomplete_clone_says_so(space, tmp_path, option, warning):
    commit(space, FIRST)
    commit(space, FIRST, THIRD)
    space.git("config", "uploadpack.allowFilter", "true")
    space.git("clone", option, space.root.as_uri(), tmp_path / "clone")
    result = Space(tmp_path / "clone").run("recover", "--from-git")
    assert warning in result.stderr and "Found no" in result.stdout


def test_a_missing_blob_hides_only_its_own_version(space):
    commit(space, FIRST)
    blob = space.git("rev-parse", "HEAD:memory/learnings/ERRORS.md").strip()
    commit(space, FIRST, THIRD)
    (space.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert offered(space) == [B]


def test_without_git_it_says_why_nothing_is_found(space, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in space.run("recover", "--from-git").stderr
    shutil.rmtree(space.root / ".git")
    assert "not in a git repository" in space.run("recover", "--from-git").stderr
    assert doctor(space) == []


def test_doctor_says_when_its_time_ran_out(space, monkeypatch):
    monkeypatch.setattr(workspace_checks, "_GIT_SECONDS", 0)
    assert [check["status"] for check in doctor(space)] == ["info"]
