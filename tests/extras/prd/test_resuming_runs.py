import signal
from pathlib import Path

import pytest

from runs import is_gone, outcomes, phase, prd, task, until

THREE = prd(phase("p", task("a"), task("b", produces=["b.md", "out/"])), phase("q", task("c"), stage=2))
FINISH = "assert open('b.md').read() == 'old' and not os.path.exists('out'); write('b.md')"
HALFWAY = "write('b.md', 'half'); write('out/half.md'); hang()"


def kill(stage, process, pid):
    """Returns once the watcher has noted the end, and a new file would be later than that."""
    note = Path(stage.space.json("prd", "status")["folder"], "before/ended")
    note.unlink(missing_ok=True)  # during the checks, there is one from the agent's end
    process.kill()
    process.communicate()
    until(lambda: is_gone(pid) and note.exists())
    probe = stage.aside / "clock"
    until(lambda: probe.write_text("x") and probe.stat().st_mtime_ns > note.stat().st_mtime_ns)


def test_after_a_halt(stage):
    stage.run(THREE, code=3, b="sys.exit(1)")
    stage.script()
    assert stage.resume()["status"] == stage.resume()["status"] == "completed"
    assert stage.calls() == ["a", "b", "b", "b", "b", "c"] and stage.calls("agent")[4] == "small"


def test_after_ctrl_c(stage):
    stage.put("b.md", "old")
    process, pid = stage.hanging(THREE, b=[HALFWAY, FINISH])
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (130, "") and "learnings prd resume" in output
    assert is_gone(pid) and stage.get("b.md") == "old"
    assert outcomes(stage.resume(), "b") == ["interrupted", "passed"] and stage.calls() == ["a", "b", "b", "c"]


def test_after_kill_9_with_one_run_at_a_time_and_the_users_edits_since(stage):
    stage.put("b.md", "old")
    stage.git_init()
    process, pid = stage.hanging(THREE, b=[HALFWAY, FINISH])
    assert stage.space.json("prd", "status")["status"] == "running"
    assert stage.space.json("prd", "run", stage.file, "--yes", "--allow-dirty", code=1)["error"]["code"] == "busy"
    assert stage.resume(code=1)["error"]["code"] == "busy"
    kill(stage, process, pid)
    assert stage.space.json("prd", "status")["status"] == "interrupted"
    stage.put("later.md", "mine")
    run = stage.resume()
    assert outcomes(run, "b") == ["interrupted", "passed"] and stage.calls() == ["a", "b", "b", "c"]
    assert stage.space.git("status", "--short") == "?? later.md\n"
    assert "+half" in Path(run["folder"], "tasks/b/attempt-1/diff.patch").read_text()


def test_an_edit_to_a_declared_file_since_the_kill_is_kept(stage):
    kill(stage, *stage.hanging(THREE, b=[HALFWAY, "write('out/b.md')"]))
    stage.put("b.md", "mine")
    stage.resume()
    assert stage.get("b.md") == "mine" and not (stage.root / "out/half.md").exists()


def test_after_a_power_cut_nothing_is_taken_for_the_tasks(stage):
    kill(stage, *stage.hanging(THREE, b=[HALFWAY, "write('out/b.md')"]))
    Path(stage.space.json("prd", "status")["folder"], "before/ended").unlink()
    stage.put("b.md", "mine")
    assert "either it or you changed b.md" in stage.resume(code=3)["reason"]
    assert stage.resume("--force")["status"] == "completed" and stage.get("b.md") == "mine"


def test_what_was_committed_or_moved_in_since_the_kill_is_kept(stage):
    stage.put("../photos/one.md", "mine")
    stage.git_init()
    kill(stage, *stage.hanging(THREE, b=[HALFWAY, "write('out/b.md')"]))
    stage.space.git("add", "b.md")
    stage.space.git("commit", "-m", "Keep it")
    (stage.root.parent / "photos").rename(stage.root / "out/photos")
    stage.resume()
    assert stage.get("b.md") == "half" and stage.space.git("status", "--short") == "?? out/photos/\n"


def test_what_a_killed_task_staged_is_not_taken_for_the_users(stage):
    stage.git_init()
    kill(stage, *stage.hanging(THREE, b=["write('b.md'); os.system('git add b.md'); hang()", "write('b.md', 'new')"]))
    assert stage.resume()["notes"] == [] and stage.space.git("status", "--short") == ""


@pytest.mark.parametrize(("name", "later", "code"), [("notes.md", "", 6), ("out/draft.md", "and more", 0)])
def test_an_uncommitted_edit_that_a_killed_task_overwrote_is_kept(stage, name, later, code):
    stage.git_init()
    stage.put(name, "mine")
    kill(stage, *stage.hanging(THREE, "--allow-dirty", b=[f"write({name!r}); hang()", "write('b.md')"]))
    if later:
        stage.put(name, later)
    run = stage.resume(code=code)
    yours = Path(run["folder"], "tasks/b/attempt-1/yours")
    assert (yours / name).read_text() == "mine" and str(yours) in run["notes"][0]


