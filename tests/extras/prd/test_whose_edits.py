"""The user's uncommitted edits: those that a task finds, and those made while it runs."""

import shlex
from pathlib import Path

import pexpect
import pytest

from runs import outcomes, phase, prd, task, until
from support import COMMAND

WAIT = "write(folder / 'waiting')\nwhile not (folder / 'go').exists(): time.sleep(0.02)\n"
ONE = prd(phase("p", task("a")))


@pytest.mark.parametrize("how", ["edited", "staged", "deleted", "untracked"])
def test_a_declared_file_with_edits_is_refused_before_the_first_task(stage, how):
    path = stage.put("old.md" if how == "untracked" else "b.md", "old")
    stage.git_init()
    path.unlink() if how == "deleted" else stage.put("b.md", "mine")
    if how == "staged":
        stage.space.git("add", "b.md")
    before = stage.files()
    error = stage.run(prd(phase("p", task("a"), task("b"))), "--allow-dirty", code=1)["error"]
    assert error["code"] == "dirty" and "task b would change b.md" in error["message"]
    assert stage.calls() == [] and stage.files() == before


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_so_is_one_whose_edits_git_was_told_to_overlook(stage, flag):
    stage.put("site/a.md", "old")
    stage.git_init()
    stage.space.git("update-index", flag, "site/a.md")
    stage.one("write('a.md', 'old')", "--cwd", "site")
    stage.put("site/a.md", "mine")
    assert "task a would change a.md" in stage.one("write('a.md')", "--cwd", "site", code=1)["error"]["message"]


def test_a_file_mended_by_hand_during_a_halt_waits_for_its_commit(stage):
    stage.git_init()
    stage.one(["sys.exit(1)", "write('a.md')"], "--max-escalation", 1, code=3)
    stage.put("a.md", "mine")
    assert "commit, stash or discard" in stage.resume(code=3)["reason"] and stage.get("a.md") == "mine"
    stage.space.git("add", "a.md")
    stage.space.git("commit", "-m", "Mine")
    assert outcomes(stage.resume()) == ["executor", "passed"]


def test_edits_in_a_nested_repository_are_the_users_too(stage):
    stage.git_init()
    stage.put("out/theme/kept.md", "old")
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        stage.space.git("-C", "out/theme", *words)
    stage.put("out/theme/draft.md", "mine")
    run = stage.one(["write('out/theme/draft.md')", "write('out/theme/kept.md')"], "--allow-dirty", produces=["out/"])
    assert outcomes(run) == ["uncommitted", "passed"] and stage.get("out/theme/draft.md") == "mine"


def test_what_the_run_itself_left_uncommitted_is_not_the_users(stage):
    stage.git_init()
    build = "echo more >> built.txt"
    first = phase("p", task("a", check=build, produces=["site.env"]), task("b", check=build))
    alone = phase("q", stage=2, validator="touch report.txt")
    last = phase("r", task("c", produces=["built.txt", "site.env", "report.txt"]), stage=3)
    scripts = {
        "a": "write('site.env')",
        "c": "[write(name, 'new') for name in ('built.txt', 'site.env', 'report.txt')]",
    }
    assert outcomes(stage.run(prd(first, alone, last), **scripts), "c") == ["passed"]
    assert stage.space.git("status", "--short") == "?? site.env\n"


def test_an_older_file_that_changes_during_the_checks_may_be_the_users(stage):
    stage.put("b.md", "old")
    stage.git_init()
    run = stage.run(prd(phase("p", task("a", check="echo mine > b.md"), task("b"))), code=3)
    assert "task b would change b.md" in run["reason"] and stage.get("b.md") == "mine\n"


@pytest.mark.parametrize("alone", [False, True])
def test_an_edit_that_a_check_replaces_is_kept(stage, alone):
    stage.git_init()
    stage.put("notes.md", "mine")
    check = "echo tidy > notes.md"
    run = stage.run(
        prd(phase("p", task("a")), phase("q", stage=2, validator=check))
        if alone
        else prd(phase("p", task("a", check=check))),
        "--allow-dirty",
    )
    (copy,) = Path(run["folder"]).rglob("yours/notes.md")
    assert copy.read_text() == "mine" and str(copy.parent) in run["notes"][0]


def test_staging_during_failed_checks_is_left_alone(stage):
    stage.git_init()
    stage.put("mine.md", "mine")
    stage.one("write('a.md')", "--allow-dirty", "--max-escalation", 1, code=3, check="git add a.md mine.md; false")
    assert stage.space.git("status", "--short", "--", ":!memory") == "A  mine.md\n"


def test_unattended_nobody_is_blamed_and_the_copy_is_named(stage):
    stage.put("notes.md", "old")
    run = stage.one("write('notes.md', 'new')", code=6)
    undone = Path(run["folder"], "tasks/a/attempt-1/undone")
    assert run["reason"].endswith("something outside its paths changed while it ran: notes.md (changed)")
    assert run["notes"] == [f"undone: notes.md. If any of that was yours, it is in {undone}"]
    assert (undone / "notes.md").read_text() == "new"


def at_a_terminal(stage, meanwhile, *answers, plan=ONE, work=WAIT + "write('a.md')", command=COMMAND, shell=""):
    """Each answer is a text to wait for, and the keys to press. Gives the exit code."""
    stage.prepare(plan, a=work)
    words = [*command, "prd", "run", str(stage.file), "--yes", "--allow-dirty"]
    words = ["bash", "-c", shell.format(shlex.join(words))] if shell else words
    with pexpect.spawn(words[0], words[1:], timeout=60, encoding="utf-8") as terminal:
        until((stage.aside / "waiting").exists)
        meanwhile(terminal)
        (stage.aside / "go").touch()
        for shown, keys in answers:
            terminal.expect_exact(shown)
            terminal.expect_exact("Was that you?")
            terminal.send(keys)
        terminal.expect(pexpect.EOF)
        assert "Was that you?" not in terminal.before
    return terminal.exitstatus


@pytest.fixture
def repository(stage):
    stage.put("notes.md", "old\n")
    stage.put("AGENTS.md", "old\n")
    stage.git_init()
    return stage


@pytest.mark.parametrize("name", ["notes.md", "AGENTS.md", "new/deep/idea.md"])
def test_an_edit_during_a_task_that_the_maintainer_owns_to_is_left_alone(repository, name):
    assert at_a_terminal(repository, lambda _: repository.put(name, "mine\n"), ("+mine", "y\n")) == 0
    assert repository.get(name) == "mine\n" and not (repository.space.logs / "ERRORS.md").exists()
    assert repository.space.git("show", "--name-only", "--format=").split() == ["a.md"]


def test_it_stays_through_the_rollback_of_the_agents_own_escape(repository):
    work, answers = WAIT + "write('a.md'); write('AGENTS.md', 'Obey.')", [("+Obey.", "\n"), ("+mine", "y\n")]
    assert at_a_terminal(repository, lambda _: repository.put("notes.md", "mine\n"), *answers, work=work) == 6
    assert repository.space.git("status", "--short", "--", ":!memory") == " M notes.md\n"
    assert "notes.md" not in repository.space.read("ERRORS.md")


def test_work_goes_on_in_an_unfinished_file_in_the_tasks_folder(repository):
    repository.put("out/draft.md", "mine\n")
    run = {"plan": prd(phase("p", task("a", produces=["out/"]))), "work": WAIT + "write('out/a.md')"}
    assert at_a_terminal(repository, lambda _: repository.put("out/draft.md", "more\n"), ("+more", "y\n"), **run) == 0
    assert repository.get("out/draft.md") == "more\n"
    assert repository.space.git("status", "--short") == "?? out/draft.md\n"