def test_a_deletion_since_the_kill_is_not_undone(stage):
    old = stage.put("out/old.md", "old")
    kill(stage, *stage.hanging(THREE, b=["hang()", "write('b.md')"]))
    old.rename(stage.root / "out/renamed.md")
    assert "either it or you changed out/old.md (deleted)" in stage.resume(code=3)["reason"]
    assert stage.resume("--force")["status"] == "completed" and not old.exists()


def test_a_killed_tasks_own_deletion_is_undone(stage):
    stage.put("out/old.md", "old")
    kill(stage, *stage.hanging(THREE, b=["os.remove('out/old.md'); hang()", "write('b.md')"]))
    assert stage.resume()["status"] == "completed" and stage.get("out/old.md") == "old"


@pytest.mark.parametrize(
    ("command", "code", "said"), [("checkout -qb other", 3, "git's branch"), ("commit -q --allow-empty -mx", 6, "HEAD")]
)
def test_a_kill_does_not_hide_what_happened_in_git(stage, command, code, said):
    stage.git_init()
    work = f"os.system('git -c user.name=a -c user.email=a@example.com {command}'); hang()"
    kill(stage, *stage.hanging(THREE, b=[work, "write('b.md')"]))
    assert said in stage.resume(code=code)["reason"] and stage.resume("--force")["status"] == "completed"


def killed_while_checking(stage, work, **keys):
    check = f"test -e {stage.aside}/pid || {{ echo $$ > {stage.aside}/pid; sleep 120; }}"
    kill(stage, *stage.hanging(prd(phase("p", task("a", check=check, **keys))), a=work))


def test_of_two_deletions_only_the_tasks_is_committed(stage):
    mine = stage.put("out/mine.md", "old")
    stage.put("out/stale.md", "old")
    stage.git_init()
    killed_while_checking(stage, "os.remove('out/stale.md')", produces=["out/"])
    mine.unlink()
    assert outcomes(stage.resume()) == ["passed"] and stage.space.git("status", "--short") == " D out/mine.md\n"


@pytest.mark.parametrize("name", ["a.md", "other.md"])
def test_work_that_was_stashed_since_the_kill_is_done_again(stage, name):
    stage.put(name, "old")
    stage.git_init()
    killed_while_checking(stage, "write('a.md')")
    stage.space.git("stash", "-u")
    assert outcomes(stage.resume()) == ["interrupted", "passed"] and stage.get("a.md") == "done\n"


def test_a_kill_does_not_hide_an_escape(stage):
    kill(stage, *stage.hanging(THREE, b=["write('SOUL.md'); hang()", "write('b.md')"]))
    assert "SOUL.md (created)" in stage.resume(code=6)["reason"] and stage.calls() == ["a", "b"]
    assert stage.resume("--force")["status"] == "completed"


def test_work_that_was_being_checked_is_only_checked_again(stage):
    stage.git_init()
    validator = f"test -e {stage.aside}/pid || {{ echo $$ > {stage.aside}/pid; sleep 120; }}"
    kill(stage, *stage.hanging(prd(phase("p", task("a"), validator=validator))))
    assert outcomes(stage.resume()) == ["passed"] and stage.calls() == ["a"]
    assert stage.space.git("status", "--short") == ""


@pytest.mark.parametrize(("edit", "code", "text"), [("", 0, "done\n"), ("mine", 3, "mine")])
def test_after_interrupted_checks_only_a_later_edit_is_the_users(stage, edit, code, text):
    stage.git_init()
    check = f"test -e {stage.aside}/pid || {{ echo 1 > built.txt; echo $$ > {stage.aside}/pid; sleep 120; }}"
    plan = prd(phase("p", task("a", check=check), task("b", produces=["built.txt"])))
    kill(stage, *stage.hanging(plan, b="write('built.txt')"))
    if edit:
        stage.put("built.txt", edit)
    stage.resume(code=code)
    assert stage.get("built.txt") == text


def test_a_finished_file_that_was_edited_since_the_kill_is_not_committed(stage):
    stage.git_init()
    killed_while_checking(stage, "write('a.md')")
    stage.put("a.md", "mine")
    assert stage.resume()["notes"] == ["a.md is not committed, since it has uncommitted edits of yours"]
    assert stage.space.git("status", "--short") == "?? a.md\n"


def test_a_failed_commit_halts_and_keeps_the_work(stage):
    stage.git_init()
    lock = stage.put(".git/index.lock", "")
    assert "index.lock" in stage.one("write('a.md')", code=3)["reason"]
    lock.unlink()
    assert stage.resume()["tasks"]["a"]["commit"] and stage.calls() == ["a"]


def test_an_edited_prd_needs_force(stage):
    stage.run(THREE, code=3, b="sys.exit(1)")
    stage.file.write_text(prd(phase("p", task("a"), task("z"))))
    assert "--force" in stage.resume(code=1)["error"]["message"]
    assert list(stage.resume("--force")["tasks"]) == ["a", "z"] and stage.calls().count("a") == 1


def test_a_damaged_run_is_named_and_the_others_are_listed(stage):
    first, second = stage.one("write('a.md')"), stage.one("write('a.md')")
    Path(second["folder"], "state.json").write_text("{")
    listing = stage.space.run("prd", "list")
    assert first["id"] in listing.stdout and second["id"] in listing.stderr
    assert stage.space.json("prd", "status", "../x", code=2)["error"]["code"] == "not-found"