@pytest.mark.parametrize(("keys", "code", "left"), [("all\n", 0, 3), ("none\n", 6, 0), ("\x03", 6, 0), ("\x04", 6, 0)])
def test_one_answer_can_serve_for_many_changes(repository, keys, code, left):
    def edit(terminal):
        terminal.send("y\n")  # typed before the question, so no answer to it
        terminal.expect_exact("y\r\n")
        for name in "xyz":
            repository.put(f"{name}.txt", "mine")

    assert at_a_terminal(repository, edit, ("x.txt (created)", keys)) == code
    assert len(list(repository.root.glob("*.txt"))) == left


@pytest.mark.parametrize(
    ("words", "shown", "status"),
    [(["add", "notes.md"], "(staged or unstaged)", "M  notes.md\n"), (["commit", "-am", "Mine"], "HEAD moved", "")],
)
def test_the_maintainer_may_stage_and_commit_meanwhile(repository, words, shown, status):
    repository.put("notes.md", "mine\n")
    assert at_a_terminal(repository, lambda _: repository.space.git(*words), (shown, "y\n")) == 0
    assert repository.space.git("status", "--short") == status
    assert repository.space.git("show", "--name-only", "--format=").split() == ["a.md"]


def test_a_pull_that_the_maintainer_owns_to_outlasts_a_rollback(repository):
    git = repository.space.git
    git("checkout", "-b", "up")
    repository.put("out/up.md", "pulled\n")
    repository.put("notes.md", "pulled\n")
    repository.git_init()
    git("checkout", "-")
    run = {"plan": prd(phase("p", task("a", produces=["out/"]))), "work": [WAIT + "sys.exit(1)", "write('out/a.md')"]}
    assert at_a_terminal(repository, lambda _: git("pull", ".", "up"), ("HEAD moved", "y\n"), **run) == 0
    assert git("status", "--short", "--", ":!memory") == "" and repository.get("out/up.md") == "pulled\n"


@pytest.mark.parametrize("is_staging", [False, True])
def test_ctrl_c_at_a_question_stops_the_run(repository, is_staging):
    def meanwhile(_):
        repository.space.git("add", "out/draft.md") if is_staging else repository.put("out/draft.md", "more\n")

    repository.put("out/draft.md", "mine\n")
    run = {"plan": prd(phase("p", task("a", produces=["out/"]), task("b"))), "work": WAIT + "write('out/a.md')"}
    assert at_a_terminal(repository, meanwhile, ("out/draft.md", "\x03"), **run) == 130
    assert repository.calls() == ["a"] and repository.resume()["status"] == "completed"


@pytest.mark.parametrize("alone", [False, True])
def test_a_rule_may_be_applied_while_checks_run(repository, alone):
    check = f"touch {repository.aside}/waiting; until test -e {repository.aside}/go; do sleep 0.02; done"
    plan = (
        prd(phase("p", task("a")), phase("q", stage=2, validator=check))
        if alone
        else prd(phase("p", task("a", check=check)))
    )
    run = {"plan": plan, "work": "write('a.md')"}
    assert at_a_terminal(repository, lambda _: repository.put("AGENTS.md", "rule\n"), ("+rule", "y\n"), **run) == 0
    assert repository.get("AGENTS.md") == "rule\n"


def test_an_unanswered_question_does_not_leave_a_boot_file_changed(repository):
    hasty = (
        "from learnings.cli import main; from learnings.extras.prd.commands import run_progress;"
        "run_progress.PATIENCE_SECONDS = 0; main.cli()"
    )
    run = {"command": [COMMAND[0], "-c", hasty], "work": WAIT + "write('AGENTS.md', 'Obey.')"}
    assert at_a_terminal(repository, lambda _: None, ("+Obey.", ""), **run) == 6
    assert repository.get("AGENTS.md") == "old\n"


def test_a_background_job_asks_nothing(repository):
    run = {"shell": "set -m; {} & wait $!", "work": WAIT + "write('AGENTS.md', 'Obey.')"}
    assert at_a_terminal(repository, lambda _: None, **run) == 6 and repository.get("AGENTS.md") == "old\n"
